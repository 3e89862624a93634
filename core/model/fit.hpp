#pragma once

// The heart of the model: how one launch fits one GPU. It allocates nothing and makes no sentences;
// failure.hpp and remarks.hpp make those from its result. docs/model.md gives the rules.

#include <array>
#include <limits>
#include <optional>
#include <string_view>

#include "core/model/gpu.hpp"
#include "core/model/launch.hpp"
#include "core/util/enum_set.hpp"

namespace warpfit::model {

// In the order in which the toolchain and the driver find them.
enum class Reason {
  static_shared_too_large,
  registers_per_thread,
  threads_per_block,
  block_dimension,
  grid_dimension,
  launch_bounds,
  cluster_size,
  cooperative_unsupported,
  cooperative_too_large,
  shared_too_large,
  shared_opt_in_needed,
  registers_per_block,
  tensor_memory_too_large,
};
using Reasons = EnumSet<Reason>;
constexpr Reasons k_shared_reasons{Reason::static_shared_too_large, Reason::shared_too_large,
                                   Reason::shared_opt_in_needed};

// A resource of the SM that bounds the blocks it holds.
enum class Limiter { warps, registers, shared, blocks, barriers };
using Limiters = EnumSet<Limiter>;
constexpr Limiters k_all_limiters{Limiter::warps, Limiter::registers, Limiter::shared, Limiter::blocks,
                                  Limiter::barriers};

// A fact that the answer lacks.
enum class Unknown { registers, grid, sm_count, sm_groups, cluster, max_dynamic_shared };

// The stable names that JSON gives.
std::string_view name_of(Reason reason);
std::string_view name_of(Limiter limiter);
std::string_view name_of(Unknown unknown);

constexpr int k_no_limit = std::numeric_limits<int>::max();

// Where the registers are unknown, every count in here is an upper bound and every failure is certain.
struct Fit {
  // Not defaulted: GCC would then clear the whole with a string instruction, which costs as much as
  // evaluate().
  Fit() noexcept {}

  Reasons failures;
  EnumSet<Unknown> unknown;
  bool undecided = false;  // something unknown could still make it fail

  int blocks_per_sm = 0;      // what the hardware holds; 0 on any failure
  int api_blocks_per_sm = 0;  // what cudaOccupancyMaxActiveBlocksPerMultiprocessor returns
  int max_warps_per_sm = 0;
  std::array<int, 5> limits{};  // blocks per SM that each Limiter allows, or k_no_limit
  int shared_pool_bytes = 0;    // the size that the SM's shared memory takes for this kernel

  Int warps_per_block = 0;
  Int allocated_warps = 0;
  Int allocated_registers = 0;
  Int allocated_shared_bytes = 0;  // with the reserved part

  // On the whole GPU; nullopt where not asked or not known.
  std::optional<Int> max_clusters;
  std::optional<Int> api_max_clusters;
  std::optional<Int> max_cooperative_blocks;

  bool fails() const { return !failures.empty(); }
  // Nullopt where that depends on something unknown.
  std::optional<bool> launches() const {
    if (fails()) {
      return false;
    }
    if (undecided) {
      return std::nullopt;
    }
    return true;
  }
  // False where blocks_per_sm and occupancy are only upper bounds.
  bool knows_occupancy() const { return fails() || !unknown.has(Unknown::registers); }
  std::optional<int> known_api_blocks() const {
    if (api_blocks_per_sm != 0 && unknown.has(Unknown::registers)) {
      return std::nullopt;
    }
    return api_blocks_per_sm;
  }
  int warps_per_sm() const { return blocks_per_sm * static_cast<int>(warps_per_block); }
  double occupancy() const { return static_cast<double>(warps_per_sm()) / max_warps_per_sm; }
  int limit(Limiter limiter) const { return limits[static_cast<std::size_t>(limiter)]; }
  // The limits that are as low as blocks_per_sm.
  Limiters limiters() const {
    Limiters result;
    for (const Limiter limiter : k_all_limiters) {
      result.add(limiter, limit(limiter) == blocks_per_sm);
    }
    return result;
  }
  // The one that the user is told of; nullopt where there is none.
  std::optional<Reason> first_failure() const {
    if (!fails()) {
      return std::nullopt;
    }
    return *failures.begin();
  }
};

// Takes any numbers at all. A launch without a block counts as one thread.
Fit evaluate(const Gpu& gpu, const Launch& launch) noexcept;

// The registers that one warp is given, where they are handed out per warp.
Int registers_per_warp(const Architecture& arch, Int registers) noexcept;

// The most dynamic shared memory that this launch may ask for, as it stands.
Int dynamic_shared_allowance(const Gpu& gpu, const Launch& launch) noexcept;

// How many blocks of an SM can hold their tensor memory at once. A block asks for it as it runs, so this does
// not bound those that are resident. Nullopt where the launch uses none, or the GPU has none.
std::optional<int> blocks_with_tensor_memory(const Architecture& arch, const Launch& launch) noexcept;

// True where cudaFuncSetAttribute refuses the launch's max_dynamic_shared.
bool opt_in_is_refused(const Gpu& gpu, const Launch& launch) noexcept;

// True where the GPU treats the launch as one of clusters.
bool uses_clusters(const Gpu& gpu, const Launch& launch) noexcept;

}  // namespace warpfit::model
