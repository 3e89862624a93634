#include "core/check/rules_file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include "core/check/toml_limits.hpp"
#include "core/util/decode.hpp"
#include "core/util/error.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::check {
namespace {

int line_of(const toml::node& node) {
  return static_cast<int>(node.source().begin.line);
}

std::string scalar_text(const toml::node& node, std::string_view key, std::string_view name) {
  if (const auto* text = node.as_string()) {
    return text->get();
  }
  if (const auto* number = node.as_integer()) {
    return std::to_string(number->get());
  }
  if (const auto* number = node.as_floating_point()) {
    // gpu = 12.0 must not turn into 12.
    const std::string text = fmt::format("{}", number->get());
    const bool looks_whole = parse_digits(text).has_value();
    return looks_whole ? text + ".0" : text;
  }
  if (const auto* flag = node.as_boolean()) {
    return flag->get() ? "true" : "false";
  }
  refuse_at(name, line_of(node),
            fmt::format("{} must be a number, a string or a flat array.{}", in_quotes(key),
                        suggestion(key, {"rule", "exception"})));
}

Setting setting_of(std::string_view key, const toml::node& node, std::string_view name) {
  check_budget();
  Setting setting{std::string(key), {}, line_of(node)};
  std::ranges::replace(setting.key, '-', '_');
  if (const auto* items = node.as_array()) {
    for (const toml::node& item : *items) {
      check_budget();
      setting.values.push_back(scalar_text(item, key, name));
    }
  } else {
    setting.values.push_back(scalar_text(node, key, name));
  }
  const auto is_blank = [](const std::string& value) { return trimmed(value).empty(); };
  if (setting.values.empty() || std::ranges::any_of(setting.values, is_blank)) {
    refuse_at(name, setting.line, fmt::format("{} is empty.", in_quotes(key)));
  }
  return setting;
}

void add_sections(const toml::node& node, std::string_view key, std::string_view name,
                  std::vector<Section>& sections) {
  check_budget();
  if (const auto* items = node.as_array()) {
    for (const toml::node& item : *items) {
      add_sections(item, key, name, sections);
    }
    return;
  }
  if (!node.is_table()) {
    refuse_at(name, line_of(node), fmt::format("Write each {0} as a [[{0}]] table.", key));
  }
  Section& section = sections.emplace_back(Section{{}, line_of(node)});
  for (const auto& [inner_key, value] : *node.as_table()) {
    section.settings.push_back(setting_of(inner_key.str(), value, name));
  }
}

toml::table parse_toml(std::string_view text, std::string_view name) {
  if (text.size() > k_most_rules_bytes) {
    throw LimitError("rules",
                     fmt::format("A rules file can have at most {}.", size_text(k_most_rules_bytes)));
  }
  const std::string utf8 = to_utf8(text);
  require_toml_within_limits(utf8, name);
  try {
    return toml::parse(utf8);
  } catch (const toml::parse_error& error) {
    refuse_at(name, static_cast<int>(error.source().begin.line),
              fmt::format(
                  "This is not valid TOML. {}. Text such as \"50%\", \"48K\" or \"16x16\" needs its quotes.",
                  error.description()));
  }
}

}  // namespace

RulesFile parse_rules_file(std::string_view text, std::string_view name) {
  const toml::table root = parse_toml(text, name);
  if (const toml::node* version = root.get("format_version");
      version != nullptr && version->value_or(0) != k_rules_format_version) {
    refuse_at(name, line_of(*version),
              fmt::format("This warpfit reads rules of format_version {}. A later one needs a later warpfit.",
                          k_rules_format_version));
  }
  RulesFile file{.top = {{}, 1}};
  for (const auto& [key, node] : root) {
    if (key == "rule" || key == "rules") {
      add_sections(node, "rule", name, file.rules);
    } else if (key == "exception" || key == "exceptions") {
      add_sections(node, "exception", name, file.exceptions);
    } else if (key != "format_version") {
      file.top.settings.push_back(setting_of(key.str(), node, name));
    }
  }
  return file;
}

void refuse_at(std::string_view name, int line, std::string_view message) {
  throw InputError("rules", fmt::format("{}, line {}: {}", name, line, message));
}

}  // namespace warpfit::check
