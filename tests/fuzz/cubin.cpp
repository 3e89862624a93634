#include "core/read/binary/cubin.hpp"

#include "tests/fuzz/target.hpp"

void fuzz(std::string_view input) {
  try {
    warpfit::read::read_cubin(input, warpfit::read::Room(), true);
  } catch (const warpfit::read::Damage&) {
    // Its callers turn this into a loss.
  }
}
