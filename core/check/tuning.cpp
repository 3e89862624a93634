#include "core/check/tuning.hpp"

#include "core/model/edits.hpp"

namespace warpfit::check {

std::vector<Choice> choices_for(const read::Kernel& kernel, const model::Gpu& gpu,
                                const model::Launch& launch) {
  const bool is_bounded = kernel.max_threads || kernel.required_threads;
  const bool has_maxnreg = kernel.cap && kernel.cap->may_be_maxnreg();
  const model::Fit as_written = model::evaluate(gpu, launch);
  const bool tries_looser = (is_bounded || has_maxnreg) && (kernel.spill_bytes() > 0 || as_written.fails());
  model::Launch capped = launch;
  capped.max_threads.reset();
  std::vector<Choice> choices;
  Int blocks = tries_looser ? 0 : as_written.blocks_per_sm;
  while ((capped.registers = model::most_registers(gpu, capped, blocks + 1))) {
    blocks = model::evaluate(gpu, capped).blocks_per_sm;
    Choice& choice = choices.emplace_back(Choice{.cap = capped.registers, .is_maxnreg = has_maxnreg});
    if (is_bounded) {
      choice.bounds = {launch.threads(), blocks};
    }
  }
  return choices;
}

std::optional<Choice> with_shared_spills(const Trial& trial, const model::Launch& launch) {
  // ptxas sizes it by the launch bounds, and refuses it beside dynamic shared memory.
  const bool has_maxnreg = trial.kernel.cap && trial.kernel.cap->source == read::CapSource::maxnreg;
  if (trial.kernel.spill_bytes().value_or(0) == 0 || trial.fit.fails() || has_maxnreg ||
      launch.total_dynamic_shared_bytes() > 0) {
    return std::nullopt;
  }
  Choice choice = trial.choice;
  choice.spills_to_shared = true;
  if (!trial.kernel.max_threads && !trial.kernel.required_threads) {
    choice.bounds = {launch.threads(), trial.fit.blocks_per_sm};
  }
  return choice;
}

void mark_unbeaten(std::vector<Trial>& trials) {
  for (Trial& trial : trials) {
    const auto beats_it = [&](const Trial& other) {
      const auto spills = other.kernel.spill_bytes() <=> trial.kernel.spill_bytes();
      const auto blocks = other.fit.blocks_per_sm <=> trial.fit.blocks_per_sm;
      return std::is_lteq(spills) && std::is_gteq(blocks) && !other.fit.fails() &&
             (std::is_lt(spills) || std::is_gt(blocks) || &other < &trial);
    };
    trial.unbeaten = !trial.fit.fails() && std::ranges::none_of(trials, beats_it);
  }
}

}  // namespace warpfit::check
