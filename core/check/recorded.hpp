#pragma once

// Launches that a recording or a trace shows. They are judged without a rule asking for it, and with care for
// what they cannot say about another GPU.

#include "core/check/rules.hpp"

namespace warpfit::check {

bool is_recorded(const read::KernelUse& use);
bool has_recorded_launch(const read::Kernel& kernel);

// That each recorded launch works.
Rule rule_for_recorded(Scope scope);

// Whether this is a library of NVIDIA's, which on another GPU launches other kernels.
bool picks_kernels_by_gpu(std::string_view file);
// Whether such a library launched it. That it would fail on another GPU then says nothing.
bool is_picked_by_gpu(const read::KernelUse& use);

constexpr std::string_view k_picked_by_gpu =
    "Its library picks kernels by GPU, and would pick another there. Record a run on that GPU.";

constexpr std::string_view k_other_launches =
    "These are the launches of one run. With another GPU or input, a program may choose others.";

// How much of a build a recording covers, in kernels' names.
struct RecordedCoverage {
  Int kernels = 0;
  Int with_launch = 0;
  Int not_in_build = 0;  // recorded, while the build beside the recording lacks them
};
RecordedCoverage coverage_of(const read::Build& build);

}  // namespace warpfit::check
