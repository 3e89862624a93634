#include "core/check/toml_limits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/check/rules_file.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::check {
namespace {

constexpr Int k_most_key_parts = 8;
constexpr Int k_most_dots_in_keys = 1'000;
constexpr Int k_deepest_nesting = 16;
constexpr Int k_most_tables = 50'000;

// The length of the string that `text` starts with, or of all the text where the string does not end.
std::size_t length_of_string(std::string_view text) {
  const char quote = text.front();
  const bool is_multi_line = text.starts_with(std::string(3, quote));
  const std::string_view delimiter = text.substr(0, is_multi_line ? 3 : 1);
  std::size_t at = delimiter.size();
  while (at < text.size() && !text.substr(at).starts_with(delimiter)) {
    const bool is_escape = quote == '"' && text[at] == '\\';
    at += is_escape ? 2 : 1;
  }
  at += delimiter.size();
  if (is_multi_line) {
    // Its content may end in one or two quotes.
    at = std::min(text.find_first_not_of(quote, at), at + 2);
  }
  return std::min(at, text.size());
}

// Counts the punctuation outside strings and comments. It need agree with the library only as far as the text
// is valid, since the library stops at the first fault.
class Punctuation {
 public:
  Punctuation(std::string_view text, std::string_view name) : m_text(text), m_name(name) {}

  void count() {
    while (m_at < m_text.size()) {
      check_budget();
      const char c = m_text[m_at];
      if (c == '"' || c == '\'') {
        m_at += length_of_string(m_text.substr(m_at));
      } else if (c == '#') {
        m_at = m_text.find('\n', m_at);
      } else {
        count_mark(c);
        ++m_at;
      }
    }
  }

 private:
  void count_mark(char mark) {
    switch (mark) {
      case '.':
        ++m_dots;
        require(m_dots + 1, k_most_key_parts, "parts in a dotted key");
        break;
      case '=':
        end_key();
        m_in_value = true;
        break;
      case '[':
      case '{': open(mark); break;
      case ']':
      case '}': close(); break;
      case ',': m_dots = 0; break;
      case '\n':
        m_dots = 0;
        m_in_value = m_depth > 0;
        break;
      default: break;
    }
  }

  void open(char bracket) {
    const bool starts_header = !m_in_value && m_depth == 0;
    if (starts_header || bracket == '{') {
      require(++m_tables, k_most_tables, "tables");
    }
    require(++m_depth, k_deepest_nesting, "levels of arrays and inline tables");
  }

  void close() {
    if (!m_in_value) {
      end_key();
    }
    m_dots = 0;
    m_depth = std::max<Int>(m_depth - 1, 0);
  }

  void end_key() {
    m_dots_in_keys += m_dots;
    m_dots = 0;
    require(m_dots_in_keys, k_most_dots_in_keys, "dots in all its keys");
  }

  void require(Int count, Int most, std::string_view what) const {
    if (count > most) {
      const auto line = std::ranges::count(m_text.substr(0, m_at), '\n') + 1;
      refuse_at(m_name, static_cast<int>(line),
                fmt::format("A rules file can have at most {} {}.", grouped(most), what));
    }
  }

  std::string_view m_text;
  std::string_view m_name;
  std::size_t m_at = 0;
  bool m_in_value = false;  // and so not in a table's header
  Int m_dots = 0;           // in the present key, or number
  Int m_dots_in_keys = 0;
  Int m_depth = 0;
  Int m_tables = 0;
};

}  // namespace

void require_toml_within_limits(std::string_view text, std::string_view name) {
  Punctuation(text, name).count();
}

}  // namespace warpfit::check
