#include "server/http/guard.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/util/text.hpp"

namespace warpfit::http {
namespace {

constexpr std::size_t k_max_held_bytes = 65536;
constexpr std::size_t k_max_chunk_line_bytes = 1024;
constexpr std::string_view k_line_end = "\r\n";

bool is_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_.!#$%&'*+^`|~").find(static_cast<char>(c)) != npos;
  });
}

bool has_control(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; });
}

std::string_view without_return(std::string_view line) {
  if (line.ends_with('\r')) {
    line.remove_suffix(1);
  }
  return line;
}

// The library URL-decodes values, drops empty ones and refuses long lines. It answers a faulty Range, Accept
// or framing by itself, and may reorder the lines of X-Forwarded-For, of which only the last is a proxy's.
bool would_be_misread(std::string_view line, std::string_view name, std::string_view value) {
  constexpr std::size_t k_longest_line_of_library = 8190;
  constexpr std::string_view k_names[] = {"Range", "Accept", "Content-Length", "Transfer-Encoding",
                                          "X-Forwarded-For"};
  return value.empty() || value.find('%') != npos || line.size() > k_longest_line_of_library ||
         std::ranges::any_of(k_names,
                             [&](std::string_view other) { return equal_ignoring_case(name, other); });
}

}  // namespace

std::string_view Guard::read(std::size_t most) {
  if (m_piece.empty()) {
    m_piece = next_piece();
  }
  const std::string_view bytes = m_piece.substr(0, most);
  m_piece.remove_prefix(bytes.size());
  m_held += bytes.size();
  if (m_held > k_max_held_bytes) {
    throw Refusal(400, fmt::format("The request has more than the limit of {} bytes without content.",
                                   grouped(k_max_held_bytes)));
  }
  return bytes;
}

void Guard::open_body(std::optional<std::uint64_t> size, const SizeLimit& limit) {
  m_next = size ? Next::body : Next::chunk_size;
  m_data_left = size.value_or(0);
  m_body_limit = limit;
  m_start = Clock::now();
  release();
}

std::string_view Guard::next_piece() {
  switch (m_next) {
    case Next::request_line: return pass_request_line();
    case Next::header: return pass_header();
    case Next::nothing: break;
    case Next::body:
    case Next::chunk: return pass_data();
    case Next::chunk_size: return pass_chunk_size();
    case Next::chunk_end:
      // Debian's library would take the body to end here, and report success.
      if (!take_chunk_line().empty()) {
        throw Refusal(400, "The chunked body is malformed: a chunk is longer than it says.");
      }
      m_next = Next::chunk_size;
      return k_line_end;
  }
  return {};
}

// The library gets the path alone: it refuses a query with a second '?', and takes a whole URL for a path.
std::string_view Guard::pass_request_line() {
  constexpr char k_tls_handshake = 0x16;
  if (m_connection.unread().starts_with(k_tls_handshake)) {
    throw Refusal(400, "This server speaks plain HTTP. Use http://, or put a proxy with TLS in front.");
  }
  const auto taken = take_line(k_max_request_line_bytes + k_line_end.size());
  if (!taken) {
    throw Refusal(414, fmt::format("The request line is longer than the limit of {} bytes. Use POST.",
                                   grouped(k_max_request_line_bytes)));
  }
  const std::string_view line = without_return(*taken);
  const std::size_t first = line.find(' ');
  const std::size_t last = line.rfind(' ');
  if (first == last || has_control(line) || !(line.ends_with(" HTTP/1.1") || line.ends_with(" HTTP/1.0"))) {
    throw Refusal(400, "This is not an HTTP/1.1 request, which starts like 'GET /healthz HTTP/1.1'.");
  }
  std::string_view target = line.substr(first + 1, last - first - 1);
  if (target.find(' ') != npos) {
    throw Refusal(400, "The URL holds a space. Write it as %20.");
  }
  if (target.starts_with("http://") || target.starts_with("https://")) {
    target.remove_prefix(std::min(target.find_first_of("/?", 8), target.size()));
  }
  target = target.substr(0, target.find('#'));
  if (const std::size_t mark = target.find('?'); mark != npos) {
    m_query = target.substr(mark + 1);
    target = target.substr(0, mark);
  }
  m_next = Next::header;
  m_line.assign(line.substr(0, first + 1)).append(target.empty() ? "/" : target);
  return m_line.append(line.substr(last)).append(k_line_end);
}

std::string_view Guard::pass_header() {
  for (;;) {
    const auto taken = take_line(k_max_header_bytes - m_header_bytes);
    if (!taken) {
      throw Refusal(431, fmt::format("The headers are longer than the limit of {} bytes.",
                                     grouped(k_max_header_bytes)));
    }
    m_header_bytes += taken->size() + 1;
    const std::string_view line = without_return(*taken);
    if (line.empty()) {
      m_next = Next::nothing;
      return k_line_end;
    }
    if (++m_headers > k_max_headers) {
      throw Refusal(431, fmt::format("The request has more than the limit of {} headers.", k_max_headers));
    }
    // The library would skip such a line, which a proxy in front may have obeyed.
    const std::size_t colon = line.find(':');
    const std::string_view name = line.substr(0, colon);
    if (colon == npos || !is_token(name) || has_control(line)) {
      throw Refusal(400,
                    "A header is malformed. Each is one line, 'Name: value', with no control characters.");
    }
    const std::string_view value = trimmed(line.substr(colon + 1));
    if (!would_be_misread(line, name, value)) {
      return m_line.assign(line).append(k_line_end);
    }
    m_withheld.emplace_back(name, value);
  }
}

std::string_view Guard::pass_data() {
  if (m_connection.unread().empty()) {
    receive();
  }
  const std::string_view data = m_connection.unread().substr(0, m_data_left);
  m_connection.consume(data.size());
  m_body_bytes += data.size();
  m_data_left -= data.size();
  if (m_data_left == 0) {
    m_next = m_next == Next::chunk ? Next::chunk_end : Next::nothing;
  }
  return data;
}

std::string_view Guard::pass_chunk_size() {
  const std::string_view line = take_chunk_line();
  const auto size = parse_size(trimmed(line.substr(0, line.find(';'))), 16);
  if (!size) {
    throw Refusal(400, fmt::format("The chunked body is malformed: {} is no size.", in_quotes(line)));
  }
  // What follows the digits counts too, or a body could be a thousand times its limit.
  constexpr std::size_t k_most_digits = 16;
  m_body_bytes += line.size() - std::min(line.size(), k_most_digits);
  m_body_limit.check(*size);
  m_body_limit.check(m_body_bytes + *size);
  if (*size > 0) {
    m_next = Next::chunk;
    m_data_left = *size;
    return m_line.assign(line).append(k_line_end);
  }
  // Debian's library refuses trailers.
  for (std::size_t trailers = 0; !take_chunk_line().empty(); ++trailers) {
    if (trailers == k_max_headers) {
      throw Refusal(431, fmt::format("The body has more than the limit of {} trailers.", k_max_headers));
    }
  }
  m_next = Next::nothing;
  return "0\r\n\r\n";
}

std::optional<std::string_view> Guard::take_line(std::size_t most) {
  for (;;) {
    const std::string_view start = m_connection.unread().substr(0, most);
    if (const std::size_t end = start.find('\n'); end != npos) {
      m_connection.consume(end + 1);
      return start.substr(0, end);
    }
    if (start.size() == most) {
      return std::nullopt;
    }
    receive();
  }
}

std::string_view Guard::take_chunk_line() {
  const auto line = take_line(k_max_chunk_line_bytes);
  if (!line) {
    throw Refusal(400, fmt::format("A line of the chunked body is longer than the limit of {} bytes.",
                                   grouped(k_max_chunk_line_bytes)));
  }
  if (line->empty() || line->find('\r') != line->size() - 1) {
    throw Refusal(400, "The chunked body is malformed: a line does not end in CR LF.");
  }
  return without_return(*line);
}

// A body earns the longer time only by being large, so that a trickle cannot hold a thread for long.
void Guard::receive() {
  const bool is_large = m_body_bytes > k_small_body_bytes;
  const auto allowed = is_large ? m_limits.upload_time : m_limits.request_time;
  const Connection::Arrival arrival = m_connection.receive({m_start + allowed, m_limits.request_time});
  if (arrival == Connection::Arrival::bytes) {
    return;
  }
  if (m_connection.is_dismissed()) {
    throw too_many_connections(m_limits);
  }
  const bool is_in_head = m_next == Next::request_line || m_next == Next::header;
  const std::string_view part = is_in_head ? "headers" : "body";
  if (arrival == Connection::Arrival::end) {
    throw Refusal(400, fmt::format("The connection ended before the {} did.", part));
  }
  if (Clock::now() < m_start + allowed) {
    throw Refusal(408, fmt::format("Nothing more of the {} arrived for {} s (--request-timeout).", part,
                                   m_limits.request_time.count()));
  }
  throw Refusal(408, fmt::format("The {} did not arrive within {} s ({}).", part, allowed.count(),
                                 is_large ? "--upload-timeout" : "--request-timeout"));
}

}  // namespace warpfit::http
