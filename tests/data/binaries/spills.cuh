// Keeps N values live across a loop.
template <typename T, int N>
__device__ __forceinline__ void mix(T* p, int n) {
  T a[N];
#pragma unroll
  for (int i = 0; i < N; ++i) a[i] = p[threadIdx.x + i * n];
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
#pragma unroll
    for (int i = 0; i < N; ++i) a[i] = a[i] * a[(i + 1) % N] + p[k];
  }
#pragma unroll
  for (int i = 0; i < N; ++i) p[threadIdx.x + i * n] = a[i];
}
