#include "core/read/names/identity.hpp"

#include <algorithm>

#include "core/read/names/build_marks.hpp"
#include "core/read/names/demangle.hpp"
#include "core/read/names/pattern.hpp"
#include "core/read/names/spelling.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

// The helpers here work on the common spelling, in which a name is an identity.
namespace warpfit::read {
namespace {

void drop_last_word(std::string& text) {
  while (!text.empty() && is_name_character(text.back())) {
    text.pop_back();
  }
}

// k<Tile> for lib::k<lib::Tile>. Scopes that are more than a word stay, as Box<int>:: does.
std::string without_namespaces(std::string_view name) {
  std::string result;
  for (std::size_t end = name.find("::"); end != npos; end = name.find("::")) {
    const std::string_view before = name.substr(0, end);
    name.remove_prefix(end + 2);
    result += before;
    const bool is_namespace =
        !before.empty() && is_name_character(before.back()) && !before.ends_with(")const");
    if (is_namespace) {
      drop_last_word(result);
    } else {
      result += "::";
    }
  }
  return result.append(name);
}

// Copies `name`, but for the bracketed groups that `drop` removes. That is given the result, which ends in
// the group, the group's start, and the rest of the name, which it may shorten too.
template <typename Drop>
std::string without_groups(std::string_view name, char open, char close, Drop drop) {
  std::string result;
  std::vector<std::size_t> open_groups;
  while (!name.empty()) {
    result += name.front();
    name.remove_prefix(1);
    if (result.back() == open) {
      open_groups.push_back(result.size() - 1);
    } else if (result.back() == close && !open_groups.empty()) {
      drop(result, open_groups.back(), name);
      open_groups.pop_back();
    }
  }
  return result;
}

// k<1> for k<(Mode)1>.
std::string without_casts(std::string_view name) {
  return without_groups(name, '(', ')', [](std::string& result, std::size_t start, std::string_view rest) {
    if (starts_with_number(rest)) {
      result.resize(start);
    }
  });
}

// Params for Box<int>::Params.
std::string without_template_scopes(std::string_view name) {
  return without_groups(name, '<', '>', [](std::string& result, std::size_t start, std::string_view& rest) {
    if (rest.starts_with("::")) {
      rest.remove_prefix(2);
      result.resize(start);
      drop_last_word(result);
    }
  });
}

std::string without_unnamed_scopes(std::string_view name) {
  const std::string scope = std::string(k_unnamed_scope) + "::";
  std::string result;
  for (std::size_t start = name.find(scope); start != npos; start = name.find(scope)) {
    result += name.substr(0, start);
    name.remove_prefix(start + scope.size());
  }
  return result.append(name);
}

// Nsight Compute takes the T1 of a parameter T1::Params for a namespace.
std::string without_scopes_of_parameters(std::string_view name) {
  const std::string_view function = without_signature(name);
  const auto function_end = static_cast<std::size_t>(function.data() - name.data()) + function.size();
  return std::string(function) + without_template_scopes(name.substr(function_end));
}

}  // namespace

std::string stable_name(std::string_view name) {
  check_budget();
  return with_fixed_marks(name);
}

std::string identity(const Kernel& kernel) {
  check_budget();
  const std::string& shown = kernel.demangled.empty() ? kernel.name : kernel.demangled;
  // A mark around a name may have kept it from being demangled.
  const std::string name = demangle(without_outer_marks(shown));
  const bool is_still_mangled = name.starts_with("_Z");
  if (is_still_mangled) {
    return with_fixed_marks(name);
  }
  return common_spelling(name);
}

std::vector<std::string> abbreviations(const Kernel& kernel) {
  const std::string whole = identity(kernel);
  const std::string simplified = without_casts(without_namespaces(whole));
  const std::string unscoped = without_unnamed_scopes(simplified);

  std::vector<std::string> result;
  const auto add = [&](std::string_view form) {
    if (std::ranges::find(result, form) == result.end()) {
      result.emplace_back(form);
    }
  };
  for (const std::string& form : {simplified, unscoped}) {
    add(form);
    add(without_scopes_of_parameters(form));
  }
  for (const auto shorten : {without_signature, bare_name}) {
    add(shorten(whole));
    add(shorten(simplified));
    add(shorten(unscoped));
  }
  return result;
}

}  // namespace warpfit::read
