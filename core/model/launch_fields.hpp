#pragma once

// The one table of a Launch's fields as users state them. Flags, URL parameters, JSON keys, rules and the
// public header all take their names, ranges and help from here.

#include <bitset>
#include <iterator>
#include <string_view>
#include <variant>

#include "core/model/launch.hpp"

namespace warpfit::model {

struct LaunchField {
  using Member = std::variant<Int Launch::*, std::optional<Int> Launch::*, std::optional<Dim3> Launch::*,
                              bool Launch::*, CacheConfig Launch::*>;

  std::string_view name;
  Member member;
  std::string_view help;
  std::string_view example;
  bool is_size = false;  // in bytes, so it may be typed with a unit
  Int least = 0;
  Int most = k_largest_figure;
  bool is_assumed = false;  // an answer that rests on its default says so

  template <typename Pointer>
  bool is(Pointer pointer) const {
    return member == Member(pointer);
  }
};

// clang-format off
inline constexpr LaunchField k_launch_fields[] = {
    {"registers", &Launch::registers, "Registers per thread", "40"},
    {"block", &Launch::block, "Threads per block: 256, 16x16 or 8,8,4", "256"},
    {"grid", &Launch::grid, "Blocks in the grid, as a shape", "1000"},
    {.name = "static_shared", .member = &Launch::static_shared_bytes,
     .help = "Static shared memory per block: bytes, or 48K", .example = "4096", .is_size = true, .is_assumed = true},
    {.name = "dynamic_shared", .member = &Launch::dynamic_shared_bytes,
     .help = "Dynamic shared memory per block", .example = "16K", .is_size = true, .is_assumed = true},
    {.name = "dynamic_shared_per_thread", .member = &Launch::dynamic_shared_bytes_per_thread,
     .help = "Dynamic shared memory added for each thread of the block", .example = "8", .is_size = true},
    {.name = "max_dynamic_shared", .member = &Launch::max_dynamic_shared_bytes,
     .help = "The opt-in given to cudaFuncSetAttribute, or max", .example = "max", .is_size = true},
    {.name = "carveout", .member = &Launch::carveout_percent,
     .help = "Preferred shared memory carve-out in percent, from 7.0", .example = "50", .most = 100},
    {"cache_config", &Launch::cache_config, "Cache preference: shared, l1 or equal", "l1"},
    {.name = "barriers", .member = &Launch::barriers,
     .help = "Barriers per block (default 1)", .example = "1", .most = k_most_barriers, .is_assumed = true},
    {.name = "max_threads", .member = &Launch::max_threads,
     .help = "The kernel's __launch_bounds__ or .maxntid", .example = "256", .least = 1},
    {"required_threads", &Launch::required_threads, "The kernel's .reqntid", "128"},
    {"cluster", &Launch::cluster, "Blocks per cluster, as a shape", "2"},
    {"non_portable_cluster", &Launch::non_portable_cluster, "The kernel allows clusters of more than 8"},
    {"cooperative", &Launch::cooperative, "A cooperative launch"},
    {"tmem_columns", &Launch::tmem_columns, "Columns of tensor memory per block: Triton's tmem_size", "128"},
    {.name = "maxnreg", .member = &Launch::maxnreg,
     .help = "The kernel's __maxnreg__, for the advice", .example = "64", .least = 1},
    {.name = "spill_bytes", .member = &Launch::spill_bytes,
     .help = "The kernel's spill stores and loads together, for the advice", .example = "340", .is_size = true},
    {.name = "min_blocks", .member = &Launch::min_blocks,
     .help = "Blocks per SM that must hold", .example = "2", .least = 1},
    {.name = "elements", .member = &Launch::elements,
     .help = "Total threads of work", .example = "1000000", .least = 1},
};
// clang-format on

// For Launch::carveout_percent, as cudaSharedmemCarveoutDefault.
constexpr Int k_default_carveout = -1;

// A launch as a user gave it, made fit for the model: CUDA's ways of saying "none" become nullopt. Throws
// InputError for a figure outside its field's range.
Launch accepted(Launch given);
// These throw InputError too. An empty name is no preference.
CacheConfig accepted_cache_config(std::string_view name);
Int accepted_sm_count(Int count);

using LaunchFieldSet = std::bitset<std::size(k_launch_fields)>;  // by their places in the table

// Some fields of a launch: those that a user stated, or those that a file knows.
class StatedLaunch {
 public:
  StatedLaunch() = default;
  StatedLaunch(const Launch& values, LaunchFieldSet stated) : m_values(values), m_stated(stated) {}
  // States the fields in which `values` differs from a default Launch.
  explicit StatedLaunch(const Launch& values);

  // States a field also where its value is the default. The name must be one of the table.
  void state(std::string_view name);

  bool has(std::string_view name) const;
  bool has(const LaunchField& field) const { return m_stated[index_of(field)]; }
  bool empty() const { return m_stated.none(); }
  // Those that are not stated have their defaults.
  const Launch& values() const { return m_values; }

  // These lay the stated fields over another launch.
  Launch over(Launch base) const;
  StatedLaunch over(const StatedLaunch& base) const;

 private:
  static std::size_t index_of(const LaunchField& field) {
    return static_cast<std::size_t>(&field - k_launch_fields);
  }

  Launch m_values;
  LaunchFieldSet m_stated;
};

}  // namespace warpfit::model
