#pragma once

// Holds a whole Build to a project's rules. A rule is plain data; judge.hpp applies one to one kernel.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/check/exceptions.hpp"
#include "core/check/growth.hpp"
#include "core/check/rule_launch.hpp"

namespace warpfit::check {

enum class CodeWanted { not_required, any, cubin };

// The launches that a rule is about. The last two are judged without anyone asking; see recorded.hpp.
enum class Subject { all, recorded, implied };

struct Rule {
  std::string name;
  int line = 0;
  Scope scope;
  RuleLaunch launch;  // goes over what the input knows of a kernel
  bool launches = false;
  std::optional<double> min_occupancy;
  std::optional<Int> min_blocks;
  std::optional<Int> max_registers;
  std::optional<Int> max_spill_bytes;  // of stores, and of loads
  std::optional<Int> max_stack_bytes;
  CodeWanted code = CodeWanted::any;
  std::optional<Trust> least_trust;  // that each kernel's block must have
  GrowthLimits growth;               // for the comparison with a baseline
  Subject subject = Subject::all;

  bool needs_launch() const { return launches || min_occupancy || min_blocks; }
  bool limits_figures() const { return max_registers || max_spill_bytes || max_stack_bytes; }
};

struct RuleResult {
  std::string name;
  int line = 0;
  Int kernels = 0;     // judged, once for each GPU and each launch
  Int violations = 0;  // with those that are listed under another rule
};

struct Verdict {
  std::vector<Finding> findings;  // as many as shortlist.hpp keeps; the counts are of all
  std::vector<RuleResult> rules;
  Int allowed = 0;
  Int repeated = 0;  // violations that several rules count, beyond the first time
  // What cannot be judged of recorded launches, and on a GPU that compiles PTX. It hides no violation, and no
  // gate passes over it.
  Int unjudged = 0;
  std::vector<std::string> why_unjudged;
  std::vector<std::string> why_unchecked;  // of launches that no rule asked about
  Int estimated = 0;                       // checks that rest on an Estimator

  Int violations() const;
  // Lists these before the others, as far as there is room. They must be counted already.
  void put_first(std::vector<Finding> first);
};

// Gives a PTX kernel with the figures that ptxas finds for that GPU, or nullopt.
using Estimator = std::function<std::optional<read::Kernel>(const read::Kernel&, const model::Gpu&)>;

// Throws InputError, saying what to do, where a rule matches no kernel, or the build cannot answer it and
// that is not for Verdict::unjudged.
Verdict apply_rules(const read::Build& build, const std::vector<Rule>& rules, Exceptions& exceptions,
                    const Estimator& estimator = {});

}  // namespace warpfit::check
