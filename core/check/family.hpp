#pragma once

// An edit to a kernel's parameters or tiles changes its name. This finds what such a kernel was before, among
// the leftovers of a diff: those of the same base name, which is the name without any arguments.

#include <functional>
#include <vector>

#include "core/check/change.hpp"

namespace warpfit::check {

struct Relatives {
  std::vector<const read::Kernel*> before;
  std::vector<const read::Kernel*> after;

  bool is_one_to_one() const { return before.size() == 1 && after.size() == 1; }
};

// Takes groups with kernels of both builds out of `leftovers`, as small as their names allow: first those of
// equal template arguments, then those whose arguments start alike, then the rest of a base name.
// `target_of` keeps targets apart.
std::vector<Relatives> take_relatives(Relatives& leftovers,
                                      const std::function<std::string(const read::Kernel&)>& target_of);

// Whether they differ in their parameters at most.
bool are_one_instance(const read::Kernel& a, const read::Kernel& b);

// The use that is worst in this respect, and of equals the one with most registers. `gpu` is null for their
// own target.
read::KernelUse worst_of(const std::vector<const read::Kernel*>& kernels, Aspect aspect,
                         const model::Gpu* gpu,
                         const std::function<model::StatedLaunch(const read::Kernel&)>& launch_of);

}  // namespace warpfit::check
