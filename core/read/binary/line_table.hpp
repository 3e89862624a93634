#pragma once

// The source lines of a cubin's instructions, from the DWARF that -lineinfo and -G leave. libdw reads it.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/read/source_map.hpp"

namespace warpfit::read {

// Each function's code starts at 0 in a section of its own, so an address here has both.
constexpr std::uint64_t code_address(std::uint32_t section, std::uint32_t offset) {
  return (std::uint64_t{section} << 32U) | offset;
}

class LineTable {
 public:
  // `debug_line` is that section, with each relocation filled with a code_address(). Throws Damage.
  explicit LineTable(std::string_view debug_line);

  // With inlined functions, the innermost line.
  std::optional<SourceLine> line_at(std::uint64_t address) const;
  // That of the function's head.
  std::optional<SourceLine> first_line_of(std::uint32_t section) const;

 private:
  struct Row {
    std::uint64_t address = 0;
    std::uint32_t file = 0;
    int line = 0;
  };

  std::optional<SourceLine> line_of(const Row& row, std::uint64_t address) const;

  std::vector<std::string> m_files;
  std::vector<Row> m_rows;  // by address
};

}  // namespace warpfit::read
