#include "core/check/family.hpp"

#include <map>
#include <utility>

#include "core/check/scope.hpp"
#include "core/model/block_sizes.hpp"
#include "core/read/names/identity.hpp"
#include "core/read/names/pattern.hpp"
#include "core/read/names/template_arguments.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::check {
namespace {

struct Leftover {
  const read::Kernel* kernel = nullptr;
  bool is_new = false;
  std::string identity;
};
using Leftovers = std::vector<Leftover>;

Relatives by_side(const Leftovers& members) {
  Relatives sides;
  for (const Leftover& each : members) {
    (each.is_new ? sides.after : sides.before).push_back(each.kernel);
  }
  return sides;
}

// Moves the groups of one key that have both sides to `found`, and leaves the others.
template <typename Key>
void take_groups(Leftovers& members, Key key, std::vector<Relatives>& found) {
  std::map<std::string, Leftovers> groups;
  for (Leftover& each : members) {
    check_budget();
    Leftovers& group = groups[key(each.identity)];
    group.push_back(std::move(each));
  }
  members.clear();
  for (auto& [name, group] : groups) {
    if (Relatives sides = by_side(group); !sides.before.empty() && !sides.after.empty()) {
      found.push_back(std::move(sides));
    } else {
      std::ranges::move(group, std::back_inserter(members));
    }
  }
}

// A template that gains or loses a parameter mostly does so at the end.
void take_by_first_arguments(Leftovers& members, std::vector<Relatives>& found) {
  std::size_t fewest = npos;
  for (const Leftover& each : members) {
    check_budget();
    fewest = std::min(fewest, read::template_arguments(each.identity).size());
  }
  const auto first_arguments = [&](const std::string& identity) {
    const std::vector<std::string_view> arguments = read::template_arguments(identity);
    std::string key;
    for (const std::string_view argument : std::span(arguments).first(fewest)) {
      key.append(argument).append(",");
    }
    return key;
  };
  take_groups(members, first_arguments, found);
}

// The higher, the worse.
Int badness_of_launch(const read::KernelUse& use, Aspect aspect, const model::Gpu& gpu,
                      const model::StatedLaunch& stated) {
  constexpr Int k_usual_block = 256;
  model::Launch launch = known_launch(use, stated).launch;
  if (!launch.block && aspect == Aspect::launching) {
    return gpu.arch.max_threads_per_block - model::max_block(gpu, launch).value_or(0);
  }
  if (!launch.block) {
    launch.set_threads(k_usual_block);
  }
  const model::Fit fit = model::evaluate(gpu, launch);
  if (aspect == Aspect::launching) {
    return fit.fails() ? gpu.arch.max_threads_per_block : 0;
  }
  return fit.fails() ? 0 : fit.max_warps_per_sm - fit.warps_per_sm();
}

}  // namespace

std::vector<Relatives> take_relatives(Relatives& leftovers,
                                      const std::function<std::string(const read::Kernel&)>& target_of) {
  if (leftovers.before.empty() || leftovers.after.empty()) {
    return {};
  }
  std::map<std::pair<std::string, std::string>, Leftovers> families;
  for (const bool is_new : {false, true}) {
    for (const read::Kernel* kernel : std::exchange(is_new ? leftovers.after : leftovers.before, {})) {
      std::string identity = read::identity(*kernel);
      Leftovers& family = families[{std::string(read::bare_name(identity)), target_of(*kernel)}];
      family.push_back({kernel, is_new, std::move(identity)});
    }
  }
  std::vector<Relatives> found;
  for (auto& [name, members] : families) {
    take_groups(
        members, [](const std::string& identity) { return std::string(read::without_signature(identity)); },
        found);
    take_by_first_arguments(members, found);
    take_groups(
        members, [](const std::string& /*identity*/) { return std::string(); }, found);
    for (const Leftover& each : members) {
      (each.is_new ? leftovers.after : leftovers.before).push_back(each.kernel);
    }
  }
  return found;
}

bool are_one_instance(const read::Kernel& a, const read::Kernel& b) {
  return read::without_signature(read::identity(a)) == read::without_signature(read::identity(b));
}

read::KernelUse worst_of(const std::vector<const read::Kernel*>& kernels, Aspect aspect,
                         const model::Gpu* gpu,
                         const std::function<model::StatedLaunch(const read::Kernel&)>& launch_of) {
  const auto badness = [&](const read::KernelUse& use) -> std::optional<Int> {
    const read::Kernel& kernel = *use.kernel;
    switch (aspect) {
      case Aspect::spills: return kernel.spill_bytes() ? kernel.spill_bytes() : kernel.stack_bytes;
      case Aspect::registers: return kernel.registers;
      case Aspect::stack: return kernel.stack_bytes;
      default: break;
    }
    const auto judged_on = gpu_for(kernel, gpu);
    return judged_on ? badness_of_launch(use, aspect, *judged_on, launch_of(kernel)) : 0;
  };
  read::KernelUse worst;
  std::pair<std::optional<Int>, std::optional<Int>> highest;
  for (const read::Kernel* kernel : kernels) {
    for (const read::KernelUse& use : read::uses_of(*kernel)) {
      check_budget();
      if (const auto rank = std::pair(badness(use), kernel->registers);
          worst.kernel == nullptr || rank > highest) {
        worst = use;
        highest = rank;
      }
    }
  }
  return worst;
}

}  // namespace warpfit::check
