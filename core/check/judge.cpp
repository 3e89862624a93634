#include "core/check/judge.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/check/recorded.hpp"
#include "core/model/failure.hpp"
#include "core/model/remarks.hpp"

namespace warpfit::check {
namespace {

using read::Kernel;

constexpr std::string_view k_only_ptx =
    "It has only PTX, whose registers are not known until the driver compiles it. Build a cubin for that GPU "
    "too, or run check where ptxas is installed, for an estimate.";
constexpr std::string_view k_compiled_anew =
    "Its code for that GPU is not in the input, and the answer depends on its registers. Record a run "
    "there.";
constexpr std::string_view k_no_figure =
    "The input does not give that figure. Check the binary, or the whole log of -Xptxas -v.";
constexpr std::string_view k_unlinked =
    "It is relocatable code (-rdc), whose figures linking can still raise. Check the linked program or "
    "library.";
constexpr std::string_view k_no_stack =
    "Its stack size is not known: the input lacks it, or the kernel is recursive. "
    "Give the binary, or add an exception.";
constexpr std::string_view k_no_block = "Its block size is not known. State the launch with block.";
constexpr std::string_view k_no_gpu = "The input names no target that warpfit knows. Name one with gpu.";
constexpr std::string_view k_open_launch =
    "Whether it launches depends on the grid, the SM count or the opt-in. State those, or name a product or "
    "profile.";

class RuleJudge {
 public:
  explicit RuleJudge(const Question& question)
      : m_question(question),
        m_rule(question.rule),
        m_use(question.use),
        m_kernel(*question.use.kernel),
        m_gpu(question.gpu) {}

  Judgement run() {
    if (m_rule.code == CodeWanted::cubin && m_kernel.is_ptx && m_gpu != nullptr) {
      violation("has_code", k_only_ptx_message);
      return std::move(m_result);
    }
    if (m_gpu != nullptr && !m_kernel.target && !m_rule.needs_launch() && !m_rule.limits_figures() &&
        !m_rule.least_trust) {
      leave_open("has_code", "The input does not name its target. Check the binary.");
    }
    if (m_rule.needs_launch()) {
      judge_launch();
    }
    if (m_rule.max_registers) {
      judge_registers(*m_rule.max_registers);
    }
    if (m_rule.max_spill_bytes) {
      judge_spills(*m_rule.max_spill_bytes);
    }
    if (m_rule.max_stack_bytes) {
      judge_stack(*m_rule.max_stack_bytes);
    }
    return std::move(m_result);
  }

 private:
  void violation(std::string_view kind, std::string message, int blocks_wanted = 0) {
    m_result.violations.push_back({kind, std::move(message), blocks_wanted});
  }

  void leave_open(std::string_view kind, std::string_view why) { m_result.unanswered.push_back({kind, why}); }

  void leave_open_as_unknown(std::string_view kind, std::string_view why) {
    leave_open(kind, m_kernel.is_ptx && !m_kernel.is_estimate ? k_only_ptx : why);
  }

  // A figure that is within its limit settles nothing while linking can raise it.
  void leave_open_if_unlinked(std::string_view kind) {
    if (m_kernel.provisional) {
      leave_open(kind, k_unlinked);
    }
  }

  void judge_registers(Int most) {
    if (!m_kernel.registers) {
      return leave_open_as_unknown("max_registers", k_no_figure);
    }
    if (*m_kernel.registers <= most) {
      return leave_open_if_unlinked("max_registers");
    }
    violation("max_registers",
              fmt::format("It uses {} registers; the rule allows {}.", *m_kernel.registers, most));
  }

  void judge_spills(Int most) {
    if (!m_kernel.spill_bytes()) {
      return leave_open_as_unknown("max_spills", read::k_where_spills_are);
    }
    const Int stores = m_kernel.spill_store_bytes.value_or(0);
    const Int loads = m_kernel.spill_load_bytes.value_or(0);
    if (std::max(stores, loads) > most) {
      violation("max_spills", fmt::format("It spills {} bytes in stores and {} in loads; the rule allows {}.",
                                          grouped(stores), grouped(loads), grouped(most)));
    }
  }

  void judge_stack(Int most) {
    if (!m_kernel.stack_bytes) {
      return leave_open_as_unknown("max_stack", k_no_stack);
    }
    if (*m_kernel.stack_bytes <= most) {
      return leave_open_if_unlinked("max_stack");
    }
    violation("max_stack", fmt::format("It uses {} of stack; the rule allows {}.",
                                       counted(*m_kernel.stack_bytes, "byte"), grouped(most)));
  }

  // The key under which an open question about the launch is reported, and can be allowed.
  std::string_view launch_kind() const {
    if (m_rule.min_occupancy) {
      return "min_occupancy";
    }
    return m_rule.min_blocks ? "min_blocks" : "launches";
  }

  void judge_launch() {
    const auto gpu = gpu_for(m_kernel, m_gpu);
    model::Launch asked = m_question.launch().launch;
    if (!m_question.stated) {
      return m_result.unanswered.push_back({launch_kind(), k_formula_has_no_value, true});
    }
    if (!gpu) {
      return leave_open(launch_kind(), k_no_gpu);
    }
    if (!asked.block) {
      return m_result.unanswered.push_back({launch_kind(), k_no_block, true});
    }
    const model::Fit fit = model::evaluate(*gpu, asked);
    if (fit.fails() && m_question.stated->empty() && is_picked_by_gpu(m_use)) {
      return leave_open(launch_kind(), k_picked_by_gpu);
    }
    if (fit.fails()) {
      return report_failure(*gpu, asked, fit);
    }
    if (asked.registers && !reaches_minimums(asked, fit)) {
      return;
    }
    // A block that fits at the highest register count launches whatever the driver's compiler does.
    if (!asked.registers && launch_kind() == "launches") {
      // And a compiler keeps to the registers that a kernel's own bounds leave.
      const bool is_bounded = (m_kernel.is_jit || m_kernel.is_ptx) &&
                              (asked.max_threads || asked.required_threads) && !asked.cooperative;
      asked.registers = is_bounded ? gpu->arch.min_register_cap : gpu->arch.registers_per_thread;
    }
    const bool knows_shared = m_kernel.static_shared_bytes || m_use.seen().total_shared_bytes;
    const bool is_sure = model::evaluate(*gpu, asked).launches() == true && knows_shared;
    if (is_sure || m_kernel.provisional) {
      return leave_open_if_unlinked(launch_kind());
    }
    if (m_kernel.is_jit && !m_kernel.registers) {
      return leave_open(launch_kind(), k_compiled_anew);
    }
    const bool has_figures = m_kernel.registers && knows_shared;
    leave_open_as_unknown(launch_kind(), has_figures ? k_open_launch : k_no_figure);
  }

  void report_failure(const model::Gpu& gpu, const model::Launch& asked, const model::Fit& fit) {
    std::string message = fmt::format("A block of {} does not launch.", model::shape_text(*asked.block));
    for (const model::Failure& failure : model::describe_failures(gpu, asked, fit)) {
      message.append(" ").append(failure.message);
    }
    violation("launches", std::move(message));
  }

  bool reaches_minimums(const model::Launch& asked, const model::Fit& fit) {
    const std::size_t violations_before = m_result.violations.size();
    const auto require = [&](std::string_view kind, Int blocks, const std::string& wanted) {
      if (fit.blocks_per_sm < blocks) {
        violation(kind, fmt::format("{} The rule asks for {}.", model::summarize(asked, fit), wanted),
                  static_cast<int>(std::min<Int>(blocks, model::k_no_limit)));
      }
    };
    if (m_rule.min_occupancy) {
      // Answers are rounded, so 66.7% and 0.6667 must both admit two thirds.
      constexpr double k_slack = 0.00051;
      const double warps = (*m_rule.min_occupancy - k_slack) * fit.max_warps_per_sm;
      const double blocks = std::ceil(warps / static_cast<double>(fit.warps_per_block));
      require("min_occupancy", static_cast<Int>(blocks), percent(*m_rule.min_occupancy));
    }
    if (m_rule.min_blocks) {
      require("min_blocks", *m_rule.min_blocks, counted(*m_rule.min_blocks, "block"));
    }
    return m_result.violations.size() == violations_before;
  }

  const Question& m_question;
  const Rule& m_rule;
  read::KernelUse m_use;
  const Kernel& m_kernel;
  const model::Gpu* m_gpu;
  Judgement m_result;
};

}  // namespace

Judgement judge(const Question& question) {
  return RuleJudge(question).run();
}

std::string no_code_message(const read::MissingKernel& missing) {
  std::string message = fmt::format("It has no code that this GPU loads (error 209): it is built for {}.",
                                    missing.built_text());
  if (!missing.certain) {
    message += " The build may hold PTX that this input does not show.";
  }
  return message;
}

}  // namespace warpfit::check
