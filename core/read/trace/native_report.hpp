#pragma once

// The row for the reports that Nsight Compute and Nsight Systems save. Only their own tools read them, so the
// user is given the command that exports one.

#include "core/read/readers.hpp"

namespace warpfit::read {

bool is_native_report(const Head& head);
bool refuse_native_report(const InputFile& file, Collector& collector);

}  // namespace warpfit::read
