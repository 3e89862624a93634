#include "cli/print/tune.hpp"

#include <fmt/core.h>

#include "cli/print/terminal.hpp"
#include "core/model/remarks.hpp"
#include "core/read/names/short_names.hpp"

namespace warpfit::cli {
namespace {

std::string choice_text(const check::Choice& choice) {
  if (choice.bounds) {
    return fmt::format("__launch_bounds__({}, {})", choice.bounds->threads, choice.bounds->blocks);
  }
  if (!choice.cap) {
    return "as written";
  }
  return choice.is_maxnreg ? fmt::format("__maxnreg__({})", *choice.cap)
                           : fmt::format("-maxrregcount={}", *choice.cap);
}

std::string remark_on(const check::Trial& trial) {
  if (trial.fit.fails()) {
    return "does not launch";
  }
  if (trial.choice.spills_to_shared) {
    return "+ " + figure_cell(trial.kernel.static_shared_bytes) + " shared";
  }
  return trial.cap_was_overridden() ? "cap overridden" : "";
}

void print_trials(const api::TunedKernel& tuned) {
  Table table({"", "Choice", ">Registers", ">Spill stores", ">Spill loads", ">Stack", ">Blocks/SM",
               ">Occupancy", ""});
  for (const auto* trials : {&tuned.trials, &tuned.shared_trials}) {
    for (const check::Trial& trial : *trials) {
      const read::Kernel& kernel = trial.kernel;
      table.add({trial.unbeaten ? "*" : "", choice_text(trial.choice), figure_cell(kernel.registers),
                 figure_cell(kernel.spill_store_bytes), figure_cell(kernel.spill_load_bytes),
                 figure_cell(kernel.stack_bytes), figure_cell(trial.fit.blocks_per_sm),
                 percent(trial.fit.occupancy()), remark_on(trial)},
                trial.unbeaten ? Style::good : Style::plain);
    }
  }
  table.print();
}

}  // namespace

void print_answer(const api::TuneAnswer& answer) {
  bool has_shared_spills = false;
  for (const api::TunedGpu& on_gpu : answer.gpus) {
    const read::ShortNames names(on_gpu.kernels, &api::TunedKernel::kernel);
    for (const api::TunedKernel& tuned : on_gpu.kernels) {
      print(
          wrapped(fmt::format("{} on {}, block {}", read::fitted_name(names.of(tuned.kernel())),
                              on_gpu.gpu.name, model::shape_text(tuned.launch.block.value_or(model::Dim3{}))),
                  "", Style::bold));
      print_trials(tuned);
      print_notes(tuned.notes);
      print("\n");
      has_shared_spills = has_shared_spills || !tuned.shared_trials.empty();
    }
  }
  print(wrapped("* Nothing else has more blocks without more spills. " +
                model::occupancy_is_not_speed().message));
  if (has_shared_spills) {
    print(
        wrapped("+ Spills go to shared memory first, of which the block then has this many bytes. Start the "
                "kernel with "
                "asm volatile(\".pragma \\\"enable_smem_spilling\\\";\");"));
  }
  print_notes(answer.notes);
}

}  // namespace warpfit::cli
