#pragma once

// How far a kernel's figures may grow from one build to the next before that is a regression.

#include <algorithm>
#include <optional>

#include "core/util/numbers.hpp"

namespace warpfit::check {

// The larger of the two is allowed.
struct Growth {
  Int amount = 0;
  double fraction = 0;

  Int allowed_from(Int before) const {
    return std::max(amount, static_cast<Int>(fraction * static_cast<double>(before)));
  }
};

// For a kernel that spills already. Any edit moves ptxas's count by an instruction or two.
constexpr Growth k_usual_spill_growth{32, 0.1};

struct GrowthLimits {
  std::optional<Growth> spills;     // without it, k_usual_spill_growth
  std::optional<Growth> registers;  // these two may grow freely without
  std::optional<Growth> stack;

  bool pins() const { return registers || stack; }
  bool empty() const { return !spills && !pins(); }
  GrowthLimits with_defaults(const GrowthLimits& defaults) const {
    return {spills ? spills : defaults.spills, registers ? registers : defaults.registers,
            stack ? stack : defaults.stack};
  }
};

}  // namespace warpfit::check
