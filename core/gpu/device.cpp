#include "core/gpu/device.hpp"

#include <fmt/core.h>

#include "core/gpu/cuda_api.hpp"
#include "core/util/error.hpp"

namespace warpfit::gpu {
namespace {

using Arch = model::Architecture;
using model::k_warp_size;

constexpr Int k_most = Int{1} << 22;
constexpr Int k_most_threads = 16384;
constexpr Int k_most_grid = 0xffffffff;

// clang-format off
constexpr LimitSpec k_limits[] = {
  {"warp_size",           &DeviceLimits::warp_size,           10,  32,    32,             [](const Arch&) -> Int { return k_warp_size; }},
  {"threads_per_block",   &DeviceLimits::threads_per_block,   1,   32,    k_most_threads, [](const Arch& a) -> Int { return a.max_threads_per_block; }},
  {"block_x",             &DeviceLimits::block_x,             2,   1,     k_most,         [](const Arch& a) { return a.max_block.x; }},
  {"block_y",             &DeviceLimits::block_y,             3,   1,     k_most,         [](const Arch& a) { return a.max_block.y; }},
  {"block_z",             &DeviceLimits::block_z,             4,   1,     k_most,         [](const Arch& a) { return a.max_block.z; }},
  {"grid_x",              &DeviceLimits::grid_x,              5,   1,     k_most_grid,    [](const Arch& a) { return a.max_grid.x; }},
  {"grid_y",              &DeviceLimits::grid_y,              6,   1,     k_most_grid,    [](const Arch& a) { return a.max_grid.y; }},
  {"grid_z",              &DeviceLimits::grid_z,              7,   1,     k_most_grid,    [](const Arch& a) { return a.max_grid.z; }},
  {"threads_per_sm",      &DeviceLimits::threads_per_sm,      39,  32,    k_most_threads, [](const Arch& a) { return Int{a.max_warps_per_sm} * k_warp_size; }},
  {"blocks_per_sm",       &DeviceLimits::blocks_per_sm,       106, 1,     256,            [](const Arch& a) -> Int { return a.max_blocks_per_sm; }},
  {"registers_per_block", &DeviceLimits::registers_per_block, 12,  k_kib, k_most,         [](const Arch& a) -> Int { return a.registers_per_block; }},
  {"registers_per_sm",    &DeviceLimits::registers_per_sm,    82,  k_kib, k_most,         [](const Arch& a) -> Int { return a.registers_per_sm; }},
  {"shared_per_block",    &DeviceLimits::shared_per_block,    8,   k_kib, k_most,         [](const Arch& a) -> Int { return a.shared_default_bytes; }},
  {"shared_opt_in",       &DeviceLimits::shared_opt_in,       97,  k_kib, k_most,         [](const Arch& a) -> Int { return a.shared_opt_in_bytes; }},
  {"shared_per_sm",       &DeviceLimits::shared_per_sm,       81,  k_kib, k_most,         [](const Arch& a) -> Int { return a.shared_per_sm_bytes(); }},
  {"shared_reserved",     &DeviceLimits::shared_reserved,     111, 0,     65536,          [](const Arch& a) -> Int { return a.shared_reserved_bytes; }},
  {"cooperative_launch",  &DeviceLimits::cooperative_launch,  95,  0,     1,              nullptr},
  {"cluster_launch",      &DeviceLimits::cluster_launch,      120, 0,     1,              nullptr},
};
// clang-format on

// The newest architecture that is not newer than the device.
const Arch& nearest(model::Capability capability) {
  const Arch* best = &model::architectures().front();
  for (const Arch& arch : model::architectures()) {
    if (arch.capability <= capability && arch.evidence != model::Evidence::inferred && !arch.tegra) {
      best = &arch;
    }
  }
  return *best;
}

// The rules' sizes below the device's own, and then that one.
model::SharedSizes sizes_up_to(const Arch& arch, int largest_kib) {
  model::SharedSizes sizes;
  const bool steps = arch.shared_split != model::SharedSplit::fixed;
  // Within the carve-out generations, each chip's sizes are the start of one series.
  const Arch& series = arch.shared_reserved_bytes > 0 ? nearest({9, 0}) : arch;
  for (const int size : series.shared_sizes.kib()) {
    if (steps && size < largest_kib) {
      sizes.add(size);
    }
  }
  sizes.add(largest_kib);
  return sizes;
}

void take_limits(const Device& device, Arch& arch) {
  if (const std::string fault = implausible(device); !fault.empty()) {
    throw GpuError(fmt::format("{} cannot be modelled: {}", device.label(), fault));
  }
  const DeviceLimits& limits = device.limits;
  const auto take = [](int& field, const std::optional<Int>& value) {
    field = static_cast<int>(value.value_or(field));
  };
  take(arch.max_threads_per_block, limits.threads_per_block);
  arch.max_block = {limits.block_x.value_or(arch.max_block.x), limits.block_y.value_or(arch.max_block.y),
                    limits.block_z.value_or(arch.max_block.z)};
  arch.max_grid = {limits.grid_x.value_or(arch.max_grid.x), limits.grid_y.value_or(arch.max_grid.y),
                   limits.grid_z.value_or(arch.max_grid.z)};
  if (limits.threads_per_sm) {
    arch.max_warps_per_sm = static_cast<int>(*limits.threads_per_sm / k_warp_size);
  }
  take(arch.max_blocks_per_sm, limits.blocks_per_sm);
  take(arch.registers_per_block, limits.registers_per_block);
  take(arch.registers_per_sm, limits.registers_per_sm);
  take(arch.shared_default_bytes, limits.shared_per_block);
  take(arch.shared_opt_in_bytes, limits.shared_opt_in);
  take(arch.shared_reserved_bytes, limits.shared_reserved);
  if (limits.shared_per_sm && *limits.shared_per_sm != arch.shared_per_sm_bytes()) {
    arch.shared_sizes = sizes_up_to(arch, static_cast<int>(*limits.shared_per_sm / k_kib));
  }
}

Arch inferred_architecture(const Device& device) {
  const Arch& rules = nearest(device.capability);
  Arch arch = rules;
  take_limits(device, arch);
  arch.capability = device.capability;
  arch.family = "unknown";
  arch.evidence = model::Evidence::inferred;
  // Known chips have one or two barriers for each block that an SM can hold.
  arch.barriers_per_sm = rules.barriers_per_sm / rules.max_blocks_per_sm * arch.max_blocks_per_sm;
  arch.non_portable_cluster = 0;
  arch.large_static_is_opt_in = false;
  arch.carveout_grows_with_blocks = false;
  arch.cluster_blocks_per_sm = 0;
  return arch;
}

}  // namespace

std::span<const LimitSpec> limit_specs() {
  return k_limits;
}

std::string Device::name() const {
  return fmt::format("device:{}", ordinal);
}

std::string Device::label() const {
  return fmt::format("{} ({})", name(), product);
}

Device device_from(int ordinal, std::string product, int driver_version,
                   const std::function<std::optional<Int>(int)>& attribute) {
  using enum cuda::DeviceAttribute;
  const auto number = [&](cuda::DeviceAttribute which) {
    return static_cast<int>(attribute(static_cast<int>(which)).value_or(0));
  };
  Device device{.ordinal = ordinal,
                .product = std::move(product),
                .capability = {number(major), number(minor)},
                .sm_count = number(sm_count),
                .driver_version = driver_version,
                .mode = static_cast<ComputeMode>(number(compute_mode)),
                .under_mps = number(mps_enabled) != 0};
  for (const LimitSpec& spec : k_limits) {
    const std::optional<Int> value = attribute(spec.attribute);
    // Some drivers give 0 for a limit that does not apply, such as the opt-in before 7.0.
    if (value != 0 || spec.least == 0) {
      device.limits.*spec.member = value;
    }
  }
  return device;
}

std::string implausible(const Device& device) {
  const model::Capability capability = device.capability;
  if (capability.major < 1 || capability.major > 99 || capability.minor < 0 || capability.minor > 9) {
    return fmt::format("{} is no compute capability.", capability.text());
  }
  if (device.sm_count < 1 || device.sm_count > k_most_threads) {
    return fmt::format("sm_count is {}, and must be from 1 to {}.", device.sm_count, k_most_threads);
  }
  const bool is_known = model::find_architecture(capability) != nullptr;
  const DeviceLimits& limits = device.limits;
  for (const LimitSpec& spec : k_limits) {
    const std::optional<Int>& value = limits.*spec.member;
    if (value && (*value < spec.least || *value > spec.most)) {
      return fmt::format("{} is {}, and must be from {} to {}.", spec.name, *value, spec.least, spec.most);
    }
    if (!value && !is_known && spec.in_tables != nullptr) {
      return fmt::format("{} is missing, and the tables do not know {}.", spec.name, capability.text());
    }
  }
  return "";
}

model::Gpu predicted_gpu(const Device& device, const ClusterLayout& layout) {
  const Arch* known = model::find_architecture(device.capability);
  model::Gpu gpu{.name = device.name(),
                 .arch = known != nullptr ? *known : inferred_architecture(device),
                 .sm_count = device.sm_count,
                 .sm_groups = layout.sm_groups};
  Arch& arch = gpu.arch;
  if (device.limits.cooperative_launch) {
    arch.cooperative_launch = *device.limits.cooperative_launch != 0;
  }
  if (device.limits.cluster_launch == 0) {
    arch.portable_cluster = 0;
  }
  if (arch.cluster_blocks_per_sm == 0) {
    arch.cluster_blocks_per_sm = layout.blocks_per_sm;
  }
  return gpu;
}

model::Gpu described_gpu(const Device& device, const ClusterLayout& layout) {
  model::Gpu gpu = predicted_gpu(device, layout);
  if (model::find_architecture(device.capability) == nullptr) {
    gpu.notes.push_back(
        {"nearest_rules",
         fmt::format("The tables do not know compute capability {}. The limits are the device's own, and the "
                     "allocation rules are those of {}. 'warpfit verify' tests them.",
                     device.capability.text(), nearest(device.capability).capability.text())});
  } else if (const auto faults = contradictions(device, gpu.arch); !faults.empty()) {
    take_limits(device, gpu.arch);
    gpu.arch.evidence = model::Evidence::inferred;
    gpu.notes.push_back(
        {"differs_from_tables", joined(faults, " ") + " This answer goes by the device's own figures."});
  }
  return gpu;
}

std::vector<std::string> contradictions(const Device& device, const Arch& arch) {
  std::vector<std::string> faults;
  for (const LimitSpec& spec : k_limits) {
    const std::optional<Int>& value = device.limits.*spec.member;
    if (value && spec.in_tables != nullptr && *value != spec.in_tables(arch)) {
      faults.push_back(fmt::format("The device gives {} as {}, and the table for {} has {}.", spec.name,
                                   grouped(*value), arch.capability.text(), grouped(spec.in_tables(arch))));
    }
  }
  return faults;
}

}  // namespace warpfit::gpu
