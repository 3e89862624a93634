#include "core/read/names/pattern.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "core/read/names/spelling.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

constexpr std::string_view k_anonymous = "(anonymous namespace)";

// memmem takes linear time whatever the two hold, but its set-up costs more than a plain search for a word.
std::size_t find_part(std::string_view text, std::string_view part) {
  constexpr std::size_t k_longest_word = 32;
  if (part.size() <= k_longest_word || text.empty()) {
    return text.find(part);
  }
  const void* found = memmem(text.data(), text.size(), part.data(), part.size());
  return found == nullptr ? npos : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

bool holds(std::string_view text, std::string_view part) {
  return find_part(text, part) != npos;
}

// A ? in `part` stands for any one character.
bool starts_like(std::string_view text, std::string_view part) {
  const auto is_like = [](char wanted, char found) { return wanted == '?' || wanted == found; };
  return text.size() >= part.size() && std::ranges::equal(part, text.substr(0, part.size()), is_like);
}

std::size_t find_like(std::string_view text, std::string_view part) {
  // A search with ? is not linear, so a very long part is taken as it stands.
  constexpr std::size_t k_longest_with_marks = 256;
  if (part.find('?') == npos || part.size() > k_longest_with_marks) {
    return find_part(text, part);
  }
  constexpr std::size_t k_starts_between_checks = 4096;
  for (std::size_t start = 0; start < text.size(); ++start) {
    if (start % k_starts_between_checks == 0) {
      check_budget();
    }
    if (starts_like(text.substr(start), part)) {
      return start;
    }
  }
  return npos;
}

// The parts between the stars are found from left to right, each as early as it can be.
bool glob(std::string_view pattern, std::string_view text) {
  const std::size_t first_star = pattern.find('*');
  if (first_star == npos) {
    return text.size() == pattern.size() && starts_like(text, pattern);
  }
  const std::string_view head = pattern.substr(0, first_star);
  const std::string_view tail = pattern.substr(pattern.rfind('*') + 1);
  if (text.size() < head.size() + tail.size() || !starts_like(text, head) ||
      !starts_like(text.substr(text.size() - tail.size()), tail)) {
    return false;
  }
  text = text.substr(head.size(), text.size() - head.size() - tail.size());
  std::string_view rest = pattern.substr(head.size() + 1, pattern.size() - head.size() - tail.size() - 1);
  while (!rest.empty()) {
    const std::string_view part = rest.substr(0, rest.find('*'));
    rest.remove_prefix(part.size() + 1);
    const std::size_t start = find_like(text, part);
    if (start == npos) {
      return false;
    }
    text.remove_prefix(start + part.size());
  }
  return true;
}

// One space stays between two words, or else "dot" would be found in "void other".
std::string without_spaces(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  bool follows_space = false;
  for (const char c : text) {
    if (c != ' ') {
      if (follows_space && is_name_character(c) && !result.empty() && is_name_character(result.back())) {
        result += ' ';
      }
      result += c;
    }
    follows_space = c == ' ';
  }
  return result;
}

// Whatever the spaces and stars, a kernel that matches has each of the pattern's words in its name. Most
// kernels do not, and are spared the copy without spaces.
bool has_words_of(std::string_view pattern, std::string_view name) {
  while (!pattern.empty()) {
    const std::string_view word(pattern.begin(), std::ranges::find_if_not(pattern, is_name_character));
    const std::size_t start = find_part(name, word);
    if (start == npos) {
      return false;
    }
    name.remove_prefix(start + word.size());
    pattern.remove_prefix(std::min(word.size() + 1, pattern.size()));
  }
  return true;
}

// `text` without the bracketed group that it ends in.
std::string_view without_last_group(std::string_view text, char open, char close) {
  if (!text.ends_with(close)) {
    return text;
  }
  int depth = 0;
  int parentheses = 0;  // a < or > inside these may be a comparison
  for (std::size_t i = text.size(); i-- > 1;) {
    if (open != '(') {
      parentheses += static_cast<int>(text[i] == ')') - static_cast<int>(text[i] == '(');
    }
    if (parentheses == 0) {
      depth += static_cast<int>(text[i] == close) - static_cast<int>(text[i] == open);
    }
    if (depth == 0) {
      return text.substr(0, i);
    }
  }
  return text;
}

// Whether `test` holds for the name, or for any of the shorter ones that a user may know the kernel by.
template <typename Test>
bool any_form(std::string_view name, Test test) {
  if (test(name)) {
    return true;
  }
  const std::string_view full = without_signature(name);
  const std::string_view bare = bare_name(name);
  if (test(full) || test(bare)) {
    return true;
  }
  const std::size_t scope = bare.rfind("::");
  return scope != npos && (test(bare.substr(scope + 2)) || test(full.substr(scope + 2)));
}

bool has_wildcards(std::string_view pattern) {
  return pattern.find_first_of("*?") != npos;
}

// Even with a star and spaces at every character, it would need a longer name. Asking this first keeps a huge
// pattern from being read once for each kernel.
bool is_too_long_for(std::string_view pattern, const Kernel& kernel) {
  constexpr std::size_t k_spare_bytes = 256;
  return pattern.size() > 4 * std::max(kernel.name.size(), kernel.demangled.size()) + k_spare_bytes;
}

bool is_exactly(std::string_view name, const Kernel& kernel) {
  if (kernel.name == name) {
    return true;
  }
  const std::string_view whole = kernel.demangled;
  const std::string wanted = without_spaces(name);
  return std::ranges::any_of(std::array{bare_name(whole), without_signature(whole), whole},
                             [&](std::string_view form) { return without_spaces(form) == wanted; });
}

bool matches_as_written(std::string_view pattern, std::string_view name) {
  // A pasted signature has stars of its own, so the plain search comes first.
  return holds(name, pattern) || (has_wildcards(pattern) &&
                                  any_form(name, [&](std::string_view form) { return glob(pattern, form); }));
}

bool matches_without_spaces(std::string_view pattern, std::string_view name) {
  const std::string wanted = without_spaces(pattern);
  if (holds(without_spaces(name), wanted)) {
    return true;
  }
  return has_wildcards(wanted) &&
         any_form(name, [&](std::string_view form) { return glob(wanted, without_spaces(form)); });
}

}  // namespace

std::string_view without_signature(std::string_view demangled) {
  constexpr std::string_view k_void = "void ";
  if (demangled.starts_with(k_void)) {
    demangled.remove_prefix(k_void.size());
  }
  if (demangled.ends_with(k_anonymous)) {
    return demangled;
  }
  return without_last_group(demangled, '(', ')');
}

std::string_view bare_name(std::string_view demangled) {
  return without_last_group(without_signature(demangled), '<', '>');
}

bool matches(std::string_view pattern, const Kernel& kernel) {
  check_budget();
  if (is_too_long_for(pattern, kernel)) {
    return false;
  }
  if (pattern.starts_with(k_exact_mark)) {
    return is_exactly(pattern.substr(1), kernel);
  }
  if (holds(kernel.name, pattern) || (has_wildcards(pattern) && glob(pattern, kernel.name))) {
    return true;
  }
  // As written comes first, since it needs no copy, and since a ? may stand for a space.
  return has_words_of(pattern, kernel.demangled) &&
         (matches_as_written(pattern, kernel.demangled) || matches_without_spaces(pattern, kernel.demangled));
}

bool is_named(std::string_view pattern, const Kernel& kernel) {
  check_budget();
  if (is_too_long_for(pattern, kernel)) {
    return false;
  }
  if (kernel.name == pattern) {
    return true;
  }
  if (!has_words_of(pattern, kernel.demangled)) {
    return false;
  }
  const std::string wanted = without_spaces(pattern);
  return any_form(kernel.demangled, [&](std::string_view form) { return without_spaces(form) == wanted; });
}

}  // namespace warpfit::read
