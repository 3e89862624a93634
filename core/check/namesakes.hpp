#pragma once

// Pairs what two builds have under one name: its kernels, of which files and Triton's configurations can give
// several, and the launches of one kernel.

#include <vector>

#include "core/check/family.hpp"

namespace warpfit::check {

struct PairedNamesakes {
  std::vector<std::pair<const read::Kernel*, const read::Kernel*>> pairs;  // old and new
  Relatives left;
};
PairedNamesakes pair_namesakes(const Relatives& namesakes);

// A launch belongs to the kernel, so one that only one input saw is tried on both builds. Where each saw one
// that the other did not, the launch itself has changed.
std::vector<UsePair> pair_launches(const read::Kernel& old_kernel, const read::Kernel& new_kernel);
// For two instances of a template, each of which keeps its own.
std::vector<UsePair> pair_own_launches(const read::Kernel& old_kernel, const read::Kernel& new_kernel);

read::KernelUse first_use_of(const read::Kernel& kernel);

}  // namespace warpfit::check
