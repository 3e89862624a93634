#pragma once

// What the stand-in driver's two halves share: stand_in_driver.cpp has the calls that warpfit makes, and
// stand_in_programs.cpp those that only a watched program makes.

#include <map>
#include <string>

#include "core/gpu/cuda_api.hpp"
#include "core/model/gpu.hpp"
#include "core/model/launch.hpp"

namespace warpfit::stand_in {

// A module too. One of PTX is its only kernel, and one of binary code has `kernels`.
struct Function {
  std::string text;
  model::Launch launch;
  char suffix = 0;
  Int local_bytes = 0;
  std::map<std::string, Function> kernels;
};

const model::Gpu& attached_gpu();

// The CUresult of this launch.
int result_of(const Function& function, const gpu::cuda::LaunchConfig& config);

template <typename T, typename Value>
int give(T* out, Value value) {
  *out = static_cast<T>(value);
  return 0;
}

}  // namespace warpfit::stand_in

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int cuModuleLoadDataEx(warpfit::stand_in::Function** module, const char* image, unsigned count, int* options,
                       void** values);
int cuModuleGetFunction(warpfit::stand_in::Function** function, warpfit::stand_in::Function* module,
                        const char* name);
int cuLaunchKernel(warpfit::stand_in::Function* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                   unsigned by, unsigned bz, unsigned shared, void* stream, void** arguments, void** extra);
}
// NOLINTEND(readability-identifier-naming)
