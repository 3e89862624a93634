#include "watch/runtime.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "watch/hash_table.hpp"
#include "watch/images.hpp"
#include "watch/launches.hpp"

namespace warpfit::watch {

namespace {

struct Lookups {
  int latest_version;
  bool is_of_runtime;
};
thread_local Lookups lookups __attribute__((tls_model("initial-exec")));

// One of a runtime's calls, as one place in the program calls it.
struct RuntimeCall {
  const char* name;
  const char* version;  // of the symbol, which is also the runtime's soname
  const void* caller;
};

void* symbol_in(const char* file, const RuntimeCall& call) {
  void* library = file != nullptr && *file != 0 ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (library == nullptr) {
    return nullptr;
  }
  void* const address = dlvsym(library, call.name, call.version);
  dlclose(library);
  return address;
}

// A program can hold several copies of a runtime. This searches as the loader would have for the caller.
void* find_call(const RuntimeCall& call) {
  void* address = dlvsym(RTLD_NEXT, call.name, call.version);
  if (address == nullptr) {
    address = symbol_in(file_at(call.caller), call);
  }
  if (address == nullptr) {
    address = symbol_in(call.version, call);  // after a tail call
  }
  // The address is kept, so its library must stay.
  if (const char* runtime = file_at(address)) {
    dlopen(runtime, RTLD_LAZY | RTLD_NOLOAD);
  }
  dlerror();
  return address;
}

template <typename... Arguments>
Result pass_on(const RuntimeCall& call, Arguments... arguments) {
  static HashTable<void*, std::size_t{1} << 14U> addresses;
  const Id key = hash_value(0, call);
  void* address = nullptr;
  if (const Locked locked; void** kept = addresses.find(key)) {
    address = *kept;
  }
  if (address == nullptr) {
    address = find_call(call);
    if (const Locked locked; void** kept = addresses.find_or_add(key)) {
      *kept = address;
    }
  }
  return address != nullptr ? reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...)
                            : k_not_supported;
}

// `kernel` is the address of its stub in the host's code, or else the driver's handle.
void note_refusal(const RuntimeCall& call, Handle kernel, const Shape& shape) {
  Handle function = kernel;
  if (file_at(kernel) != nullptr) {
    function = nullptr;
    pass_on({"cudaGetFuncBySymbol", call.version, call.caller}, &function, kernel);
  }
  note_launch(k_refused_by_runtime, function, shape, nullptr);
}

Result launch(const RuntimeCall& call, Handle kernel, Dim3 grid, Dim3 block, void** arguments,
              std::size_t shared, Handle stream) {
  const Result result = pass_on(call, kernel, grid, block, arguments, shared, stream);
  if (result == k_refused_by_runtime && is_watched()) {
    note_refusal(call, kernel,
                 {.grid = {grid.x, grid.y, grid.z},
                  .block = {block.x, block.y, block.z},
                  .dynamic_shared = static_cast<std::uint32_t>(shared),
                  .cooperative = std::strstr(call.name, "Cooperative") != nullptr ? 1U : 0U});
  }
  return result;
}

// cudaLaunchConfig_t
struct RuntimeConfig {
  Dim3 grid;
  Dim3 block;
  std::size_t dynamic_shared;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

Result launch_extended(const RuntimeCall& call, const RuntimeConfig* config, Handle kernel,
                       void** arguments) {
  const Result result = pass_on(call, config, kernel, arguments);
  if (result == k_refused_by_runtime && is_watched()) {
    note_refusal(call, kernel,
                 shape_of({{config->grid.x, config->grid.y, config->grid.z},
                           {config->block.x, config->block.y, config->block.z},
                           static_cast<unsigned>(config->dynamic_shared),
                           config->stream,
                           config->attributes,
                           config->attribute_count}));
  }
  return result;
}

}  // namespace

void note_call_lookup(const char* name, int version) {
  if (std::strcmp(name, "cuInit") == 0) {
    lookups = {};
  }
  lookups.latest_version = std::max(lookups.latest_version, version);
  lookups.is_of_runtime = lookups.is_of_runtime || std::strcmp(name, "cuGetExportTable") == 0;
}

void note_driver_start(const void* caller) {
  constexpr int k_first_to_pass_all_on = 13000;
  if (lookups.is_of_runtime && lookups.latest_version < k_first_to_pass_all_on) {
    const FileName file(file_at(caller));
    Locked().send({.kind = EventKind::old_runtime}, file.text);
  }
  lookups = {};
}

// Each hook has only one runtime's symbol version (runtime.map), so no other reference and no dlsym finds it.
// NOLINTBEGIN(readability-identifier-naming)
#define WARPFIT_RUNTIME_HOOK(name, major, version, ...)                              \
  asm(".symver warpfit_runtime_" #major #name ", " #name "@libcudart.so." #version); \
  extern "C" __attribute__((visibility("default"))) Result warpfit_runtime_##major##name(__VA_ARGS__)

#define WARPFIT_PLAIN_HOOK(name, major, version)                                                       \
  WARPFIT_RUNTIME_HOOK(name, major, version, Handle kernel, Dim3 grid, Dim3 block, void** arguments,   \
                       std::size_t shared, Handle stream) {                                            \
    return launch({#name, "libcudart.so." #version, __builtin_return_address(0)}, kernel, grid, block, \
                  arguments, shared, stream);                                                          \
  }

#define WARPFIT_EXTENDED_HOOK(name, major, version)                                                 \
  WARPFIT_RUNTIME_HOOK(name, major, version, const void* config, Handle kernel, void** arguments) { \
    return launch_extended({#name, "libcudart.so." #version, __builtin_return_address(0)},          \
                           static_cast<const RuntimeConfig*>(config), kernel, arguments);           \
  }

#define WARPFIT_RUNTIME_HOOKS(major, version)                          \
  WARPFIT_PLAIN_HOOK(cudaLaunchKernel, major, version)                 \
  WARPFIT_PLAIN_HOOK(cudaLaunchKernel_ptsz, major, version)            \
  WARPFIT_PLAIN_HOOK(cudaLaunchCooperativeKernel, major, version)      \
  WARPFIT_PLAIN_HOOK(cudaLaunchCooperativeKernel_ptsz, major, version) \
  WARPFIT_EXTENDED_HOOK(cudaLaunchKernelExC, major, version)           \
  WARPFIT_EXTENDED_HOOK(cudaLaunchKernelExC_ptsz, major, version)

WARPFIT_RUNTIME_HOOKS(11, 11.0)
WARPFIT_RUNTIME_HOOKS(12, 12)
// NOLINTEND(readability-identifier-naming)

}  // namespace warpfit::watch
