#pragma once

// A kernel's spills are also those of the functions that it calls. Without -rdc their code follows the
// kernel's own in its section. With -rdc or -G each has a section, and a call graph tells who calls whom.
// cubin.cpp gathers both here.

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "core/read/binary/line_table.hpp"
#include "core/read/binary/spills.hpp"
#include "core/read/kernel.hpp"

namespace warpfit::read {

// The functions of one cubin, each known by the section of its code.
class Functions {
 public:
  // Every function's symbol, in the order of the table. `offset` is not 0 for one in another's section.
  void add_symbol(std::uint32_t symbol, std::uint32_t section, std::uint64_t offset);
  // Nullopt where they are not known. A function that is not given has none.
  void set_spills(std::uint32_t section, std::optional<std::vector<Spill>> spills);
  void set_call_graph(std::string_view records) { m_call_graph = records; }

  // Gives the kernel its spills where all are known, and with `lines` its source map. Call this last.
  void describe(std::uint32_t section, const LineTable* lines, Kernel& kernel);

 private:
  struct FunctionSymbol {
    std::uint32_t index = 0;
    std::uint32_t section = 0;
    std::uint64_t offset = 0;
  };

  void read_calls();
  // The sections that have spills, or may have, among this one and those that it reaches.
  std::vector<std::uint32_t> spilling_from(std::uint32_t section);

  std::vector<FunctionSymbol> m_symbols;
  std::map<std::uint32_t, std::optional<std::vector<Spill>>> m_spills;
  std::string_view m_call_graph;

  // These are made only for a cubin that spills.
  bool m_has_read_calls = false;
  std::multimap<std::uint32_t, std::uint32_t> m_callees;
  std::map<std::uint32_t, std::uint64_t> m_own_code_bytes;  // of sections that hold callees too
};

}  // namespace warpfit::read
