#include "core/read/names/short_names.hpp"

#include "core/read/names/pattern.hpp"
#include "core/util/text.hpp"
#include "core/util/utf8.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {

void ShortNames::note(const Kernel& kernel,
                      std::unordered_map<std::string_view, std::string_view>& first_by_name) {
  check_budget();
  const std::string_view whole = kernel.demangled;
  const auto first = first_by_name.try_emplace(without_signature(whole), whole).first;
  if (first->second != whole) {
    m_overloaded.emplace(first->first);
  }
}

std::string_view ShortNames::of(const Kernel& kernel) const {
  if (kernel.demangled.empty()) {
    return "(unnamed)";
  }
  const std::string_view name = without_signature(kernel.demangled);
  return m_overloaded.contains(name) ? kernel.demangled : name;
}

std::string fitted_name(std::string_view name, std::size_t columns) {
  if (name.size() <= columns) {
    return std::string(name);
  }
  if (const std::size_t scope = bare_name(name).rfind("::"); scope != npos) {
    name.remove_prefix(scope + 2);
  }
  // Template arguments that differ are often the last ones, so the middle goes.
  return without_middle(name, columns, 1);
}

std::string without_middle(std::string_view text, std::size_t columns, std::size_t thirds_for_end) {
  constexpr std::string_view k_ellipsis = "...";
  if (text.size() <= columns) {
    return std::string(text);
  }
  const auto at_character = [&](std::size_t at) {
    while (at > 0 && is_utf8_continuation(text[at])) {
      --at;
    }
    return at;
  };
  const std::size_t room = columns - k_ellipsis.size();
  const std::size_t end_bytes = room / 3 * thirds_for_end;
  return std::string(text.substr(0, at_character(room - end_bytes)))
      .append(k_ellipsis)
      .append(text.substr(at_character(text.size() - end_bytes)));
}

std::string configuration_text(const KernelUse& use) {
  const std::string& configuration = use.seen().configuration;
  return configuration.empty() ? "" : " [" + configuration + "]";
}

}  // namespace warpfit::read
