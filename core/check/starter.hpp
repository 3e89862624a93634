#pragma once

// Finds the rules that a build keeps today, for api/report/starter_rules.hpp to write. They name kernels by
// their base names, so that they outlive a change of tiles.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/check/rules.hpp"
#include "core/read/build.hpp"

namespace warpfit::check {

// What all instances of one base name keep, on every target or GPU.
struct FamilyLimits {
  std::optional<Int> spill_bytes;
  std::optional<Int> stack_bytes;  // only in the place of spills that are not known
  // Where a launch is open: the most registers with which every block that launches today still does.
  std::optional<Int> registers;
  std::optional<double> occupancy;  // where all launches are known or assumed

  bool empty() const { return !spill_bytes && !stack_bytes && !registers && !occupancy; }
};

struct Starter {
  std::map<std::string, FamilyLimits> families;  // by base name
  // By short name. For each block that a run, a profile or source code shows, the launch that asks for most.
  std::map<std::string, std::vector<model::Launch>> launches;
};

Starter find_starter(const read::Build& build, const Scope& scope, const Estimator& estimator);

}  // namespace warpfit::check
