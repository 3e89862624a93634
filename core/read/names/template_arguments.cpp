#include "core/read/names/template_arguments.hpp"

#include "core/read/names/pattern.hpp"
#include "core/util/text.hpp"

namespace warpfit::read {

std::vector<std::string_view> template_arguments(std::string_view identity) {
  const std::string_view list = without_signature(identity).substr(bare_name(identity).size());
  std::vector<std::string_view> arguments;
  int depth = 0;
  std::size_t start = 1;
  for (std::size_t at = 0; at < list.size(); ++at) {
    const char c = list[at];
    if (c == '<' || c == '(' || c == '{' || c == '[') {
      ++depth;
    } else if (c == '>' || c == ')' || c == '}' || c == ']') {
      --depth;
    }
    const bool ends_argument = (c == ',' && depth == 1) || at + 1 == list.size();
    if (ends_argument && at > start) {
      arguments.push_back(list.substr(start, at - start));
      start = at + 1;
    }
  }
  return arguments;
}

std::optional<Int> argument_value(std::string_view argument) {
  // An enumerator is written as a cast: (Mode)1.
  if (argument.starts_with('(')) {
    argument.remove_prefix(argument.rfind(')') + 1);
  }
  return parse_digits(argument);
}

}  // namespace warpfit::read
