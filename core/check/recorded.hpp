#pragma once

// Launches that the input itself shows: in a recording or a trace, or implied by Triton's metadata, a
// profile, a required block or launch bounds. They are judged without a rule asking for it, and with care for
// what they cannot say about another GPU.

#include "core/check/rules.hpp"

namespace warpfit::check {

bool is_recorded(const read::KernelUse& use);
bool has_recorded_launch(const read::Kernel& kernel);

// Subject::all where nothing is known of the launch.
Subject subject_of(const read::KernelUse& use);
bool has_subject(const read::Build& build, Subject subject);

// That each launch of this subject works.
Rule rule_for(Subject subject, Scope scope);

// Whether this is a library of NVIDIA's, which on another GPU launches other kernels.
bool picks_kernels_by_gpu(std::string_view file);
// Whether such a library launched it. That it would fail on another GPU then says nothing.
bool is_picked_by_gpu(const read::KernelUse& use);

constexpr std::string_view k_picked_by_gpu =
    "Its library picks kernels by GPU, and would pick another there. Record a run on that GPU.";

constexpr std::string_view k_failure_is_overruled =
    "A recorded launch of it failed, and a rule's block was judged in its place. Does the program use that "
    "block now?";

constexpr std::string_view k_other_launches =
    "These are the launches of one run. With another GPU or input, a program may choose others.";

// The names that were recorded, while the build beside the recording lacks them.
Int count_only_recorded(const read::Build& build);

}  // namespace warpfit::check
