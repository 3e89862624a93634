#pragma once

// What a verdict covered: the kernels of a build, and for which of them a launch is known.

#include <string>
#include <vector>

#include "core/check/rules.hpp"

namespace warpfit::check {

// A kernel counts once, whatever its targets. The names are demangled, and sorted.
struct Coverage {
  Int kernels = 0;
  std::vector<std::string> assumed;  // from launch bounds; they count as known
  std::vector<std::string> without_launch;

  Int with_launch() const { return kernels - std::ssize(without_launch); }
  // "212 kernels, launches known for 180 (12 assumed from launch bounds)"
  std::string text() const;
};

// Of the kernels that `scope` or a rule names. `launch` holds for those of `scope`.
Coverage coverage_of(const read::Build& build, const Scope& scope, const RuleLaunch& launch,
                     const std::vector<Rule>& rules);

}  // namespace warpfit::check
