#include "core/model/architecture.hpp"

#include <algorithm>
#include <iterator>

namespace warpfit::model {
namespace {

constexpr std::uint64_t bits_at(std::initializer_list<int> members) {
  std::uint64_t bits = 0;
  for (const int member : members) {
    bits |= std::uint64_t{1} << member;
  }
  return bits;
}

constexpr Generation k_tesla{.max_threads_per_block = 512,
                             .max_block = {512, 512, 64},
                             .max_grid = {65535, 65535, 1},
                             .register_scope = RegisterScope::block,
                             .warp_multiple = 2,
                             .min_register_cap = 10,
                             .shared_split = SharedSplit::fixed,
                             .shared_default_bytes = 16 * k_kib,
                             .shared_unit_bytes = 512,
                             .arguments_in_shared = true,
                             .max_parameter_bytes = 256,
                             .max_local_bytes = 16 * k_kib,
                             .max_instructions = 2'000'000,
                             .cooperative_launch = false,
                             .ptxas_prints_parameter_bank = false,
                             .encoding = Encoding::unknown};
constexpr Generation k_fermi{.max_grid = {65535, 65535, 65535},
                             .warp_multiple = 2,
                             .coarse_register_counts = bits_at({21, 22, 29, 30, 37, 38, 45, 46}),
                             .min_register_cap = 16,
                             .shared_split = SharedSplit::cache_config,
                             .shared_unit_bytes = 128,
                             .max_parameter_bytes = 4096,
                             .cooperative_launch = false,
                             .encoding = Encoding::unknown};
constexpr Generation k_kepler{.min_register_cap = 16,
                              .shared_split = SharedSplit::cache_config,
                              .max_parameter_bytes = 4096,
                              .cooperative_launch = false,
                              .encoding = Encoding::unknown};
constexpr Generation k_maxwell{.min_register_cap = 16,
                               .shared_split = SharedSplit::fixed,
                               .max_parameter_bytes = 4096,
                               .cooperative_launch = false,
                               .encoding = Encoding::maxwell};
constexpr Generation k_pascal{.min_register_cap = 16,
                              .shared_split = SharedSplit::fixed,
                              .max_parameter_bytes = 4096,
                              .encoding = Encoding::maxwell};
constexpr Generation k_volta{};
constexpr Generation k_ampere{.shared_reserved_bytes = k_kib, .shared_unit_bytes = 128};
constexpr Generation k_hopper{.shared_reserved_bytes = k_kib,
                              .shared_unit_bytes = 128,
                              .portable_cluster = 8,
                              .barriers_limit_blocks = true,
                              .has_specific_target = true,
                              .large_static_is_opt_in = true,
                              .carveout_grows_with_blocks = true,
                              .cluster_blocks_per_sm = 8,
                              .cubin_counts_reserved = true,
                              .nvlink_counts_reserved = true,
                              .ptxas_prints_parameter_bank = false};
constexpr Generation k_blackwell{.shared_reserved_bytes = k_kib,
                                 .shared_unit_bytes = 128,
                                 .portable_cluster = 8,
                                 .barriers_limit_blocks = true,
                                 .has_specific_target = true,
                                 .has_family_target = true,
                                 .cubin_counts_reserved = true,
                                 .ptxas_prints_parameter_bank = false};

// Blackwell outside the GeForce line.
constexpr Generation k_with_tmem = [] {
  Generation generation = k_blackwell;
  generation.tmem_columns = 512;
  return generation;
}();

constexpr SharedSizes k_to_96{0, 8, 16, 32, 64, 96};
constexpr SharedSizes k_to_100{0, 8, 16, 32, 64, 100};
constexpr SharedSizes k_to_164{0, 8, 16, 32, 64, 100, 132, 164};
constexpr SharedSizes k_to_228{0, 8, 16, 32, 64, 100, 132, 164, 196, 228};

constexpr Evidence k_measured = Evidence::measured;
constexpr Evidence k_tools = Evidence::nvidia_tools;
constexpr Evidence k_documents = Evidence::documents;
constexpr Evidence k_inferred = Evidence::inferred;
constexpr bool k_tegra = true;

// clang-format off
constexpr Architecture k_architectures[] = {
  //                                               per SM  ------------ registers -------------  ------- shared -------  bar-  clus-
  // generation  cc       family       evidence  warps blocks  SM   block  thread unit parts  sizes (KiB)     opt-in  riers  ter
  {k_tesla,     {1, 0},  "Tesla",     k_documents, 24,  8,   8192,  8192, 124,   256, 1,     {16},           16384},
  {k_tesla,     {1, 1},  "Tesla",     k_documents, 24,  8,   8192,  8192, 124,   256, 1,     {16},           16384},
  {k_tesla,     {1, 2},  "Tesla",     k_documents, 32,  8,  16384, 16384, 124,   512, 1,     {16},           16384},
  {k_tesla,     {1, 3},  "Tesla",     k_documents, 32,  8,  16384, 16384, 124,   512, 1,     {16},           16384},
  {k_fermi,     {2, 0},  "Fermi",     k_documents, 48,  8,  32768, 32768,  63,    64, 2,     {16, 48},       49152},
  {k_fermi,     {2, 1},  "Fermi",     k_documents, 48,  8,  32768, 32768,  63,    64, 2,     {16, 48},       49152},
  {k_kepler,    {3, 0},  "Kepler",    k_tools,     64, 16,  65536, 65536,  63,   256, 4,     {16, 32, 48},   49152},
  {k_kepler,    {3, 2},  "Kepler",    k_tools,     64, 16,  65536, 32768, 255,   256, 4,     {16, 32, 48},   49152,  0,  0, k_tegra},
  {k_kepler,    {3, 5},  "Kepler",    k_tools,     64, 16,  65536, 65536, 255,   256, 4,     {16, 32, 48},   49152},
  {k_kepler,    {3, 7},  "Kepler",    k_tools,     64, 16, 131072, 65536, 255,   256, 4,     {80, 96, 112},  49152},
  {k_maxwell,   {5, 0},  "Maxwell",   k_tools,     64, 32,  65536, 65536, 255,   256, 4,     {64},           49152},
  {k_maxwell,   {5, 2},  "Maxwell",   k_tools,     64, 32,  65536, 65536, 255,   256, 4,     {96},           49152},
  {k_maxwell,   {5, 3},  "Maxwell",   k_tools,     64, 32,  65536, 32768, 255,   256, 4,     {64},           49152,  0,  0, k_tegra},
  {k_pascal,    {6, 0},  "Pascal",    k_tools,     64, 32,  65536, 65536, 255,   256, 2,     {64},           49152},
  {k_pascal,    {6, 1},  "Pascal",    k_tools,     64, 32,  65536, 65536, 255,   256, 4,     {96},           49152},
  {k_pascal,    {6, 2},  "Pascal",    k_tools,     64, 32,  65536, 32768, 255,   256, 4,     {64},           49152,  0,  0, k_tegra},
  {k_volta,     {7, 0},  "Volta",     k_tools,     64, 32,  65536, 65536, 255,   256, 4,     k_to_96,        98304},
  {k_volta,     {7, 2},  "Volta",     k_tools,     64, 32,  65536, 65536, 255,   256, 4,     k_to_96,        98304,  0,  0, k_tegra},
  {k_volta,     {7, 5},  "Turing",    k_tools,     32, 16,  65536, 65536, 255,   256, 4,     {32, 64},       65536},
  {k_ampere,    {8, 0},  "Ampere",    k_tools,     64, 32,  65536, 65536, 255,   256, 4,     k_to_164,      166912},
  {k_ampere,    {8, 6},  "Ampere",    k_tools,     48, 16,  65536, 65536, 255,   256, 4,     k_to_100,      101376},
  {k_ampere,    {8, 7},  "Ampere",    k_tools,     48, 16,  65536, 65536, 255,   256, 4,     k_to_164,      166912,  0,  0, k_tegra},
  {k_ampere,    {8, 8},  "Ampere",    k_tools,     48, 16,  65536, 65536, 255,   256, 4,     k_to_100,      101376},
  {k_ampere,    {8, 9},  "Ada",       k_tools,     48, 24,  65536, 65536, 255,   256, 4,     k_to_100,      101376},
  {k_hopper,    {9, 0},  "Hopper",    k_measured,  64, 32,  65536, 65536, 255,   256, 4,     k_to_228,      232448, 64, 16},
  {k_with_tmem, {10, 0}, "Blackwell", k_tools,     64, 32,  65536, 65536, 255,   256, 4,     k_to_228,      232448, 64, 16},
  {k_with_tmem, {10, 1}, "Blackwell", k_tools,     48, 24,  65536, 65536, 255,   256, 4,     k_to_228,      232448, 24,  0, k_tegra, 0, {11, 0}},
  {k_with_tmem, {10, 3}, "Blackwell", k_tools,     64, 32,  65536, 65536, 255,   256, 4,     k_to_228,      232448, 64,  0},
  {k_with_tmem, {10, 7}, "Rubin",     k_inferred,  32, 16,  65536, 65536, 255,   256, 4,     k_to_228,      232448,  0,  0, false, 334848},
  {k_with_tmem, {11, 0}, "Blackwell", k_tools,     48, 24,  65536, 65536, 255,   256, 4,     k_to_228,      232448, 24,  0, k_tegra},
  {k_blackwell, {12, 0}, "Blackwell", k_tools,     48, 24,  65536, 65536, 255,   256, 4,     k_to_100,      101376, 24,  0},
  {k_blackwell, {12, 1}, "Blackwell", k_tools,     48, 24,  65536, 65536, 255,   256, 4,     k_to_100,      101376, 24,  0},
};
// clang-format on

}  // namespace

std::string_view name_of(Evidence evidence) {
  switch (evidence) {
    case Evidence::measured: return "measured";
    case Evidence::nvidia_tools: return "nvidia-tools";
    case Evidence::documents: return "documents";
    case Evidence::inferred: return "inferred";
  }
  return {};
}

std::span<const Architecture> architectures() {
  return k_architectures;
}

const Architecture* find_architecture(Capability capability) {
  for (const Architecture& architecture : k_architectures) {
    if (architecture.capability == capability) {
      return &architecture;
    }
  }
  return nullptr;
}

const Architecture& architecture_or_earlier(Capability capability) {
  const Architecture* later =
      std::ranges::upper_bound(k_architectures, capability, {}, &Architecture::capability);
  if (later == std::begin(k_architectures)) {
    return *later;
  }
  return *std::prev(later);
}

}  // namespace warpfit::model
