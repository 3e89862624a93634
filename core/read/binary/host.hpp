#pragma once

// Finds the fatbins and cubins in any binary file, without unpacking them. device_code.hpp reads what is
// found.

#include <string>
#include <string_view>
#include <vector>

#include "core/read/binary/fatbin.hpp"
#include "core/read/room.hpp"

namespace warpfit::read {

struct FoundCode {
  Fatbin fatbin;
  bool is_bare_cubin = false;    // outside any fatbin, and given the form of one with a single entry
  bool is_linker_input = false;  // relocatable code, kept beside what was linked from it
};

struct Layout {
  std::vector<FoundCode> found;     // in the order of the file
  std::vector<std::string> losses;  // clauses: "its section table is damaged"
};

// Throws LimitError where the entries do not fit `room`.
Layout find_device_code(const Region& file, const Room& room);

// Whether a file starts as an object, a library or an executable does, with or without device code.
bool is_program(std::string_view first_bytes);

// Whether a fatbin or a cubin starts anywhere in these bytes.
bool shows_device_code(std::string_view first_bytes);

}  // namespace warpfit::read
