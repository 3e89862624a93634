#include "core/check/coverage.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::check {
namespace {

bool gives_block(const RuleLaunch& launch, const read::Kernel& kernel) {
  check_budget();
  return launch.has_block() && launch.for_kernel(kernel);
}

struct Covered {
  bool is_named = false;
  Trust trust = Trust::guess;
};

}  // namespace

std::string Coverage::text() const {
  std::string words =
      fmt::format("{}, launches known for {}", counted(kernels, "kernel"), grouped(with_launch()));
  if (!assumed.empty()) {
    words += fmt::format(" ({} assumed from launch bounds)", grouped(std::ssize(assumed)));
  }
  return words;
}

Coverage coverage_of(const read::Build& build, const Scope& scope, const RuleLaunch& launch,
                     const std::vector<Rule>& rules) {
  const ScopeIndex scope_index(std::vector{&scope});
  const ScopeIndex rule_index = ScopeIndex::of(rules);
  const auto by_rules = [&](const read::Kernel& kernel) {
    Covered covered{.is_named = !scope_index.covering(kernel).empty()};
    bool has_block = covered.is_named && gives_block(launch, kernel);
    for (const std::size_t place : rule_index.covering(kernel)) {
      covered.is_named = true;
      has_block =
          has_block || (rules[place].subject == Subject::all && gives_block(rules[place].launch, kernel));
    }
    covered.trust = has_block ? Trust::rule : Trust::guess;
    return covered;
  };
  std::unordered_map<std::string_view, Covered> by_name;
  for (const read::Kernel& kernel : build.kernels) {
    check_budget();
    const auto [place, is_new] = by_name.try_emplace(kernel.demangled);
    if (is_new) {
      place->second = by_rules(kernel);
    }
    for (const read::KernelUse& use : read::uses_of(kernel)) {
      place->second.trust = std::min(place->second.trust, known_launch(use).trust);
    }
  }
  Coverage coverage;
  for (const auto& [name, covered] : by_name) {
    if (!covered.is_named) {
      continue;
    }
    ++coverage.kernels;
    if (covered.trust == Trust::guess) {
      coverage.without_launch.emplace_back(name);
    } else if (covered.trust == Trust::launch_bounds) {
      coverage.assumed.emplace_back(name);
    }
  }
  std::ranges::sort(coverage.assumed);
  std::ranges::sort(coverage.without_launch);
  return coverage;
}

}  // namespace warpfit::check
