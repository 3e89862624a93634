#include "core/model/fit.hpp"

#include <bit>

namespace warpfit::model {
namespace {

constexpr Reasons k_reasons_before_clusters{Reason::static_shared_too_large, Reason::registers_per_thread,
                                            Reason::threads_per_block,       Reason::block_dimension,
                                            Reason::grid_dimension,          Reason::launch_bounds};

Int bounded(Int figure) {
  return std::clamp<Int>(figure, 0, k_largest_figure);
}

// For small positive numbers: a 32-bit division is the quicker one.
int quotient(Int dividend, Int divisor) {
  return static_cast<int>(static_cast<unsigned>(dividend) / static_cast<unsigned>(divisor));
}

void set_limit(Fit& fit, Limiter limiter, int blocks) {
  fit.limits[static_cast<std::size_t>(limiter)] = blocks;
}

// The launch may still fail, for a reason that `fact` would settle.
void leave_undecided(Fit& fit, Unknown fact) {
  fit.unknown.add(fact);
  fit.undecided = true;
}

// The launch's own figures, each from 0 to k_largest_figure.
struct Figures {
  Int threads = 0;
  Int registers = 0;
  Int static_bytes = 0;
  Int dynamic_bytes = 0;
};

Figures figures_of(const Launch& launch, const Dim3& block) {
  const Int registers = launch.registers.value_or(0);
  const Int per_thread = launch.dynamic_shared_bytes_per_thread;
  // One test spares every ordinary launch the clamps: counts of 12 bits and sizes of 32 cannot overflow
  // below. A negative figure has its high bits set too.
  const Int high_count_bits = (block.x | block.y | block.z | per_thread | registers) >> 12;
  const Int high_size_bits = (launch.static_shared_bytes | launch.dynamic_shared_bytes) >> 32;
  if ((high_count_bits | high_size_bits) == 0) [[likely]] {
    const Int threads = block.x * block.y * block.z;
    return {threads, registers, launch.static_shared_bytes,
            launch.dynamic_shared_bytes + per_thread * threads};
  }
  return {bounded(block.volume()), bounded(registers), bounded(launch.static_shared_bytes),
          launch.total_dynamic_shared_bytes()};
}

bool breaks_launch_bounds(const Launch& launch, const Dim3& block, Int threads) {
  if (launch.max_threads && threads > *launch.max_threads) {
    return true;
  }
  return launch.required_threads && block != *launch.required_threads;
}

// Checks the block and the grid. Gives the blocks that the warp slots hold.
int fit_shape(const Architecture& arch, const Launch& launch, const Dim3& block, Int threads, Fit& fit) {
  // Unsigned, so that the division is one shift.
  fit.warps_per_block = static_cast<Int>(static_cast<std::uint64_t>(threads + k_warp_size - 1) / k_warp_size);
  const bool too_many = threads > arch.max_threads_per_block;
  if (too_many || !block.fits_in(arch.max_block)) [[unlikely]] {
    fit.failures.add(Reason::threads_per_block, too_many);
    // A row of too many threads is one fault, not two.
    const bool overlong_row = too_many && block.is_linear();
    fit.failures.add(Reason::block_dimension, !block.fits_in(arch.max_block) && !overlong_row);
  }
  fit.failures.add(Reason::grid_dimension, launch.grid && !launch.grid->fits_in(arch.max_grid));
  fit.failures.add(Reason::launch_bounds, breaks_launch_bounds(launch, block, threads));
  if (too_many || threads == 0) {
    return 0;
  }
  return quotient(arch.max_warps_per_sm, fit.warps_per_block);
}

// The blocks that the register file holds, where a block's registers are allocated as one piece.
int fit_block_registers(const Architecture& arch, Int registers, Fit& fit) {
  const Int asked = saturating_product(fit.allocated_warps, registers * k_warp_size);
  fit.allocated_registers = round_up(bounded(asked), arch.register_unit);
  if (fit.allocated_registers > arch.registers_per_block) {
    fit.failures.add(Reason::registers_per_block);
    return 0;
  }
  return quotient(arch.registers_per_sm, fit.allocated_registers);
}

// The same, where each warp has its own piece, within one part of the file.
int fit_warp_registers(const Architecture& arch, Int registers, Fit& fit) {
  const Int per_warp = registers_per_warp(arch, registers);
  // The launch is checked with the warps rounded up, although only the real ones are given registers.
  const Int checked_warps = round_up(fit.warps_per_block, arch.warp_multiple);
  const Int checked_registers = saturating_product(checked_warps, per_warp);
  if (checked_registers > arch.registers_per_block) {
    fit.failures.add(Reason::registers_per_block);
    fit.allocated_warps = checked_warps;
    fit.allocated_registers = checked_registers;
    return 0;
  }
  fit.allocated_registers = fit.warps_per_block * per_warp;
  const int warps_per_part = quotient(arch.registers_per_sm, per_warp * arch.register_parts);
  return quotient(Int{warps_per_part} * arch.register_parts, fit.warps_per_block);
}

// The blocks that the register file holds.
int fit_registers(const Architecture& arch, const Launch& launch, Int registers, Fit& fit) {
  const bool per_block = arch.register_scope == RegisterScope::block;
  fit.allocated_warps = fit.warps_per_block;
  if (per_block) {
    fit.allocated_warps = round_up(fit.warps_per_block, arch.warp_multiple);
  }
  if (!launch.registers) {
    leave_undecided(fit, Unknown::registers);
    return k_no_limit;
  }
  int blocks = k_no_limit;
  if (registers > 0 && fit.warps_per_block > 0) {
    blocks = per_block ? fit_block_registers(arch, registers, fit) : fit_warp_registers(arch, registers, fit);
  }
  if (registers > arch.registers_per_thread) {
    fit.failures.add(Reason::registers_per_thread);
    return 0;
  }
  return blocks;
}

int blocks_by_barriers(const Architecture& arch, const Launch& launch) {
  if (arch.barriers_per_sm <= 0 || launch.barriers <= 0) {
    return k_no_limit;
  }
  return quotient(arch.barriers_per_sm, std::min<Int>(launch.barriers, k_no_limit));
}

int cap_on_blocks(const Architecture& arch, bool clustered) {
  if (clustered && arch.cluster_blocks_per_sm > 0) {
    return arch.cluster_blocks_per_sm;
  }
  return arch.max_blocks_per_sm;
}

// The shared memory that the kernel would like the SM to have, before it is raised to a size that exists.
int wished_shared_bytes(const Architecture& arch, const Launch& launch) {
  const int most = arch.shared_per_sm_bytes();
  if (arch.shared_split == SharedSplit::carveout && launch.carveout_percent) {
    return most * static_cast<int>(std::clamp<Int>(*launch.carveout_percent, 0, 100)) / 100;
  }
  int least = 0;
  if (arch.shared_split != SharedSplit::carveout) {
    least = arch.shared_sizes.kib().front() * k_kib;
  }
  switch (launch.cache_config) {
    case CacheConfig::l1: return least;
    case CacheConfig::equal: return (least + most) / 2;
    default: return most;
  }
}

// The usual case, which needs no closer look: within the default allowance, or within an ordinary opt-in.
bool is_plainly_allowed(const Architecture& arch, const Launch& launch, Int static_bytes, Int dynamic_bytes) {
  if (!launch.max_dynamic_shared_bytes) {
    return static_bytes + dynamic_bytes <= arch.shared_default_bytes;
  }
  const Int opt_in = *launch.max_dynamic_shared_bytes;
  const bool opt_in_holds = dynamic_bytes <= opt_in && opt_in <= arch.shared_opt_in_bytes - static_bytes;
  return opt_in_holds && static_bytes <= arch.shared_default_bytes;
}

// True where the occupancy API lets the block's shared memory pass.
bool check_shared_size(const Gpu& gpu, const Launch& launch, Int static_bytes, Int dynamic_bytes, Fit& fit) {
  const Architecture& arch = gpu.arch;
  if (is_plainly_allowed(arch, launch, static_bytes, dynamic_bytes)) [[likely]] {
    return true;
  }
  if (static_bytes > gpu.max_static_shared_bytes()) {
    fit.failures.add(Reason::static_shared_too_large);
    fit.failures.add(Reason::shared_too_large,
                     dynamic_bytes > 0 && static_bytes + dynamic_bytes > arch.shared_opt_in_bytes);
    return false;
  }
  const bool allowed = dynamic_bytes <= dynamic_shared_allowance(gpu, launch);
  const bool fits = static_bytes + dynamic_bytes <= arch.shared_opt_in_bytes;
  const bool refused = opt_in_is_refused(gpu, launch);
  fit.failures.add(Reason::shared_too_large, !fits || refused);
  const bool opted_in = launch.max_dynamic_shared_bytes && !refused;
  const bool large_static = static_bytes > arch.shared_default_bytes;
  if (fits && !allowed && large_static && !opted_in) {
    // Where it was measured, such a kernel needs no opt-in. Elsewhere that is likely, but not known.
    leave_undecided(fit, Unknown::max_dynamic_shared);
    return true;
  }
  fit.failures.add(Reason::shared_opt_in_needed, fits && !refused && !allowed);
  return allowed;
}

int blocks_in_pool(const Fit& fit) {
  if (fit.allocated_shared_bytes == 0) {
    return k_no_limit;
  }
  return quotient(fit.shared_pool_bytes, fit.allocated_shared_bytes);
}

// The blocks that an SM's shared memory holds.
struct SharedLimits {
  int hardware = 0;
  int api = 0;
};

// `others` is what all other limits allow.
SharedLimits fit_shared(const Gpu& gpu, const Launch& launch, const Figures& figures, int others, Fit& fit) {
  const Architecture& arch = gpu.arch;
  const Int own = round_up(figures.static_bytes + figures.dynamic_bytes, arch.shared_unit_bytes);
  fit.allocated_shared_bytes = own + arch.shared_reserved_bytes;
  fit.shared_pool_bytes = arch.shared_per_sm_bytes();
  if (!check_shared_size(gpu, launch, figures.static_bytes, figures.dynamic_bytes, fit)) {
    return {};
  }
  if (!launch.prefers_a_split()) {
    const int blocks = blocks_in_pool(fit);
    return {.hardware = blocks, .api = blocks};
  }

  const int each = static_cast<int>(fit.allocated_shared_bytes);
  const int wish = wished_shared_bytes(arch, launch);
  if (arch.shared_split == SharedSplit::carveout) {
    fit.shared_pool_bytes = arch.shared_sizes.holding(std::max(wish, each));
  } else if (arch.shared_sizes.holding(wish) >= each) {
    fit.shared_pool_bytes = arch.shared_sizes.holding(wish);
  }
  const int api_blocks = blocks_in_pool(fit);
  if (arch.carveout_grows_with_blocks) {
    // The driver plans for the blocks that the wish holds without their reserved part, then makes room for
    // them with it. A preference for L1 counts as a wish for the smallest size that holds one block.
    const bool prefers_l1 = !launch.carveout_percent && launch.cache_config == CacheConfig::l1;
    const int room = prefers_l1 ? fit.shared_pool_bytes : wish;
    int planned = others;
    if (own > 0) {
      planned = std::min(planned, quotient(room, own));
    }
    fit.shared_pool_bytes = arch.shared_sizes.holding(std::max(wish, std::max(1, planned) * each));
  }
  return {.hardware = blocks_in_pool(fit), .api = api_blocks};
}

// A cluster stays within one group of SMs. Without the groups, this is an upper bound.
Int count_clusters(const Gpu& gpu, Int blocks_per_sm, Int size) {
  if (gpu.sm_groups.empty()) {
    return saturating_product(*gpu.sm_count, blocks_per_sm) / size;
  }
  Int clusters = 0;
  for (const int sms : gpu.sm_groups) {
    if (sms >= size) {
      clusters += sms * blocks_per_sm / size;
    }
  }
  return clusters;
}

// Clusters and cooperative grids are rare, so their functions stay out of evaluate()'s flattened body.
[[gnu::noinline]] void fit_cluster(const Gpu& gpu, const Launch& launch, Fit& fit) {
  const Architecture& arch = gpu.arch;
  const Dim3 shape = *launch.cluster;
  const Int size = shape.volume();
  const bool is_empty = shape.x < 1 || shape.y < 1 || shape.z < 1;
  const bool is_portable = size <= arch.portable_cluster;
  const bool size_allowed = is_portable || launch.non_portable_cluster;
  if (arch.portable_cluster == 0 || is_empty || !size_allowed) {
    fit.failures.add(Reason::cluster_size);
    fit.max_clusters = 0;
    return;
  }
  fit.failures.add(Reason::cluster_size, launch.grid && !launch.grid->is_multiple_of(shape));
  const bool may_be_too_large = !is_portable && size <= k_largest_cluster && arch.non_portable_cluster == 0;
  if (may_be_too_large && !fit.fails()) {
    leave_undecided(fit, Unknown::cluster);
  }
  if (!gpu.sm_count) {
    fit.unknown.add(Unknown::sm_count);
    return;
  }
  fit.max_clusters = count_clusters(gpu, fit.blocks_per_sm, size);
  fit.api_max_clusters = count_clusters(gpu, std::min(fit.api_blocks_per_sm, fit.blocks_per_sm), size);
  fit.failures.add(Reason::cluster_size, fit.blocks_per_sm > 0 && fit.max_clusters == 0);
}

// The driver finds this after every other fault. It is left out where it would be listed before one of them,
// as the error that the user gets.
[[gnu::noinline]] void fit_largest_cluster(const Architecture& arch, const Launch& launch, Fit& fit) {
  if (fit.fails() && !fit.failures.has_any(k_reasons_before_clusters)) {
    return;
  }
  const int most = arch.non_portable_cluster > 0 ? arch.non_portable_cluster : k_largest_cluster;
  fit.failures.add(Reason::cluster_size, launch.cluster->volume() > most);
}

// Where no block fits, the driver blames the size of a cooperative grid and not the cause. An opt-in that it
// refuses is an error before the launch, and one below the default allowance it overlooks at this point.
[[gnu::noinline]] bool is_blamed_on_the_grid(const Gpu& gpu, Launch launch, const Fit& fit) {
  if (fit.failures.has(Reason::registers_per_block)) {
    return true;
  }
  if (!fit.failures.has_any({Reason::shared_too_large, Reason::shared_opt_in_needed}) ||
      opt_in_is_refused(gpu, launch)) {
    return false;
  }
  if (!launch.max_dynamic_shared_bytes || launch.static_shared_bytes > gpu.arch.shared_default_bytes) {
    return true;
  }
  launch.max_dynamic_shared_bytes.reset();
  return evaluate(gpu, launch).failures.has(Reason::cooperative_too_large);
}

// The driver admits a cooperative grid by the API's count, even where the hardware holds more.
[[gnu::noinline]] void fit_cooperative(const Gpu& gpu, const Launch& launch, Fit& fit) {
  if (!gpu.arch.cooperative_launch) {
    fit.failures.add(Reason::cooperative_unsupported);
    return;
  }
  const int per_sm = std::min(fit.api_blocks_per_sm, fit.blocks_per_sm);
  if (per_sm == 0) {
    fit.failures.add(Reason::cooperative_too_large, is_blamed_on_the_grid(gpu, launch, fit));
    fit.max_cooperative_blocks = 0;
    return;
  }
  Int cluster = 1;
  if (fit.api_max_clusters) {
    cluster = launch.cluster->volume();
    fit.max_cooperative_blocks = saturating_product(*fit.api_max_clusters, cluster);
  } else if (gpu.sm_count) {
    fit.max_cooperative_blocks = saturating_product(*gpu.sm_count, per_sm);
  }
  if (!launch.grid) {
    leave_undecided(fit, Unknown::grid);
    return;
  }
  const Int blocks = launch.grid->volume();
  if (!gpu.sm_count) {
    if (blocks > per_sm) {
      leave_undecided(fit, Unknown::sm_count);
    }
  } else if (blocks > *fit.max_cooperative_blocks) {
    fit.failures.add(Reason::cooperative_too_large);
  } else if (cluster > 1 && gpu.sm_groups.empty() && blocks > cluster) {
    leave_undecided(fit, Unknown::sm_groups);
  }
}

}  // namespace

// Tables and advice call this hundreds of times for one answer; tests/bench/model.cpp measures it.
[[gnu::flatten]] Fit evaluate(const Gpu& gpu, const Launch& launch) noexcept {
  const Architecture& arch = gpu.arch;
  Fit fit;
  fit.max_warps_per_sm = arch.max_warps_per_sm;
  static constexpr Dim3 k_one_thread;
  const Dim3& block = launch.block ? *launch.block : k_one_thread;
  const Figures figures = figures_of(launch, block);
  set_limit(fit, Limiter::warps, fit_shape(arch, launch, block, figures.threads, fit));
  set_limit(fit, Limiter::registers, fit_registers(arch, launch, figures.registers, fit));
  set_limit(fit, Limiter::barriers, blocks_by_barriers(arch, launch));
  const bool clustered = uses_clusters(gpu, launch);
  set_limit(fit, Limiter::blocks, cap_on_blocks(arch, clustered));

  // Shared memory comes last, since a carve-out can depend on what the other limits allow. The API knows
  // nothing of the lower cap on blocks in clusters.
  const int api_others = std::min(std::min(fit.limit(Limiter::warps), fit.limit(Limiter::registers)),
                                  std::min(fit.limit(Limiter::barriers), arch.max_blocks_per_sm));
  const int others = std::min(api_others, fit.limit(Limiter::blocks));
  const SharedLimits shared = fit_shared(gpu, launch, figures, others, fit);
  set_limit(fit, Limiter::shared, shared.hardware);
  fit.api_blocks_per_sm = std::min(api_others, shared.api);
  fit.blocks_per_sm = std::min(others, shared.hardware);

  if (clustered) {
    fit_cluster(gpu, launch, fit);
  }
  if (launch.cooperative) {
    fit_cooperative(gpu, launch, fit);
  }
  if (clustered) {
    fit_largest_cluster(arch, launch, fit);
  }
  // For a GPU without tensor memory, a kernel is compiled to do without.
  if (launch.tmem_columns > arch.tmem_columns && arch.tmem_columns > 0) [[unlikely]] {
    fit.failures.add(Reason::tensor_memory_too_large);
  }
  if (fit.fails()) {
    fit.blocks_per_sm = 0;
    if (clustered) {
      fit.max_clusters = 0;
    }
  }
  return fit;
}

Int registers_per_warp(const Architecture& arch, Int registers) noexcept {
  constexpr int k_bits = std::numeric_limits<decltype(arch.coarse_register_counts)>::digits;
  const bool coarse = registers < k_bits && ((arch.coarse_register_counts >> registers) & 1U) != 0;
  return round_up(registers * k_warp_size, coarse ? 2 * arch.register_unit : arch.register_unit);
}

Int dynamic_shared_allowance(const Gpu& gpu, const Launch& launch) noexcept {
  const Architecture& arch = gpu.arch;
  const Int static_bytes = bounded(launch.static_shared_bytes);
  Int allowance = arch.shared_default_bytes - static_bytes;
  if (launch.max_dynamic_shared_bytes && !opt_in_is_refused(gpu, launch)) {
    allowance = std::min(*launch.max_dynamic_shared_bytes, arch.shared_opt_in_bytes - static_bytes);
  } else if (static_bytes > arch.shared_default_bytes && arch.large_static_is_opt_in) {
    allowance = arch.shared_opt_in_bytes - static_bytes;
  }
  return std::max<Int>(0, allowance);
}

bool opt_in_is_refused(const Gpu& gpu, const Launch& launch) noexcept {
  const auto& opt_in = launch.max_dynamic_shared_bytes;
  if (!opt_in || *opt_in == k_opt_in_max) {
    return false;
  }
  return *opt_in > gpu.arch.shared_opt_in_bytes - bounded(launch.static_shared_bytes);
}

bool uses_clusters(const Gpu& gpu, const Launch& launch) noexcept {
  return launch.cluster && (gpu.arch.portable_cluster > 0 || *launch.cluster != Dim3{});
}

std::optional<int> blocks_with_tensor_memory(const Architecture& arch, const Launch& launch) noexcept {
  if (launch.tmem_columns <= 0 || arch.tmem_columns == 0) {
    return std::nullopt;
  }
  // tcgen05.alloc takes a power of two, from 32.
  const auto columns = static_cast<std::uint64_t>(std::clamp<Int>(launch.tmem_columns, 32, k_largest_figure));
  return static_cast<int>(arch.tmem_columns / static_cast<Int>(std::bit_ceil(columns)));
}

std::string_view name_of(Reason reason) {
  switch (reason) {
    case Reason::static_shared_too_large: return "static_shared_too_large";
    case Reason::registers_per_thread: return "registers_per_thread";
    case Reason::threads_per_block: return "threads_per_block";
    case Reason::block_dimension: return "block_dimension";
    case Reason::grid_dimension: return "grid_dimension";
    case Reason::launch_bounds: return "launch_bounds";
    case Reason::cluster_size: return "cluster_size";
    case Reason::cooperative_unsupported: return "cooperative_unsupported";
    case Reason::cooperative_too_large: return "cooperative_too_large";
    case Reason::shared_too_large: return "shared_too_large";
    case Reason::shared_opt_in_needed: return "shared_opt_in_needed";
    case Reason::registers_per_block: return "registers_per_block";
    case Reason::tensor_memory_too_large: return "tensor_memory_too_large";
  }
  return {};
}

std::string_view name_of(Limiter limiter) {
  switch (limiter) {
    case Limiter::warps: return "warps";
    case Limiter::registers: return "registers";
    case Limiter::shared: return "shared";
    case Limiter::blocks: return "blocks";
    case Limiter::barriers: return "barriers";
  }
  return {};
}

std::string_view name_of(Unknown unknown) {
  switch (unknown) {
    case Unknown::registers: return "registers";
    case Unknown::grid: return "grid";
    case Unknown::sm_count: return "sm_count";
    case Unknown::sm_groups: return "sm_groups";
    case Unknown::cluster: return "cluster";
    case Unknown::max_dynamic_shared: return "max_dynamic_shared";
  }
  return {};
}

}  // namespace warpfit::model
