#include "cli/print/calculator.hpp"

#include <fmt/core.h>

#include "cli/print/live.hpp"
#include "cli/print/terminal.hpp"
#include "core/model/remarks.hpp"
#include "core/util/utf8.hpp"

namespace warpfit::cli {
namespace {

std::string or_unknown(std::optional<Int> figure) {
  return figure ? grouped(*figure) : "?";
}

std::string range_text(Int from, Int to) {
  return from == to ? std::to_string(from) : fmt::format("{}-{}", from, to);
}

void print_heading(const api::Query& query) {
  const model::Gpu& gpu = query.gpu;
  std::string text = fmt::format("{} (capability {}", gpu.name, gpu.arch.capability.text());
  if (gpu.sm_count) {
    text += ", " + counted(*gpu.sm_count, "SM");
  }
  text += fmt::format("; evidence: {})", name_of(gpu.arch.evidence));
  if (query.launch.registers) {
    text += ", " + counted(*query.launch.registers, "register");
  }
  print(wrapped(text, "", Style::dim));
}

void print_ending(const api::Query& query, std::vector<model::Note> notes,
                  const std::optional<api::Live>& live) {
  std::vector<std::string> defaults;
  for (const std::string_view name : query.assumed) {
    const Int value = name == "barriers" ? model::Launch().barriers : 0;
    defaults.push_back(fmt::format("{} {}", name, value));
  }
  if (!defaults.empty()) {
    notes.push_back({"assumed", fmt::format("Assumed {}.", listed(defaults))});
  }
  if (live) {
    print_live(*live);
  }
  print_notes(notes);
}

struct OutcomeCells {
  std::string blocks;
  std::string occupancy;
  std::string limited_by;
};

OutcomeCells outcome_cells(const model::Outcome& outcome) {
  if (outcome.reason) {
    return {"-", "-", fmt::format("does not launch: {}", name_of(*outcome.reason))};
  }
  if (!outcome.knows_occupancy) {
    return {"?", "?", "not known without the registers"};
  }
  std::vector<std::string> limiters;
  for (const model::Limiter limiter : outcome.limiters) {
    limiters.emplace_back(name_of(limiter));
  }
  std::string limited_by = joined(limiters, ", ");
  if (!outcome.launches.has_value()) {
    limited_by += " (may not launch)";
  }
  return {grouped(outcome.blocks_per_sm), percent(outcome.occupancy()), limited_by};
}

std::string occupancy_bar(const model::Outcome& outcome) {
  constexpr int k_full_width = 20;
  std::string bar;
  if (outcome.knows_occupancy) {
    bar.assign(static_cast<std::size_t>(k_full_width * outcome.warps_per_sm / outcome.max_warps_per_sm), '#');
  }
  return bar;
}

void print_steps(const std::string& heading, const std::vector<model::OutcomeRange>& steps) {
  Table table({">" + heading, ">Blocks/SM", ">Occupancy", "", "Limited by"});
  for (const model::OutcomeRange& step : steps) {
    const OutcomeCells cells = outcome_cells(step.outcome);
    table.add({range_text(step.from, step.to), cells.blocks, cells.occupancy, occupancy_bar(step.outcome),
               cells.limited_by},
              step.outcome.reason ? Style::bad : Style::plain);
  }
  table.print();
}

void print_limits(const api::OccupancyAnswer& answer) {
  print("\n" + styled(Style::bold, "Blocks per SM that each resource allows") + "\n");
  for (const model::Limiter limiter : model::k_all_limiters) {
    const std::string text = model::explain_limit(answer.query.gpu, answer.query.launch, answer.fit, limiter);
    const bool binds = answer.fit.knows_occupancy() && answer.fit.limiters().has(limiter);
    if (!text.empty()) {
      print(wrapped(
          text,
          fmt::format("{} {:<10}{:>4}  ", binds ? '>' : ' ', name_of(limiter), answer.fit.limit(limiter)),
          binds ? Style::bold : Style::plain));
    }
  }
}

void print_whole_gpu(const api::OccupancyAnswer& answer) {
  if (answer.fit.max_clusters && answer.fit.knows_occupancy() && !answer.fit.fails()) {
    print(wrapped(counted(*answer.fit.max_clusters, "cluster") + " at once on the GPU.", "Clusters: "));
  }
  if (const auto& waves = answer.waves) {
    print(wrapped(fmt::format("{} in {} of {}. The last wave has {}, and leaves {} of its places idle.",
                              counted(waves->blocks, "block"), counted(waves->count, "wave"),
                              grouped(waves->blocks_per_wave), grouped(waves->last_wave_blocks),
                              percent(waves->idle_tail())),
                  "Waves: "));
  }
}

Style verdict_style(const model::Fit& fit) {
  if (fit.fails()) {
    return Style::bad;
  }
  return fit.undecided ? Style::warning : Style::good;
}

std::string largest_block_text(std::optional<Int> max_block) {
  if (!max_block) {
    return "not known";
  }
  return *max_block == 0 ? "none launches" : grouped(*max_block);
}

std::string axis_heading(model::Axis axis) {
  switch (axis) {
    case model::Axis::block: return "Threads";
    case model::Axis::registers: return "Registers";
    case model::Axis::shared: return "Dynamic shared";
  }
  return {};
}

std::string grid_cell(const model::Outcome& outcome) {
  if (outcome.reason) {
    return "-";
  }
  if (!outcome.knows_occupancy) {
    return "?";
  }
  return fmt::format("{:.0f}", outcome.occupancy() * 100);
}

// A sweep over two axes. Its columns are thinned out to fit a terminal, and the last one always stays.
void print_sweep_grid(const api::SweepAnswer& answer) {
  constexpr std::size_t k_most_columns = 16;
  const auto& [row_axis, rows] = answer.axes[0];
  const auto& [column_axis, columns] = answer.axes[1];
  const std::size_t stride = (columns.size() + k_most_columns - 1) / k_most_columns;
  const std::size_t first = (columns.size() - 1) % stride;
  print(fmt::format("Occupancy in percent; - does not launch. Columns: {}.\n\n",
                    lower(axis_heading(column_axis))));
  std::vector<std::string> headings{">" + axis_heading(row_axis)};
  for (std::size_t column = first; column < columns.size(); column += stride) {
    headings.push_back(fmt::format(">{}", columns[column]));
  }
  Table table(headings);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<std::string> cells{std::to_string(rows[row])};
    for (std::size_t column = first; column < columns.size(); column += stride) {
      cells.push_back(grid_cell(answer.points[row * columns.size() + column]));
    }
    table.add(cells);
  }
  table.print();
}

std::string best_block_cell(const std::optional<model::Recommendation>& best) {
  if (!best) {
    return "-";
  }
  return fmt::format("{} ({})", best->block, outcome_cells(best->outcome).occupancy);
}

}  // namespace

void print_code(std::string_view line) {
  if (!line.empty()) {
    print(fmt::format("      {}\n", styled(Style::bold, printable(line))));
  }
}

void print_advice(const model::Advice& advice, bool with_occupancy) {
  std::string text = advice.message;
  if (with_occupancy && advice.occupancy && advice.gpus.empty()) {
    text += fmt::format(" ({} occupancy)", percent(*advice.occupancy));
  }
  print(wrapped(text, "  - "));
  if (!advice.is_change()) {
    print_code(advice.code);
    return;
  }
  // The message of a change may quote its code already.
  for (const std::string_view line : split(advice.code, "\n")) {
    if (advice.message.find(line) == std::string::npos) {
      print_code(line);
    }
  }
}

void print_answer(const api::OccupancyAnswer& answer) {
  const model::Fit& fit = answer.fit;
  print_heading(answer.query);
  if (!answer.budget || fit.knows_occupancy()) {
    print(wrapped(model::summarize(answer.query.launch, fit), "", verdict_style(fit)));
  }
  for (const model::Failure& failure : answer.failures) {
    print("\n" + wrapped(failure.message, "  ") + wrapped(failure.error, "  Error: ", Style::dim));
  }
  if (!fit.fails()) {
    print_limits(answer);
  }
  print("\n" + wrapped(largest_block_text(answer.max_block), "Largest block: "));
  if (answer.headroom) {
    print(wrapped(fmt::format("{} or {} of shared memory before the next step down.",
                              counted(answer.headroom->registers, "more register"),
                              counted(answer.headroom->shared_bytes, "more byte")),
                  "Headroom: "));
  }
  print_whole_gpu(answer);
  if (answer.budget) {
    print(wrapped(answer.budget->message,
                  "Budget: ", answer.budget->holds == false ? Style::warning : Style::plain));
  }
  if (!answer.advice.empty()) {
    print("\n" + styled(Style::bold, fit.fails() ? "Ways out" : "Advice") + "\n");
  }
  for (const model::Advice& advice : answer.advice) {
    print_advice(advice, fit.fails() || answer.budget);
  }
  print_ending(answer.query, answer.notes, answer.live);
}

void print_answer(const api::BlockSizesAnswer& answer) {
  print_heading(answer.query);
  if (answer.recommended) {
    print(wrapped(fmt::format("Use {} per block.", counted(answer.recommended->block, "thread")), "",
                  Style::good));
    print(wrapped(answer.recommended->why));
  } else {
    print(wrapped("No block size launches.", "", Style::bad));
  }
  print("\n");
  print_steps("Threads", answer.sizes);
  print(fmt::format("\nLargest block: {}. cudaOccupancyMaxPotentialBlockSize picks {}.\n",
                    or_unknown(answer.max_block), or_unknown(answer.api_block)));
  if (answer.shortlist.size() > 1) {
    std::vector<std::string> sizes;
    std::ranges::transform(answer.shortlist, std::back_inserter(sizes), grouped);
    print(fmt::format("Worth timing: {} threads.\n", listed(sizes)));
  }
  model::Reasons explained;
  for (const model::OutcomeRange& step : answer.sizes) {
    if (step.outcome.reason && !explained.has(*step.outcome.reason)) {
      explained.add(*step.outcome.reason);
      print(wrapped(api::explain_step(answer.query, step)));
    }
  }
  print_ending(answer.query, answer.notes, answer.live);
}

void print_answer(const api::SweepAnswer& answer) {
  print_heading(answer.query);
  if (answer.axes.size() == 1) {
    print("\n");
    print_steps(axis_heading(answer.axes.front().axis), answer.steps);
  } else {
    print_sweep_grid(answer);
  }
  print_ending(answer.query, answer.notes, std::nullopt);
}

void print_answer(const api::CompareAnswer& answer) {
  std::vector<std::string> headings{"GPU", ">Capability", ">Registers", ">Largest block", ">Best block"};
  if (std::ranges::any_of(answer.gpus, [](const auto& entry) { return entry.launch.has_value(); })) {
    headings.insert(headings.end(), {">Your block", ">Blocks/SM", ">Occupancy", "Limited by"});
  }
  Table table(headings);
  for (const auto& [sizes, launch] : answer.gpus) {
    std::vector<std::string> cells{sizes.query.gpu.name, sizes.query.gpu.arch.capability.text(),
                                   or_unknown(sizes.query.launch.registers), or_unknown(sizes.max_block),
                                   best_block_cell(sizes.recommended)};
    if (launch) {
      cells.push_back(model::shape_text(sizes.query.launch.block.value_or(model::Dim3{})));
      const OutcomeCells outcome = outcome_cells(model::Outcome::of(launch->fit));
      cells.insert(cells.end(), {outcome.blocks, outcome.occupancy, outcome.limited_by});
    }
    const bool fails = !sizes.recommended || (launch && launch->fit.fails());
    table.add(cells, fails ? Style::bad : Style::plain);
  }
  for (const model::Gpu& gpu : answer.without_code) {
    table.add({gpu.name, gpu.arch.capability.text(), "no code", "-", "-"}, Style::bad);
  }
  table.print();
  std::vector<std::string> ranges;
  for (const auto& range : answer.common_sizes) {
    ranges.push_back(range_text(range.from, range.to));
  }
  if (ranges.empty()) {
    print("\nNo block size is known to launch on every one.\n");
  } else {
    print(fmt::format("\nBlocks of {} threads launch on every one.\n", listed(ranges)));
  }
  for (const auto& [sizes, launch] : answer.gpus) {
    if (const auto& live = launch ? launch->live : sizes.live) {
      print_live(*live);
    }
  }
  print_notes(answer.notes);
}

}  // namespace warpfit::cli
