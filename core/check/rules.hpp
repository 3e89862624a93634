#pragma once

// Holds a whole Build to a project's rules. A rule is plain data; judge.hpp applies one to one kernel.

#include <optional>
#include <string>
#include <vector>

#include "core/check/exceptions.hpp"
#include "core/model/launch_fields.hpp"

namespace warpfit::check {

enum class CodeWanted { not_required, any, cubin };

struct Rule {
  std::string name;
  int line = 0;
  Scope scope;
  model::StatedLaunch launch;  // goes over what the input knows of a kernel
  bool launches = false;
  std::optional<double> min_occupancy;
  std::optional<Int> min_blocks;
  std::optional<Int> max_registers;
  std::optional<Int> max_spill_bytes;  // of stores, and of loads
  std::optional<Int> max_stack_bytes;
  CodeWanted code = CodeWanted::any;
  bool only_recorded = false;  // it passes over kernels without a recorded launch; see recorded.hpp

  bool needs_launch() const { return launches || min_occupancy || min_blocks; }
  bool limits_figures() const { return max_registers || max_spill_bytes || max_stack_bytes; }
};

struct RuleResult {
  std::string name;
  int line = 0;
  Int kernels = 0;  // judged, once for each GPU and each launch
  Int violations = 0;
};

struct Verdict {
  std::vector<Finding> findings;  // as many as shortlist.hpp keeps; the counts are of all
  std::vector<RuleResult> rules;
  Int allowed = 0;
  // Recorded launches that cannot be judged. They hide no violation, and no gate passes over them.
  Int unjudged = 0;
  std::vector<std::string> why_unjudged;

  Int violations() const;
  // Lists these before the others, as far as there is room. They must be counted already.
  void put_first(std::vector<Finding> first);
};

// Throws InputError, saying what to do, where a rule matches no kernel or the build cannot answer it for
// anything but a recorded launch.
Verdict apply_rules(const read::Build& build, const std::vector<Rule>& rules, Exceptions& exceptions);

}  // namespace warpfit::check
