#include "core/check/scope.hpp"

#include <algorithm>

#include "core/read/names/pattern.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::check {
namespace {

// A capability stands for all its products, and a product for itself.
bool stands_for(const model::Gpu& named, const model::Gpu& gpu) {
  const bool is_capability = named.name == named.target().name();
  return named.name == gpu.name || (is_capability && named.arch.capability == gpu.arch.capability);
}

}  // namespace

bool Scope::covers(const read::Kernel& kernel) const {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           check_budget();
           return read::matches(pattern, kernel);
         });
}

bool Scope::covers_gpu(const read::Kernel& kernel, const model::Gpu* gpu) const {
  const auto is_meant = [&](const model::Gpu& named) {
    if (gpu != nullptr) {
      return stands_for(named, *gpu);
    }
    return kernel.target && kernel.target->capability == named.arch.capability;
  };
  return gpus.empty() || std::ranges::any_of(gpus, is_meant);
}

std::optional<model::Gpu> gpu_for(const read::Kernel& kernel, const model::Gpu* gpu) {
  return gpu != nullptr ? kernel.on(*gpu) : kernel.own_gpu();
}

}  // namespace warpfit::check
