#pragma once

// Makes a Finding, with its advice, of what judge.hpp found. That costs far more than judging, so it is done
// only for those that may be listed.

#include "core/check/judge.hpp"

namespace warpfit::check {

// `gpu` is null for the kernel's own target.
Finding finding_of(const Violation& violation, const Rule& rule, const read::KernelUse& use,
                   const model::Gpu* gpu);
Finding no_code(const read::MissingKernel& missing, const model::Gpu& gpu);

// The finding's advice for getting back to `blocks` per SM.
void advise_blocks(Finding& finding, const model::Gpu& gpu, const model::Fit& fit, int blocks);
void advise_on_spills(Finding& finding);

}  // namespace warpfit::check
