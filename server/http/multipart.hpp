#pragma once

// Reads multipart/form-data piece by piece, so that intake.hpp can send uploads straight to disk. Debian's
// cpp-httplib loses the name of a part unless it is quoted and comes first, which .NET's client does not do.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace warpfit::http {

struct Part {
  std::string name;
  std::optional<std::string> filename;
};

bool is_multipart(std::string_view content_type);

// Splits multipart form data as it arrives, holding only a few kilobytes of it. Every function throws
// Refusal where the data is malformed or passes a limit.
class MultipartReader {
 public:
  using Begin = std::function<void(Part)>;
  using Content = std::function<void(std::string_view)>;

  MultipartReader(std::string_view content_type, Begin begin, Content content);

  void feed(std::string_view bytes);
  void finish() const;

 private:
  enum class State { preamble, headers, content, done };

  // Each takes what it can use off `rest`, and returns whether to go on.
  bool read_content(std::string_view& rest);
  bool read_headers(std::string_view& rest);

  std::string m_delimiter;
  Begin m_begin;
  Content m_content;
  State m_state = State::preamble;
  std::string m_held = "\r\n";  // so that the first delimiter looks like the others
  std::size_t m_parts = 0;
};

}  // namespace warpfit::http
