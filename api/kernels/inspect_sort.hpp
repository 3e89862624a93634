#pragma once

// The `sort` field of inspect.

#include <string_view>
#include <vector>

#include "api/kernels/inspect.hpp"

namespace warpfit::api {

constexpr std::string_view k_sort_help =
    "name, arch, source, registers, shared, stack, spills, max_block, occupancy, time or count; the worst "
    "come first, unless the key ends in :asc or :desc";

struct SortKey {
  std::size_t column = 0;
  bool descending = false;
};

// Keys with commas between them. Throws InputError.
std::vector<SortKey> parse_sort(std::string_view text);

// Unknown figures come last, and equal ones keep the order of the file.
void sort_rows(std::vector<KernelRow>& rows, const std::vector<SortKey>& order);

}  // namespace warpfit::api
