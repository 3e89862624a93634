#include "server/routes/line_ends.hpp"

#include <algorithm>

#include "core/util/error.hpp"
#include "core/util/files.hpp"
#include "core/util/text.hpp"

namespace warpfit::server {

LineEnds line_ends_of(const Request& request) {
  constexpr std::size_t k_sample_bytes = 1 << 20;
  constexpr std::size_t k_shortest_report_bytes = 200;  // ptxas's four lines on one kernel
  if (!request.is_sent_as_form || request.uploads.empty()) {
    return LineEnds::kept;
  }
  const std::string start = read_file_start("", request.uploads.front().path, k_sample_bytes);
  const bool is_json = start.find('{') < 4 && start.find('"') != npos;  // perhaps after a byte order mark
  if (is_json || start.find('\n') != npos || start.find('\r') != npos) {
    return LineEnds::kept;
  }
  const bool is_text =
      std::ranges::none_of(start, [](unsigned char c) { return c < ' ' && c != '\t' && c != '\x1b'; });
  return is_text && start.size() >= k_shortest_report_bytes ? LineEnds::removed : LineEnds::none;
}

void require_line_ends(const Request& request) {
  if (line_ends_of(request) == LineEnds::removed) {
    throw InputError("", std::string(k_line_ends_hint));
  }
}

}  // namespace warpfit::server
