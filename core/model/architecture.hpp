#pragma once

// The limits and allocation rules of each compute capability, as data. A rule that differs between
// generations is a named field here, so the arithmetic in fit.cpp never asks for a version.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/model/shape.hpp"
#include "core/model/target.hpp"

namespace warpfit::model {

constexpr int k_warp_size = 32;
constexpr int k_constant_bytes = 64 * k_kib;
// No architecture is known to take a larger cluster.
constexpr int k_largest_cluster = 16;

// How an architecture's rules are known.
enum class Evidence { measured, nvidia_tools, documents, inferred };
std::string_view name_of(Evidence evidence);

// The machine code's encoding, as far as the reader of spills knows it.
enum class Encoding { unknown, maxwell, volta };

// Whether registers are handed out to a whole block or to each of its warps.
enum class RegisterScope { block, warp };

// How a kernel chooses between shared memory and L1 cache.
enum class SharedSplit { fixed, cache_config, carveout };

// The sizes that an SM's shared memory can take, ascending, in KiB.
class SharedSizes {
 public:
  constexpr SharedSizes() = default;
  constexpr SharedSizes(std::initializer_list<int> sizes_kib) {
    for (const int size : sizes_kib) {
      add(size);
    }
  }
  constexpr void add(int size_kib) {
    m_kib.at(m_count++) = size_kib;
    m_largest_bytes = size_kib * k_kib;
  }
  constexpr std::span<const int> kib() const { return {m_kib.data(), m_count}; }
  constexpr int largest_bytes() const { return m_largest_bytes; }
  // The smallest size that holds `bytes`, or else the largest.
  constexpr int holding(int bytes) const {
    if (bytes >= m_largest_bytes) {
      return m_largest_bytes;
    }
    const int* size = m_kib.data();
    while (*size * k_kib < bytes) {
      ++size;
    }
    return *size * k_kib;
  }

 private:
  std::array<int, 16> m_kib{};
  std::size_t m_count = 0;
  int m_largest_bytes = 0;
};

// The rules that a run of architectures shares. Every unit and multiple is a power of two.
struct Generation {
  int max_threads_per_block = 1024;
  Dim3 max_block{1024, 1024, 64};
  Dim3 max_grid{2147483647, 65535, 65535};

  RegisterScope register_scope = RegisterScope::warp;
  // A block launches only if its warps, rounded up to this multiple, fit the registers of one block.
  int warp_multiple = 4;
  // Bit N is set where N registers per thread are rounded to twice the usual unit.
  std::uint64_t coarse_register_counts = 0;
  // The lowest cap that ptxas is known to keep.
  int min_register_cap = 24;

  SharedSplit shared_split = SharedSplit::carveout;
  int shared_default_bytes = 48 * k_kib;  // per block, without the opt-in
  int shared_reserved_bytes = 0;          // the driver's own part of each block
  int shared_unit_bytes = 256;
  bool arguments_in_shared = false;

  int max_parameter_bytes = 32764;
  int max_local_bytes = 512 * k_kib;  // per thread
  int max_instructions = 512'000'000;

  bool cooperative_launch = true;
  int portable_cluster = 0;  // 0: no clusters
  bool barriers_limit_blocks = false;
  bool has_specific_target = false;  // sm_NNa
  bool has_family_target = false;    // sm_NNf

  int tmem_columns = 0;  // of tensor memory, in an SM

  // Rules that only measurement shows; docs/model.md has them.
  bool large_static_is_opt_in = false;  // static shared memory above the default opts in to all there is
  bool carveout_grows_with_blocks = false;
  int cluster_blocks_per_sm = 0;  // 0: no cap is known

  // How the toolkit reports a kernel, which the readers of cubins and logs need.
  bool cubin_counts_reserved = false;       // a linked cubin's shared size includes shared_reserved_bytes
  bool nvlink_counts_reserved = false;      // and so does the size that nvlink prints
  bool ptxas_prints_parameter_bank = true;  // every "Used" line goes on to cmem[0]
  Encoding encoding = Encoding::volta;
};

// One compute capability: a row of the table in architecture.cpp.
struct Architecture : Generation {
  Capability capability;
  std::string_view family;
  Evidence evidence = Evidence::documents;
  int max_warps_per_sm = 0;
  int max_blocks_per_sm = 0;
  int registers_per_sm = 0;
  int registers_per_block = 0;
  int registers_per_thread = 0;
  int register_unit = 0;
  int register_parts = 0;  // equal parts of the register file; a warp lives in one
  SharedSizes shared_sizes;
  int shared_opt_in_bytes = 0;   // per block, without the reserved part
  int barriers_per_sm = 0;       // 0: no limit, or not known
  int non_portable_cluster = 0;  // 0: no clusters, or not known
  bool tegra = false;
  int shared_oversized_bytes = 0;  // per block, in a separate mode that the model does not cover
  Capability renamed_to;           // where a later toolkit calls the same chip otherwise

  int shared_per_sm_bytes() const { return shared_sizes.largest_bytes(); }
  bool has_opt_in() const { return shared_opt_in_bytes > shared_default_bytes; }
};

// Ascending by capability.
std::span<const Architecture> architectures();

// Null where the capability is not in the table.
const Architecture* find_architecture(Capability capability);

// The capability's row, or else the last one before it, or else the first. Files can be newer than the table,
// and are then read by the rules of the latest architecture that came before them.
const Architecture& architecture_or_earlier(Capability capability);

}  // namespace warpfit::model
