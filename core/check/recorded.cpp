#include "core/check/recorded.hpp"

#include <unordered_set>

#include "core/util/work_budget.hpp"

namespace warpfit::check {
namespace {

bool is_of_a_run(read::OriginKind kind) {
  return kind == read::OriginKind::recording || kind == read::OriginKind::trace;
}

}  // namespace

bool is_recorded(const read::KernelUse& use) {
  return use.observed != nullptr && is_of_a_run(use.observed->origin.kind);
}

bool has_recorded_launch(const read::Kernel& kernel) {
  return std::ranges::any_of(
      kernel.launches(), [](const read::ObservedLaunch& launch) { return is_of_a_run(launch.origin.kind); });
}

Rule rule_for_recorded(Scope scope) {
  return {
      .name = "the recorded launches", .scope = std::move(scope), .launches = true, .only_recorded = true};
}

bool picks_kernels_by_gpu(std::string_view file) {
  constexpr std::string_view k_libraries[] = {"libcublas",   "libcudnn",    "libcufft", "libcusolver",
                                              "libcusparse", "libcutensor", "libnccl"};
  return std::ranges::any_of(k_libraries, [&](std::string_view start) { return file.starts_with(start); });
}

bool is_picked_by_gpu(const read::KernelUse& use) {
  return is_recorded(use) && use.observed->driver_error == 0 &&
         picks_kernels_by_gpu(use.observed->origin.location.file);
}

RecordedCoverage coverage_of(const read::Build& build) {
  std::unordered_set<std::string_view> all;
  std::unordered_set<std::string_view> with_launch;
  std::unordered_set<std::string_view> only_recorded;
  for (const read::Kernel& kernel : build.kernels) {
    check_budget();
    all.insert(kernel.name);
    if (has_recorded_launch(kernel)) {
      with_launch.insert(kernel.name);
    }
    if (is_of_a_run(kernel.origin.kind)) {
      only_recorded.insert(kernel.name);
    }
  }
  const bool has_build = only_recorded.size() < all.size();
  return {std::ssize(all), std::ssize(with_launch), has_build ? std::ssize(only_recorded) : 0};
}

}  // namespace warpfit::check
