#pragma once

// One kernel, with one launch, against one rule. What the input cannot answer is never a pass.
// remedy.hpp adds the advice.

#include <string>
#include <string_view>
#include <vector>

#include "core/check/rules.hpp"
#include "core/read/select.hpp"

namespace warpfit::check {

struct Violation {
  std::string_view kind;  // the rule's key
  std::string message;
  int blocks_wanted = 0;  // per SM, for min_occupancy and min_blocks
};

struct Unanswered {
  std::string_view kind;
  std::string_view why;  // with what to do
};

struct Judgement {
  std::vector<Violation> violations;
  std::vector<Unanswered> unanswered;
};

// `gpu` is null for the kernel's own target.
Judgement judge(const Rule& rule, const read::KernelUse& use, const model::Gpu* gpu);

std::string no_code_message(const read::MissingKernel& missing);

}  // namespace warpfit::check
