#include "core/read/binary/host.hpp"

#include "tests/fuzz/target.hpp"

// Host ELF files, and the search for fatbins and cubins.
void fuzz(std::string_view input) {
  warpfit::read::find_device_code(warpfit::read::Region(input), warpfit::read::Room());
}
