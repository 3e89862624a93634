#pragma once

// Follows the driver's handles from an image to the kernel that is launched, and keeps each kernel's figures
// at hand. Each function is called after the driver has answered, and only while is_watched().

#include "watch/images.hpp"

namespace warpfit::watch {

// `module` is a CUmodule or a CUlibrary.
void note_load(Result result, const Handle* module, const Image& image);
void note_lookup(Result result, const Handle* function, Handle module, const char* name, bool is_kernel);
// A library's module, or a kernel's function.
void note_alias(Result result, const Handle* alias, Handle original);

// `device` is k_no_device for the current context.
void note_attribute(Result result, Handle function, int attribute, int value, int device);
// `function` is null for the whole context.
void note_cache_config(Handle function, int config);

void note_failed_call(Result result, const char* call);
void note_unwatched_call(const char* call);

// A kernel as it stands on one device.
struct KernelState {
  Id kernel = 0;
  int device = k_no_device;
  Figures figures;
  Id hash = 0;  // of the above
};

// The watcher then knows the kernel, its image and the device. `result` is that of its launch.
KernelState state_of(Handle function, int device, Result result);

}  // namespace warpfit::watch
