// A libcudart.so.12 for the tests of `run`. As the real one, it refuses an oversized block itself. A kernel
// is the address of a variable that holds its function.
#include "tests/gpu/stand_in.hpp"
#include "watch/runtime.hpp"

using warpfit::stand_in::Function;
using warpfit::watch::Dim3;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cudaGetFuncBySymbol(Function** function, Function** kernel) {
  return warpfit::stand_in::give(function, *kernel);
}

int cudaLaunchKernel(Function** kernel, Dim3 grid, Dim3 block, void** arguments, std::size_t shared,
                     void* stream) {
  if (block.x > 1024) {
    return 9;
  }
  return cuLaunchKernel(*kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                        static_cast<unsigned>(shared), stream, arguments, nullptr);
}
}
// NOLINTEND(readability-identifier-naming)
