#include "core/read/trace/nsight_systems.hpp"

#include <array>
#include <map>

#include "core/read/bytes.hpp"
#include "core/read/trace/database.hpp"
#include "core/read/trace/timeline.hpp"
#include "core/util/text.hpp"

namespace warpfit::read {
namespace {

constexpr std::string_view k_kernel_table = "CUPTI_ACTIVITY_KIND_KERNEL";

// The places in k_kernel_columns. A shape's y and z follow its x.
namespace nsys_column {
enum : std::uint8_t {
  start,
  end,
  device,
  process,
  mangled_name,
  demangled_name,
  launch_type,
  registers,
  static_shared,
  dynamic_shared,
  grid,
  block = grid + 3,
  cluster = block + 3,
};
}  // namespace nsys_column

// Older versions lack the mangled name and the cluster. cacheConfig is left out, since real exports have
// values there that their own table of names contradicts.
constexpr std::string_view k_kernel_columns[] = {"start",
                                                 "end",
                                                 "deviceId",
                                                 "globalPid",
                                                 "mangledName",
                                                 "demangledName",
                                                 "launchType",
                                                 "registersPerThread",
                                                 "staticSharedMemory",
                                                 "dynamicSharedMemory",
                                                 "gridX",
                                                 "gridY",
                                                 "gridZ",
                                                 "blockX",
                                                 "blockY",
                                                 "blockZ",
                                                 "clusterX",
                                                 "clusterY",
                                                 "clusterZ"};

struct GpuTable {
  std::string_view name;
  std::array<std::string_view, 5> columns;  // id, name, SMs, major and minor
};

// The second is that of older versions.
constexpr GpuTable k_gpu_tables[] = {
    {"TARGET_INFO_GPU", {"id", "name", "smCount", "computeMajor", "computeMinor"}},
    {"TARGET_INFO_CUDA_GPU",
     {"deviceId", "name", "numMultiprocessors", "computeCapabilityMajor", "computeCapabilityMinor"}},
};

std::optional<Int> size_in(const Database::Rows& row, int column) {
  const auto number = row.number(column);
  if (number < 0) {
    return std::nullopt;
  }
  return number;
}

std::optional<model::Dim3> shape_in(const Database::Rows& row, int column) {
  const model::Dim3 shape{row.number(column).value_or(0), row.number(column + 1).value_or(0),
                          row.number(column + 2).value_or(0)};
  if (std::min({shape.x, shape.y, shape.z}) < 1) {
    return std::nullopt;
  }
  return shape;
}

ObservedLaunch launch_in_row(const Database::Rows& row) {
  constexpr Int k_cooperative = 2;
  constexpr Int k_cooperative_on_several_gpus = 3;
  constexpr double k_nanoseconds_in_microsecond = 1000;
  const auto type = row.number(nsys_column::launch_type);
  ObservedLaunch launch{.block = shape_in(row, nsys_column::block),
                        .grid = shape_in(row, nsys_column::grid),
                        .dynamic_shared_bytes = size_in(row, nsys_column::dynamic_shared),
                        .cluster = shape_in(row, nsys_column::cluster),
                        .cooperative = type == k_cooperative || type == k_cooperative_on_several_gpus};
  const auto start = row.number(nsys_column::start);
  const auto end = row.number(nsys_column::end);
  Int nanoseconds = 0;
  if (start && end && !__builtin_sub_overflow(*end, *start, &nanoseconds) && nanoseconds >= 0) {
    launch.microseconds = static_cast<double>(nanoseconds) / k_nanoseconds_in_microsecond;
  }
  return launch;
}

class NsightSystemsReader {
 public:
  NsightSystemsReader(Database& database, Timeline& timeline) : m_database(database), m_timeline(timeline) {}

  void read() {
    read_gpus();
    read_gpus_of_processes();
    constexpr std::string_view k_value[] = {"value"};
    Database::Rows strings = m_database.select("StringIds", k_value, "id = ?");
    for (Database::Rows row = m_database.select(k_kernel_table, k_kernel_columns); row.next();) {
      std::string_view name = string_at(row.number(nsys_column::mangled_name), strings);
      if (name.empty()) {
        name = string_at(row.number(nsys_column::demangled_name), strings);
      }
      m_timeline.add({.name = name,
                      .gpu = gpu_in(row),
                      .registers = size_in(row, nsys_column::registers),
                      .static_shared_bytes = size_in(row, nsys_column::static_shared),
                      .launch = launch_in_row(row)});
    }
  }

 private:
  void read_gpus() {
    for (const GpuTable& table : k_gpu_tables) {
      if (!m_database.has_table(table.name)) {
        continue;
      }
      for (Database::Rows row = m_database.select(table.name, table.columns); row.next();) {
        // A GPU that only draws the screen is listed too.
        if (const auto capability = capability_of(row.number(3), row.number(4))) {
          m_timeline.add_gpu(row.number(0).value_or(0),
                             {std::string(row.text(1)), capability, size_in(row, 2)});
        }
      }
    }
  }

  // A launch has the number that CUDA gave its GPU in that process, which CUDA_VISIBLE_DEVICES changes.
  void read_gpus_of_processes() {
    constexpr std::string_view k_table = "TARGET_INFO_CUDA_DEVICE";
    constexpr std::string_view k_columns[] = {"pid", "cudaId", "gpuId"};
    constexpr std::size_t k_most_entries = 100'000;
    if (!m_database.has_table(k_table)) {
      return;
    }
    Database::Rows row = m_database.select(k_table, k_columns);
    while (m_gpus.size() < k_most_entries && row.next()) {
      m_gpus[{row.number(0), row.number(1)}] = row.number(2);
    }
  }

  std::optional<Int> gpu_in(const Database::Rows& row) const {
    // A global id has 24 bits for the thread, and above them 24 for the process.
    constexpr Int k_ids = Int{1} << 24;
    const Int process = row.number(nsys_column::process).value_or(0) / k_ids % k_ids;
    const auto found = m_gpus.find({process, row.number(nsys_column::device)});
    if (found == m_gpus.end()) {
      return std::nullopt;
    }
    return found->second;
  }

  // Lasts until the next call.
  static std::string_view string_at(std::optional<Int> id, Database::Rows& strings) {
    if (!id) {
      return {};
    }
    strings.restart_with(*id);
    if (!strings.next()) {
      return {};
    }
    return strings.text(0);
  }

  Database& m_database;
  Timeline& m_timeline;
  std::map<std::pair<std::optional<Int>, std::optional<Int>>, std::optional<Int>> m_gpus;
};

}  // namespace

bool is_database(const Head& head) {
  return head.bytes.starts_with(std::string_view("SQLite format 3\0", 16));
}

bool read_nsight_systems(const InputFile& file, Collector& collector) {
  // The schema starts in the first pages, with this table. Other programs' databases in a folder are thereby
  // never opened, and their damage is no loss.
  if (!file.is_named && file.source.head().find("StringIds") == npos) {
    return false;
  }
  Timeline timeline(file, collector);
  std::string fault;
  try {
    Database database(file.source.whole(collector.options()));
    if (!database.has_table("StringIds")) {
      return false;
    }
    if (database.has_table(k_kernel_table)) {
      NsightSystemsReader(database, timeline).read();
    }
  } catch (const Damage& damage) {
    fault = damage.what();
  }
  timeline.hand_over(fault, "Record them with: nsys profile --trace=cuda --cuda-graph-trace=node PROGRAM");
  return true;
}

}  // namespace warpfit::read
