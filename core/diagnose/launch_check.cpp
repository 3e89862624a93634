// Goes through the reasons for which a launch can fail. launch_failure.hpp explains those that apply, and
// launch_clearance.hpp rules out the others or asks for what is missing. Declared in checks.hpp.

#include "core/diagnose/checks.hpp"
#include "core/diagnose/launch_clearance.hpp"
#include "core/diagnose/launch_failure.hpp"

namespace warpfit::diagnose {
namespace {

using model::Reason;

constexpr model::Reasons k_reasons{Reason::static_shared_too_large,
                                   Reason::registers_per_thread,
                                   Reason::threads_per_block,
                                   Reason::block_dimension,
                                   Reason::grid_dimension,
                                   Reason::launch_bounds,
                                   Reason::cluster_size,
                                   Reason::cooperative_unsupported,
                                   Reason::cooperative_too_large,
                                   Reason::shared_too_large,
                                   Reason::shared_opt_in_needed,
                                   Reason::registers_per_block,
                                   Reason::tensor_memory_too_large};

bool all_have_a_block(const Scenarios& scenarios) {
  return std::ranges::all_of(scenarios.all(),
                             [](const Scenario& scenario) { return scenario.launch.block.has_value(); });
}

bool surely_launches(const Scenario& scenario) {
  return scenario.launch.block && !scenario.fit.fails() && !scenario.fit.undecided &&
         registers_always_fit(scenario);
}

// Whether the text has an error whose cause is proven, or that the driver gives its reason for.
bool error_is_explained(const Situation& situation, const Diagnosis& diagnosis) {
  return std::ranges::any_of(diagnosis.explanations, [&](const Explanation& explanation) {
    return explanation.is_drivers_reason ||
           (explanation.certainty == Certainty::proven && situation.suspects(explanation.cause));
  });
}

// After a launch's error, each cause that it can have is ruled out or asked about.
void weigh_suspected_reasons(const Situation& situation, const Scenarios& scenarios, Diagnosis& diagnosis) {
  const bool is_explained = error_is_explained(situation, diagnosis);
  for (const Reason reason : k_reasons) {
    if (!situation.suspects(name_of(reason))) {
      continue;
    }
    if (is_cleared(scenarios, reason)) {
      diagnosis.rule_out(name_of(reason), why_cleared(scenarios, reason));
    } else if (!is_explained) {
      ask_about(scenarios, reason, diagnosis);
    }
  }
}

// Without an error, only the common reasons are worth a line.
void rule_out_common_reasons(const Scenarios& scenarios, Diagnosis& diagnosis) {
  model::Reasons common{Reason::static_shared_too_large, Reason::threads_per_block};
  common.add(Reason::registers_per_block, all_have_a_block(scenarios));
  for (const Reason reason : common) {
    if (is_cleared(scenarios, reason)) {
      diagnosis.rule_out(name_of(reason), why_cleared(scenarios, reason));
    }
  }
}

// A block that is only the kernel's own requirement is no question of the user's.
bool asks_about_a_launch(const Situation& situation) {
  constexpr std::string_view k_asking_fields[] = {"block",   "grid",           "registers",
                                                  "cluster", "dynamic_shared", "dynamic_shared_per_thread"};
  const auto is_stated = [&](std::string_view field) { return situation.stated.has(field); };
  return !situation.clues.code.launches.empty() || std::ranges::any_of(k_asking_fields, is_stated);
}

// Whether a launch in the source code has a dynamic size that could not be worked out.
bool lacks_written_shared_size(const Situation& situation) {
  if (situation.stated.has("dynamic_shared")) {
    return false;
  }
  return std::ranges::any_of(situation.clues.code.launches, [](const read::NamedLaunch& written) {
    return !written.launch.dynamic_shared_bytes;
  });
}

void ask_about_open_launch(const Scenarios& scenarios, Diagnosis& diagnosis) {
  const model::Launch& launch = scenarios.all().front().launch;
  ask_about(scenarios, launch.cooperative ? Reason::cooperative_too_large : Reason::registers_per_block,
            diagnosis);
  if (launch.cluster) {
    ask_about(scenarios, Reason::cluster_size, diagnosis);
  }
}

}  // namespace

CheckOutcome check_launch(const Situation& situation, const Scenarios& scenarios, Diagnosis& diagnosis) {
  for (const Reason reason : k_reasons) {
    explain_launch_failures(situation, scenarios, reason, diagnosis);
  }
  if (situation.has_symptom(Stage::launch)) {
    weigh_suspected_reasons(situation, scenarios, diagnosis);
  } else if (!situation.has_symptom(Stage::build)) {
    rule_out_common_reasons(scenarios, diagnosis);
  }

  const bool lacks_shared_size = lacks_written_shared_size(situation);
  if (!lacks_shared_size && std::ranges::all_of(scenarios.all(), surely_launches)) {
    return CheckOutcome::decided;
  }
  if (!asks_about_a_launch(situation)) {
    return CheckOutcome::not_asked;
  }
  if (diagnosis.explanations.empty()) {
    if (lacks_shared_size) {
      diagnosis.ask_for("dynamic_shared");
    }
    ask_about_open_launch(scenarios, diagnosis);
  }
  return CheckOutcome::undecided;
}

}  // namespace warpfit::diagnose
