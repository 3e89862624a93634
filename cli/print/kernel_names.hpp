#pragma once

// Fits the names of kernels and of their files into the columns of a table.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/kernels/inspect.hpp"
#include "core/read/names/short_names.hpp"

namespace warpfit::cli {

// Each row's kernel, by its short name unless `full`.
std::vector<std::string_view> kernel_names(std::span<const api::KernelRow> rows, bool full);

// Each row's file, without the folders that all share. Empty where there is only one.
std::vector<std::string> file_names(std::span<const api::KernelRow> rows, bool full);

}  // namespace warpfit::cli
