#pragma once

// A rules file as sections of keys with text, so that its values are read exactly as flags are.

#include <string>
#include <string_view>
#include <vector>

namespace warpfit::check {

constexpr int k_rules_format_version = 1;
constexpr std::size_t k_most_rules_bytes = std::size_t{1} << 20U;

struct Setting {
  std::string key;                  // with underscores, however it was written
  std::vector<std::string> values;  // several for an array
  int line = 0;
};

struct Section {
  std::vector<Setting> settings;
  int line = 0;
};

struct RulesFile {
  Section top;
  std::vector<Section> rules;
  std::vector<Section> exceptions;
};

// Throws InputError, with `name` and the line, where the text is not TOML, has another structure, or passes
// a limit of toml_limits.hpp. Throws LimitError where it is too long.
RulesFile parse_rules_file(std::string_view text, std::string_view name);

[[noreturn]] void refuse_at(std::string_view name, int line, std::string_view message);

}  // namespace warpfit::check
