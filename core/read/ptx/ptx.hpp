#pragma once

// Reads kernels from PTX text, whether it is a file (ptx_file.hpp), part of a log or an entry of a fatbin.
// words.hpp splits the text, and memory.hpp adds up the variables that it declares.

#include <string_view>

#include "core/read/build.hpp"
#include "core/read/room.hpp"

namespace warpfit::read {

// Whether the first word after any comments is one that PTX starts with.
bool starts_as_ptx(std::string_view text);

// Whether it has a directive that only PTX has, as a pasted part or a dump inside a log does.
bool mentions_ptx(std::string_view text);

// The entries and targets of PTX text, which may be a fragment or several modules in a row. The caller
// passes the result through Build::locate. Throws Damage and LimitError.
Build read_ptx(std::string_view text, const Room& room = Room());

}  // namespace warpfit::read
