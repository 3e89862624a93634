#pragma once

// Which launch bounds and register caps are worth a compile, and which results are worth a look.

#include <optional>
#include <vector>

#include "core/model/fit.hpp"
#include "core/read/kernel.hpp"

namespace warpfit::check {

struct LaunchBounds {
  Int threads = 0;
  Int blocks = 0;
};

// One way to compile a kernel. With nothing set, it is compiled as it is written.
struct Choice {
  std::optional<Int> cap;  // -maxrregcount, unless one of the next two makes the cap
  std::optional<LaunchBounds> bounds;
  bool is_maxnreg = false;
  bool spills_to_shared = false;

  bool is_flag() const { return cap && !bounds && !is_maxnreg; }
};

// By the means that the kernel has for its cap, the loosest first: one for each further block per SM. A
// kernel with a cap of its own also gets the looser ones, where it spills or does not launch.
std::vector<Choice> choices_for(const read::Kernel& kernel, const model::Gpu& gpu,
                                const model::Launch& launch);

// One kernel, compiled one way.
struct Trial {
  Choice choice;
  read::Kernel kernel;
  model::Fit fit;
  bool unbeaten = false;

  bool cap_was_overridden() const { return choice.cap && kernel.registers > choice.cap; }
};

// The same with its spills in shared memory. Nullopt where it has none, or ptxas could not size that memory.
std::optional<Choice> with_shared_spills(const Trial& trial, const model::Launch& launch);

// Marks the trials for which no other has more blocks without more spills, or fewer spills without fewer
// blocks. Of equals, the first is marked.
void mark_unbeaten(std::vector<Trial>& trials);

}  // namespace warpfit::check
