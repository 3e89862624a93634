#include "core/diagnose/proven_errors.hpp"

#include <fmt/core.h>
#include "core/diagnose/launch_advice.hpp"
#include "core/diagnose/lead_text.hpp"

namespace warpfit::diagnose {
namespace {

// Where the GPU is not known: which ones would take this launch.
void add_other_gpus(const model::Launch& launch, std::string_view lead_in, Explanation& explanation) {
  const model::Gpu smallest = model::gpu_for(model::Target{model::architectures().front().capability});
  if (const auto advice = model::other_gpus(smallest, launch)) {
    explanation.advice.push_back({std::string(lead_in) + advice->message, advice->code});
  }
}

// The scenario of this kernel in which the model's limit is the compiler's. Null where there is none.
const Scenario* scenario_with_limit(const Scenarios& scenarios, const std::string& kernel, Int limit) {
  if (scenarios.basis() == GpuBasis::any) {
    return nullptr;
  }
  for (const Scenario& scenario : scenarios.all()) {
    const bool is_this_kernel = scenario.kernel == nullptr || scenario.kernel_name() == kernel;
    if (is_this_kernel && scenario.gpu->max_static_shared_bytes() == limit) {
      return &scenario;
    }
  }
  return nullptr;
}

Scenario with_static_shared(Scenario scenario, Int bytes) {
  scenario.launch.static_shared_bytes = bytes;
  return scenario;
}

// The model's changes take the place of the catalogue's words, where it has any.
void advise_within_compilers_limit(const Scenarios& scenarios, Int total, Int limit,
                                   Explanation& explanation) {
  if (const Scenario* known = scenario_with_limit(scenarios, explanation.kernel, limit)) {
    const Scenario failing = with_static_shared(*known, total);
    explanation.query = failing.query();
    if (std::vector<model::Advice> changes = changes_for(failing); !changes.empty()) {
      explanation.advice = std::move(changes);
      return;
    }
  }
  add_other_gpus({.static_shared_bytes = total}, "Or build for another target. ", explanation);
  if (total > model::Generation().shared_default_bytes) {
    add_other_gpus({.dynamic_shared_bytes = total}, "Or make it dynamic (extern __shared__). ", explanation);
  }
}

void advise_static_shared(const Scenarios& scenarios, Int total, Int limit, Explanation& explanation) {
  const Scenario* only = scenarios.only();
  if (only != nullptr && limit > only->gpu->arch.shared_opt_in_bytes) {
    explanation.message += fmt::format(" The compiler's limit is more than {} can launch, which is {} bytes.",
                                       only->gpu->name, grouped(only->gpu->arch.shared_opt_in_bytes));
    const Scenario failing = with_static_shared(*only, total);
    explanation.query = failing.query();
    explanation.advice = changes_for(failing);
  } else {
    advise_within_compilers_limit(scenarios, total, limit, explanation);
  }
  explanation.advice.push_back(unnoticed_jit_failure());
}

void advise_dynamic_shared(const Situation& situation, Int total, Int limit, Explanation& explanation) {
  const model::Launch launch{.dynamic_shared_bytes = total, .max_dynamic_shared_bytes = model::k_opt_in_max};
  std::vector<std::string> alike;
  for (const model::Architecture& arch : model::architectures()) {
    if (arch.shared_opt_in_bytes == limit && arch.capability.major >= 6) {
      alike.push_back(arch.capability.text());
    }
  }
  if (situation.gpu && situation.gpu->arch.shared_opt_in_bytes == limit) {
    explanation.query = {*situation.gpu, situation.stated.over(launch)};
  } else if (!alike.empty()) {
    explanation.message +=
        fmt::format(" Among NVIDIA's GPUs, that is the limit of compute capability {}.", listed(alike));
  }
  add_other_gpus(launch, "Or use another GPU. ", explanation);
}

// With the figures in the error, the model can say more than the catalogue.
void advise_from_figures(const Situation& situation, const Scenarios& scenarios, const Captures& values,
                         Explanation& explanation) {
  const auto total = values.number("total");
  const auto limit = values.number("limit");
  if (!limit) {
    return;
  }
  if (explanation.cause == "static_shared_too_large" && total) {
    advise_static_shared(scenarios, *total, *limit, explanation);
  } else if (explanation.cause == "shared_too_large" && total) {
    advise_dynamic_shared(situation, *total, *limit, explanation);
  } else if (explanation.cause == "parameters_too_large") {
    if (const auto advice = larger_parameter_limit(*limit, total)) {
      explanation.advice.push_back(*advice);
    }
  }
}

}  // namespace

void explain_proven_errors(const Situation& situation, const Scenarios& scenarios, Diagnosis& diagnosis) {
  for (const Symptom& symptom : situation.clues.symptoms) {
    const std::vector<Lead>& leads = symptom.entry->leads;
    if (leads.empty() || leads.front().certainty != Certainty::proven || symptom.entry->is_drivers_reason) {
      continue;
    }
    const Captures values = template_values(situation, symptom);
    Explanation explanation = explain_lead(symptom, leads.front(), values);
    advise_from_figures(situation, scenarios, values, explanation);
    diagnosis.explanations.push_back(std::move(explanation));
  }
}

}  // namespace warpfit::diagnose
