#pragma once

// A cubin lists the offsets of each function's spill instructions. This turns such a list into bytes, by
// decoding just those instructions. docs/inspect.md has the format, and how it was checked.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/model/architecture.hpp"

namespace warpfit::read {

// From this toolkit on, a function without a list has no spills. 126 is 12.6.
constexpr std::uint32_t k_first_toolkit_to_list_spills = 126;

// A store to local memory, or a load from it.
struct Spill {
  std::uint32_t offset = 0;  // in the function's code
  int store_bytes = 0;
  int load_bytes = 0;
};

// Nullopt where the list is cut short, or holds an instruction that is not known. Spills to shared memory are
// left out, as ptxas leaves them out of its figures.
std::optional<std::vector<Spill>> decode_spills(std::string_view annotations, std::string_view code,
                                                model::Encoding encoding);

}  // namespace warpfit::read
