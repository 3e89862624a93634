#include "core/check/refusals.hpp"

#include <fmt/core.h>

#include "core/read/names/pattern.hpp"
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
                          const std::set<std::string_view>& unmatched, bool is_alone) {
  for (const std::string& pattern : rule.scope.patterns) {
    check_budget();
    if (unmatched.contains(pattern) && (rule.subject != Subject::implied || is_alone)) {
      return "with " + in_quotes(pattern);
    }
  }
  if (result.kernels > 0 || (rule.subject != Subject::all && !is_alone)) {
    return "";
  }
  return rule.subject == Subject::all ? "that its GPUs load" : "with a recorded launch";
}

}  // namespace

void Refusals::add_unanswered(const CheckPlace& place, std::string_view why, const read::Kernel& kernel,
                              const model::Gpu* gpu) {
  OpenKernels& kernels = m_unanswered[{place.rule, why}];
  if (++kernels.count == 1 || place < kernels.first_place) {
    kernels.first_place = place;
    kernels.first =
        in_quotes(read::without_signature(kernel.demangled)) + on_where_text(kernel, name_of(gpu));
  }
}

std::string Refusals::OpenKernels::text() const {
  return count > 1 ? fmt::format("{} and {} more", first, grouped(count - 1)) : first;
}

std::vector<std::string> Refusals::unanswered_lines() const {
  constexpr std::size_t k_most_lines = 20;
  std::vector<std::string> lines;
  for (const auto& [rule_and_why, kernels] : m_unanswered) {
    if (lines.size() < k_most_lines) {
      lines.push_back(fmt::format("Not known for {}. {}", kernels.text(), rule_and_why.second));
    }
  }
  return lines;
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
  const bool has_judged =
      std::ranges::any_of(results, [](const RuleResult& result) { return result.kernels > 0; });
  const bool is_asked = std::ranges::count(rules, Subject::all, &Rule::subject) > 0;
  auto open = m_unanswered.begin();
  for (std::size_t place = 0; place < rules.size(); ++place) {
    check_budget();
    const Rule& rule = rules[place];
    if (const std::string which =
            lack_of_match(rule, results[place], unmatched, place == 0 && !has_judged && !is_asked);
        !which.empty()) {
      refuse(rule, fmt::format("matches no kernel {}. 'warpfit inspect' lists the names; mend the rule or "
                               "remove it.",
                               which));
    }
    for (; open != m_unanswered.end() && open->first.first == place; ++open) {
      const auto& [rule_and_why, kernels] = *open;
      refuse(rule, fmt::format("cannot be answered for {}. {}", kernels.text(), rule_and_why.second));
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
