#include "core/read/binary/cubin.hpp"

#include "tests/fuzz/target.hpp"

void fuzz(std::string_view input) {
  try {
    warpfit::read::read_cubin(input, warpfit::read::Room(), size_t{1} << 20U);
  } catch (const warpfit::read::Damage&) {
    // Its callers turn this into a loss.
  }
}
