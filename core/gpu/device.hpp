#pragma once

// An attached GPU as its driver describes it, and how that becomes a model::Gpu. Plain data, so a profile or
// a recording can stand in for the device.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/gpu.hpp"

namespace warpfit::gpu {

using model::Dim3;

// What a device says of itself. An attribute that its driver does not know is nullopt.
struct DeviceLimits {
  std::optional<Int> warp_size;
  std::optional<Int> threads_per_block;
  std::optional<Int> block_x, block_y, block_z;
  std::optional<Int> grid_x, grid_y, grid_z;
  std::optional<Int> threads_per_sm;
  std::optional<Int> blocks_per_sm;
  std::optional<Int> registers_per_block;
  std::optional<Int> registers_per_sm;
  std::optional<Int> shared_per_block;
  std::optional<Int> shared_opt_in;
  std::optional<Int> shared_per_sm;
  std::optional<Int> shared_reserved;
  std::optional<Int> cooperative_launch;
  std::optional<Int> cluster_launch;
};

// One row for each member of DeviceLimits: its name in JSON, its source, its range and its counterpart.
struct LimitSpec {
  std::string_view name;
  std::optional<Int> DeviceLimits::*member;
  int attribute;  // the CUdevice_attribute
  // The range in which the model's arithmetic holds.
  Int least;
  Int most;
  // The tables' value. Null for a feature that the platform may switch off, which is no fault of the tables.
  Int (*in_tables)(const model::Architecture&);
};
std::span<const LimitSpec> limit_specs();

enum class ComputeMode { shared = 0, exclusive_thread = 1, prohibited = 2, exclusive_process = 3 };

// One GPU or MIG slice, numbered as CUDA_VISIBLE_DEVICES leaves them.
struct Device {
  int ordinal = 0;
  std::string product;
  model::Capability capability;
  Int sm_count = 0;
  int driver_version = 0;  // 13000 is CUDA 13.0
  ComputeMode mode = ComputeMode::shared;
  DeviceLimits limits;
  bool under_mps = false;  // sm_count may then be only the share that this client was given

  std::string name() const;   // device:0
  std::string label() const;  // device:0 (NVIDIA H200)
};

// `attribute` gives a CUdevice_attribute by its number, or nullopt where the driver does not know that.
Device device_from(int ordinal, std::string product, int driver_version,
                   const std::function<std::optional<Int>(int)>& attribute);

// How a device places clusters, as its driver's answers show it. Empty where that is not known.
struct ClusterLayout {
  std::vector<int> sm_groups;
  int blocks_per_sm = 0;  // the most that a launch of clusters holds
};

// Why the model cannot work with these figures, or nothing.
std::string implausible(const Device& device);

// The device as the tables predict it. One that they lack gets its own limits and the nearest rules.
// Throws GpuError where that takes figures which are implausible.
model::Gpu predicted_gpu(const Device& device, const ClusterLayout& layout);

// The same, but with the device's own word wherever the tables differ, and notes that say so.
model::Gpu described_gpu(const Device& device, const ClusterLayout& layout);

// One sentence for each limit in which the device contradicts `arch`.
std::vector<std::string> contradictions(const Device& device, const model::Architecture& arch);

}  // namespace warpfit::gpu
