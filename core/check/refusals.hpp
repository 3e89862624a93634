#pragma once

// Gathers the reasons why rules cannot be judged, while rules.cpp goes through a build, and words them as one
// error.

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/check/rules.hpp"

namespace warpfit::check {

// Which check of which rule. Findings are listed in this order, whatever the order of the work.
struct CheckPlace {
  std::size_t rule = 0;
  std::size_t gpu = 0;     // in the rule's scope
  std::size_t kernel = 0;  // among those that the GPU loads, followed by those that it does not

  auto operator<=>(const CheckPlace&) const = default;
};

class Refusals {
 public:
  // `why` is kept as a view. `gpu` is null for the kernel's own target.
  void add_unanswered(const CheckPlace& place, std::string_view why, const read::Kernel& kernel,
                      const model::Gpu* gpu);

  // Throws InputError where a rule is unanswered, judged no kernel, or has one of the `unmatched` patterns.
  void throw_if_any(const std::vector<Rule>& rules, const std::vector<RuleResult>& results,
                    const std::set<std::string_view>& unmatched) const;

  // For a Verdict, a sentence or two for each rule and reason.
  std::vector<std::string> unanswered_lines() const;

 private:
  // The kernels for which one rule is unanswered for one reason.
  struct OpenKernels {
    CheckPlace first_place;
    std::string first;
    Int count = 0;

    std::string text() const;
  };

  std::map<std::pair<std::size_t, std::string_view>, OpenKernels> m_unanswered;  // by rule and reason
};

}  // namespace warpfit::check
