#include "core/check/remedy.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/model/edits.hpp"

namespace warpfit::check {
namespace {

constexpr std::string_view k_fewer_values = "keep fewer values live, with smaller tiles or less unrolling";

// What holds the kernel to its registers, and how to loosen that. Empty where nothing can give it more.
std::string way_to_more_registers(const read::Kernel& kernel) {
  const auto gpu = kernel.own_gpu();
  if (gpu && kernel.registers >= gpu->arch.registers_per_thread) {
    return "";
  }
  if (!kernel.cap) {
    return "The input does not show whether its registers are capped; the binary does. If they are, loosen "
           "that";
  }
  const auto raise = [&](std::string_view cap) {
    return fmt::format("{} holds it to {} registers. Raise or drop that", cap, kernel.cap->registers);
  };
  switch (kernel.cap->source) {
    case read::CapSource::launch_bounds:
      return fmt::format("Its launch bounds hold it to {} registers. Ask there for fewer blocks or threads",
                         kernel.cap->registers);
    case read::CapSource::maxnreg: return raise("__maxnreg__");
    case read::CapSource::maxrregcount: return raise("-maxrregcount");
    case read::CapSource::maxnreg_or_maxrregcount: return raise("__maxnreg__ or -maxrregcount");
    case read::CapSource::none: break;
  }
  return "Nothing caps its registers: ptxas chose to spill, for occupancy. Let it take more with "
         "__launch_bounds__(threads, 1)";
}

std::string means_to_cap(const read::Kernel& kernel, Int most) {
  if (kernel.max_threads) {
    return "a higher second argument to its __launch_bounds__";
  }
  if (kernel.launch().maxnreg) {
    return fmt::format("__maxnreg__({})", most);
  }
  return fmt::format("__maxnreg__({0}) or -maxrregcount={0}", most);
}

}  // namespace

void advise_on_registers(Finding& finding, const std::optional<model::Gpu>& gpu, Int most) {
  if (gpu && most < gpu->arch.min_register_cap) {
    finding.suggest(fmt::format("ptxas raises a cap below {}, so simplify the kernel or raise the rule.",
                                gpu->arch.min_register_cap));
    return;
  }
  model::Advice& advice = finding.suggest(fmt::format("Simplify the kernel, or cap it with {}.{}",
                                                      means_to_cap(finding.kernel(), most),
                                                      model::risk_of_cap(finding.kernel().launch())));
  advice.kind = "registers";
  advice.launch.registers = most;
}

void advise_on_stack(Finding& finding) {
  finding.suggest("Look for local arrays with a run-time index, calls that are not inlined, spills, and -G.");
}

Finding finding_of(const Violation& violation, const Question& question) {
  const KnownLaunch known = question.launch();
  const read::Kernel& kernel = *question.use.kernel;
  Finding finding{.kind = violation.kind,
                  .about = KernelCopy::of(question.use),
                  .message = violation.message,
                  .launch = known.launch};
  const auto judged_on = gpu_for(kernel, question.gpu);
  if (violation.kind == "max_registers") {
    advise_on_registers(finding, judged_on, question.rule.max_registers.value());
  } else if (violation.kind == "max_spills") {
    advise_on_spills(finding);
  } else if (violation.kind == "max_stack") {
    advise_on_stack(finding);
  } else {
    finding.trust = known.trust;
    finding.message += caveat_for(known.trust);
    const model::Fit fit = model::evaluate(judged_on.value(), finding.launch);
    if (fit.fails()) {
      finding.advice = model::ways_out(judged_on.value(), finding.launch);
    } else {
      advise_blocks(finding, judged_on.value(), fit, violation.blocks_wanted);
    }
  }
  if (kernel.is_estimate) {
    finding.message += " This is an estimate by ptxas: the driver compiles the PTX itself, and may differ.";
  }
  return finding;
}

Finding only_ptx(const read::Kernel& kernel, const model::Gpu& gpu) {
  Finding finding{.kind = "has_code", .about = {kernel}, .gpu = gpu.name, .message = k_only_ptx_message};
  finding.suggest(fmt::format("Add {}.", gpu.target().gencode_flag()));
  return finding;
}

Finding unknown_launch(const read::Kernel& kernel, Trust trust) {
  Finding finding{.kind = "launch_known",
                  .about = {kernel},
                  .message = trust == Trust::guess ? "Its launch is not known."
                                                   : "Its launch is only assumed, from its launch bounds."};
  finding.about.kernel.target.reset();
  finding.suggest("State its block in a rule, or give a recording too: warpfit run --save FILE -- PROGRAM.");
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
  const read::Kernel& kernel = finding.kernel();
  const bool has_lines = kernel.source_map && !kernel.source_map->spills.empty();
  if (has_lines) {
    const read::SpillLine& worst = kernel.source_map->spills.front();
    finding.worst_line = worst.at;
    finding.message += fmt::format(" The worst line is {}, with {}.", worst.at.text(),
                                   counted(worst.store_bytes + worst.load_bytes, "byte"));
  }
  if (const std::string way = way_to_more_registers(kernel); !way.empty()) {
    finding.suggest(
        fmt::format("{}, or {}. 'warpfit tune' shows what each choice costs.", way, k_fewer_values));
  } else {
    finding.suggest(fmt::format("It has all the registers that a thread can have, so {}.", k_fewer_values));
  }
  if (!has_lines) {
    finding.advice.back().message += " A binary built with -lineinfo names the lines that spill.";
  }
}

}  // namespace warpfit::check
