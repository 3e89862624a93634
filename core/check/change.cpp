#include "core/check/change.hpp"

#include <fmt/core.h>

#include "core/check/remedy.hpp"
#include "core/model/block_sizes.hpp"
#include "core/model/failure.hpp"

namespace warpfit::check {
namespace {

using model::Launch;

std::string figure_text(std::optional<Int> figure) {
  return figure ? grouped(*figure) : "none";
}

std::string figure_text(const std::optional<model::Dim3>& figure) {
  return figure ? model::shape_text(*figure) : "none";
}

// "registers 32 -> 40, stack 0 -> 16"
std::string list_changed_figures(const UsePair& pair) {
  const read::KernelUse& before = pair.before;
  const read::KernelUse& after = pair.after;
  std::vector<std::string> parts;
  const auto add = [&](std::string_view words, const auto& old_figure, const auto& new_figure,
                       bool absence_counts) {
    if (old_figure != new_figure && (absence_counts || (old_figure && new_figure))) {
      parts.push_back(fmt::format("{} {} -> {}", words, figure_text(old_figure), figure_text(new_figure)));
    }
  };
  const bool both_show_bounds = before.kernel->shows_bounds() && after.kernel->shows_bounds();
  read::for_each_figure([&](const read::KernelFigure& figure, auto member) {
    add(figure.words, before.figure(member), after.figure(member),
        both_show_bounds && figure.kind == read::KernelFigure::Kind::bound);
  });
  add("dynamic shared", before.seen().dynamic_shared_bytes, after.seen().dynamic_shared_bytes, false);
  add("shared", before.seen().total_shared_bytes, after.seen().total_shared_bytes, false);
  add("block", before.seen().block, after.seen().block, false);
  if (before.kernel->is_ptx != after.kernel->is_ptx) {
    parts.emplace_back(after.kernel->is_ptx ? "cubin -> PTX" : "PTX -> cubin");
  }
  return joined(parts, ", ");
}

// The old or the new build's question for the model.
struct Side {
  model::Gpu gpu;
  Launch launch;

  // Nullopt keeps the side's own block.
  model::Fit fit_with(std::optional<Int> threads) {
    if (threads) {
      launch.set_threads(*threads);
    }
    return model::evaluate(gpu, launch);
  }

  std::string block_text() const { return model::shape_text(launch.block.value_or(model::Dim3{})); }

  // What only one input shows, such as a binary's bounds beside a log, is no change.
  void take_bounds(const Side& other) {
    launch.max_threads = other.launch.max_threads;
    launch.required_threads = other.launch.required_threads;
    launch.cluster = other.launch.cluster;
  }
};

using BlockSizes = std::vector<std::optional<Int>>;

BlockSizes sizes_to_try(const Side& before, const Side& after) {
  if (before.launch.block && after.launch.block) {
    return {std::nullopt};
  }
  BlockSizes sizes{256, 128, 512, 1024};
  if (after.launch.block) {
    sizes.insert(sizes.begin(), after.launch.threads());
  } else if (after.launch.max_threads) {
    sizes.insert(sizes.begin(), after.launch.max_threads);
  }
  // The first size that no longer launches, if there is one, and the size that is then the largest.
  const Int most = model::max_block(after.gpu, after.launch).value_or(0);
  sizes.insert(sizes.end(), {most + 1, std::max<Int>(most, 1)});
  return sizes;
}

bool report_new_failure(Side before, Side after, const BlockSizes& sizes, Finding& finding) {
  for (const auto size : sizes) {
    const model::Fit fit = after.fit_with(size);
    if (fit.fails() && !before.fit_with(size).fails()) {
      finding.kind = "stopped_launching";
      finding.fails = true;
      finding.launch = after.launch;
      finding.advice = model::ways_out(after.gpu, after.launch);
      finding.message = fmt::format("A block of {} no longer launches. {}", after.block_text(),
                                    model::describe_failures(after.gpu, after.launch, fit).front().message);
      return true;
    }
  }
  return false;
}

// A fall at any size outweighs a rise at another.
void report_occupancy(Side before, Side after, const BlockSizes& sizes, Finding& finding) {
  for (const auto size : sizes) {
    const model::Fit old_fit = before.fit_with(size);
    const model::Fit fit = after.fit_with(size);
    if (!old_fit.knows_occupancy() || !fit.knows_occupancy()) {
      continue;
    }
    const auto sentence = [&](std::string_view verb) {
      return fmt::format("With a block of {}, occupancy {} from {} to {}.", after.block_text(), verb,
                         percent(old_fit.occupancy()), percent(fit.occupancy()));
    };
    if (fit.warps_per_sm() < old_fit.warps_per_sm()) {
      finding.kind = "occupancy_dropped";
      finding.fails = true;
      finding.launch = after.launch;
      finding.message = sentence("fell");
      const Int blocks_as_before = divide_up(old_fit.warps_per_sm(), fit.warps_per_block);
      return advise_blocks(finding, after.gpu, fit, static_cast<int>(blocks_as_before));
    }
    if (fit.warps_per_sm() > old_fit.warps_per_sm() && finding.message.empty()) {
      finding.kind = "improved";
      finding.message =
          old_fit.fails() ? fmt::format("A block of {} now launches.", after.block_text()) : sentence("rose");
    }
  }
}

void compare_launches(const UsePair& pair, const model::Gpu& gpu, const model::StatedLaunch& stated,
                      Finding& finding) {
  Side before{pair.before.kernel->on(gpu), stated.over(pair.before.launch())};
  Side after{pair.after.kernel->on(gpu), stated.over(pair.after.launch())};
  const bool old_shows_bounds = pair.before.kernel->shows_bounds();
  const bool new_shows_bounds = pair.after.kernel->shows_bounds();
  if (old_shows_bounds && !new_shows_bounds) {
    after.take_bounds(before);
  } else if (new_shows_bounds && !old_shows_bounds) {
    before.take_bounds(after);
  }
  const BlockSizes sizes = sizes_to_try(before, after);
  if (!report_new_failure(before, after, sizes, finding)) {
    report_occupancy(before, after, sizes, finding);
  }
}

void add_sentence(Finding& finding, std::string_view sentence) {
  if (!finding.message.empty()) {
    finding.message += ' ';
  }
  finding.message += sentence;
}

void compare_spills(std::optional<Int> before, std::optional<Int> after, Finding& finding) {
  if (before == 0 && after > 0) {
    add_sentence(finding, finding.message.empty() ? "It began to spill." : "It also began to spill.");
    advise_on_spills(finding);
    if (!finding.fails) {
      finding.kind = "began_to_spill";
      finding.fails = true;
    }
  } else if (before > 0 && after == 0 && !finding.fails) {
    finding.kind = "improved";
  }
}

}  // namespace

read::FigureKey launch_key(const read::KernelUse& use) {
  const read::ObservedLaunch& seen = use.seen();
  return read::figure_key(read::ObservedLaunch{.block = seen.block,
                                               .dynamic_shared_bytes = seen.dynamic_shared_bytes,
                                               .cluster = seen.cluster,
                                               .total_shared_bytes = seen.total_shared_bytes});
}

std::optional<Finding> describe_change(const UsePair& pair, const model::Gpu* gpu,
                                       const model::StatedLaunch& stated) {
  const std::string figures = list_changed_figures(pair);
  if (figures.empty()) {
    return std::nullopt;
  }
  Finding finding{.kind = "changed", .fails = false, .about = KernelCopy::of(pair.after)};
  if (gpu != nullptr) {
    compare_launches(pair, *gpu, stated, finding);
  } else if (const auto own = pair.after.kernel->own_gpu()) {
    compare_launches(pair, *own, stated, finding);
  }
  compare_spills(pair.before.kernel->spill_bytes(), pair.after.kernel->spill_bytes(), finding);
  add_sentence(finding, fmt::format("Changed: {}.", figures));
  return finding;
}

}  // namespace warpfit::check
