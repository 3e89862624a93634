#include "cli/print/run.hpp"

#include <fmt/core.h>

#include "api/report/report.hpp"
#include "cli/print/calculator.hpp"
#include "cli/print/kernel_names.hpp"
#include "cli/print/terminal.hpp"
#include "core/check/recorded.hpp"
#include "core/read/names/pattern.hpp"

namespace warpfit::cli {
namespace {

constexpr std::size_t k_run_rows = 15;
constexpr std::size_t k_run_findings = 5;

std::string launches_text(Int count) {
  return fmt::format("{} {}", grouped(count), count == 1 ? "launch" : "launches");
}

std::set<std::string> gpus_in(const api::RunAnswer& answer) {
  std::set<std::string> names;
  for (const read::Device& device : answer.recording.devices) {
    names.insert(device.name);
  }
  return names;
}

void print_run_headline(const api::RunAnswer& answer) {
  Int launches = 0;
  Int failed = 0;
  std::set<std::string_view> kernels;
  for (const api::RunRow& row : answer.rows) {
    launches += row.count;
    failed += row.usual.failed() ? row.count : 0;
    kernels.insert(row.usual.kernel->ran.name);
  }
  const bool saw_all = answer.recording.losses.empty() && answer.with_unseen_refusals.empty();
  std::string text = "No launch was seen";
  if (!answer.rows.empty()) {
    text = fmt::format("{} of {}", launches_text(launches), counted(std::ssize(kernels), "kernel"));
    if (answer.processes > 1) {
      text += fmt::format(", in {} processes", grouped(answer.processes));
    }
    if (const std::set<std::string> gpus = gpus_in(answer); !gpus.empty()) {
      text += ", on " + listed({gpus.begin(), gpus.end()});
    }
    if (failed > 0) {
      text += fmt::format(". {} failed", grouped(failed));
    } else {
      text += saw_all ? ". None of them failed" : ". None of them failed, but others may have";
    }
  }
  if (answer.failed_loads > 0) {
    text += ". Code failed to load, as said above";
  } else if (answer.something_failed && failed == 0) {
    text += ". Other calls failed, as said above";
  }
  Style style = saw_all && !answer.rows.empty() ? Style::good : Style::warning;
  if (answer.something_failed) {
    style = Style::bad;
  }
  print(wrapped(text + ".", "warpfit: ", style));
}

std::vector<std::string> fit_cells(const api::RunRow& row) {
  if (row.usual.failed() || (row.fit && row.fit->fails())) {
    return {"-", "-", "-"};
  }
  if (!row.fit || !row.fit->knows_occupancy()) {
    return {"?", "?", "?"};
  }
  std::vector<std::string> limiters;
  for (const model::Limiter limiter : row.fit->limiters()) {
    limiters.emplace_back(name_of(limiter));
  }
  std::string waves = row.waves ? fmt::format("{:.2f}", *row.waves) : "-";
  if (waves == "0.00") {
    waves = "<0.01";
  }
  return {percent(row.fit->occupancy()), joined(limiters, ","), waves};
}

std::string name_cell(const read::Kernel& kernel) {
  constexpr std::size_t k_columns = 40;
  std::string name = api::title_of(kernel);
  // A piece from the end of long template arguments says nothing.
  if (name.size() > k_columns && name.ends_with('>')) {
    name = std::string(read::bare_name(name)) + "<...>";
  }
  return read::fitted_name(name, k_columns);
}

void print_run_table(const api::RunAnswer& answer, bool full) {
  std::vector<std::string> headings{"Kernel",     ">Launches", ">Block", ">Regs", ">Shared",
                                    ">Occupancy", "Limiter",   ">Waves", ""};
  const bool names_gpu = gpus_in(answer).size() > 1;
  if (names_gpu) {
    headings.insert(headings.begin() + 1, "GPU");
  }
  Table table(headings);
  const std::size_t shown = full ? answer.rows.size() : std::min(answer.rows.size(), k_run_rows);
  for (const api::RunRow& row : std::span(answer.rows).first(shown)) {
    const api::WatchedKernel& kernel = *row.usual.kernel;
    const model::Launch launch = row.usual.launch();
    std::vector<std::string> cells{full ? kernel.ran.demangled : name_cell(kernel.ran), grouped(row.count),
                                   model::shape_text(launch.block.value_or(model::Dim3{})),
                                   figure_cell(launch.registers),
                                   grouped(launch.static_shared_bytes + launch.dynamic_shared_bytes)};
    if (names_gpu) {
      cells.insert(cells.begin() + 1, kernel.gpu ? kernel.gpu->name : "?");
    }
    std::ranges::move(fit_cells(row), std::back_inserter(cells));
    cells.push_back(row.remark);
    table.add(cells, row.attention <= api::Attention::model_differs ? Style::bad : Style::plain);
  }
  table.print();
  if (shown < answer.rows.size()) {
    print(wrapped(
        fmt::format("And {}. --full shows all, as does 'warpfit inspect --full' on what --save writes.",
                    counted(std::ssize(answer.rows) - static_cast<Int>(shown), "more row"))));
  }
}

void print_outlook(const api::Outlook& outlook, bool full) {
  const check::Verdict& verdict = outlook.verdict;
  std::string text = "every launch would work.";
  Style style = Style::good;
  if (verdict.violations() > 0) {
    text = counted(verdict.violations(), "failure") + ".";
    style = Style::bad;
  } else if (verdict.unjudged > 0) {
    text = "no failure is certain.";
    style = Style::warning;
  }
  if (verdict.unjudged > 0) {
    text += fmt::format(" {} of {} checks are open.", grouped(verdict.unjudged),
                        grouped(verdict.rules.front().kernels));
  }
  print("\n" + wrapped(fmt::format("On {}: {}", outlook.gpu, text), "", style));
  const std::size_t shown =
      full ? verdict.findings.size() : std::min(verdict.findings.size(), k_run_findings);
  // What failed here too has been told.
  std::vector<check::Finding> findings = verdict.findings;
  std::ranges::stable_partition(findings, [](const check::Finding& finding) {
    return finding.about.use().seen().driver_error.value_or(0) == 0;
  });
  for (const check::Finding& finding : std::span(findings).first(shown)) {
    print(wrapped(fmt::format("{}, in {}: {}", api::title_of(finding.kernel()),
                              finding.kernel().origin.location.file, finding.message),
                  "  "));
    if (!finding.advice.empty()) {
      print_advice(finding.advice.front(), false);
    }
  }
  if (const Int left = verdict.violations() - static_cast<Int>(shown); left > 0) {
    print(wrapped(fmt::format("And {} more, which --full shows.", grouped(left)), "  "));
  }
  for (const std::string& line : verdict.why_unjudged) {
    print(wrapped(line, "  "));
  }
}

}  // namespace

void print_incident(const api::Incident& incident) {
  print(wrapped(incident.headline, "warpfit: ", incident.fails_run ? Style::bad : Style::warning));
  if (!incident.facts.empty()) {
    print(wrapped(incident.facts, "  "));
  }
  const std::string label = incident.certainty.empty() ? "" : fmt::format("Cause ({}): ", incident.certainty);
  print(wrapped(label + incident.cause, "  "));
  if (!incident.difference.empty()) {
    print(wrapped(incident.difference, "  ", Style::warning));
  }
  for (const model::Advice& advice : incident.advice) {
    print_advice(advice, false);
  }
  flush_output();
}

void print_answer(const api::RunAnswer& answer, bool full, const std::string& saved_as) {
  print("\n");
  print_run_headline(answer);
  if (!answer.rows.empty()) {
    print_run_table(answer, full);
  }
  for (const std::string& text :
       std::span(answer.differences).first(std::min(answer.differences.size(), k_run_findings))) {
    print(wrapped(text, "", Style::bad));
  }
  if (answer.incidents > api::k_most_incidents) {
    print(wrapped(fmt::format("Only the first {} of {} different failures were told.", api::k_most_incidents,
                              grouped(answer.incidents)),
                  "warning: "));
  }
  for (const read::Loss& loss : answer.recording.losses) {
    print(wrapped(loss.message, "warning: "));
  }
  for (const std::string& warning : answer.recording.warnings) {
    print(wrapped(warning, "warning: "));
  }
  for (const api::Outlook& outlook : answer.outlooks) {
    print_outlook(outlook, full);
  }
  if (!answer.outlooks.empty()) {
    print("\n" + wrapped(check::k_other_launches));
  }
  if (!saved_as.empty()) {
    print(wrapped(fmt::format("Saved {}.", saved_as)));
  }
  flush_output();
}

}  // namespace warpfit::cli
