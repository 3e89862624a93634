#include "core/diagnose/diagnose.hpp"

#include "core/diagnose/checks.hpp"
#include "core/diagnose/driver_check.hpp"
#include "core/diagnose/driver_reasons.hpp"
#include "core/diagnose/leads.hpp"
#include "core/diagnose/notes.hpp"
#include "core/diagnose/proven_errors.hpp"
#include "core/diagnose/verdict.hpp"

namespace warpfit::diagnose {
namespace {

bool proves_that_nothing_loads(const Explanation& explanation) {
  return explanation.cause == "no_code_for_gpu" && explanation.certainty == Certainty::proven &&
         !explanation.is_drivers_reason;
}

CheckOutcomes run_checks(const Situation& situation, const Scenarios& scenarios, Diagnosis& diagnosis) {
  CheckOutcomes checks;
  checks.loading = check_loading(situation, diagnosis);
  explain_refused_load(situation, diagnosis);
  check_runtime_version(situation, diagnosis);
  if (std::ranges::none_of(diagnosis.explanations, proves_that_nothing_loads)) {
    checks.limits = check_limits(situation, scenarios, diagnosis);
    checks.launch = check_launch(situation, scenarios, diagnosis);
  }
  return checks;
}

void advise_against_debug_build(Diagnosis& diagnosis) {
  for (Explanation& explanation : diagnosis.explanations) {
    if (explanation.cause == "registers_per_block") {
      explanation.advice.push_back(
          {"Build without -G, which usually raises the register count; -lineinfo keeps line numbers."});
    }
  }
}

// Proven failures stay in the order in which the toolchain and the driver meet them. Among equally likely
// leads, those for an error in the text come first.
void sort_explanations(const Situation& situation, Diagnosis& diagnosis) {
  std::ranges::stable_sort(diagnosis.explanations, {}, [&](const Explanation& explanation) {
    const bool is_aside =
        explanation.certainty != Certainty::proven && !situation.suspects(explanation.cause);
    return std::tuple(explanation.is_warning, explanation.certainty, is_aside);
  });
}

// The question with which the user can go on in the calculator.
std::optional<CalculatorQuery> choose_query(const Scenarios& scenarios, const Diagnosis& diagnosis) {
  // A GPU that was only an example is no part of the user's question.
  if (scenarios.basis() == GpuBasis::any) {
    return std::nullopt;
  }
  for (const Explanation& explanation : diagnosis.explanations) {
    if (explanation.query) {
      return explanation.query;
    }
  }
  const Scenario* only = scenarios.only();
  if (only == nullptr || only->launch == model::Launch()) {
    return std::nullopt;
  }
  return only->query();
}

}  // namespace

Diagnosis diagnose(Situation situation) {
  Diagnosis diagnosis;
  infer_unstated(situation, diagnosis);
  list_errors(situation, diagnosis);
  const Scenarios scenarios(situation);

  explain_proven_errors(situation, scenarios, diagnosis);
  explain_refused_launches(situation, diagnosis);
  const CheckOutcomes checks = run_checks(situation, scenarios, diagnosis);
  add_leads(situation, scenarios, diagnosis);
  if (situation.clues.flags.debug) {
    advise_against_debug_build(diagnosis);
  }

  sort_explanations(situation, diagnosis);
  diagnosis.query = choose_query(scenarios, diagnosis);
  conclude(situation, scenarios, checks, diagnosis);
  add_closing_notes(situation, scenarios, diagnosis);
  return diagnosis;
}

}  // namespace warpfit::diagnose
