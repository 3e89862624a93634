#pragma once

// Stands between a Connection and cpp-httplib for one request. Its one rule is that the library holds at most
// 64 KiB that it has not handed on. It also looks at each line before the library does, for the limits that a
// refusal must name, and for what tests/unit/http/library_test.cpp shows the library to misread.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/http/connection.hpp"
#include "server/http/message.hpp"
#include "server/http/options.hpp"

namespace warpfit::http {

class Guard {
 public:
  Guard(Connection& connection, const Limits& limits) : m_connection(connection), m_limits(limits) {}

  // Up to `most` bytes for the library; none after the head, until open_body(), and none after the body.
  // Throws Refusal as soon as the request is malformed, late or past a limit.
  std::string_view read(std::size_t most);

  // What the library was not shown of the head.
  const std::string& query() const { return m_query; }
  const std::vector<std::pair<std::string, std::string>>& withheld_headers() const { return m_withheld; }

  // Lets the body through. `size` is nullopt where it is chunked.
  void open_body(std::optional<std::uint64_t> size, const SizeLimit& limit);
  // The library has handed on all that it held.
  void release() { m_held = 0; }

 private:
  enum class Next { request_line, header, nothing, body, chunk_size, chunk, chunk_end };

  std::string_view next_piece();
  std::string_view pass_request_line();
  std::string_view pass_header();
  std::string_view pass_data();
  std::string_view pass_chunk_size();

  // Without its \n; nullopt where it has more than `most` bytes with it.
  std::optional<std::string_view> take_line(std::size_t most);
  std::string_view take_chunk_line();
  void receive();

  Connection& m_connection;
  const Limits& m_limits;
  Next m_next = Next::request_line;
  Clock::time_point m_start = Clock::now();  // of the head, and then of the body
  std::string m_line;
  std::string_view m_piece;  // passed, and not yet read
  std::size_t m_held = 0;

  std::string m_query;
  std::vector<std::pair<std::string, std::string>> m_withheld;
  std::size_t m_headers = 0;
  std::size_t m_header_bytes = 0;

  SizeLimit m_body_limit{};
  std::uint64_t m_body_bytes = 0;
  std::uint64_t m_data_left = 0;  // of the body, or of this chunk
};

}  // namespace warpfit::http
