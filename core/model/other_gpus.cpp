// The last way out for a launch that fails: the GPUs on which it would not. Declared in advice.hpp.

#include <fmt/core.h>

#include "core/model/advice.hpp"
#include "core/model/edits.hpp"
#include "core/model/product_match.hpp"

namespace warpfit::model {
namespace {

// The portable targets in ascending order, and then the `a` targets.
std::vector<Gpu> every_target() {
  std::vector<Gpu> all;
  for (const Architecture& arch : architectures()) {
    if (arch.renamed_to == Capability{}) {
      all.push_back(gpu_for(Target{arch.capability}));
    }
  }
  for (const Architecture& arch : architectures()) {
    if (arch.has_specific_target && arch.renamed_to == Capability{}) {
      all.push_back(gpu_for(Target{arch.capability, 'a'}));
    }
  }
  return all;
}

std::vector<Gpu> every_product() {
  std::vector<Gpu> all;
  for (const Product& product : products()) {
    all.push_back(gpu_for(product));
  }
  std::ranges::stable_sort(all, {}, [](const Gpu& gpu) { return gpu.arch.capability; });
  return all;
}

// A cooperative grid depends on the SM count, which only a product has.
const std::vector<Gpu>& candidates(bool cooperative) {
  if (cooperative) {
    static const std::vector<Gpu> cards = every_product();
    return cards;
  }
  static const std::vector<Gpu> targets = every_target();
  return targets;
}

// "sm_35 to sm_52 and sm_70"
std::string names_as_runs(const std::vector<Gpu>& all, const std::vector<std::size_t>& fitting) {
  std::vector<std::string> runs;
  for (std::size_t first = 0; first < fitting.size();) {
    std::size_t last = first;
    while (last + 1 < fitting.size() && fitting[last + 1] == fitting[last] + 1) {
      ++last;
    }
    runs.push_back(all[fitting[first]].name);
    if (last > first) {
      runs.back() += " to " + all[fitting[last]].name;
    }
    first = last + 1;
  }
  return listed(runs);
}

// "NVIDIA H200, NVIDIA B200, ... and 4 more"
std::string first_few_names(const std::vector<Gpu>& all, const std::vector<std::size_t>& fitting) {
  constexpr std::size_t k_most_names = 6;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(fitting.size(), k_most_names); ++i) {
    names.push_back(all[fitting[i]].name);
  }
  if (fitting.size() > k_most_names) {
    names.push_back(fmt::format("{} more", fitting.size() - k_most_names));
  }
  return listed(names);
}

std::string other_gpus_message(const Launch& launch, bool needs_opt_in, const std::string& names) {
  const char* subject = needs_opt_in ? "With the opt-in, it" : "It";
  if (!launch.registers) {
    return fmt::format("{} fits on {}.", subject, names);
  }
  return fmt::format("{} launches on {}. {}", subject, names, k_registers_differ);
}

}  // namespace

std::optional<Advice> other_gpus(const Gpu& gpu, const Launch& launch) {
  const Fit here = evaluate(gpu, launch);
  if (here.failures.has_only({Reason::shared_opt_in_needed})) {
    return std::nullopt;
  }
  // A changed GPU keeps the query's sm_count, which would be wrong for it.
  if (gpu.sm_count_is_given && (launch.cooperative || launch.cluster)) {
    return std::nullopt;
  }
  Advice advice{.kind = "gpu", .launch = launch};
  const Int default_bytes = Generation().shared_default_bytes;
  const bool over_default = launch.total_dynamic_shared_bytes() > default_bytes - launch.static_shared_bytes;
  const bool needs_opt_in =
      here.failures.has(Reason::shared_too_large) && over_default && !launch.max_dynamic_shared_bytes;
  if (needs_opt_in) {
    advice.launch.max_dynamic_shared_bytes = launch.total_dynamic_shared_bytes();
    advice.code = attribute_line("MaxDynamicSharedMemorySize", launch.total_dynamic_shared_bytes());
  }
  const std::vector<Gpu>& all = candidates(launch.cooperative);
  const bool needs_specific = launch.static_shared_bytes > default_bytes;
  std::vector<std::size_t> fitting;
  std::size_t nearest = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    // Without tensor memory it would be another kernel, of which nothing is known.
    const bool lacks_tensor_memory = launch.tmem_columns > 0 && all[i].arch.tmem_columns == 0;
    if ((all[i].suffix != 0 && !needs_specific) || lacks_tensor_memory) {
      continue;
    }
    const Fit fit = evaluate(all[i], advice.launch);
    const bool doubtful = fit.undecided && !fit.unknown.has_only({Unknown::registers});
    if (fit.fails() || doubtful) {
      continue;
    }
    // The first that is no older than this GPU, or else the newest.
    if (fitting.empty() || all[nearest].arch.capability < gpu.arch.capability) {
      nearest = i;
      advice.occupancy = occupancy_of(fit);
    }
    fitting.push_back(i);
  }
  if (fitting.empty()) {
    return std::nullopt;
  }
  advice.gpus.reserve(fitting.size());
  advice.gpus.push_back(all[nearest].name);
  for (const std::size_t i : fitting) {
    if (i != nearest) {
      advice.gpus.push_back(all[i].name);
    }
  }
  const std::string names = launch.cooperative ? first_few_names(all, fitting) : names_as_runs(all, fitting);
  advice.message = other_gpus_message(launch, needs_opt_in, names);
  return advice;
}

}  // namespace warpfit::model
