#pragma once

// The rows for traces in Chrome's JSON format, as PyTorch's profiler and XLA's write them. json_records.hpp
// streams the events, and timeline.hpp adds up those that are kernels.

#include "core/read/readers.hpp"

namespace warpfit::read {

// A trace whose start shows that it is PyTorch's or XLA's.
bool is_framework_trace(const Head& head);
// Compilers and build tools write this format too.
bool is_other_trace(const Head& head);

bool read_chrome_trace(const InputFile& file, Collector& collector);

}  // namespace warpfit::read
