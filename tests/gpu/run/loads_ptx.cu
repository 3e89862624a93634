// Usage: loads_ptx VERSION BODY
// Has the driver compile a kernel, and launches it. It is linked to the driver, and checks no error.
#include <cuda.h>

#include <string>

int main(int /*count*/, char** words) {
  const std::string ptx = std::string(".version ") + words[1] +
                          "\n.target sm_75\n.address_size 64\n.visible .entry made() { " + words[2] + " }\n";
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  cuModuleLoadData(&module, ptx.c_str());
  cuModuleGetFunction(&function, module, "made");
  cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr);
  cuCtxSynchronize();
}
