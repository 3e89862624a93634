#pragma once

// The tokenizer under ptx.cpp. It knows no grammar, so a fragment or a newer ISA splits as well as any text.

#include <array>
#include <string_view>

#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {

// Splits PTX into words and single marks, without comments and strings. ld.shared.u32 is one word.
class PtxWords {
 public:
  explicit PtxWords(std::string_view text) : m_text(text) { advance(); }

  bool at_end() const { return m_word.empty(); }
  std::string_view peek() const { return m_word; }
  std::string_view next() {
    const std::string_view word = m_word;
    advance();
    return word;
  }
  bool take(std::string_view word) {
    if (m_word != word) {
      return false;
    }
    advance();
    return true;
  }

  // As opposed to a number, a mark, a directive or an instruction with a type.
  static bool is_name(std::string_view word) {
    return !word.empty() && in_word(word[0]) && !is_digit(word[0]) && word.find('.') == npos;
  }

 private:
  static constexpr std::size_t k_bytes_between_checks = 16384;

  // By table, since this is asked of every byte of the text.
  static bool in_word(char c) {
    static constexpr auto k_table = [] {
      std::array<bool, 256> table{};
      for (const char letter :
           std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%.")) {
        table[static_cast<unsigned char>(letter)] = true;
      }
      return table;
    }();
    return k_table[static_cast<unsigned char>(c)];
  }

  void skip_past(std::size_t found, std::size_t length) {
    m_at = found == npos ? m_text.size() : found + length;
  }

  // Comments and strings count as space.
  void skip_space() {
    while (m_at < m_text.size()) {
      if (m_at >= m_next_check) {
        check_budget();
        m_next_check = m_at + k_bytes_between_checks;
      }
      const char c = m_text[m_at];
      if (static_cast<unsigned char>(c) <= ' ') {
        ++m_at;
      } else if (c == '/' && m_text.substr(m_at).starts_with("//")) {
        skip_past(m_text.find('\n', m_at), 1);
      } else if (c == '/' && m_text.substr(m_at).starts_with("/*")) {
        skip_past(m_text.find("*/", m_at + 2), 2);
      } else if (c == '"') {
        skip_past(m_text.find_first_of("\"\n", m_at + 1), 1);
      } else {
        break;
      }
    }
  }

  void skip_word() {
    const char first = m_text[m_at++];
    if (!in_word(first)) {
      return;
    }
    const bool is_directive = first == '.';
    while (m_at < m_text.size() && in_word(m_text[m_at])) {
      if (is_directive && m_text[m_at] == '.') {
        return;  // directives may touch, as in ".shared.b8"
      }
      ++m_at;
    }
  }

  void advance() {
    skip_space();
    const std::size_t start = m_at;
    if (m_at < m_text.size()) {
      skip_word();
    }
    m_word = m_text.substr(start, m_at - start);
  }

  std::string_view m_text;
  std::size_t m_at = 0;
  std::size_t m_next_check = 0;
  std::string_view m_word;
};

}  // namespace warpfit::read
