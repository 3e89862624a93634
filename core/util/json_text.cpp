#include "core/util/json_text.hpp"

#include <algorithm>

namespace warpfit {

std::size_t end_of_json_string(std::string_view text, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < text.size() && text[at] != '"') {
    at += text[at] == '\\' ? 2U : 1U;
  }
  return at;
}

JsonExtent measure_json(std::string_view text) {
  constexpr std::size_t k_bytes_between_checks = std::size_t{1} << 20U;
  JsonExtent extent;
  std::size_t depth = 0;
  std::size_t gap_start = 0;
  for (std::size_t at = 0; at < text.size();) {
    check_budget();
    for (const std::size_t end = std::min(text.size(), at + k_bytes_between_checks); at < end; ++at) {
      const char c = text[at];
      if (c == '"') {
        extent.longest_gap_bytes = std::max(extent.longest_gap_bytes, at - gap_start);
        gap_start = std::min(end_of_json_string(text, at), text.size());
        extent.longest_string_bytes = std::max(extent.longest_string_bytes, gap_start - at);
        at = gap_start;
      } else if (c == '[' || c == '{') {
        extent.depth = std::max(extent.depth, ++depth);
      } else if ((c == ']' || c == '}') && depth > 0) {
        --depth;
      }
    }
  }
  extent.longest_gap_bytes = std::max(extent.longest_gap_bytes, text.size() - gap_start);
  return extent;
}

}  // namespace warpfit
