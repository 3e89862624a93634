#pragma once

// Pairs the kernels of two Builds, and says what became of each. change.hpp judges one pair.

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/check/rules.hpp"

namespace warpfit::check {

// Kinds of change, the gravest first.
constexpr std::string_view k_change_kinds[] = {"stopped_launching",
                                               "occupancy_dropped",
                                               "began_to_spill",
                                               "spills_grew",
                                               "registers_grew",
                                               "stack_grew",
                                               "added",
                                               "removed",
                                               "improved",
                                               "changed"};
constexpr auto k_regression_kinds = std::span(k_change_kinds).first<6>();

// How the old kernel of a change was found; family.hpp has the last two.
enum class Pairing { name, base_name, family };

struct Change {
  Finding finding;  // about the new kernel, or for "removed" the old one
  std::optional<KernelCopy> before;
  std::optional<std::size_t> gpu;  // its place in the scope
  Pairing pairing = Pairing::name;
};

struct DiffOptions {
  Scope scope;
  // A kernel is judged at the launch of each rule that covers it and states a block, and else at `launch`. It
  // has the limits on growth of the first rule that states them, and else `growth`.
  std::vector<Rule> rules;
  RuleLaunch launch;
  GrowthLimits growth;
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
  Int spills_unknown = 0;  // compared, but not for spills
  Int stack_unknown = 0;   // compared, but not for the stack, which is pinned
  Int by_base_name = 0;    // compared one to one with a kernel of another name
  Int by_family = 0;       // compared as members of a family
  Int added_failing = 0;   // new, and not launching with the block that is known for them
  std::string first_added_failing;
  std::vector<std::string> gpus_not_compared;  // for which the old build has no code at all
};

// Takes time in proportion to the number of kernels and GPUs.
Diff diff_builds(const read::Build& before, const read::Build& after, const DiffOptions& options);

// The same for a gate: it lists only regressions, and applies the exceptions to them.
Diff diff_with_baseline(const read::Build& baseline, const read::Build& build, const DiffOptions& options,
                        Exceptions& exceptions);

}  // namespace warpfit::check
