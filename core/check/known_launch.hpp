#pragma once

// Which block a kernel is judged at, and how far that can be trusted. A binary does not hold its launches.

#include <string>
#include <string_view>

#include "core/read/kernel.hpp"

namespace warpfit::check {

// Where a block comes from, the most trusted first.
enum class Trust { rule, observed, required_block, launch_bounds, guess };
std::string_view name_of(Trust trust);

// A sentence for a finding that rests on such a block, with a space before it. Empty where it is certain.
std::string_view caveat_for(Trust trust);

struct KnownLaunch {
  model::Launch launch;
  Trust trust = Trust::guess;  // which has no block

  bool is_certain() const { return trust < Trust::launch_bounds; }
};

// `launch` is all that the input knows, with what a rule states laid over it.
KnownLaunch known_launch(model::Launch launch, const model::StatedLaunch& stated, const read::KernelUse& use);
inline KnownLaunch known_launch(const read::KernelUse& use, const model::StatedLaunch& stated = {}) {
  return known_launch(stated.over(use.launch()), stated, use);
}

}  // namespace warpfit::check
