#pragma once

// The real driver, for hooks.cpp to pass calls on to, and the questions that the library asks of it.

#include <atomic>
#include <cstddef>

#include "watch/protocol.hpp"

namespace warpfit::watch {

using Handle = void*;  // of a context, a stream, a module, a library, a kernel, a function, a graph or a node
using Result = int;

constexpr Result k_not_found = 500;
constexpr Result k_not_supported = 801;

using Dlsym = void* (*)(void*, const char*);
Dlsym real_dlsym();

// Null where the program has not loaded the driver, or that lacks the name. It never loads the driver itself.
void* driver_symbol(const char* name);

// A function of the driver, found at the first call. Its parameters are the types of the arguments.
class DriverCall {
 public:
  explicit constexpr DriverCall(const char* name) : m_name(name) {}

  template <typename... Arguments>
  Result operator()(Arguments... arguments) {
    void* address = m_address.load(std::memory_order_relaxed);
    if (address == nullptr) {
      address = driver_symbol(m_name);
      m_address.store(address, std::memory_order_relaxed);
    }
    if (address == nullptr) {
      return k_not_supported;
    }
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }

 private:
  const char* m_name;
  std::atomic<void*> m_address{};
};

// CUlaunchAttribute, and its value alone.
struct alignas(8) AttributeValue {
  unsigned words[16];
};
struct LaunchAttribute {
  int id;
  AttributeValue value;
};

// CUlaunchConfig
struct LaunchConfig {
  unsigned grid[3];
  unsigned block[3];
  unsigned dynamic_shared;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

constexpr int k_attribute_cooperative = 2;
constexpr int k_attribute_cluster = 4;
constexpr int k_attribute_carveout = 14;
// Passes over an attribute that does not bear on whether a launch works.
void apply_attribute(int id, const AttributeValue& value, Shape& shape);
Shape shape_of(const LaunchConfig& config);

// Makes a context current while it lives. Null leaves the current one.
class InContext {
 public:
  explicit InContext(Handle context);
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext();

 private:
  bool m_pushed;
};

int current_device();
Handle context_of(Handle stream);
bool is_capturing(Handle stream);

// The CUfunction of a CUkernel in the current context, or null.
Handle function_of(Handle kernel);

// Of a CUfunction or a CUkernel, in the current context. With a device, of a CUkernel on that.
Figures ask_figures(Handle function, bool is_kernel, int device = k_no_device);

// For a handle that no watched call gave out. The name is null before CUDA 12.3.
struct Introduction {
  const char* name = nullptr;
  Handle module = nullptr;
  bool is_kernel = false;
};
Introduction ask_who(Handle function);

struct DeviceFacts {
  char name[256] = {};
  int driver_version = 0;
  std::int32_t attributes[sizeof k_device_attributes / sizeof(int)] = {};
};
DeviceFacts ask_device(int device);

// "CUDA_ERROR_INVALID_VALUE: invalid argument", or empty for success.
struct ErrorWords {
  char text[256] = {};
};
ErrorWords ask_words(Result result);

}  // namespace warpfit::watch
