// The answer of `inspect` for other programs: CSV and JSON.

#include <fmt/core.h>

#include <algorithm>

#include "cli/print/inspect.hpp"
#include "cli/print/terminal.hpp"
#include "core/util/utf8.hpp"

namespace warpfit::cli {
namespace {

// A spreadsheet would run a cell that starts like a formula. The apostrophe keeps it text.
std::string text_cell(std::string_view given) {
  std::string text = printable(given);
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos) {
    text.insert(0, 1, '\'');
  }
  if (text.find_first_of(",\";") == std::string::npos) {
    return text;
  }
  std::string quoted = "\"";
  for (const char c : text) {
    quoted.append(c == '"' ? 2 : 1, c);
  }
  return quoted += '"';
}

std::string cell(bool flag) {
  return flag ? "true" : "false";
}
std::string cell(Int number) {
  return std::to_string(number);
}
std::string cell(int number) {
  return std::to_string(number);
}
std::string cell(double fraction) {
  return fmt::format("{:.4f}", fraction);
}
std::string cell(const model::Dim3& shape) {
  return model::shape_text(shape);
}
std::string cell(const model::Target& target) {
  return target.name();
}
std::string cell(model::Reason reason) {
  return std::string(name_of(reason));
}
template <typename T>
std::string cell(const std::optional<T>& value) {
  return value ? cell(*value) : "";
}

// A column that most inputs have nothing for, and that is then left out.
struct LaunchColumn {
  std::string_view heading;
  std::string (*cell)(const api::KernelRow&);
};

constexpr LaunchColumn k_launch_columns[] = {
    {"count", [](const api::KernelRow& row) { return cell(row.use.seen().count); }},
    {"microseconds", [](const api::KernelRow& row) { return cell(row.use.seen().microseconds); }},
    {"time_share", [](const api::KernelRow& row) { return cell(row.time_share); }},
    {"total_shared", [](const api::KernelRow& row) { return cell(row.use.seen().total_shared_bytes); }},
    {"driver_error", [](const api::KernelRow& row) { return cell(row.use.seen().driver_error); }},
};

std::vector<LaunchColumn> known_launch_columns(const std::vector<api::KernelRow>& rows) {
  std::vector<LaunchColumn> known;
  for (const LaunchColumn& column : k_launch_columns) {
    if (std::ranges::any_of(rows, [&](const api::KernelRow& row) { return !column.cell(row).empty(); })) {
      known.push_back(column);
    }
  }
  return known;
}

std::string csv_heading(const std::vector<LaunchColumn>& last_columns) {
  std::string heading = "name,demangled,arch,ptx,";
  read::for_each_figure(
      [&](const read::KernelFigure& figure, auto /*member*/) { heading.append(figure.key).append(","); });
  heading += "block,grid,dynamic_shared,provisional,source,max_block,launches,blocks_per_sm,occupancy,reason";
  for (const LaunchColumn& column : last_columns) {
    heading.append(",").append(column.heading);
  }
  return heading + "\n";
}

std::string csv_line(const api::KernelRow& row, const std::vector<LaunchColumn>& last_columns) {
  const read::Kernel& kernel = row.kernel();
  const read::ObservedLaunch& seen = row.use.seen();
  const api::KernelFit& fit = row.fit;
  std::vector<std::string> cells{text_cell(kernel.name), text_cell(kernel.demangled), cell(kernel.target),
                                 cell(kernel.is_ptx)};
  read::for_each_figure([&](const read::KernelFigure& /*figure*/, auto member) {
    cells.push_back(cell(row.use.figure(member)));
  });
  cells.insert(cells.end(),
               {cell(fit.block), cell(seen.grid), cell(seen.dynamic_shared_bytes), cell(kernel.provisional),
                text_cell(row.use.location().text()), cell(fit.max_block), cell(fit.launches),
                cell(fit.blocks_per_sm), cell(fit.occupancy), cell(fit.reason)});
  for (const LaunchColumn& column : last_columns) {
    cells.push_back(column.cell(row));
  }
  return joined(cells, ",") + "\n";
}

}  // namespace

void print_inspect_csv(const api::InspectAnswer& answer) {
  const std::vector<LaunchColumn> last_columns = known_launch_columns(answer.rows);
  print(csv_heading(last_columns));
  for (const api::KernelRow& row : answer.rows) {
    print(csv_line(row, last_columns));
  }
  for (const std::string& warning : answer.build->warnings) {
    print_message(warning);
  }
  if (answer.live && !answer.live->agrees()) {
    print_message("The driver differs, or refused some code. The table and --json say where.");
  }
}

void print_inspect_json(const api::InspectAnswer& answer) {
  constexpr std::size_t k_piece_bytes = std::size_t{128} << 10U;
  std::string text;
  api::JsonWriter json(text);
  api::write_json(json, answer, [&] {
    if (text.size() > k_piece_bytes) {
      print(text);
      text.clear();
    }
  });
  print(text += '\n');
}

}  // namespace warpfit::cli
