// Kernels that spill, under each kind of register cap. MANY adds twenty instances of a template.
#include "spills.cuh"

extern "C" {
__global__ void __launch_bounds__(1024) bounded(float* p, int n) { mix<float, 28>(p, n); }
__global__ void __maxnreg__(24) capped(double* p, int n) { mix<double, 8>(p, n); }
__global__ void loose(float* p, int n) { mix<float, 2>(p, n); }

__device__ __noinline__ void callee(float* p, int n) { mix<float, 14>(p, n); }
__global__ void __maxnreg__(24) caller(float* p, int n) { callee(p, n); }

// A local array takes stack, and is no spill.
__global__ void array(float* p, int n) {
  float kept[100];
#pragma unroll 1
  for (int i = 0; i < n; ++i) kept[i % 100] = p[i];
  p[0] = kept[n % 77];
}
}

#ifdef MANY
template <typename T, int N, int Blocks>
__global__ void __launch_bounds__(512, Blocks) many(T* p, int n) { mix<T, N>(p, n); }
#define FOUR(T, N) (void*)many<T, N, 2>, (void*)many<T, N + 3, 2>, (void*)many<T, N + 8, 2>, (void*)many<T, 2 * N, 1>
void* instances[] = {FOUR(float, 66), FOUR(double, 34), FOUR(long long, 34), FOUR(int, 66), FOUR(short, 70)};
#endif
