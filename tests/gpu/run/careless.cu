// Usage: careless KERNEL WAY GRID BLOCK SHARED CLUSTER OPT_IN
// Makes one launch, checks no error, and prints 1 if the kernel ran. test_failures.py pastes warpfit's advice
// in the place of the PASTE comments, and __cluster_dims__ in that of CLUSTER.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

constexpr int k_values = 96;

__global__ void /* PASTE BOUNDS */ hungry(float* data, int rounds) {
  float values[k_values];
#pragma unroll
  for (int i = 0; i < k_values; ++i) {
    values[i] = data[1 + i * 1024 + threadIdx.x];
  }
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < k_values; ++i) {
      values[i] += values[(i + 1) % k_values];
    }
  }
#pragma unroll
  for (int i = 0; i < k_values; ++i) {
    data[1 + i * 1024 + threadIdx.x] = values[i];
  }
  *data = 1;
}

__global__ void __launch_bounds__(128) bounded(float* data, int /*rounds*/) {
  *data = 1;
}

__global__ void /* CLUSTER */ paired(float* data, int /*rounds*/) {
  *data = 1;
}

__global__ void plain(float* data, int /*rounds*/) {
  *data = 1;
}

static dim3 shape(const char* text) {
  dim3 size;
  std::sscanf(text, "%ux%ux%u", &size.x, &size.y, &size.z);
  return size;
}

int main(int /*count*/, char** words) {
  const std::map<std::string, void (*)(float*, int)> kernels{
      {"hungry", hungry}, {"bounded", bounded}, {"paired", paired}, {"plain", plain}};
  const auto kernel = kernels.at(words[1]);
  const std::string way = words[2];
  const dim3 grid = shape(words[3]);
  const dim3 block = shape(words[4]);
  const unsigned shared = std::atoi(words[5]);
  const dim3 cluster = shape(words[6]);
  if (const int bytes = std::atoi(words[7])) {
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  }
  /* PASTE CALLS */

  float* data = nullptr;
  cudaMalloc(&data, (1 + k_values * 1024) * sizeof(float));
  cudaMemset(data, 0, sizeof(float));
  int rounds = 1;
  void* arguments[] = {&data, &rounds};
  cudaGraph_t graph = nullptr;
  if (way == "plain") {
    kernel<<<grid, block, shared>>>(data, rounds);
  } else if (way == "cooperative") {
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(kernel), grid, block, arguments, shared);
  } else if (way == "cluster") {
    cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
    const cudaLaunchConfig_t config{grid, block, shared, nullptr, &attribute, 1};
    cudaLaunchKernelEx(&config, kernel, data, rounds);
  } else if (way == "captured") {
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    kernel<<<grid, block, shared, cudaStreamPerThread>>>(data, rounds);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
  } else {
    cudaGraphCreate(&graph, 0);
    const cudaKernelNodeParams parameters{reinterpret_cast<void*>(kernel), grid, block, shared, arguments};
    cudaGraphNode_t node = nullptr;
    cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters);
  }
  if (cudaGraphExec_t instance = nullptr; graph != nullptr) {
    cudaGraphInstantiate(&instance, graph, 0);
    cudaGraphLaunch(instance, nullptr);
  }
  float ran = 0;
  cudaMemcpy(&ran, data, sizeof ran, cudaMemcpyDeviceToHost);
  std::printf("%g\n", ran);
}
