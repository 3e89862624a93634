#pragma once

// Pairs the kernels of two Builds, and says what became of each. change.hpp judges one pair.

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "core/check/rules.hpp"

namespace warpfit::check {

// Kinds of change, the gravest first. The first three are regressions.
constexpr std::string_view k_change_kinds[] = {
    "stopped_launching", "occupancy_dropped", "began_to_spill", "added", "removed", "improved", "changed"};

struct Change {
  Finding finding;  // about the new kernel, or for "removed" the old one
  std::optional<KernelCopy> before;
  std::optional<std::size_t> gpu;  // its place in the scope
};

struct DiffOptions {
  Scope scope;
  // A kernel is judged by the launch of the first of these rules that covers it and states a block, and else
  // by `launch`. Where there is still no block, the usual sizes are tried.
  std::vector<Rule> rules;
  model::StatedLaunch launch;
};

struct Diff {
  // As many as shortlist.hpp keeps, in the order of k_change_kinds, then by name. The counts are of all.
  std::vector<Change> changes;
  std::map<std::string_view, Int> changes_by_kind;
  Int regressions = 0;  // that no exception allows
  Int allowed = 0;
  Int harmless = 0;
  Int compared = 0;  // kernels that both builds have, once for each target or GPU
  Int unchanged = 0;
  Int undecided = 0;       // compared, but without the registers or the GPU to judge a launch by
  Int spills_unknown = 0;  // compared, with spill counts on one side only
};

// Takes time in proportion to the number of kernels and GPUs.
Diff diff_builds(const read::Build& before, const read::Build& after, const DiffOptions& options);

// The same for a gate: it lists only regressions, and applies the exceptions to them.
Diff diff_with_baseline(const read::Build& baseline, const read::Build& build, const DiffOptions& options,
                        Exceptions& exceptions);

}  // namespace warpfit::check
