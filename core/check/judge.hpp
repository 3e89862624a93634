#pragma once

// One kernel, with one launch, against one rule. What the input cannot answer is never a pass.
// remedy.hpp adds the advice.

#include <string>
#include <string_view>
#include <vector>

#include "core/check/rules.hpp"
#include "core/read/select.hpp"

namespace warpfit::check {

struct Question {
  const Rule& rule;
  read::KernelUse use;
  const model::Gpu* gpu = nullptr;            // null for the kernel's own target
  std::optional<model::StatedLaunch> stated;  // nullopt where the rule's arithmetic has no value

  KnownLaunch launch() const { return known_launch(use, stated.value_or(model::StatedLaunch())); }
};

struct Violation {
  std::string_view kind;  // the rule's key
  std::string message;
  int blocks_wanted = 0;  // per SM, for min_occupancy and min_blocks
};

struct Unanswered {
  std::string_view kind;
  std::string_view why;           // with what to do
  bool is_fault_of_rule = false;  // and not a gap in the input
};

struct Judgement {
  std::vector<Violation> violations;
  std::vector<Unanswered> unanswered;
};

Judgement judge(const Question& question);

constexpr char k_only_ptx_message[] =
    "It has only PTX for this GPU, which the driver must compile at start-up.";
std::string no_code_message(const read::MissingKernel& missing);

}  // namespace warpfit::check
