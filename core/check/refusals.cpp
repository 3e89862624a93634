#include "core/check/refusals.hpp"

#include <fmt/core.h>

#include "core/util/error.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::check {
namespace {

std::string title_of(const Rule& rule) {
  return rule.line == 0 ? "The rule" : fmt::format("The rule {} at line {}", in_quotes(rule.name), rule.line);
}

// The words after "matches no kernel", or nothing where the rule does match.
std::string lack_of_match(const Rule& rule, const RuleResult& result,
                          const std::set<std::string_view>& unmatched) {
  for (const std::string& pattern : rule.scope.patterns) {
    check_budget();
    if (unmatched.contains(pattern)) {
      return "with " + in_quotes(pattern);
    }
  }
  return result.kernels == 0 ? "that its GPUs load" : "";
}

}  // namespace

void Refusals::add_unanswered(const CheckPlace& place, std::string_view why, const read::Kernel& kernel,
                              const model::Gpu* gpu) {
  OpenKernels& kernels = m_unanswered[{place.rule, why}];
  if (++kernels.count == 1 || place < kernels.first_place) {
    kernels.first_place = place;
    kernels.first = in_quotes(kernel.demangled) + on_where_text(kernel, name_of(gpu));
  }
}

void Refusals::throw_if_any(const std::vector<Rule>& rules, const std::vector<RuleResult>& results,
                            const std::set<std::string_view>& unmatched) const {
  constexpr Int k_most_listed = 100;
  std::vector<std::string> lines;
  Int count = 0;
  const auto refuse = [&](const Rule& rule, const std::string& words) {
    if (++count <= k_most_listed) {
      lines.push_back(title_of(rule) + " " + words);
    }
  };
  auto open = m_unanswered.begin();
  for (std::size_t place = 0; place < rules.size(); ++place) {
    check_budget();
    const Rule& rule = rules[place];
    if (const std::string which = lack_of_match(rule, results[place], unmatched); !which.empty()) {
      refuse(rule, fmt::format("matches no kernel {}. 'warpfit inspect' lists the names; mend the rule or "
                               "remove it.",
                               which));
    }
    for (; open != m_unanswered.end() && open->first.first == place; ++open) {
      const auto& [rule_and_why, kernels] = *open;
      std::string which = kernels.first;
      if (kernels.count > 1) {
        which += fmt::format(" and {} more", grouped(kernels.count - 1));
      }
      refuse(rule, fmt::format("cannot be answered for {}. {}", which, rule_and_why.second));
    }
  }
  if (count > k_most_listed) {
    lines.push_back(fmt::format("There are {} more.", grouped(count - k_most_listed)));
  }
  if (count > 0) {
    throw InputError("rules", joined(lines, "\n"));
  }
}

}  // namespace warpfit::check
