#include "api/tune/tuner.hpp"

#include <fmt/core.h>

#include <set>

#include "core/check/known_launch.hpp"
#include "core/util/error.hpp"

namespace warpfit::api {

bool Tuner::add(const read::Kernel& kernel) {
  const model::Gpu& gpu = m_tuned.gpu;
  if (kernel.target && !model::loads(model::match({*kernel.target}, gpu.arch))) {
    throw InputError("gpu", fmt::format("The flags build for {}, which {} does not load.",
                                        kernel.target->name(), gpu.name));
  }
  const check::KnownLaunch known =
      check::known_launch({&kernel}, m_launch.for_kernel(kernel).value_or(model::StatedLaunch()));
  if (!known.launch.block) {
    return false;
  }
  TunedKernel& tuned = m_tuned.kernels.emplace_back(TunedKernel{known.launch});
  tuned.trials.push_back({{}, kernel, model::evaluate(kernel.on(gpu), known.launch)});
  if (known.trust == check::Trust::launch_bounds) {
    tuned.notes.push_back(
        {"block_assumed", "The block is assumed from the launch bounds; --block gives another."});
  }
  return true;
}

void Tuner::plan(std::size_t place, const check::Choice& choice, Rounds& rounds) const {
  rounds[FileSetting::for_choice(choice, m_tuned.kernels[place].kernel())][place] = choice;
}

void Tuner::try_caps() {
  Rounds rounds;
  for (std::size_t place = 0; place < m_tuned.kernels.size(); ++place) {
    const TunedKernel& tuned = m_tuned.kernels[place];
    for (const check::Choice& choice :
         check::choices_for(tuned.kernel(), tuned.kernel().on(m_tuned.gpu), tuned.launch)) {
      plan(place, choice, rounds);
    }
  }
  for (const auto& [setting, round] : rounds) {
    compile(setting, round);
  }
  for (TunedKernel& tuned : m_tuned.kernels) {
    std::ranges::sort(std::span(tuned.trials).subspan(1), std::greater(),
                      [](const check::Trial& trial) { return trial.choice.cap; });
    check::mark_unbeaten(tuned.trials);
  }
}

void Tuner::compile(const FileSetting& setting, const Round& round) {
  if (round.empty()) {
    return;
  }
  if (m_input.before_compile) {
    m_input.before_compile(fmt::format("Compiling {} another way for {}",
                                       counted(std::ssize(round), "kernel"), m_tuned.gpu.name));
  }
  PtxEdits edits;
  for (const auto& [place, choice] : round) {
    edits[m_tuned.kernels[place].kernel().name] = choice;
  }
  for (const read::Kernel& kernel : m_compiler.compile(setting, edits)) {
    const auto entry = std::ranges::find_if(
        round, [&](const auto& each) { return m_tuned.kernels[each.first].kernel().name == kernel.name; });
    if (entry == round.end()) {
      continue;
    }
    TunedKernel& tuned = m_tuned.kernels[entry->first];
    model::Launch launch = m_launch.for_kernel(kernel).value_or(model::StatedLaunch()).over(kernel.launch());
    launch.block = tuned.launch.block;
    check::Trial trial{entry->second, kernel, model::evaluate(kernel.on(m_tuned.gpu), launch)};
    if (!trial.choice.spills_to_shared) {
      tuned.trials.push_back(std::move(trial));
    } else if (kernel.static_shared_bytes > tuned.kernel().static_shared_bytes) {
      // Otherwise there was no room, or the toolkit has passed over the pragma.
      tuned.shared_trials.push_back(std::move(trial));
    }
  }
}

void Tuner::try_shared_spills() {
  Rounds rounds;
  for (std::size_t place = 0; place < m_tuned.kernels.size(); ++place) {
    for (const check::Trial& trial : m_tuned.kernels[place].trials) {
      if (const auto choice = check::with_shared_spills(trial, m_tuned.kernels[place].launch);
          choice && trial.unbeaten) {
        plan(place, *choice, rounds);
      }
    }
  }
  const auto compiles = [&](const FileSetting& setting, const Round& round) {
    try {
      compile(setting, round);
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  // One kernel that ptxas refuses fails its whole round.
  std::set<std::size_t> refused;
  for (auto& [setting, round] : rounds) {
    std::erase_if(round, [&](const auto& entry) { return refused.contains(entry.first); });
    if (compiles(setting, round)) {
      continue;
    }
    for (const auto& entry : round) {
      if (round.size() == 1 || !compiles(setting, {entry})) {
        refused.insert(entry.first);
        m_tuned.kernels[entry.first].notes.push_back(
            {"no_shared_spills",
             "ptxas does not spill this kernel to shared memory. That needs CUDA 13, and no dynamic shared "
             "memory, -rdc or -G."});
      }
    }
  }
}

void Tuner::run() {
  try_caps();
  try_shared_spills();
  // These must beat the plain trials too, and take no mark from them.
  for (TunedKernel& tuned : m_tuned.kernels) {
    std::ranges::sort(tuned.shared_trials, std::greater(),
                      [](const check::Trial& trial) { return trial.choice.cap.value_or(k_int_max); });
    std::vector<check::Trial> all = tuned.trials;
    std::ranges::copy(tuned.shared_trials, std::back_inserter(all));
    check::mark_unbeaten(all);
    tuned.shared_trials.assign(all.begin() + std::ssize(tuned.trials), all.end());
  }
}

}  // namespace warpfit::api
