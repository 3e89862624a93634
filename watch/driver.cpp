#include "watch/driver.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <span>

namespace warpfit::watch {
namespace {

// The version that dlsym has had since glibc was ported to the processor.
#ifdef __x86_64__
constexpr char k_dlsym_version[] = "GLIBC_2.2.5";
#else
constexpr char k_dlsym_version[] = "GLIBC_2.17";
#endif

}  // namespace

Dlsym real_dlsym() {
  static std::atomic<void*> found;
  if (found == nullptr) {
    found = dlvsym(RTLD_NEXT, "dlsym", k_dlsym_version);
  }
  return reinterpret_cast<Dlsym>(found.load());
}

void* driver_symbol(const char* name) {
  // This goes by the soname, and so finds the driver under whatever name or path it was opened.
  static std::atomic<void*> driver;
  if (driver == nullptr) {
    driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  }
  void* const address = driver != nullptr ? real_dlsym()(driver, name) : nullptr;
  if (address == nullptr) {
    dlerror();  // or the program would take it for its own
  }
  return address;
}

void apply_attribute(int id, const AttributeValue& value, Shape& shape) {
  if (id == k_attribute_cooperative) {
    shape.cooperative = value.words[0] != 0 ? 1 : 0;
  } else if (id == k_attribute_carveout) {
    shape.carveout = static_cast<std::int32_t>(value.words[0]);
  } else if (id == k_attribute_cluster) {
    for (int axis = 0; axis < 3; ++axis) {
      shape.cluster[axis] = value.words[axis];
    }
  }
}

Shape shape_of(const LaunchConfig& config) {
  Shape shape{.dynamic_shared = config.dynamic_shared};
  std::ranges::copy(config.grid, shape.grid);
  std::ranges::copy(config.block, shape.block);
  const unsigned count = config.attributes != nullptr ? config.attribute_count : 0;
  for (const LaunchAttribute& attribute : std::span(config.attributes, count)) {
    apply_attribute(attribute.id, attribute.value, shape);
  }
  return shape;
}

InContext::InContext(Handle context) {
  static DriverCall push("cuCtxPushCurrent_v2");
  m_pushed = context != nullptr && push(context) == 0;
}

InContext::~InContext() {
  static DriverCall pop("cuCtxPopCurrent_v2");
  if (Handle popped = nullptr; m_pushed) {
    pop(&popped);
  }
}

int current_device() {
  static DriverCall get_context("cuCtxGetCurrent");
  static DriverCall get_device("cuCtxGetDevice");
  // Asking for the device of no context would leave an error in the driver's log.
  Handle context = nullptr;
  int device = 0;
  if (get_context(&context) != 0 || context == nullptr || get_device(&device) != 0) {
    return k_no_device;
  }
  return device;
}

Handle context_of(Handle stream) {
  static DriverCall get_context("cuStreamGetCtx");
  Handle context = nullptr;
  return stream != nullptr && get_context(stream, &context) == 0 ? context : nullptr;
}

bool is_capturing(Handle stream) {
  static DriverCall get_status("cuStreamIsCapturing");
  int status = 0;
  return stream != nullptr && get_status(stream, &status) == 0 && status != 0;
}

Handle function_of(Handle kernel) {
  static DriverCall get_function("cuKernelGetFunction");
  Handle function = nullptr;
  return get_function(&function, kernel) == 0 ? function : nullptr;
}

Figures ask_figures(Handle function, bool is_kernel, int device) {
  static DriverCall of_function("cuFuncGetAttribute");
  static DriverCall of_kernel("cuKernelGetAttribute");
  static DriverCall of_context("cuCtxGetCacheConfig");
  const bool asks_kernel = is_kernel && device != k_no_device;
  // What was set on the function overrides what was set on its kernel.
  if (is_kernel && !asks_kernel) {
    function = function_of(function);
  }
  if (function == nullptr) {
    return {};
  }
  const auto ask = [&](int attribute) {
    int value = 0;
    const Result result = asks_kernel ? of_kernel(&value, attribute, function, device)
                                      : of_function(&value, attribute, function);
    return result == 0 ? value : -1;
  };
  // The numbers are those of CUfunction_attribute.
  Figures figures{.registers = ask(4),
                  .static_shared = ask(1),
                  .local_bytes = ask(3),
                  .max_threads = ask(0),
                  .max_dynamic_shared = ask(8),
                  .carveout = ask(9),
                  .non_portable_cluster = ask(14),
                  .cluster = {ask(11), ask(12), ask(13)}};
  if (!asks_kernel) {
    of_context(&figures.cache_config);
  }
  return figures;
}

Introduction ask_who(Handle function) {
  static DriverCall function_name("cuFuncGetName");
  static DriverCall function_module("cuFuncGetModule");
  static DriverCall kernel_name("cuKernelGetName");
  static DriverCall kernel_library("cuKernelGetLibrary");
  Introduction who;
  if (function_name(&who.name, function) == 0) {
    function_module(&who.module, function);
  } else if (kernel_name(&who.name, function) == 0) {
    who.is_kernel = true;
    kernel_library(&who.module, function);
  }
  return who;
}

DeviceFacts ask_device(int device) {
  static DriverCall get_name("cuDeviceGetName");
  static DriverCall get_version("cuDriverGetVersion");
  static DriverCall get_attribute("cuDeviceGetAttribute");
  DeviceFacts facts;
  get_name(facts.name, static_cast<int>(sizeof facts.name - 1), device);
  get_version(&facts.driver_version);
  std::int32_t* value = facts.attributes;
  for (const int attribute : k_device_attributes) {
    if (get_attribute(value, attribute, device) != 0) {
      *value = -1;
    }
    ++value;
  }
  return facts;
}

ErrorWords ask_words(Result result) {
  static DriverCall get_name("cuGetErrorName");
  static DriverCall get_string("cuGetErrorString");
  ErrorWords words;
  const char* name = nullptr;
  const char* string = nullptr;
  if (result == k_refused_by_runtime) {
    return {"cudaErrorInvalidConfiguration: invalid configuration argument"};
  }
  if (result != 0 && get_name(result, &name) == 0 && get_string(result, &string) == 0) {
    std::snprintf(words.text, sizeof words.text, "%s: %s", name, string);
  }
  return words;
}

}  // namespace warpfit::watch
