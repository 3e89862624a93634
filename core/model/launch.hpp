#pragma once

// The kernel's half of a question: its resources and how it is launched. gpu.hpp has the other half, and
// fit.hpp joins the two.

#include <optional>
#include <string_view>

#include "core/model/shape.hpp"

namespace warpfit::model {

enum class CacheConfig { none, shared, l1, equal };
std::string_view name_of(CacheConfig config);
// By its name or by CUDA's (cudaFuncCachePreferL1), in any case.
std::optional<CacheConfig> find_cache_config(std::string_view name);

constexpr Int k_most_barriers = 16;

// For Launch::max_dynamic_shared_bytes: as much as the GPU allows.
constexpr Int k_opt_in_max = k_int_max;

// The model counts a larger figure as this one, which keeps its sums in range. No GPU comes near it.
constexpr Int k_largest_figure = Int{1} << 53;

// A kernel and the way it is launched. docs/reference.md describes each field.
struct Launch {
  std::optional<Int> registers;
  std::optional<Dim3> block;
  std::optional<Dim3> grid;
  Int static_shared_bytes = 0;
  Int dynamic_shared_bytes = 0;
  Int dynamic_shared_bytes_per_thread = 0;
  std::optional<Int> max_dynamic_shared_bytes;
  std::optional<Int> carveout_percent;
  CacheConfig cache_config = CacheConfig::none;
  Int barriers = 1;
  std::optional<Int> max_threads;
  std::optional<Dim3> required_threads;
  std::optional<Dim3> cluster;
  bool non_portable_cluster = false;
  bool cooperative = false;
  Int tmem_columns = 0;  // of tensor memory, for each block
  // These two only shape the advice.
  std::optional<Int> maxnreg;  // the kernel's own cap, which cannot stand beside launch bounds
  Int spill_bytes = 0;         // stores and loads together
  // These two state a wish; neither decides whether the kernel launches.
  std::optional<Int> min_blocks;
  std::optional<Int> elements;

  Int threads() const { return block ? block->volume() : 1; }

  // All of one block's dynamic shared memory.
  Int total_dynamic_shared_bytes() const {
    const auto bounded = [](Int figure) { return std::clamp<Int>(figure, 0, k_largest_figure); };
    if (dynamic_shared_bytes_per_thread == 0) {
      return bounded(dynamic_shared_bytes);
    }
    return bounded(dynamic_shared_bytes) +
           bounded(saturating_product(dynamic_shared_bytes_per_thread, threads()));
  }

  bool prefers_a_split() const { return carveout_percent || cache_config != CacheConfig::none; }

  // Makes the block this many threads, in the kernel's required shape if that is the size.
  void set_threads(Int count) {
    block = Dim3{count};
    if (required_threads && required_threads->volume() == count) {
      block = required_threads;
    }
  }

  bool operator==(const Launch&) const = default;
};

}  // namespace warpfit::model
