#include "api/json/file_kind.hpp"

#include <nlohmann/json.hpp>
#include <string>

#include "core/util/decode.hpp"
#include "core/util/text.hpp"

namespace warpfit::api {
namespace {

// The top-level members that tell the kinds apart.
struct FileMarks {
  std::string format;
  bool has_version = false;
  bool has_kernel_list = false;
};

// The parser keeps nothing, and what it saw before an error or a cut still counts.
FileMarks marks_in(std::string_view text) {
  using Event = nlohmann::json::parse_event_t;
  FileMarks marks;
  std::string key;
  const auto look = [&](int depth, Event event, const nlohmann::json& value) {
    if (depth != 1) {
      return depth == 0;
    }
    if (event == Event::key) {
      key = value.get<std::string>();
    } else if (key == "format" && value.is_string()) {
      marks.format = value.get<std::string>();
    } else if (key == "format_version" && value.is_number()) {
      marks.has_version = true;
    } else if (key == "kernels" && event == Event::array_start) {
      marks.has_kernel_list = true;
    }
    return false;
  };
  const nlohmann::json emptied = nlohmann::json::parse(text, look, /*allow_exceptions=*/false);
  return marks;
}

}  // namespace

FileKind kind_of_file(std::string_view start) {
  if (!is_encoded_text(start)) {
    return FileKind::other;
  }
  const std::string text = to_utf8(start);
  if (trimmed(text).empty()) {
    return FileKind::blank;
  }
  const FileMarks marks = marks_in(text);
  if (marks.format == "warpfit-profile") {
    return FileKind::profile;
  }
  if (marks.format == "warpfit-recording") {
    return FileKind::recording;
  }
  if (marks.format.empty() && marks.has_version && marks.has_kernel_list) {
    return FileKind::baseline;
  }
  return FileKind::other;
}

}  // namespace warpfit::api
