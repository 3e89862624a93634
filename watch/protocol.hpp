#pragma once

// What the preloaded library tells the watcher (api/run/receiver.hpp). Both ends are of one build.
//
// Each process that uses CUDA connects to a socket and sends an Event for whatever is new. Launches are
// counted in a table that the watcher shares, so a repeated launch costs no system call, and a crash loses
// nothing.

#include <cstdint>

namespace warpfit::watch {

// Holds the name of the watcher's socket, in the abstract namespace.
constexpr char k_socket_variable[] = "WARPFIT_WATCHER";

// A hash that stands for an image or a kernel within one process. 0 is none.
using Id = std::uint64_t;

// Sent for each device: the SM count, the capability and gpu::limit_specs(). One that the driver lacks is -1.
constexpr int k_device_attributes[] = {16, 75,  76, 10, 1, 2,  3,  4,   5,  6,  7,
                                       39, 106, 12, 82, 8, 97, 81, 111, 95, 120};
constexpr int k_no_device = -1;

// cudaErrorInvalidConfiguration, which is no result of the driver's; see runtime.hpp.
constexpr int k_refused_by_runtime = 9;

// A loaded kernel, by the driver's word. What it did not give is -1.
struct Figures {
  std::int32_t registers = -1;
  std::int32_t static_shared = -1;
  std::int32_t local_bytes = -1;
  std::int32_t max_threads = -1;  // the lower of what its launch bounds and its registers allow
  std::int32_t max_dynamic_shared = -1;
  std::int32_t carveout = -1;
  std::int32_t non_portable_cluster = -1;
  std::int32_t cluster[3] = {-1, -1, -1};
  std::int32_t cache_config = 0;
};

// What one launch asks for.
struct Shape {
  std::uint32_t grid[3] = {};
  std::uint32_t block[3] = {};
  std::uint32_t dynamic_shared = 0;
  std::uint32_t cluster[3] = {};  // all 0 for none
  std::uint32_t cooperative = 0;
  std::int32_t carveout = -1;
};

enum class EventKind : std::uint32_t {
  hello,           // comes with the descriptor of the Table
  device,          // text: its name; data: its attributes; value: the driver's version
  image,           // text: the file that holds or loaded it; data: its bytes; value: 1 if that file holds it
  kernel,          // text: its name
  launch,          // one that has a new slot; value: 1 if the result is that of a whole graph
  load_failed,     // text: the kernel that was asked for, if any
  opt_in_failed,   // value: the bytes
  call_failed,     // text: the call
  call_unwatched,  // text: a call whose launches are not seen
  old_runtime,     // text: the file that holds a runtime from before CUDA 13
};

// Its text and then its data follow it. With a result other than 0, the data is the driver's words for that.
struct Event {
  EventKind kind = EventKind::hello;
  std::int32_t result = 0;
  std::int32_t device = k_no_device;
  std::uint32_t slot = 0;
  Id image = 0;
  Id kernel = 0;
  std::int64_t value = 0;
  Figures figures;
  Shape shape;
  std::uint32_t text_bytes = 0;
  std::uint64_t data_bytes = 0;
};

constexpr std::uint32_t k_most_text_bytes = 1U << 20U;
constexpr std::uint64_t k_most_data_bytes = std::uint64_t{1} << 30U;

// After this many different launches of a kernel, further ones share a slot with those of like size.
constexpr std::uint64_t k_exact_launches = 256;

struct Slot {
  std::uint64_t count;
  Shape shape;  // the largest, in a group
  std::uint32_t is_group;
};

constexpr std::uint32_t k_slots = 1U << 16U;

struct Table {
  std::uint64_t uncounted;  // launches for which no slot was left
  std::uint64_t gave_up;    // 1 once the process has stopped recording
  Slot slots[k_slots];
};

}  // namespace warpfit::watch
