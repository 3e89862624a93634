#include "core/diagnose/launch_clearance.hpp"

#include <fmt/core.h>
#include "core/diagnose/launch_failure.hpp"
#include "core/model/failure.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::diagnose {
namespace {

using model::Reason;

bool knows_launch_bounds(const Scenario& scenario) {
  const bool kernel_shows_them = scenario.kernel != nullptr && scenario.kernel->shows_bounds();
  return scenario.launch.max_threads || scenario.launch.required_threads || kernel_shows_them;
}

// The static size matters here only beside dynamic memory, and the block only for a size per thread.
bool knows_shared_memory(const Scenario& scenario) {
  const model::Launch& launch = scenario.launch;
  const bool lacks_static = !scenario.knows_static_shared && launch.total_dynamic_shared_bytes() != 0;
  const bool lacks_block = !launch.block && launch.dynamic_shared_bytes_per_thread != 0;
  return scenario.knows_dynamic_shared && !lacks_static && !lacks_block;
}

bool is_cleared_in(const Scenario& scenario, Reason reason) {
  if (fails_for(scenario, reason)) {
    return false;
  }
  const model::Launch& launch = scenario.launch;
  const bool knows_whole_grid = launch.grid && launch.block && !scenario.fit.undecided;
  switch (reason) {
    case Reason::threads_per_block:
    case Reason::block_dimension: return launch.block.has_value();
    case Reason::grid_dimension: return launch.grid.has_value();
    case Reason::registers_per_block: return registers_always_fit(scenario);
    case Reason::launch_bounds: return launch.block && knows_launch_bounds(scenario);
    case Reason::static_shared_too_large: return scenario.knows_static_shared;
    case Reason::shared_too_large:
    case Reason::shared_opt_in_needed:
      return knows_shared_memory(scenario) && !scenario.fit.failures.has_any(model::k_shared_reasons);
    case Reason::cluster_size: return launch.cluster && knows_whole_grid;
    case Reason::cooperative_too_large:
      return launch.cooperative && knows_whole_grid && scenario.knows_dynamic_shared &&
             scenario.registers_are_final();
    default: return false;
  }
}

// These three give figures only where there is one scenario.
std::string why_threads_fit(const Scenarios& scenarios) {
  const Scenario* only = scenarios.only();
  if (only == nullptr) {
    return "The block has no more threads than the GPU allows.";
  }
  return fmt::format("The block has {} of the {} allowed.", counted(only->launch.threads(), "thread"),
                     grouped(only->gpu->arch.max_threads_per_block));
}

std::string why_static_shared_fits(const Scenarios& scenarios) {
  const Scenario* only = scenarios.only();
  if (only == nullptr) {
    return "Static shared memory is within the limit.";
  }
  return fmt::format("Static shared memory fits: {} bytes of {}.", grouped(only->launch.static_shared_bytes),
                     grouped(only->gpu->max_static_shared_bytes()));
}

std::string why_registers_fit(const Scenarios& scenarios) {
  if (!scenarios.all().front().launch.block) {
    return "The registers fit at any block size.";
  }
  const Scenario* only = scenarios.only();
  if (only == nullptr || !only->registers_are_final()) {
    return "The block's registers fit.";
  }
  const model::Fit& fit = only->fit;
  std::string arithmetic =
      fmt::format("{}, of {}.", model::register_arithmetic(*only->gpu, only->launch, fit),
                  grouped(only->gpu->arch.registers_per_block));
  if (fit.fails()) {
    return arithmetic;
  }
  return fmt::format("The launch fits: {} per SM, {} occupancy. {}", counted(fit.blocks_per_sm, "block"),
                     percent(fit.occupancy()), arithmetic);
}

}  // namespace

bool registers_always_fit(const Scenario& scenario) {
  check_budget();
  const model::Architecture& arch = scenario.gpu->arch;
  const model::Launch worst{
      .registers = scenario.registers_are_final() ? scenario.launch.registers : arch.registers_per_thread,
      .block = scenario.launch.block.value_or(model::Dim3{arch.max_threads_per_block})};
  return !model::evaluate(*scenario.gpu, worst).failures.has(Reason::registers_per_block);
}

bool is_cleared(const Scenarios& scenarios, Reason reason) {
  return std::ranges::all_of(scenarios.all(),
                             [&](const Scenario& scenario) { return is_cleared_in(scenario, reason); });
}

std::string why_cleared(const Scenarios& scenarios, Reason reason) {
  switch (reason) {
    case Reason::threads_per_block: return why_threads_fit(scenarios);
    case Reason::block_dimension: return "The block's dimensions are in range.";
    case Reason::grid_dimension: return "The grid's dimensions are in range.";
    case Reason::launch_bounds: return "No launch bound forbids this block.";
    case Reason::static_shared_too_large: return why_static_shared_fits(scenarios);
    case Reason::shared_too_large:
      return "Static and dynamic shared memory together are within what the GPU allows.";
    case Reason::shared_opt_in_needed: return "The launch needs no opt-in to shared memory that it lacks.";
    case Reason::cluster_size: return "The cluster's size is allowed, and divides the grid.";
    case Reason::cooperative_too_large: return "The whole grid can be resident at once.";
    default: return why_registers_fit(scenarios);
  }
}

void ask_about(const Scenarios& scenarios, Reason reason, Diagnosis& diagnosis) {
  const bool about_shared = model::k_shared_reasons.has(reason);
  const bool about_grid = reason == Reason::grid_dimension;
  const bool about_cluster = reason == Reason::cluster_size;
  const bool about_cooperative = reason == Reason::cooperative_too_large;
  const bool needs_registers = about_cooperative || reason == Reason::registers_per_block;
  const bool knows_gpu = scenarios.basis() == GpuBasis::known;
  const auto ask_where_lacking = [&](std::string_view field, auto is_known) {
    if (!std::ranges::all_of(scenarios.all(), is_known)) {
      diagnosis.ask_for(field);
    }
  };
  if (!knows_gpu && (needs_registers || about_shared || about_cluster)) {
    diagnosis.ask_for("gpu");
  }
  if (!about_shared && !about_grid) {
    ask_where_lacking("block", [](const Scenario& each) { return each.launch.block.has_value(); });
  }
  if (needs_registers) {
    ask_where_lacking("registers", &Scenario::registers_are_final);
  }
  if (about_cooperative || about_grid || about_cluster) {
    ask_where_lacking("grid", [](const Scenario& each) { return each.launch.grid.has_value(); });
  }
  if (about_shared || about_cooperative) {
    ask_where_lacking("dynamic_shared", &Scenario::knows_dynamic_shared);
  }
  if (about_shared) {
    ask_where_lacking("static_shared", &Scenario::knows_static_shared);
  }
  if (about_cluster) {
    ask_where_lacking("cluster", [](const Scenario& each) { return each.launch.cluster.has_value(); });
  }
  if (about_cooperative && knows_gpu) {
    ask_where_lacking("sm_count", [](const Scenario& each) { return each.gpu->sm_count.has_value(); });
  }
  if (needs_registers) {
    const std::string& first = scenarios.all().front().kernel_name();
    ask_where_lacking("kernel", [&](const Scenario& each) { return each.kernel_name() == first; });
  }
}

}  // namespace warpfit::diagnose
