#include "core/read/text/profiler_log.hpp"

#include <fmt/core.h>

#include <numeric>
#include <utility>

namespace warpfit::read {
namespace {

constexpr std::size_t k_most_columns = 16384;

std::optional<model::Target> target_of(std::string_view capability) {
  Cursor cursor(capability);
  if (const auto found = cursor.take_capability()) {
    if (is_letter(cursor.next())) {
      return std::nullopt;
    }
    return model::Target{*found};
  }
  // A spreadsheet saves 10.0 as 10.
  const auto major = cursor.take_number();
  if (!major || *major < 7 || *major > 99 || !cursor.at_end()) {
    return std::nullopt;
  }
  return model::Target{{static_cast<int>(*major), 0}};
}

// Where "(grid)x(block)" starts, or npos.
std::size_t find_shapes(std::string_view header) {
  const std::size_t times = header.rfind(")x(");
  return times == npos ? npos : header.rfind('(', times);
}

// Early versions print ", 2020-Jun-01 12:00:00" after the name. Within brackets, that is an argument.
std::string_view without_date(std::string_view name) {
  const std::size_t date = name.rfind(", 20");
  if (date == npos || name.find_first_of(")>", date) != npos) {
    return name;
  }
  return name.substr(0, date);
}

// "Max Cluster Size" is another metric, and the advice under a table uses the labels in sentences.
bool follows_a_word(const Statement& statement) {
  const std::string_view before = without_blanks(statement.before);
  const bool has_one_blank = before.size() + 1 == statement.before.size();
  return has_one_blank && !before.empty() && is_letter(before.back());
}

// Only the cluster's size is printed. It lies along x where the grid allows that.
model::Dim3 cluster_shape(Int blocks, const std::optional<model::Dim3>& grid) {
  if (!grid) {
    return model::Dim3{blocks};
  }
  const Int x = std::gcd(blocks, grid->x);
  const Int y = std::gcd(blocks / x, grid->y);
  return model::Dim3{x, y, blocks / x / y};
}

// The header's shape says more than the metric's count.
void set_shape(std::optional<model::Dim3>& shape, Int count) {
  if (!shape && count > 0) {
    shape = model::Dim3{count};
  }
}

}  // namespace

// "name (grid)x(block), Context 1, Stream 7, Device 0, CC 9.0", or "name, date, Context 1, Stream 7".
void ProfilerLog::read_header(std::string_view body, const Place& place) {
  const std::size_t shapes = find_shapes(body);
  const std::size_t tail =
      std::min({body.find(", Context"), body.find(", Device"), body.find(", Block Size")});
  if (shapes == npos && tail == npos) {
    return;
  }
  const std::string_view name = without_date(body.substr(0, std::min(shapes, tail)));
  start_launch(without_blanks(name), place);
  if (shapes != npos) {
    Cursor cursor(body.substr(shapes));
    m_launch.grid = take_shape(cursor);
    m_launch.block = cursor.take("x") ? take_shape(cursor) : std::nullopt;
  }
  constexpr std::string_view k_capability_label = ", CC";
  if (const std::size_t label = body.rfind(k_capability_label); label != npos) {
    m_kernel->target = target_of(body.substr(label + k_capability_label.size()));
  }
}

void ProfilerLog::read_metric(const Statement& statement, const Place& place) {
  Cursor cursor(statement.whole);
  const auto metric = take_metric(cursor);
  if (!metric || follows_a_word(statement)) {
    return;
  }
  const auto values = parse_metric_values(cursor.rest());
  if (!values) {
    return;
  }
  if (values->varies) {
    m_doubts.add("varies", [&] {
      return place.text() +
             ": this figure differs between the launches of the summary, so it is left unknown.";
    });
  }
  if (!m_kernel || (m_metrics.has(*metric) && m_kernel->name.empty())) {
    start_launch("", place);
  }
  set_metric(*metric, values->varies ? std::nullopt : parse_figure(values->first, values->unit), place);
}

void ProfilerLog::set_metric(Metric metric, std::optional<Figure> figure, const Place& place) {
  // A figure that comes again with no header between belongs to a launch whose header was left out.
  if (m_metrics.has(metric)) {
    if (m_separator != 0) {
      return;
    }
    start_launch("", place);
  }
  m_metrics.add(metric);
  if (!figure) {
    return;
  }
  if (figure->rounded) {
    m_doubts.add("rounded", [&] {
      return fmt::format(
          "{}: Nsight Compute rounds sizes to 10 bytes, and this one is read as {}. 'ncu "
          "--print-units base' prints them exactly.",
          place.text(), grouped(figure->value));
    });
  }
  switch (metric) {
    case Metric::registers: m_kernel->registers = figure->value; break;
    case Metric::block: set_shape(m_launch.block, figure->value); break;
    case Metric::grid: set_shape(m_launch.grid, figure->value); break;
    case Metric::static_shared: m_kernel->static_shared_bytes = figure->value; break;
    case Metric::dynamic_shared: m_launch.dynamic_shared_bytes = figure->value; break;
    case Metric::cluster: m_cluster_blocks = figure->value; break;
  }
}

bool ProfilerLog::read_csv_header(std::string_view body) {
  for (const char separator : {',', ';', '\t'}) {
    split_cells(body, separator, m_cells);
    for (std::string& name : m_cells) {
      name = lower(trimmed(name));
    }
    const auto is_metric = [](const std::string& name) {
      return name == "metric name" || name.starts_with("launch__");
    };
    if (m_cells.size() <= k_most_columns && std::ranges::count(m_cells, "kernel name") > 0 &&
        std::ranges::any_of(m_cells, is_metric)) {
      m_separator = separator;
      m_columns = m_cells;
      m_units.assign(m_columns.size(), "");
      m_row_key.clear();
      return true;
    }
  }
  return false;
}

std::string_view ProfilerLog::cell(std::string_view column) const {
  const auto index = static_cast<std::size_t>(std::ranges::find(m_columns, column) - m_columns.begin());
  if (index >= m_columns.size() || index >= m_cells.size()) {
    return {};
  }
  return without_blanks(m_cells[index]);
}

bool ProfilerLog::may_be_csv_row(std::string_view body) const {
  if (m_separator == 0) {
    return false;
  }
  // Rows leave out the header's last columns, but never most of them.
  const auto separators = static_cast<std::size_t>(std::ranges::count(body, m_separator));
  if (separators < (m_columns.size() - 1) / 2) {
    return false;
  }
  // Other output can have as many commas, as in a demangled name, but does not start with an id.
  if (m_columns.front() != "id" || body.empty()) {
    return true;
  }
  return is_digit(body.front()) || body.front() == '"' || body.front() == m_separator;
}

bool ProfilerLog::read_csv_row(std::string_view body, const Place& place) {
  if (!may_be_csv_row(body)) {
    return false;
  }
  split_cells(body, m_separator, m_cells);
  const std::string_view name = cell("kernel name");
  if (Cursor(name).take("kernel name")) {
    return read_csv_header(body);
  }
  if (name.empty()) {  // the raw page has its units in a row of their own
    if (body.find("byte") != npos) {
      m_units = m_cells;
      m_units.resize(m_columns.size());
    }
    return m_cells.size() >= m_columns.size();
  }
  const std::string key = fmt::format("{} {} {} {} {}", cell("id"), cell("process id"), cell("block size"),
                                      cell("grid size"), name);
  if (key != m_row_key) {
    m_row_key = key;
    start_launch_of_row(name, place);
  }
  read_details_row(place);
  read_raw_row(place);
  return true;
}

void ProfilerLog::start_launch_of_row(std::string_view name, const Place& place) {
  start_launch(name, place);
  Cursor block(cell("block size"));
  Cursor grid(cell("grid size"));
  m_launch.block = take_shape(block);
  m_launch.grid = take_shape(grid);
  m_kernel->target = target_of(cell("cc"));
}

// The details page has a row for each metric.
void ProfilerLog::read_details_row(const Place& place) {
  Cursor label(cell("metric name"));
  const auto metric = take_metric(label);
  if (!metric || !label.at_end()) {
    return;
  }
  std::string_view value = cell("metric value");
  // A summary has a range instead.
  if (value.empty() && cell("minimum") == cell("maximum")) {
    value = cell("maximum");
  }
  set_metric(*metric, parse_figure(value, cell("metric unit")), place);
}

// The raw page has a column for each metric.
void ProfilerLog::read_raw_row(const Place& place) {
  for (std::size_t i = 0; i < std::min(m_columns.size(), m_cells.size()); ++i) {
    if (!m_columns[i].starts_with("launch__")) {
      continue;
    }
    Cursor column(m_columns[i]);
    if (const auto metric = take_metric(column)) {
      set_metric(*metric, parse_figure(m_cells[i], m_units[i]), place);
    }
  }
}

void ProfilerLog::start_launch(std::string_view name, const Place& place) {
  end_launch();
  m_launch.origin = {OriginKind::profile, place.location()};
  m_kernel = Kernel{.name = std::string(name.substr(0, k_max_log_name_bytes)), .origin = m_launch.origin};
}

void ProfilerLog::end_launch() {
  if (!m_kernel) {
    return;
  }
  Kernel kernel = *std::exchange(m_kernel, std::nullopt);
  ObservedLaunch launch = std::exchange(m_launch, {});
  if (const Int blocks = std::exchange(m_cluster_blocks, 0); blocks > 0) {
    launch.cluster = cluster_shape(blocks, launch.grid);
  }
  m_metrics = {};
  const bool is_launch = kernel.registers || (!kernel.name.empty() && launch.block);
  if (!is_launch) {
    return;
  }
  const bool is_new =
      m_seen.emplace(kernel.name, kernel.target, figure_key(kernel), figure_key(launch)).second;
  if (!is_new) {
    return;
  }
  if (!kernel.registers) {
    m_doubts.add("statistics", [&] {
      return kernel.origin.location.text() +
             ": this launch's registers are not in the profile. Add '--section LaunchStats'.";
    });
  }
  m_room.take(kernel.name.size());
  kernel.set_launches({std::move(launch)});
  m_kernels.push_back(std::move(kernel));
}

void ProfilerLog::finish(std::vector<Kernel>& kernels) {
  end_launch();
  kernels.insert(kernels.end(), std::make_move_iterator(m_kernels.begin()),
                 std::make_move_iterator(m_kernels.end()));
}

}  // namespace warpfit::read
