#include "core/model/budget.hpp"

#include <fmt/core.h>

#include "core/model/edits.hpp"
#include "core/model/failure.hpp"
#include "core/model/remarks.hpp"

namespace warpfit::model {
namespace {

// The launch with the least of both resources that the budget is about.
Launch leanest(const Gpu& gpu, Launch launch) {
  launch.registers = gpu.arch.min_register_cap;
  launch.dynamic_shared_bytes = 0;
  launch.max_dynamic_shared_bytes = k_opt_in_max;
  return launch;
}

std::string why_impossible(const Gpu& gpu, const Launch& lean, Int blocks) {
  const Fit fit = evaluate(gpu, lean);
  if (fit.fails()) {
    return describe_failures(gpu, lean, fit).front().message;
  }
  for (const Limiter limiter : k_all_limiters) {
    if (fit.limit(limiter) < blocks) {
      return explain_limit(gpu, lean, fit, limiter);
    }
  }
  return {};
}

}  // namespace

std::optional<Headroom> headroom(const Gpu& gpu, const Launch& launch, const Fit& fit) {
  if (fit.fails() || !launch.registers) {
    return std::nullopt;
  }
  const auto holds = [&](const Fit& grown) { return grown.blocks_per_sm >= fit.blocks_per_sm; };
  const auto registers = largest_setting(gpu, launch, &Launch::registers, *launch.registers,
                                         gpu.arch.registers_per_thread, holds);

  // Under a carve-out a lost block can come back with more bytes, so stop at the first unit that loses it.
  Launch grown = launch;
  Int high = gpu.arch.shared_opt_in_bytes;
  if (launch.prefers_a_split()) {
    while (grown.dynamic_shared_bytes < high && holds(evaluate(gpu, grown))) {
      grown.dynamic_shared_bytes += gpu.arch.shared_unit_bytes;
    }
    high = grown.dynamic_shared_bytes;
  }
  const auto bytes =
      largest_setting(gpu, launch, &Launch::dynamic_shared_bytes, launch.dynamic_shared_bytes, high, holds);
  return Headroom{registers.value_or(*launch.registers) - *launch.registers,
                  bytes.value_or(launch.dynamic_shared_bytes) - launch.dynamic_shared_bytes};
}

Budget budget(const Gpu& gpu, const Launch& launch) {
  const Architecture& arch = gpu.arch;
  const Int blocks = launch.min_blocks.value_or(1);
  const Fit fit = evaluate(gpu, launch);
  Budget result{.min_blocks = blocks};
  if (fit.knows_occupancy() || fit.blocks_per_sm < blocks) {
    result.holds = fit.blocks_per_sm >= blocks;
  }
  result.launch_bounds_valid = fit.limit(Limiter::warps) >= blocks && blocks <= arch.max_blocks_per_sm;

  Launch lean = leanest(gpu, launch);
  const std::string wish =
      fmt::format("{} of {} per SM", counted(blocks, "block"), counted(launch.threads(), "thread"));
  result.max_dynamic_shared_bytes = most_shared(gpu, lean, &Launch::dynamic_shared_bytes, k_int_max, blocks);
  if (result.max_dynamic_shared_bytes) {
    lean.dynamic_shared_bytes = *result.max_dynamic_shared_bytes;
    result.max_registers = most_registers(gpu, lean, blocks);
    result.message =
        fmt::format("For {}, use at most {} registers per thread and {} of dynamic shared memory.", wish,
                    result.max_registers.value_or(0), counted(lean.dynamic_shared_bytes, "byte"));
  } else {
    result.message = fmt::format("No register count or dynamic shared size gives {}. {}", wish,
                                 why_impossible(gpu, lean, blocks));
  }
  if (launch.maxnreg) {
    return result;
  }
  result.message += fmt::format(
      " __launch_bounds__({}, {}) is {}.", launch.threads(), blocks,
      result.launch_bounds_valid ? "valid on this GPU" : "out of range on this GPU, so ptxas ignores it");
  return result;
}

std::vector<Advice> budget_advice(const Gpu& gpu, const Launch& launch) {
  const Budget most = budget(gpu, launch);
  if (!most.max_registers || !most.max_dynamic_shared_bytes) {
    return {};
  }
  const std::string blocks = counted(most.min_blocks, "block");
  const auto finish = [&](Advice& advice) {
    const std::string opt_in = opt_in_as_needed(gpu, advice.launch, launch.max_dynamic_shared_bytes);
    append_part(advice.code, "\n", opt_in);
    advice.occupancy = evaluate(gpu, advice.launch).occupancy();
  };

  Advice registers{.message = fmt::format("At most {} registers hold {} per SM. Use {}.", *most.max_registers,
                                          blocks, how_to_cap(launch, *most.max_registers, most.min_blocks)),
                   .code = cap_line(launch, *most.max_registers, most.min_blocks),
                   .kind = "max_registers",
                   .launch = launch};
  registers.launch.registers = most.max_registers;
  registers.launch.max_dynamic_shared_bytes = k_opt_in_max;
  if (evaluate(gpu, registers.launch).blocks_per_sm < most.min_blocks) {
    registers.launch.dynamic_shared_bytes = *most.max_dynamic_shared_bytes;
    registers.message += fmt::format(" The dynamic shared memory must also change, to {}.",
                                     counted(*most.max_dynamic_shared_bytes, "byte"));
  }
  const bool lowers_registers = !launch.registers || launch.registers > most.max_registers;
  if (lowers_registers) {
    registers.message += spill_warning(launch);
  }
  finish(registers);

  Advice shared{.message = fmt::format("At most {} of dynamic shared memory hold {} per SM.",
                                       counted(*most.max_dynamic_shared_bytes, "byte"), blocks),
                .kind = "max_dynamic_shared",
                .launch = launch};
  shared.launch.dynamic_shared_bytes = *most.max_dynamic_shared_bytes;
  if (lowers_registers) {
    shared.launch.registers = most.max_registers;
    shared.message +=
        fmt::format(" That needs {} registers or fewer.{}", *most.max_registers, spill_warning(launch));
  }
  finish(shared);
  return {registers, shared};
}

}  // namespace warpfit::model
