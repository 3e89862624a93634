#include "api/json/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "core/util/utf8.hpp"

namespace warpfit::api {
namespace {

constexpr std::size_t k_longest_number = 32;

bool is_plain(unsigned char c) {
  return c >= ' ' && c < 0x80 && c != '"' && c != '#' && c != '\\';
}

// Tests eight bytes at once, since most of an answer's bytes are sentences and kernel names. Subtracting from
// every byte sets the top bit of those that were smaller; the exclusive or first makes a sought byte zero.
bool are_all_plain(std::uint64_t bytes) {
  constexpr std::uint64_t k_each_byte = 0x0101010101010101;
  const std::uint64_t past_ascii = bytes;
  const std::uint64_t controls = bytes - k_each_byte * ' ';
  // '"' and '#' differ only in the lowest bit.
  const std::uint64_t quotes_or_hashes = ((bytes | k_each_byte) ^ (k_each_byte * '#')) - k_each_byte;
  const std::uint64_t backslashes = (bytes ^ (k_each_byte * '\\')) - k_each_byte;
  return ((past_ascii | controls | quotes_or_hashes | backslashes) & (k_each_byte * 0x80)) == 0;
}

// How many bytes at the start need no escape.
std::size_t plain_run(std::string_view text) {
  std::size_t size = 0;
  for (std::uint64_t word = 0; size + sizeof word <= text.size(); size += sizeof word) {
    std::memcpy(&word, text.data() + size, sizeof word);
    if (!are_all_plain(word)) {
      break;
    }
  }
  while (size < text.size() && is_plain(static_cast<unsigned char>(text[size]))) {
    ++size;
  }
  return size;
}

// JSON is printed into CI logs too, whose runners obey ##[ and ##vso[ anywhere in a line, perhaps even with
// an invisible character between the two signs.
bool may_open_runner_command(std::string_view text) {
  return text.size() > 1 && text[0] == '#' && (text[1] == '#' || utf8_length(text.substr(1)) > 1);
}

// How to write the character that `text` starts with. Its `length` is 0 for a stray byte.
std::string written_character(std::string_view text, std::size_t length) {
  if (length == 0) {
    return "\\ufffd";
  }
  const char32_t point = code_point_of(text.substr(0, length));
  if (point == '"' || point == '\\') {
    return {'\\', text[0]};
  }
  if (point == '\n') {
    return "\\n";
  }
  if (is_control_character(point) || may_open_runner_command(text)) {
    return fmt::format("\\u{:04x}", static_cast<std::uint32_t>(point));
  }
  return std::string(text.substr(0, length));
}

char* put(char* at, std::string_view bytes) {
  return at + bytes.copy(at, bytes.size());
}

}  // namespace

void JsonWriter::value(std::nullptr_t) {
  finish(put(start(4), "null"));
}

void JsonWriter::value(bool flag) {
  const std::string_view word = flag ? "true" : "false";
  finish(put(start(word.size()), word));
}

void JsonWriter::integer(Int number) {
  char* at = start(k_longest_number);
  finish(std::to_chars(at, at + k_longest_number, number).ptr);
}

void JsonWriter::value(double number) {
  constexpr Int k_scale = 10000;        // four decimals
  constexpr double k_too_large = 1e14;  // scaled, it would come near the end of Int
  if (std::isnan(number) || std::fabs(number) >= k_too_large) {
    return value(nullptr);
  }
  // Halves go to the even digit, as printf rounds them.
  const auto scaled = static_cast<Int>(std::llrint(std::fabs(number) * k_scale));
  char* at = start(k_longest_number + std::string_view("-.0000").size());
  if (number < 0 && scaled > 0) {
    *at++ = '-';
  }
  at = std::to_chars(at, at + k_longest_number, scaled / k_scale).ptr;
  *at++ = '.';
  // At least one decimal, and no zeros after the last that counts.
  Int rest = scaled % k_scale;
  do {
    rest *= 10;
    *at++ = static_cast<char>('0' + rest / k_scale);
    rest %= k_scale;
  } while (rest != 0);
  finish(at);
}

void JsonWriter::value(std::string_view text) {
  std::size_t plain = plain_run(text);
  if (plain == text.size() && plain <= k_longest_piece) {
    char* at = put(start(plain + 2), "\"");
    at = put(at, text);
    return finish(put(at, "\""));
  }
  m_at = put(start(1), "\"");
  while (plain < text.size()) {
    append(text.substr(0, plain));
    text.remove_prefix(plain);
    const std::size_t length = utf8_length(text);
    append(written_character(text, length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
    plain = plain_run(text);
  }
  append(text);
  close_with('"');
}

void JsonWriter::value(const model::Dim3& shape) {
  array([&] {
    value(shape.x);
    value(shape.y);
    value(shape.z);
  });
}

void JsonWriter::raw(std::string_view json) {
  m_at = start(0);
  append(json);
  finish(m_at);
}

void JsonWriter::open(char bracket) {
  m_at = put(start(1), {&bracket, 1});
  m_needs_comma = false;
  ++m_depth;
}

void JsonWriter::close(char bracket) {
  --m_depth;
  close_with(bracket);
}

void JsonWriter::close_with(char last) {
  m_needs_comma = false;
  finish(put(start(1), {&last, 1}));
}

void JsonWriter::append(std::string_view bytes) {
  if (bytes.size() > room()) {
    flush();
    m_out.append(bytes);
  } else {
    m_at = put(m_at, bytes);
  }
}

void JsonWriter::flush() {
  m_out.append(m_buffer.data(), static_cast<std::size_t>(m_at - m_buffer.data()));
  m_at = m_buffer.data();
}

}  // namespace warpfit::api
