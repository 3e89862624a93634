#pragma once

// Nsight Compute's labels, numbers and cells, which follow the user's locale. These functions keep no state;
// profiler_log.hpp puts launches together from them.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/shape.hpp"
#include "core/read/text/cursor.hpp"
#include "core/util/numbers.hpp"

namespace warpfit::read {

enum class Metric {
  registers,
  block,
  grid,
  cluster,
  static_shared,
  dynamic_shared,
  barriers,
  cache_config,  // its figure is a model::CacheConfig
  capability_major,
  capability_minor,
};

// By its label or by its raw name, such as launch__block_size.
std::optional<Metric> take_metric(Cursor& cursor);

struct Figure {
  Int value = 0;
  bool rounded = false;  // printed in kilobytes; `value` is the roundest size that prints so
};

// `number` is like 12,100 or 8.19 or 8,19; `unit` is like Kbyte/block.
std::optional<Figure> parse_figure(std::string_view number, std::string_view unit);

// The same for any metric, of which one has a word for its value: CachePreferShared.
std::optional<Figure> parse_value(Metric metric, std::string_view value, std::string_view unit);

// What follows a label in the text's tables: a unit, and one value or a summary's minimum, maximum and
// average.
struct MetricValues {
  std::string_view unit;
  std::string_view first;
  bool varies = false;  // the maximum is not the minimum
};
std::optional<MetricValues> parse_metric_values(Metric metric, std::string_view text);

// (16, 16, 1)
std::optional<model::Dim3> take_shape(Cursor& cursor);

// One row of CSV, with quotes undone.
void split_cells(std::string_view line, char separator, std::vector<std::string>& cells);

}  // namespace warpfit::read
