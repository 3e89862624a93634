#pragma once

// The part of the CUDA Driver API that warpfit calls, declared here so that building needs no toolkit.
// tests/unit/gpu holds these declarations against cuda.h.

#include <cstddef>
#include <string>

namespace warpfit::gpu::cuda {

using Handle = void*;  // a context, a module, a function or a stream
using Address = unsigned long long;

enum Result : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  stub_library = 34,
  device_unavailable = 46,
  no_device = 100,
  context_in_use = 216,
  invalid_ptx = 218,
  not_found = 500,
  out_of_resources = 701,
  cooperative_too_large = 720,
  not_supported = 801,
  driver_mismatch = 803,
  invalid_cluster_size = 912,
};

// The limits have their numbers in limit_specs().
enum class DeviceAttribute : int {
  sm_count = 16,
  compute_mode = 20,
  major = 75,
  minor = 76,
  mps_enabled = 133
};

enum class FunctionAttribute : int {
  max_threads = 0,
  static_shared = 1,
  local_bytes = 3,
  registers = 4,
  binary_version = 6,
  max_dynamic_shared = 8,
  carveout = 9,
  non_portable_cluster = 14,
};

enum class JitOption : int { error_log = 5, error_log_size = 6 };

struct LaunchAttribute {
  enum class Id : int { cooperative = 2, cluster = 4 } id;
  alignas(8) unsigned value[16];
};

struct LaunchConfig {
  unsigned grid_x, grid_y, grid_z;
  unsigned block_x, block_y, block_z;
  unsigned shared_bytes;
  Handle stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

// A function of the library. One that an older driver lacks answers not_supported.
template <typename... Arguments>
struct Entry {
  using Pointer = Result (*)(Arguments...);
  const char* symbol;
  Pointer pointer = nullptr;

  Result operator()(Arguments... arguments) const {
    return pointer != nullptr ? pointer(arguments...) : not_supported;
  }
};

using LaunchEntry = Entry<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                          Handle, void**, void**>;
using CooperativeEntry =
    Entry<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**>;

struct Api {
  Entry<unsigned> init{"cuInit"};
  Entry<int*> driver_version{"cuDriverGetVersion"};
  Entry<Result, const char**> error_name{"cuGetErrorName"};
  Entry<Result, const char**> error_string{"cuGetErrorString"};
  Entry<int*> device_count{"cuDeviceGetCount"};
  Entry<int*, int> device{"cuDeviceGet"};
  Entry<char*, int, int> device_name{"cuDeviceGetName"};
  Entry<int*, DeviceAttribute, int> device_attribute{"cuDeviceGetAttribute"};
  Entry<Handle*, int> retain_context{"cuDevicePrimaryCtxRetain"};
  Entry<Handle*, unsigned, int> create_context{"cuCtxCreate_v2"};
  Entry<Handle> set_context{"cuCtxSetCurrent"};
  Entry<> synchronize{"cuCtxSynchronize"};
  Entry<Handle*, const void*, unsigned, JitOption*, void**> load_module{"cuModuleLoadDataEx"};
  Entry<Handle> unload_module{"cuModuleUnload"};
  Entry<Handle*, Handle, const char*> function{"cuModuleGetFunction"};
  Entry<int*, FunctionAttribute, Handle> function_attribute{"cuFuncGetAttribute"};
  Entry<Handle, FunctionAttribute, int> set_function_attribute{"cuFuncSetAttribute"};
  Entry<Handle, int> set_cache_config{"cuFuncSetCacheConfig"};
  Entry<int*, Handle, int, std::size_t> active_blocks{"cuOccupancyMaxActiveBlocksPerMultiprocessor"};
  Entry<int*, int*, Handle, std::size_t (*)(int), std::size_t, int> best_block{
      "cuOccupancyMaxPotentialBlockSize"};
  Entry<int*, Handle, const LaunchConfig*> active_clusters{"cuOccupancyMaxActiveClusters"};
  Entry<Address*, std::size_t> allocate{"cuMemAlloc_v2"};
  Entry<Address, const void*, std::size_t> copy_to_device{"cuMemcpyHtoD_v2"};
  Entry<void*, Address, std::size_t> copy_to_host{"cuMemcpyDtoH_v2"};
  LaunchEntry launch{"cuLaunchKernel"};
  CooperativeEntry launch_cooperative{"cuLaunchCooperativeKernel"};
  Entry<const LaunchConfig*, Handle, void**, void**> launch_with_attributes{"cuLaunchKernelEx"};

  // Opens libcuda.so.1 and initialises it. Throws GpuError.
  static Api open();

  // "out of memory (CUDA_ERROR_OUT_OF_MEMORY, 2)"
  std::string describe(Result result) const;

  // Throws GpuError unless the call succeeds.
  template <typename... Parameters, typename... Arguments>
  void must(const Entry<Parameters...>& entry, Arguments... arguments) const {
    if (const Result result = entry(arguments...); result != success) {
      fail(entry.symbol, entry.pointer != nullptr, result);
    }
  }
  // Throws the GpuError for a call that gave `result`, or that the driver lacks.
  [[noreturn]] void fail(const char* symbol, bool exists, Result result) const;
};

}  // namespace warpfit::gpu::cuda
