#include "core/diagnose/lead_text.hpp"

#include <fmt/core.h>
#include "core/read/names/demangle.hpp"
#include "core/read/text/cursor.hpp"

namespace warpfit::diagnose {
namespace {

void add_byte_totals(Captures& values) {
  const auto bytes = values.number("bytes");
  if (!bytes) {
    return;
  }
  const Int total = *bytes + values.number("system").value_or(0);
  values.set("total", total);
  if (const auto limit = values.number("limit"); limit && total > *limit) {
    values.set("excess", total - *limit);
  }
}

// For a PTX version in {name}, gives the first toolkit that has it in {name_cuda}.
void add_toolkit_of_ptx(const std::string& name, Captures& values) {
  const auto version = read::Cursor(values.text(name)).take_capability();
  if (!version) {
    return;
  }
  if (const auto cuda = first_with_ptx(version->number())) {
    values.set(name + "_cuda", cuda->text());
  }
}

void add_crashed_tool(std::string_view line, Captures& values) {
  for (const std::string_view tool : {"ptxas", "cicc", "cudafe++", "nvlink"}) {
    if (line.find(fmt::format("{}' died", tool)) != npos) {
      values.set("tool", tool);
    }
  }
}

// Why a toolkit refused a target that those of `range` build for.
std::string why_unsupported(const ToolkitRange& range, std::optional<CudaVersion> toolkit) {
  if (toolkit && range.has(*toolkit)) {
    return fmt::format("It is in {}, so another nvcc than that one probably ran.", range.text());
  }
  const bool was_never_dropped = !range.last;
  if (was_never_dropped || (toolkit && *toolkit < range.first)) {
    return fmt::format("It is in {}, so the toolkit is too old.", range.text());
  }
  if (toolkit) {
    return fmt::format("It is in {}, so the toolkit has dropped it.", range.text());
  }
  return fmt::format("It is in {}.", range.text());
}

void add_target_support(std::optional<CudaVersion> toolkit, Captures& values) {
  const auto target = model::parse_target(values.text("target"));
  if (!target) {
    return;
  }
  const auto range = toolkits_for(*target);
  if (!range) {
    values.set("support", "warpfit knows no toolkit that has it, so check its spelling.");
    return;
  }
  values.set("toolkits", range->text());
  values.set("support", why_unsupported(*range, toolkit));
}

}  // namespace

Captures template_values(const Situation& situation, const Symptom& symptom) {
  Captures values = symptom.captures;
  for (const std::string_view name : {"kernel", "callee"}) {
    values.set(name, read::demangle(std::string(values.text(name))));
  }
  add_byte_totals(values);
  add_toolkit_of_ptx("ptx", values);
  add_toolkit_of_ptx("known", values);
  add_crashed_tool(symptom.line, values);
  add_target_support(situation.toolkit, values);
  if (situation.clues.flags.debug) {
    values.set("debug", "-G");
  }
  if (situation.toolkit) {
    values.set("toolkit", situation.toolkit->text());
  }
  if (situation.gpu && situation.gpu->sm_count) {
    values.set("sm_count", *situation.gpu->sm_count);
  }
  return values;
}

Explanation explain_lead(const Symptom& symptom, const Lead& lead, const Captures& values) {
  Explanation explanation{.cause = lead.cause,
                          .certainty = lead.certainty,
                          .message = fill(lead.message, values),
                          .kernel = std::string(values.text("kernel")),
                          .is_warning = symptom.entry->stage == Stage::warning,
                          .is_drivers_reason = symptom.entry->is_drivers_reason};
  for (const model::Advice& advice : lead.advice) {
    explanation.advice.push_back({fill(advice.message, values), fill(advice.code, values)});
  }
  return explanation;
}

}  // namespace warpfit::diagnose
