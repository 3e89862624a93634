#include "tests/unit/support.hpp"

#if __has_include(<cuda.h>)
#include <cuda.h>
#endif

#if defined(CUDA_VERSION) && CUDA_VERSION >= 12000

#include "core/gpu/cuda_api.hpp"
#include "core/gpu/driver.hpp"
#include "watch/graphs.hpp"

using namespace warpfit;
using namespace warpfit::gpu;

namespace {

// Two types that are passed alike. Handles are pointers to types that only cuda.h names.
template <typename Ours, typename Theirs>
constexpr bool is_passed_alike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Our = std::remove_cv_t<std::remove_pointer_t<Ours>>;
    using Their = std::remove_cv_t<std::remove_pointer_t<Theirs>>;
    if constexpr (std::is_void_v<Our> || std::is_function_v<Our>) {
      return std::is_void_v<Our> ? std::is_void_v<Their> || std::is_class_v<Their>
                                 : std::is_same_v<Our, Their>;
    } else {
      return is_passed_alike<Our, Their>();
    }
  } else if constexpr (std::is_enum_v<Theirs> || std::is_class_v<Theirs>) {
    return sizeof(Ours) == sizeof(Theirs);
  } else {
    return std::is_same_v<Ours, Theirs>;
  }
}

template <typename Theirs>
struct Declared;
template <typename... Theirs>
struct Declared<CUresult(Theirs...)> {
  template <typename... Ours>
  static bool as(const cuda::Entry<Ours...>& entry, std::string_view symbol) {
    return (is_passed_alike<Ours, Theirs>() && ...) && entry.symbol == symbol;
  }
};

template <typename Ours, typename Theirs>
bool same(Ours ours, Theirs theirs) {
  return static_cast<int>(ours) == static_cast<int>(theirs);
}

}  // namespace

// cuda.h renames some functions by macro, and the second step gives the name that the library exports.
#define TEXT_OF(name) #name
#define CHECK_ENTRY(entry, function) \
  CHECK(Declared<decltype(function)>::as(cuda::Api().entry, TEXT_OF(function)))

TEST_CASE("each driver function has the symbol and the parameters that cuda.h gives it") {
  CHECK_ENTRY(init, cuInit);
  CHECK_ENTRY(driver_version, cuDriverGetVersion);
  CHECK_ENTRY(error_name, cuGetErrorName);
  CHECK_ENTRY(error_string, cuGetErrorString);
  CHECK_ENTRY(device_count, cuDeviceGetCount);
  CHECK_ENTRY(device, cuDeviceGet);
  CHECK_ENTRY(device_name, cuDeviceGetName);
  CHECK_ENTRY(device_attribute, cuDeviceGetAttribute);
  CHECK_ENTRY(retain_context, cuDevicePrimaryCtxRetain);
#if CUDA_VERSION < 13000  // which declares only a later form
  CHECK_ENTRY(create_context, cuCtxCreate);
#endif
  CHECK_ENTRY(set_context, cuCtxSetCurrent);
  CHECK_ENTRY(synchronize, cuCtxSynchronize);
  CHECK_ENTRY(load_module, cuModuleLoadDataEx);
  CHECK_ENTRY(unload_module, cuModuleUnload);
  CHECK_ENTRY(function, cuModuleGetFunction);
  CHECK_ENTRY(function_attribute, cuFuncGetAttribute);
  CHECK_ENTRY(set_function_attribute, cuFuncSetAttribute);
  CHECK_ENTRY(set_cache_config, cuFuncSetCacheConfig);
  CHECK_ENTRY(active_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor);
  CHECK_ENTRY(best_block, cuOccupancyMaxPotentialBlockSize);
  CHECK_ENTRY(active_clusters, cuOccupancyMaxActiveClusters);
  CHECK_ENTRY(allocate, cuMemAlloc);
  CHECK_ENTRY(copy_to_device, cuMemcpyHtoD);
  CHECK_ENTRY(copy_to_host, cuMemcpyDtoH);
  CHECK_ENTRY(launch, cuLaunchKernel);
  CHECK_ENTRY(launch_cooperative, cuLaunchCooperativeKernel);
  CHECK_ENTRY(launch_with_attributes, cuLaunchKernelEx);
}

TEST_CASE("the launch structures are laid out as in cuda.h") {
  CHECK(sizeof(cuda::LaunchAttribute) == sizeof(CUlaunchAttribute));
  CHECK(offsetof(cuda::LaunchAttribute, value) == offsetof(CUlaunchAttribute, value));
  CHECK(offsetof(cuda::LaunchConfig, block_x) == offsetof(CUlaunchConfig, blockDimX));
  CHECK(offsetof(cuda::LaunchConfig, shared_bytes) == offsetof(CUlaunchConfig, sharedMemBytes));
  CHECK(offsetof(cuda::LaunchConfig, stream) == offsetof(CUlaunchConfig, hStream));
  CHECK(offsetof(cuda::LaunchConfig, attributes) == offsetof(CUlaunchConfig, attrs));
  CHECK(offsetof(cuda::LaunchConfig, attribute_count) == offsetof(CUlaunchConfig, numAttrs));
}

TEST_CASE("each constant has the value that cuda.h gives it") {
  CHECK(same(cuda::invalid_value, CUDA_ERROR_INVALID_VALUE));
  CHECK(same(cuda::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY));
  CHECK(same(cuda::stub_library, CUDA_ERROR_STUB_LIBRARY));
  CHECK(same(cuda::device_unavailable, CUDA_ERROR_DEVICE_UNAVAILABLE));
  CHECK(same(cuda::no_device, CUDA_ERROR_NO_DEVICE));
  CHECK(same(cuda::context_in_use, CUDA_ERROR_CONTEXT_ALREADY_IN_USE));
  CHECK(same(cuda::invalid_ptx, CUDA_ERROR_INVALID_PTX));
  CHECK(same(cuda::not_found, CUDA_ERROR_NOT_FOUND));
  CHECK(same(cuda::out_of_resources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES));
  CHECK(same(cuda::cooperative_too_large, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE));
  CHECK(same(cuda::not_supported, CUDA_ERROR_NOT_SUPPORTED));
  CHECK(same(cuda::driver_mismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH));
  CHECK(same(cuda::invalid_cluster_size, CUDA_ERROR_INVALID_CLUSTER_SIZE));
  CHECK(same(cuda::DeviceAttribute::sm_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  CHECK(same(cuda::DeviceAttribute::compute_mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE));
  CHECK(same(cuda::DeviceAttribute::major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
  CHECK(same(cuda::DeviceAttribute::minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
#if CUDA_VERSION >= 12030
  CHECK(same(cuda::DeviceAttribute::mps_enabled, CU_DEVICE_ATTRIBUTE_MPS_ENABLED));
#endif
  using Function = cuda::FunctionAttribute;
  CHECK(same(Function::max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  CHECK(same(Function::static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
  CHECK(same(Function::local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
  CHECK(same(Function::registers, CU_FUNC_ATTRIBUTE_NUM_REGS));
  CHECK(same(Function::binary_version, CU_FUNC_ATTRIBUTE_BINARY_VERSION));
  CHECK(same(Function::max_dynamic_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
  CHECK(same(Function::carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT));
  CHECK(same(Function::non_portable_cluster, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED));
  CHECK(same(cuda::JitOption::error_log, CU_JIT_ERROR_LOG_BUFFER));
  CHECK(same(cuda::JitOption::error_log_size, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES));
  CHECK(same(cuda::LaunchAttribute::Id::cooperative, CU_LAUNCH_ATTRIBUTE_COOPERATIVE));
  CHECK(same(cuda::LaunchAttribute::Id::cluster, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION));
  CHECK(same(model::CacheConfig::none, CU_FUNC_CACHE_PREFER_NONE));
  CHECK(same(model::CacheConfig::shared, CU_FUNC_CACHE_PREFER_SHARED));
  CHECK(same(model::CacheConfig::l1, CU_FUNC_CACHE_PREFER_L1));
  CHECK(same(model::CacheConfig::equal, CU_FUNC_CACHE_PREFER_EQUAL));
  CHECK(same(k_last_cache_config, CU_FUNC_CACHE_PREFER_EQUAL));
  CHECK(same(ComputeMode::shared, CU_COMPUTEMODE_DEFAULT));
  CHECK(same(ComputeMode::prohibited, CU_COMPUTEMODE_PROHIBITED));
  CHECK(same(ComputeMode::exclusive_process, CU_COMPUTEMODE_EXCLUSIVE_PROCESS));
}

TEST_CASE("each limit is read from the attribute that cuda.h names for it") {
  const std::map<std::string_view, CUdevice_attribute> attributes{
      {"warp_size", CU_DEVICE_ATTRIBUTE_WARP_SIZE},
      {"threads_per_block", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
      {"block_x", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
      {"block_y", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
      {"block_z", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
      {"grid_x", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
      {"grid_y", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
      {"grid_z", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
      {"threads_per_sm", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
      {"blocks_per_sm", CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
      {"registers_per_block", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
      {"registers_per_sm", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
      {"shared_per_block", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
      {"shared_opt_in", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
      {"shared_per_sm", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
      {"shared_reserved", CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK},
      {"cooperative_launch", CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH},
      {"cluster_launch", CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH},
  };
  CHECK(limit_specs().size() == attributes.size());
  for (const LimitSpec& spec : limit_specs()) {
    CHECK_MESSAGE(same(spec.attribute, attributes.at(spec.name)), spec.name);
    CHECK_MESSAGE(std::ranges::count(watch::k_device_attributes, spec.attribute) == 1, spec.name);
  }
}

TEST_CASE("the watching library reads launches and graph nodes as cuda.h lays them out") {
  CHECK(sizeof(watch::LaunchAttribute) == sizeof(CUlaunchAttribute));
  CHECK(offsetof(watch::LaunchAttribute, value) == offsetof(CUlaunchAttribute, value));
  CHECK(offsetof(watch::LaunchConfig, stream) == offsetof(CUlaunchConfig, hStream));
  CHECK(offsetof(watch::LaunchConfig, attribute_count) == offsetof(CUlaunchConfig, numAttrs));
  CHECK(sizeof(watch::NodeParameters) == sizeof(CUDA_KERNEL_NODE_PARAMS_v2));
  CHECK(offsetof(watch::NodeParameters, dynamic_shared) ==
        offsetof(CUDA_KERNEL_NODE_PARAMS_v2, sharedMemBytes));
  CHECK(offsetof(watch::NodeParameters, kernel) == sizeof(CUDA_KERNEL_NODE_PARAMS_v1));
  CHECK(same(watch::k_attribute_cooperative, CU_LAUNCH_ATTRIBUTE_COOPERATIVE));
  CHECK(same(watch::k_attribute_cluster, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION));
  CHECK(same(watch::k_kernel_node, CU_GRAPH_NODE_TYPE_KERNEL));
  CHECK(same(watch::k_child_graph_node, CU_GRAPH_NODE_TYPE_GRAPH));
#if CUDA_VERSION >= 12050
  CHECK(same(watch::k_attribute_carveout, CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT));
  CHECK(offsetof(watch::AnyNodeParameters, kernel) == offsetof(CUgraphNodeParams, kernel));
#endif
}

#else

TEST_CASE("our declarations equal those of cuda.h" * doctest::skip()) {
  FAIL("cuda.h of CUDA 12 or later is not installed");
}

#endif
