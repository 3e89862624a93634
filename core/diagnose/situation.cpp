#include "core/diagnose/situation.hpp"

#include <fmt/core.h>
#include "core/read/names/identity.hpp"
#include "core/read/select.hpp"
#include "core/util/error.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::diagnose {
namespace {

using model::Gpu;

std::optional<Gpu> product_named(const std::string& name) {
  // A bare number or a target's name in a log is no product.
  if (parse_digits(name) || model::parse_target(name)) {
    return std::nullopt;
  }
  try {
    return model::find_gpu(name);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Adds the first GPU of each architecture, as the product where that is known. Returns whether it did.
bool add_new_gpu(model::Capability capability, const std::optional<Gpu>& product, std::vector<Gpu>& gpus,
                 Diagnosis& diagnosis) {
  if (model::find_architecture(capability) == nullptr) {
    diagnosis.add_note(
        "unknown_gpu",
        fmt::format("The text names compute capability {}, which warpfit does not know.", capability.text()));
    return false;
  }
  const auto has_capability = [&](const Gpu& gpu) { return gpu.arch.capability == capability; };
  if (std::ranges::any_of(gpus, has_capability)) {
    return false;
  }
  if (product && has_capability(*product)) {
    gpus.push_back(*product);
  } else {
    gpus.push_back(model::gpu_for(model::Target{capability}));
  }
  return true;
}

std::vector<Gpu> find_gpus_in_text(const Situation& situation, Diagnosis& diagnosis) {
  std::vector<Gpu> gpus;
  for (const read::Device& device : situation.build.devices) {
    check_budget();
    if (!device.capability) {
      continue;
    }
    const bool is_new = add_new_gpu(*device.capability, product_named(device.name), gpus, diagnosis);
    if (is_new && device.sm_count && device.sm_count != gpus.back().sm_count) {
      gpus.back().set_sm_count(*device.sm_count);
    }
  }
  for (const std::string& name : situation.clues.gpu_names) {
    if (const auto product = product_named(name)) {
      add_new_gpu(product->arch.capability, product, gpus, diagnosis);
    }
  }
  for (const model::Capability capability : situation.clues.capabilities) {
    add_new_gpu(capability, std::nullopt, gpus, diagnosis);
  }
  return gpus;
}

void infer_gpu(Situation& situation, Diagnosis& diagnosis) {
  situation.gpus_in_text = find_gpus_in_text(situation, diagnosis);
  if (situation.gpus_in_text.size() == 1) {
    situation.gpu = situation.gpus_in_text.front();
    diagnosis.add_note("gpu_from_text",
                       fmt::format("The GPU is taken from the text: {}.", situation.gpu->name));
  } else if (!situation.gpus_in_text.empty()) {
    diagnosis.add_note("several_gpus",
                       "The text names GPUs of several architectures. Say which one runs the code.");
    diagnosis.ask_for("gpu");
  }
}

std::optional<CudaVersion> sole_version(const std::set<CudaVersion>& versions) {
  if (versions.size() != 1) {
    return std::nullopt;
  }
  return *versions.begin();
}

std::optional<CudaVersion> infer_driver(const Situation& situation) {
  std::set<CudaVersion> drivers = situation.clues.drivers;
  for (const read::Device& device : situation.build.devices) {
    check_budget();
    if (const auto version = device.driver_cuda_version) {
      drivers.insert({*version / 1000, *version % 1000 / 10});
    }
  }
  return sole_version(drivers.empty() ? situation.clues.drivers_by_branch : drivers);
}

std::optional<CudaVersion> infer_toolkit(const Situation& situation) {
  if (const auto named = sole_version(situation.clues.toolkits)) {
    return named;
  }
  const read::Build& build = situation.build;
  if (!build.has_binary || build.targets.empty()) {
    return std::nullopt;
  }
  // A binary's toolkit is at least as new as its PTX.
  const read::BuiltCode newest = std::ranges::max(build.targets, {}, &read::BuiltCode::ptx_version);
  return first_with_ptx(newest.ptx_version.value_or(0));
}

// The code that a binary holds, or that a log reports.
TargetList compiled_targets(const Situation& situation) {
  TargetList compiled{.complete = situation.build.has_binary || situation.clues.lists_fatbin};
  for (const read::BuiltCode& built : situation.build.targets) {
    compiled.codes.insert(built.code);
    compiled.complete |= built.code.is_ptx;
  }
  compiled.system = compiled.complete ? BuildSystem::binary : BuildSystem::log;
  return compiled;
}

// Where compute-sanitizer names a kernel of the build for every error, the others are not in question.
void keep_failed_kernels(Situation& situation) {
  std::set<std::string> callers;
  for (const Symptom& symptom : situation.clues.symptoms) {
    if (symptom.entry->stage == Stage::warning || symptom.entry->is_drivers_reason) {
      continue;
    }
    const std::string_view caller = symptom.captures.text("caller");
    if (caller.empty()) {
      return;
    }
    callers.insert(read::identity({.name = std::string(caller)}));
  }
  if (callers.empty() || situation.clues.symptoms_left_out > 0) {
    return;
  }
  std::vector<read::Kernel> failed;
  std::set<std::string> found;
  for (const read::Kernel& kernel : situation.build.kernels) {
    if (std::string name = read::identity(kernel); callers.contains(name)) {
      failed.push_back(kernel);
      found.insert(std::move(name));
    }
  }
  if (found == callers) {
    situation.build.kernels = std::move(failed);
  }
}

}  // namespace

bool Situation::has_symptom(Stage stage) const {
  return std::ranges::any_of(clues.symptoms,
                             [&](const Symptom& symptom) { return symptom.entry->stage == stage; });
}

bool Situation::suspects(std::string_view cause) const {
  return std::ranges::any_of(clues.symptoms, [&](const Symptom& symptom) {
    return std::ranges::count(symptom.entry->leads, cause, &Lead::cause) > 0;
  });
}

// The code itself says more than the flags that made it, and they say more than ptxas's log.
std::vector<TargetList> Situation::target_lists() const {
  TargetList compiled = compiled_targets(*this);
  std::vector<TargetList> from_flags = clues.flags.builds();
  if (!compiled.codes.empty() && (compiled.complete || from_flags.empty())) {
    if (!from_flags.empty()) {
      compiled.system = from_flags.back().system;
    }
    return {compiled};
  }
  // A log shows the cubins of flags such as -arch=native.
  for (TargetList& list : from_flags) {
    if (!list.complete) {
      list.codes.insert(compiled.codes.begin(), compiled.codes.end());
    }
  }
  return from_flags;
}

void infer_unstated(Situation& situation, Diagnosis& diagnosis) {
  if (!situation.kernel_pattern.empty()) {
    read::keep_meant(situation.build.kernels, situation.kernel_pattern);
  } else {
    keep_failed_kernels(situation);
  }
  if (!situation.gpu) {
    infer_gpu(situation, diagnosis);
  }
  if (situation.gpu && situation.sm_count) {
    situation.gpu->set_sm_count(*situation.sm_count);
  }
  if (!situation.driver) {
    situation.driver = infer_driver(situation);
  }
  if (!situation.toolkit) {
    situation.toolkit = infer_toolkit(situation);
  }
}

}  // namespace warpfit::diagnose
