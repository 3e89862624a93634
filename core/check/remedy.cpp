#include "core/check/remedy.hpp"

#include <fmt/core.h>

#include <utility>

namespace warpfit::check {
namespace {

void advise_on_registers(Finding& finding, const std::optional<model::Gpu>& gpu, Int most) {
  if (gpu && most < gpu->arch.min_register_cap) {
    finding.suggest(fmt::format("ptxas raises a cap below {}, so simplify the kernel or raise the rule.",
                                gpu->arch.min_register_cap));
    return;
  }
  const std::string means = finding.kernel().max_threads
                                ? "a higher second argument to its __launch_bounds__"
                                : fmt::format("__maxnreg__({0}) or -maxrregcount={0}", most);
  model::Advice& advice =
      finding.suggest(fmt::format("Simplify the kernel, or cap it with {}. A cap can cause spills.", means));
  advice.kind = "registers";
  advice.launch.registers = most;
}

}  // namespace

Finding finding_of(const Violation& violation, const Rule& rule, const read::KernelUse& use,
                   const model::Gpu* gpu) {
  Finding finding{.kind = violation.kind,
                  .about = KernelCopy::of(use),
                  .gpu = name_of(gpu),
                  .message = violation.message,
                  .launch = rule.launch.over(use.launch())};
  const auto judged_on = gpu_for(*use.kernel, gpu);
  if (violation.kind == "has_code") {
    finding.suggest(fmt::format("Add {}.", gpu->target().gencode_flag()));
  } else if (violation.kind == "max_registers") {
    advise_on_registers(finding, judged_on, rule.max_registers.value());
  } else if (violation.kind == "max_spills") {
    advise_on_spills(finding);
  } else if (violation.kind == "max_stack") {
    finding.suggest(
        "Look for local arrays with a run-time index, calls that are not inlined, spills, and -G.");
  } else if (violation.kind == "launches") {
    finding.advice = model::ways_out(judged_on.value(), finding.launch);
  } else {
    const model::Fit fit = model::evaluate(judged_on.value(), finding.launch);
    advise_blocks(finding, judged_on.value(), fit, violation.blocks_wanted);
  }
  return finding;
}

Finding no_code(const read::MissingKernel& missing, const model::Gpu& gpu) {
  Finding finding{
      .kind = "has_code", .about = {missing.kernel}, .gpu = gpu.name, .message = no_code_message(missing)};
  finding.about.kernel.target.reset();
  const std::string flag = gpu.target().gencode_flag();
  finding.suggest(fmt::format("Add {}.", flag)).code = flag;
  return finding;
}

void advise_blocks(Finding& finding, const model::Gpu& gpu, const model::Fit& fit, int blocks) {
  if (auto cut = model::reach_blocks(gpu, finding.launch, fit, blocks)) {
    finding.advice.push_back(*std::move(cut));
    return;
  }
  finding.advice = model::steps_up(gpu, finding.launch, fit);
  finding.suggest(fmt::format(
      "No cut in registers or shared memory alone gives {} of this size. Change the block, or the rule.",
      counted(blocks, "block")));
}

void advise_on_spills(Finding& finding) {
  finding.suggest(
      "Raise or drop its register cap (__launch_bounds__, -maxrregcount), or keep fewer values live. "
      "'warpfit tune' shows what each cap costs.");
}

}  // namespace warpfit::check
