#include "api/report/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "api/json/answer_parts.hpp"
#include "api/kernels/saved_form.hpp"
#include "api/report/diff.hpp"
#include "core/check/recorded.hpp"
#include "core/check/rules_file.hpp"
#include "core/read/limits.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::api {
namespace {

using check::Finding;

void compare_with_baseline(const read::Build& baseline, const read::Build& build,
                           const check::DiffOptions& options, check::Exceptions& exceptions,
                           CheckAnswer& answer) {
  check::Diff diff = check::diff_with_baseline(baseline, build, options, exceptions);
  if (diff.compared == 0) {
    throw InputError("baseline",
                     "The baseline and the build have no kernel in common for any target, so nothing was "
                     "compared. If that is meant, save a new baseline.");
  }
  if (diff.undecided > 0) {
    throw InputError("baseline",
                     undecided_text(diff) +
                         " Give a cubin's figures on both sides, or leave those kernels out with kernel.");
  }
  if (diff.spills_unknown > 0) {
    answer.warnings.push_back(spills_unknown_text(diff));
  }
  std::vector<Finding> regressions;
  regressions.reserve(diff.changes.size());
  for (check::Change& change : diff.changes) {
    regressions.push_back(std::move(change.finding));
  }
  answer.verdict.rules.push_back({"no regression from the baseline", 0, diff.compared, diff.regressions});
  answer.verdict.allowed += diff.allowed;
  answer.verdict.put_first(std::move(regressions));
}

void warn_of_unused(const std::vector<int>& lines, CheckAnswer& answer) {
  const std::size_t listed = std::min(lines.size(), read::k_max_warnings);
  for (const int line : std::span(lines).first(listed)) {
    answer.warnings.push_back(
        fmt::format("The exception at line {} of {} is not needed.", line, answer.rules_file));
  }
  if (listed < lines.size()) {
    answer.warnings.push_back(
        fmt::format("In all, {} exceptions are not needed.", grouped(std::ssize(lines))));
  }
}

[[noreturn]] void refuse_without_rules(const CheckInputs& inputs) {
  if (inputs.rules) {
    check::refuse_at(inputs.rules->name, 1, k_nothing_to_check);
  }
  throw InputError("rules", k_nothing_to_check);
}

void note_coverage(const read::Build& build, const check::Scope& scope, CheckAnswer& answer) {
  const check::RecordedCoverage coverage = check::coverage_of(build);
  if (coverage.with_launch < coverage.kernels) {
    answer.coverage = fmt::format(" Launches are recorded for {} of {}.", grouped(coverage.with_launch),
                                  counted(coverage.kernels, "kernel"));
  }
  if (coverage.not_in_build > 0) {
    answer.warnings.push_back(fmt::format(
        "The build lacks {} of the recorded kernels, which are judged with their recorded figures.",
        grouped(coverage.not_in_build)));
  }
  if (!scope.gpus.empty()) {
    answer.warnings.emplace_back(check::k_other_launches);
  }
}

// A certain failure is an answer, whatever else is open. Without one, what is open rules out a pass.
void deal_with_unjudged(CheckAnswer& answer) {
  const check::Verdict& verdict = answer.verdict;
  if (verdict.unjudged > 0 && verdict.violations() == 0) {
    throw InputError("rules",
                     fmt::format("No failure is certain, but {} of recorded launches cannot be "
                                 "answered. An exception can allow that.\n{}",
                                 counted(verdict.unjudged, "check"), joined(verdict.why_unjudged, "\n")));
  }
  answer.warnings.insert(answer.warnings.end(), verdict.why_unjudged.begin(), verdict.why_unjudged.end());
}

}  // namespace

CheckAnswer answer_check(const CheckInputs& inputs, const Fields& fields, Context& context) {
  RuleSet set = parse_rules(inputs.rules, fields, inputs.baseline.has_value(), context);
  check::Exceptions exceptions(std::move(set.exceptions));
  const read::Build build = read_kernels(inputs.files, inputs.options);
  CheckAnswer answer{.kernels = std::ssize(build.kernels),
                     .losses = exceptions.accept(build.losses),
                     .warnings = build.warnings,
                     .rules_file = inputs.rules ? check::shortened(inputs.rules->name) : "",
                     .build_file = check::shortened(inputs.files.front().shown_name())};
  if (set.for_recorded && std::ranges::any_of(build.kernels, check::has_recorded_launch)) {
    set.rules.push_back(*set.for_recorded);
    note_coverage(build, set.for_recorded->scope, answer);
  }
  if (set.rules.empty() && !inputs.baseline) {
    refuse_without_rules(inputs);
  }
  answer.verdict = check::apply_rules(build, set.rules, exceptions);
  if (inputs.baseline) {
    const read::Build baseline = read_kernels({*inputs.baseline}, inputs.options);
    std::ranges::move(exceptions.accept(baseline.losses), std::back_inserter(answer.losses));
    compare_with_baseline(baseline, build, set.against_baseline, exceptions, answer);
  }
  deal_with_unjudged(answer);
  warn_of_accepted(answer.losses, answer.warnings);
  warn_of_unused(exceptions.unused_lines(), answer);
  return answer;
}

NewBaseline make_baseline(const CheckInputs& inputs, Context& context) {
  const read::Build build = read_kernels(inputs.files, inputs.options);
  const AcceptedLosses accepted = accept_losses(build.losses, inputs.rules, context);
  NewBaseline baseline{baseline_text(build), build.warnings};
  warn_of_accepted(accepted, baseline.warnings);
  return baseline;
}

Report report_of(const CheckAnswer& answer) {
  Report report{.command = "check",
                .counts = {.failing = answer.verdict.violations(), .allowed = answer.verdict.allowed},
                .rules = answer.verdict.rules,
                .warnings = answer.warnings,
                .rules_file = answer.rules_file,
                .build_file = answer.build_file};
  for (const Finding& finding : answer.verdict.findings) {
    report.findings.push_back(&finding);
  }
  std::ranges::stable_partition(report.findings, &Finding::fails);
  const Int violations = report.counts.failing;
  Int checks = 0;
  for (const check::RuleResult& rule : report.rules) {
    checks += rule.kernels;
  }
  report.passed = violations == 0;
  report.summary =
      fmt::format("{}: {} in {} of {}", report.passed ? "Passed" : "Failed", counted(violations, "violation"),
                  counted(checks, "kernel check"), counted(std::ssize(report.rules), "rule"));
  if (report.counts.allowed > 0) {
    report.summary += fmt::format(", and {} allowed by exceptions", grouped(report.counts.allowed));
  }
  if (answer.verdict.unjudged > 0) {
    report.summary += fmt::format(", of which {} cannot be answered", grouped(answer.verdict.unjudged));
  }
  report.summary += "." + answer.coverage + omission_text(report) + accepted_text(answer.losses);
  return report;
}

void write_finding(JsonWriter& json, const Finding& finding) {
  check_budget();
  const read::Kernel& kernel = finding.kernel();
  json.field("kind", finding.kind).field("name", kernel.name).field("demangled", kernel.demangled);
  json.field("arch", kernel.target ? std::optional(kernel.target->name()) : std::nullopt);
  json.field("gpu", known_if<std::string_view>(!finding.gpu.empty(), finding.gpu));
  json.field("source", finding.about.use().location().text()).field("message", finding.message);
  write_advice(json, finding.launch, finding.advice);
}

void write_json(JsonWriter& json, const CheckAnswer& answer) {
  const Report report = report_of(answer);
  const auto allowed = std::ranges::partition_point(report.findings, &Finding::fails);
  const auto write = [&](const Finding* finding) {
    write_finding(json, *finding);
    json.field("rule", finding->rule.empty() ? "baseline" : finding->rule)
        .field("line", known_if(finding->rule_line > 0, finding->rule_line));
    if (!finding->fails) {
      json.field("reason", finding->allowed);
    }
  };
  json.object([&] {
    json.field("format_version", 1)
        .field("passed", report.passed)
        .field("summary", report.summary)
        .field("kernels", answer.kernels);
    json.key("counts").object(
        [&] { json.field("violations", report.counts.failing).field("allowed", report.counts.allowed); });
    json.field("omitted", report.omitted());
    json.key("violations").objects(std::span(report.findings.begin(), allowed), write);
    json.key("allowed").objects(std::span(allowed, report.findings.end()), write);
    json.key("rules").objects(report.rules, [&](const check::RuleResult& rule) {
      check_budget();
      json.field("name", rule.name).field("line", known_if(rule.line > 0, rule.line));
      json.field("checks", rule.kernels).field("violations", rule.violations);
    });
    write_accepted(json, answer.losses);
    json.field("warnings", answer.warnings);
  });
}

}  // namespace warpfit::api
