#include "cli/print/kernel_names.hpp"

#include <algorithm>

namespace warpfit::cli {
namespace {

std::size_t length_of_shared_folders(const std::vector<std::string>& paths) {
  std::string_view shared = paths.front();
  for (const std::string& path : paths) {
    shared = {shared.begin(), std::ranges::mismatch(shared, path).in1};
  }
  const std::size_t slash = shared.rfind('/');
  return slash == npos ? 0 : slash + 1;
}

}  // namespace

std::vector<std::string_view> kernel_names(std::span<const api::KernelRow> rows, bool full) {
  const read::ShortNames short_names(rows, &api::KernelRow::kernel);
  std::vector<std::string_view> names;
  for (const api::KernelRow& row : rows) {
    const std::string_view whole = row.kernel().demangled;
    names.push_back(full && !whole.empty() ? whole : short_names.of(row.kernel()));
  }
  return names;
}

std::vector<std::string> file_names(std::span<const api::KernelRow> rows, bool full) {
  constexpr std::size_t k_columns_for_file = 28;
  const auto is_in_first_file = [&](const api::KernelRow& row) {
    const read::Location& first = rows.front().use.location();
    return row.use.location().file == first.file && row.use.location().member == first.member;
  };
  if (std::ranges::all_of(rows, is_in_first_file)) {
    return {};
  }
  std::vector<std::string> names;
  for (const api::KernelRow& row : rows) {
    names.push_back(row.use.location().whole_file().text());
  }
  const std::size_t shared = length_of_shared_folders(names);
  for (std::string& name : names) {
    name.erase(0, shared);
    // Where the cut is inside an archive, its closing bracket goes too.
    if (name.ends_with(')') && std::ranges::count(name, ')') > std::ranges::count(name, '(')) {
      name.pop_back();
    }
    if (!full) {
      name = read::without_middle(name, k_columns_for_file, 2);
    }
  }
  return names;
}

}  // namespace warpfit::cli
