#include "core/util/utf8.hpp"

#include <algorithm>
#include <span>

namespace warpfit {
namespace {

// A row of the Unicode Standard's table of well-formed sequences. The range of the second byte rules out
// overlong forms, surrogates and code points past U+10FFFF.
struct Utf8Form {
  unsigned char first_low;
  unsigned char first_high;
  unsigned char second_low;
  unsigned char second_high;
  std::size_t length;
};

constexpr Utf8Form k_utf8_forms[] = {
    {0xc2, 0xdf, 0x80, 0xbf, 2}, {0xe0, 0xe0, 0xa0, 0xbf, 3}, {0xe1, 0xec, 0x80, 0xbf, 3},
    {0xed, 0xed, 0x80, 0x9f, 3}, {0xee, 0xef, 0x80, 0xbf, 3}, {0xf0, 0xf0, 0x90, 0xbf, 4},
    {0xf1, 0xf3, 0x80, 0xbf, 4}, {0xf4, 0xf4, 0x80, 0x8f, 4},
};

bool byte_is_within(char c, unsigned char low, unsigned char high) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= low && byte <= high;
}

bool starts_with_form(std::string_view text, const Utf8Form& form) {
  if (text.size() < form.length || !byte_is_within(text[0], form.first_low, form.first_high)) {
    return false;
  }
  return byte_is_within(text[1], form.second_low, form.second_high) &&
         std::ranges::all_of(text.substr(2, form.length - 2), is_utf8_continuation);
}

// ICU knows these sets too, but the installed library, of which this file is a part, needs only fmt.
struct CodePoints {
  char32_t first;
  char32_t last;
};

constexpr CodePoints k_control_characters[] = {
    {0x0000, 0x001f},  // ASCII's
    {0x007f, 0x009f},  // DEL and the C1 controls, which some terminals obey too
    {0x061c, 0x061c},  // the Arabic letter mark
    {0x200e, 0x200f},  // direction marks
    {0x2028, 0x202e},  // line and paragraph separators; bidirectional embeddings and overrides
    {0x2066, 0x2069},  // bidirectional isolates
};

// Joiners, variation selectors and their like. Persian, Indic scripts and emoji need them. After ASCII they
// could only hide inside a command, since a runner's comparison of strings can pass over them.
constexpr CodePoints k_invisible_characters[] = {{0x00ad, 0x00ad}, {0x034f, 0x034f},  {0x180b, 0x180f},
                                                 {0x200b, 0x200d}, {0x2060, 0x206f},  {0xfe00, 0xfe0f},
                                                 {0xfeff, 0xfeff}, {0xe0000, 0xe0fff}};

constexpr CodePoints k_space_characters[] = {{0x0020, 0x0020}, {0x00a0, 0x00a0}, {0x1680, 0x1680},
                                             {0x2000, 0x200a}, {0x202f, 0x202f}, {0x205f, 0x205f},
                                             {0x3000, 0x3000}};

bool is_among(std::span<const CodePoints> ranges, char32_t point) {
  return std::ranges::any_of(ranges,
                             [&](CodePoints range) { return point >= range.first && point <= range.last; });
}

// Whether a bracket after this text would open a command: ##[ for GitHub, ##vso[ for Azure, ##teamcity[.
bool ends_as_runner_command(std::string_view text) {
  while (!text.empty() && (byte_is_within(text.back(), 'a', 'z') || byte_is_within(text.back(), 'A', 'Z'))) {
    text.remove_suffix(1);
  }
  return text.ends_with("##");
}

// What to show for a well-formed character that follows `shown`.
std::string_view shown_after(std::string_view shown, std::string_view character) {
  const char32_t point = code_point_of(character);
  if (point == '[' && ends_as_runner_command(shown)) {
    return "\\[";
  }
  if (point >= ' ' && point <= '~') {
    return character;
  }
  if (point == '\t') {
    return " ";
  }
  const bool follows_ascii = shown.empty() || byte_is_within(shown.back(), 0x00, 0x7f);
  if (is_control_character(point) || (follows_ascii && is_among(k_invisible_characters, point))) {
    return "?";
  }
  return character;
}

// The bytes of well-formed text before its first visible character.
std::size_t blank_start_of(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size()) {
    const std::string_view character = text.substr(size, utf8_length(text.substr(size)));
    const char32_t point = code_point_of(character);
    if (!is_among(k_space_characters, point) && !is_among(k_invisible_characters, point)) {
      break;
    }
    size += character.size();
  }
  return size;
}

}  // namespace

std::size_t utf8_length(std::string_view text) {
  if (text.empty()) {
    return 0;
  }
  if (byte_is_within(text[0], 0x00, 0x7f)) {
    return 1;
  }
  for (const Utf8Form& form : k_utf8_forms) {
    if (starts_with_form(text, form)) {
      return form.length;
    }
  }
  return 0;
}

char32_t code_point_of(std::string_view character) {
  char32_t point = static_cast<unsigned char>(character[0]);
  if (character.size() > 1) {
    point &= 0x7fU >> character.size();
  }
  for (const char byte : character.substr(1)) {
    point = (point << 6U) | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  return point;
}

bool is_control_character(char32_t point) {
  return is_among(k_control_characters, point);
}

std::string printable_within_line(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    if (length == 0) {
      shown += '?';
      text.remove_prefix(1);
    } else {
      shown += shown_after(shown, text.substr(0, length));
      text.remove_prefix(length);
    }
  }
  return shown;
}

std::string printable(std::string_view text) {
  std::string shown = printable_within_line(text);
  const std::size_t start = blank_start_of(shown);
  if (std::string_view(shown).substr(start).starts_with("::")) {
    shown.insert(start, 1, '\\');
  }
  return shown;
}

}  // namespace warpfit
