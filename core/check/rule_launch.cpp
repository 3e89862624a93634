#include "core/check/rule_launch.hpp"

#include <fmt/core.h>

#include "core/read/names/identity.hpp"
#include "core/read/names/template_arguments.hpp"
#include "core/read/source/expression.hpp"
#include "core/util/error.hpp"
#include "core/util/text.hpp"

namespace warpfit::check {
namespace {

constexpr std::size_t k_most_arguments = 99;

std::string argument_name(std::size_t place) {
  return fmt::format("${}", place + 1);
}

const read::Names& any_arguments() {
  static const read::Names names = [] {
    read::Names all;
    for (std::size_t place = 0; place < k_most_arguments; ++place) {
      all[argument_name(place)] = model::Dim3{1};
    }
    return all;
  }();
  return names;
}

read::Names arguments_of(const read::Kernel& kernel) {
  const std::string identity = read::identity(kernel);
  const std::vector<std::string_view> arguments = read::template_arguments(identity);
  read::Names names;
  for (std::size_t place = 0; place < std::min(arguments.size(), k_most_arguments); ++place) {
    if (const auto value = read::argument_value(arguments[place])) {
      names[argument_name(place)] = model::Dim3{*value};
    }
  }
  return names;
}

// Of "$1 x $2", "$1, $2", "[$1,$2]" or "dim3($1, $2)".
std::vector<std::string> dimensions_in(std::string_view text) {
  text = trimmed(text);
  for (const std::string_view opener : {"[", "dim3("}) {
    if (text.starts_with(opener) && (text.ends_with(']') || text.ends_with(')'))) {
      text = text.substr(opener.size(), text.size() - opener.size() - 1);
    }
  }
  std::vector<std::string> parts(1);
  for (const char c : text) {
    const std::string& part = parts.back();
    const bool ends_in_lone_zero =
        part.ends_with('0') && (part.size() == 1 || !is_digit(part[part.size() - 2]));
    if (c == ',' || (c == 'x' && !ends_in_lone_zero)) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::optional<model::Dim3> shape_from(const std::vector<std::string>& formulas, const read::Names& names) {
  Int sizes[] = {1, 1, 1};
  for (std::size_t i = 0; i < formulas.size(); ++i) {
    const auto size = read::evaluate_expression(formulas[i], names);
    if (!size) {
      return std::nullopt;
    }
    sizes[i] = *size;
  }
  return model::Dim3{sizes[0], sizes[1], sizes[2]};
}

}  // namespace

bool RuleLaunch::is_formula(std::string_view field, std::string_view text) {
  return (field == "block" || field == "grid" || field == "dynamic_shared") && text.find('$') != npos;
}

void RuleLaunch::set_formula(const std::string& field, std::string_view text) {
  std::vector<std::string> parts = dimensions_in(text);
  const auto is_arithmetic = [](const std::string& part) {
    return read::is_expression(part, any_arguments());
  };
  if (parts.size() > (field == "dynamic_shared" ? 1 : 3) || !std::ranges::all_of(parts, is_arithmetic)) {
    throw InputError(field,
                     fmt::format("{} is not arithmetic that {} takes. It can have whole numbers, template "
                                 "arguments from $1 on, + - * / << >> and brackets, as in \"$1 * $2 / 8\".",
                                 in_quotes(text), field));
  }
  m_formulas[field] = std::move(parts);
}

RuleLaunch RuleLaunch::over(const RuleLaunch& base) const {
  RuleLaunch result(m_fixed.over(base.m_fixed));
  result.m_formulas = m_formulas;
  for (const auto& [field, parts] : base.m_formulas) {
    if (!m_fixed.has(field)) {
      result.m_formulas.emplace(field, parts);
    }
  }
  return result;
}

std::optional<model::StatedLaunch> RuleLaunch::for_kernel(const read::Kernel& kernel) const {
  if (m_formulas.empty()) {
    return m_fixed;
  }
  const read::Names names = arguments_of(kernel);
  model::Launch values;
  for (const auto& [field, parts] : m_formulas) {
    const auto shape = shape_from(parts, names);
    if (!shape) {
      return std::nullopt;
    }
    if (field == "dynamic_shared") {
      values.dynamic_shared_bytes = shape->x;
    } else {
      (field == "block" ? values.block : values.grid) = shape;
    }
  }
  model::StatedLaunch computed(values);
  if (m_formulas.contains("dynamic_shared")) {
    computed.state("dynamic_shared");
  }
  return computed.over(m_fixed);
}

}  // namespace warpfit::check
