#pragma once

// The row for files of PTX in the table of readers.cpp. ptx.hpp parses the text.

#include <string_view>

#include "core/read/readers.hpp"

namespace warpfit::read {

bool is_ptx_file(const Head& head);
bool read_ptx_file(const InputFile& file, Collector& collector);

// The kernels of PTX text that may be a pasted fragment, located in the file. Throws Damage and LimitError.
Build read_located_ptx(std::string_view text, const Location& location, const Collector& collector);

}  // namespace warpfit::read
