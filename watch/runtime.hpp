#pragma once

// Before CUDA 13, the runtime refuses a block or a grid over the GPU's limits itself, and the driver never
// sees that launch. runtime.cpp hooks the shared runtimes' launches for these. A runtime that is linked in
// cannot be hooked, so the watcher is told that there is one.

namespace warpfit::watch {

struct Dim3 {
  unsigned x, y, z;
};

// A runtime looks all its calls up with cuGetProcAddress, cuInit first, and then calls that.
void note_call_lookup(const char* name, int version);
void note_driver_start(const void* caller);

}  // namespace warpfit::watch
