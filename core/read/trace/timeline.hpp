#pragma once

// Adds up the launches of one trace, which can be millions, into a part of a Build. chrome_trace.hpp and
// nsight_systems.hpp feed it. Its memory is bounded, whatever the trace.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/read/readers.hpp"

namespace warpfit::read {

// One run of a kernel.
struct TracedLaunch {
  std::string_view name;
  std::optional<Int> gpu;  // as add_gpu knows it
  std::optional<Int> registers;
  std::optional<Int> static_shared_bytes;
  ObservedLaunch launch;  // with its time, and without count or origin
};

class Timeline {
 public:
  Timeline(const InputFile& file, Collector& collector) : m_file(file), m_collector(collector) {}

  // A GPU may come before or after its launches. Throws Damage for more than any machine has.
  void add_gpu(Int id, const Device& gpu);
  void add(TracedLaunch traced);

  // Gives the collector what was added. `damage` is why the rest could not be read, or empty, and
  // `how_to_record` a sentence for a trace without kernels.
  void hand_over(std::string_view damage, std::string_view how_to_record);

 private:
  using KernelKey = std::tuple<std::string, std::optional<Int>, std::optional<Int>, std::optional<Int>>;

  std::optional<std::size_t> find_kernel(const TracedLaunch& traced);
  bool add_to_like(std::size_t kernel, const ObservedLaunch& launch, std::size_t max_launches);
  std::optional<Int> first_like_gpu(std::optional<Int> id) const;
  const Device* gpu_of(std::optional<Int> id) const;
  Build take_build();
  void report_limits();

  const InputFile& m_file;
  Collector& m_collector;
  std::map<Int, Device> m_gpus;
  std::map<Int, Int> m_first_like_gpus;

  // Both give places in m_launches, which keeps the order of the trace.
  std::map<KernelKey, std::size_t, std::less<>> m_kernel_places;
  std::map<std::pair<std::size_t, FigureKey>, std::size_t> m_launch_places;
  std::vector<std::vector<ObservedLaunch>> m_launches;

  std::size_t m_name_bytes = 0;
  double m_microseconds = 0;
  Int m_without_grid = 0;
  Int m_left_out = 0;
};

}  // namespace warpfit::read
