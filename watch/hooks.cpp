// The functions that take the place of the driver's, and the three ways in which a program comes by them: by
// linking to the driver, through dlsym, and through cuGetProcAddress. Each passes its call on unchanged.

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "watch/graphs.hpp"
#include "watch/kernels.hpp"
#include "watch/launches.hpp"
#include "watch/runtime.hpp"

#define WARPFIT_EXPORT extern "C" __attribute__((visibility("default")))

namespace warpfit::watch {
namespace {

Handle per_thread(Handle stream) {
  constexpr std::uintptr_t k_stream_per_thread = 2;
  return stream != nullptr ? stream : reinterpret_cast<Handle>(k_stream_per_thread);
}

void note_any_node_set(Result result, Handle instance, Handle node, const AnyNodeParameters& parameters) {
  if (parameters.type == k_kernel_node) {
    note_instance_node_set(result, instance, node, parameters.kernel);
  } else if (parameters.type == k_child_graph_node && result == 0) {
    note_instance_update(instance, parameters.child_graph, node);
  }
}

void hook_address(const char* name, void** address);

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WARPFIT_HOOK(name, parameters, arguments, ...) \
  WARPFIT_EXPORT Result name parameters {              \
    static DriverCall driver(#name);                   \
    const Result result = driver arguments;            \
    if (is_watched()) {                                \
      __VA_ARGS__;                                     \
    }                                                  \
    return result;                                     \
  }
#include "watch/hook_table.hpp"
#undef WARPFIT_HOOK

// These two do not connect to the watcher: a process may look its calls up and then fork, before it uses
// CUDA.
WARPFIT_EXPORT Result cuGetProcAddress(const char* name, void** address, int version, std::uint64_t flags) {
  static DriverCall driver("cuGetProcAddress");
  const Result result = driver(name, address, version, flags);
  if (result == 0) {
    note_call_lookup(name, version);
    hook_address(name, address);
  }
  return result;
}

WARPFIT_EXPORT Result cuGetProcAddress_v2(const char* name, void** address, int version, std::uint64_t flags,
                                          int* status) {
  static DriverCall driver("cuGetProcAddress_v2");
  const Result result = driver(name, address, version, flags, status);
  if (result == 0) {
    note_call_lookup(name, version);
    hook_address(name, address);
  }
  return result;
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

namespace {

struct Hook {
  const char* name;
  void* address;
};

#define WARPFIT_HOOK(name, ...) Hook{#name, reinterpret_cast<void*>(name)},
const Hook k_hooks[] = {
#include "watch/hook_table.hpp"  // NOLINT(readability-duplicate-include)
    WARPFIT_HOOK(cuGetProcAddress, ) WARPFIT_HOOK(cuGetProcAddress_v2, )};
#undef WARPFIT_HOOK

// The driver gives the address of one of its exported variants of the call (_v2, _ptsz), which tells which.
void hook_address(const char* name, void** address) {
  if (*address == nullptr) {
    return;
  }
  const std::size_t length = std::strlen(name);
  bool is_of_interest = false;
  for (const Hook& hook : k_hooks) {
    if (std::strncmp(hook.name, name, length) != 0) {
      continue;
    }
    if (*address == hook.address || *address == driver_symbol(hook.name)) {
      *address = hook.address;
      return;
    }
    is_of_interest = is_of_interest || hook.name[length] == 0;
  }
  // A later driver's new variant, whose parameters are not known.
  if (is_of_interest && is_watched()) {
    note_unwatched_call(name);
  }
}

// Null where the name is of no interest. It calls no function until the name starts with "cu", since a
// sanitizer's runtime uses dlsym to find the C library's.
const Hook* find_hook(const char* name) {
  if (name[0] != 'c' || name[1] != 'u') {
    return nullptr;
  }
  const auto* found =
      std::ranges::find_if(k_hooks, [&](const Hook& hook) { return std::strcmp(hook.name, name) == 0; });
  return found != std::end(k_hooks) ? found : nullptr;
}

void* hooked_symbol(void* library, const Hook& hook) {
  void* const in_driver = driver_symbol(hook.name);
  // A search of the whole program would find the hook even where there is no driver.
  void* found = real_dlsym()(library, hook.name);
  if (found == hook.address && in_driver == nullptr) {
    // After a tail call the search would start before this library, at the program's caller.
    void* const volatile next = real_dlsym()(RTLD_NEXT, hook.name);
    return next;
  }
  return found != nullptr && found == in_driver ? hook.address : found;
}

}  // namespace
}  // namespace warpfit::watch

WARPFIT_EXPORT void* dlsym(void* handle, const char* name) noexcept {
  using namespace warpfit::watch;
  if (const Hook* hook = handle != RTLD_NEXT ? find_hook(name) : nullptr) {
    return hooked_symbol(handle, *hook);
  }
  // This must be a tail call, since the real one searches from where it is called.
  return real_dlsym()(handle, name);
}
