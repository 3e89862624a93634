#pragma once

// What `check` and `diff` say about one kernel. api/report/ prints it in each format.

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/check/known_launch.hpp"
#include "core/model/advice.hpp"
#include "core/read/kernel.hpp"

namespace warpfit::check {

// A read::KernelUse that owns what it points to.
struct KernelCopy {
  read::Kernel kernel;
  std::shared_ptr<const read::ObservedLaunch> observed;  // null without a launch

  static KernelCopy of(const read::KernelUse& use) {
    if (use.observed == nullptr) {
      return {*use.kernel};
    }
    return {*use.kernel, std::make_shared<const read::ObservedLaunch>(*use.observed)};
  }
  read::KernelUse use() const { return {&kernel, observed.get()}; }
  std::size_t text_bytes() const;
};

// Which findings stay where not all can be listed, the most urgent first. Each broken requirement of a rule,
// and each failing kernel, is shown once before any is shown again.
enum class Priority { first_of_rule, lost_launch, regression, first_of_kernel, violation, allowed, harmless };

// The GPU and the target: "Tesla T4 (sm_75)". `gpu` is empty for the kernel's own target.
std::string where_text(const read::Kernel& kernel, const std::string& gpu);
// " on Tesla T4 (sm_75)", or nothing.
std::string on_where_text(const read::Kernel& kernel, const std::string& gpu);

// The start of a user's text that an answer repeats many times, such as the name of the rules file.
std::string shortened(std::string_view text);

// The further kernels that a finding stands for, since one cause is one finding.
struct OtherKernels {
  Int count = 0;
  std::vector<std::string> names;  // of the first, demangled

  void add(const read::Kernel& kernel);
  // A sentence to follow the message, with a space before it. Empty where there are none.
  std::string text() const;
};

// A broken rule, or a difference between two builds.
struct Finding {
  std::string_view kind;  // a stable name: the rule's key, or the kind of change
  bool fails = true;      // false for a harmless change, and for what an exception allows
  KernelCopy about;
  std::string gpu;       // empty where the finding is about the kernel's own target
  std::string message;   // does not name the kernel or the GPU
  model::Launch launch;  // what the advice changes
  std::vector<model::Advice> advice;
  std::string rule;
  int rule_line = 0;    // 0 where the rule is not from a file
  std::string allowed;  // the reason of the exception that allows it
  Priority priority = Priority::violation;
  std::optional<Trust> trust;                // of the block that it rests on, if it does
  std::vector<std::string_view> also_kinds;  // lesser regressions of the same kernel
  OtherKernels others;
  bool is_only_renamed = false;
  std::optional<read::SourceLine> worst_line;  // of a finding about spills

  const read::Kernel& kernel() const { return about.kernel; }
  std::string where() const { return where_text(kernel(), gpu); }
  std::string on_where() const { return on_where_text(kernel(), gpu); }
  std::size_t text_bytes() const;
  // The place in the kernel's source that it is about, where the build records that.
  std::optional<read::SourceLine> source_line() const;

  void allow(const std::string& reason) {
    fails = false;
    allowed = reason;
  }

  // Advice to change the source or the build, and not the launch.
  model::Advice& suggest(std::string words) {
    return advice.emplace_back(
        model::Advice{.message = std::move(words), .kind = "source", .launch = launch});
  }
};

}  // namespace warpfit::check
