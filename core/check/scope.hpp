#pragma once

// Which kernels a rule, an exception or a diff is about, and on which GPUs.

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/model/gpu.hpp"
#include "core/read/kernel.hpp"

namespace warpfit::check {

// Its copies share the GPUs, since thousands of rules can take one long list as their default.
class GpuList {
 public:
  GpuList() : GpuList(std::vector<model::Gpu>()) {}
  GpuList(std::initializer_list<model::Gpu> gpus) : GpuList(std::vector(gpus)) {}
  explicit GpuList(std::vector<model::Gpu> gpus)
      : m_gpus(std::make_shared<const std::vector<model::Gpu>>(std::move(gpus))) {}

  auto begin() const { return m_gpus->begin(); }
  auto end() const { return m_gpus->end(); }
  bool empty() const { return m_gpus->empty(); }
  std::size_t size() const { return m_gpus->size(); }
  const model::Gpu& front() const { return m_gpus->front(); }
  const model::Gpu& operator[](std::size_t place) const { return (*m_gpus)[place]; }
  bool is_shared_with(const GpuList& other) const { return m_gpus == other.m_gpus; }

 private:
  std::shared_ptr<const std::vector<model::Gpu>> m_gpus;
};

struct Scope {
  std::vector<std::string> patterns;  // none: every kernel
  GpuList gpus;                       // none: each kernel on its own target

  // By its name. For many scopes or patterns there is scope_index.hpp.
  bool covers(const read::Kernel& kernel) const;
  // True also where no GPU is named. `gpu` is null for the kernel's own target.
  bool covers_gpu(const read::Kernel& kernel, const model::Gpu* gpu) const;
};

// `gpu` as the kernel's code sees it, or for null the GPU of its own target. Nullopt where that is not known.
std::optional<model::Gpu> gpu_for(const read::Kernel& kernel, const model::Gpu* gpu);

// Empty for null.
inline std::string name_of(const model::Gpu* gpu) {
  return gpu != nullptr ? gpu->name : "";
}

}  // namespace warpfit::check
