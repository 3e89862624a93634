#pragma once

// The answer of `inspect` on standard output, in each of its forms.

#include "api/kernels/inspect.hpp"

namespace warpfit::cli {

void print_inspect_table(const api::InspectAnswer& answer, bool full_names);
void print_spill_lines(std::span<const api::KernelRow> rows, bool full);
void print_inspect_live(const api::LiveReport& report);
void print_inspect_csv(const api::InspectAnswer& answer);
void print_inspect_json(const api::InspectAnswer& answer);

}  // namespace warpfit::cli
