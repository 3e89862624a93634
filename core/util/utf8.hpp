#pragma once

// Checks UTF-8, so that bytes from a user's file can neither break JSON nor command a terminal or a CI
// runner.

#include <string>
#include <string_view>

namespace warpfit {

// True for every byte of a character but its first.
constexpr bool is_utf8_continuation(char c) {
  return (static_cast<unsigned char>(c) & 0xc0U) == 0x80;
}

// The bytes of the character that `text` starts with, or 0 where that is not well-formed UTF-8.
std::size_t utf8_length(std::string_view text);

// Of one well-formed character.
char32_t code_point_of(std::string_view character);

// Whether it commands a terminal, breaks a line or reorders the text around it. None is past U+FFFF.
bool is_control_character(char32_t point);

// A user's text, safe to show after other words on one line. Control characters and stray bytes become '?',
// as do invisible characters that follow ASCII, and a tab becomes a space. What CI runners obey anywhere in a
// line, such as ##[error] and ##vso[, gets a backslash before its bracket.
std::string printable_within_line(std::string_view text);

// The same, and safe at the start of a line too: a leading "::", which GitHub's runner obeys even after white
// space, gets a backslash before it. Neither function changes its own result again.
std::string printable(std::string_view text);

}  // namespace warpfit
