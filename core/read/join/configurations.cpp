// Triton compiles one kernel in many configurations, all of one name. This names each by what differs.

#include <map>
#include <unordered_map>

#include "core/read/join/steps.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

// Empty where the launch does not say.
using TraitText = std::string (*)(const ObservedLaunch&);

constexpr TraitText k_traits[] = {
    [](const ObservedLaunch& launch) {
      return launch.block ? counted(launch.block->volume() / model::k_warp_size, "warp") : "";
    },
    [](const ObservedLaunch& launch) { return launch.stages ? counted(*launch.stages, "stage") : ""; },
    [](const ObservedLaunch& launch) {
      return launch.dynamic_shared_bytes ? counted(*launch.dynamic_shared_bytes, "byte") + " shared" : "";
    },
    [](const ObservedLaunch& launch) {
      return launch.cluster ? counted(launch.cluster->volume(), "CTA") : "";
    },
};

// The start of the cache's folder, which Triton names by a hash of the whole configuration.
std::string cache_folder_of(const ObservedLaunch& launch) {
  constexpr std::size_t k_telling_length = 8;
  const std::vector<std::string_view> parts = split(launch.origin.location.innermost(), "/");
  return parts.size() < 2 ? "" : "in " + std::string(parts[parts.size() - 2].substr(0, k_telling_length));
}

void add_to_name(ObservedLaunch& launch, const std::string& part) {
  check_budget();
  if (!part.empty()) {
    launch.configuration += launch.configuration.empty() ? part : ", " + part;
  }
}

// Of one kernel's name and target.
void name_apart(const std::vector<ObservedLaunch*>& launches) {
  for (const TraitText text_of : k_traits) {
    const std::string first = text_of(*launches.front());
    if (std::ranges::any_of(launches, [&](const ObservedLaunch* each) { return text_of(*each) != first; })) {
      for (ObservedLaunch* launch : launches) {
        add_to_name(*launch, text_of(*launch));
      }
    }
  }
  // The metadata does not hold the constexpr arguments, which may be all that differs.
  std::unordered_map<std::string, int> uses;
  for (const ObservedLaunch* launch : launches) {
    ++uses[launch->configuration];
  }
  for (ObservedLaunch* launch : launches) {
    if (uses.at(launch->configuration) > 1) {
      add_to_name(*launch, cache_folder_of(*launch));
    }
  }
}

}  // namespace

void name_configurations(std::span<Kernel> kernels) {
  const auto is_tritons = [](const ObservedLaunch& launch) {
    return launch.origin.kind == OriginKind::triton;
  };
  std::map<Kernel*, std::vector<ObservedLaunch>> copies;
  std::map<std::pair<std::string_view, std::optional<model::Code>>, std::vector<ObservedLaunch*>> namesakes;
  for (Kernel& kernel : kernels) {
    check_budget();
    if (std::ranges::none_of(kernel.launches(), is_tritons)) {
      continue;
    }
    std::vector<ObservedLaunch>& launches = copies[&kernel];
    launches.assign(kernel.launches().begin(), kernel.launches().end());
    for (ObservedLaunch& launch : launches) {
      if (is_tritons(launch)) {
        launch.configuration.clear();
        namesakes[{kernel.name, kernel.code()}].push_back(&launch);
      }
    }
  }
  for (const auto& [name, launches] : namesakes) {
    name_apart(launches);
  }
  for (auto& [kernel, launches] : copies) {
    kernel->set_launches(std::move(launches));
  }
}

}  // namespace warpfit::read
