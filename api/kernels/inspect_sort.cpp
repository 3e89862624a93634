#include "api/kernels/inspect_sort.hpp"

#include <fmt/core.h>

#include <numeric>
#include <variant>

#include "core/read/names/pattern.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::api {
namespace {

// Nullopt is unknown. All values of one column are of one type.
using SortValue = std::optional<std::variant<double, std::string, model::Target>>;

template <typename Number>
SortValue sort_value(const std::optional<Number>& number) {
  if (!number) {
    return std::nullopt;
  }
  return static_cast<double>(*number);
}

struct SortColumn {
  std::string_view name;
  bool largest_first;
  SortValue (*value)(const KernelRow&);
};

constexpr SortColumn k_sort_columns[] = {
    {"name", false,
     [](const KernelRow& row) -> SortValue {
       return std::string(read::without_signature(row.kernel().demangled));
     }},
    {"arch", false, [](const KernelRow& row) -> SortValue { return row.kernel().target; }},
    {"source", false, [](const KernelRow& row) -> SortValue { return row.use.location().text(); }},
    {"registers", true, [](const KernelRow& row) { return sort_value(row.kernel().registers); }},
    {"shared", true, [](const KernelRow& row) { return sort_value(row.use.shared_bytes()); }},
    {"static_shared", true,
     [](const KernelRow& row) { return sort_value(row.kernel().static_shared_bytes); }},
    {"stack", true, [](const KernelRow& row) { return sort_value(row.kernel().stack_bytes); }},
    {"spills", true, [](const KernelRow& row) { return sort_value(row.kernel().spill_bytes()); }},
    {"max_block", false, [](const KernelRow& row) { return sort_value(row.fit.max_block); }},
    {"occupancy", false, [](const KernelRow& row) { return sort_value(row.fit.occupancy); }},
    {"time", true, [](const KernelRow& row) { return sort_value(row.use.seen().microseconds); }},
    {"count", true, [](const KernelRow& row) { return sort_value(row.use.seen().count); }},
};

std::size_t find_sort_column(std::string name, std::string_view as_typed) {
  std::ranges::replace(name, '-', '_');
  std::vector<std::string> names;
  for (const SortColumn& column : k_sort_columns) {
    if (column.name == name) {
      return names.size();
    }
    names.emplace_back(column.name);
  }
  throw InputError("sort", fmt::format("sort must be {}, not {}.{}", listed(names, "or"), in_quotes(as_typed),
                                       suggestion(name, names)));
}

// "registers", "registers:asc", "registers:desc" or "-registers".
SortKey parse_sort_key(std::string_view word) {
  std::string name = lower(word);
  std::optional<bool> descending;
  if (name.ends_with(":asc") || name.ends_with(":desc")) {
    descending = name.ends_with(":desc");
    name.erase(name.rfind(':'));
  }
  if (name.starts_with('-')) {
    descending = true;
    name.erase(0, 1);
  }
  const std::size_t column = find_sort_column(name, word);
  return {column, descending.value_or(k_sort_columns[column].largest_first)};
}

bool comes_before(const SortValue& a, const SortValue& b, bool descending) {
  if (!a || !b) {
    return a && !b;
  }
  return descending ? *b < *a : *a < *b;
}

}  // namespace

std::vector<SortKey> parse_sort(std::string_view text) {
  std::vector<SortKey> order;
  for (const std::string_view word : split(text, ",")) {
    const SortKey key = parse_sort_key(word);
    if (std::ranges::count(order, key.column, &SortKey::column) == 0) {
      order.push_back(key);
    }
  }
  return order;
}

void sort_rows(std::vector<KernelRow>& rows, const std::vector<SortKey>& order) {
  if (order.empty()) {
    return;
  }
  std::vector<std::size_t> places(rows.size());
  std::iota(places.begin(), places.end(), 0);
  std::vector<SortValue> values(rows.size());
  // Each sort is stable, so the first key is applied last.
  for (auto key = order.rbegin(); key != order.rend(); ++key) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      check_budget();
      values[i] = k_sort_columns[key->column].value(rows[i]);
    }
    std::stable_sort(places.begin(), places.end(), [&](std::size_t a, std::size_t b) {
      check_budget();
      return comes_before(values[a], values[b], key->descending);
    });
  }
  std::vector<KernelRow> sorted;
  sorted.reserve(rows.size());
  for (const std::size_t place : places) {
    sorted.push_back(rows[place]);
  }
  rows = std::move(sorted);
}

}  // namespace warpfit::api
