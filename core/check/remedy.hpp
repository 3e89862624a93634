#pragma once

// Makes a Finding, with its advice, of what judge.hpp found. That costs far more than judging, so it is done
// only for those that may be listed.

#include "core/check/judge.hpp"

namespace warpfit::check {

Finding finding_of(const Violation& violation, const Question& question);
Finding only_ptx(const read::Kernel& kernel, const model::Gpu& gpu);
Finding unknown_launch(const read::Kernel& kernel, Trust trust);
Finding no_code(const read::MissingKernel& missing, const model::Gpu& gpu);

// The finding's advice for getting back to `blocks` per SM.
void advise_blocks(Finding& finding, const model::Gpu& gpu, const model::Fit& fit, int blocks);
// Adds the worst line to the message too.
void advise_on_spills(Finding& finding);
// `gpu` is nullopt where it is not known.
void advise_on_registers(Finding& finding, const std::optional<model::Gpu>& gpu, Int most);
void advise_on_stack(Finding& finding);

}  // namespace warpfit::check
