#include "core/read/binary/line_table.hpp"

#include <elfutils/libdw.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <memory>
#include <unordered_map>

#include "core/read/bytes.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

// libdw reads only ELF files. One with nothing but this section spares it the cubin, which may be huge, and
// whatever else a stranger has put there.
std::string elf_file_of(std::string_view debug_line) {
  struct Start {
    Elf64_Ehdr file;
    Elf64_Shdr sections[3];
    char names[32];
  };
  const Start start{
      .file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               .e_type = ET_EXEC,
               .e_machine = EM_CUDA,
               .e_version = EV_CURRENT,
               .e_shoff = offsetof(Start, sections),
               .e_ehsize = sizeof(Elf64_Ehdr),
               .e_shentsize = sizeof(Elf64_Shdr),
               .e_shnum = 3,
               .e_shstrndx = 1},
      .sections =
          {{},
           {.sh_type = SHT_STRTAB, .sh_offset = offsetof(Start, names), .sh_size = sizeof(Start::names)},
           {.sh_name = 1, .sh_type = SHT_PROGBITS, .sh_offset = sizeof(Start), .sh_size = debug_line.size()}},
      .names = "\0.debug_line"};
  std::string file(sizeof(Start), 0);
  std::memcpy(file.data(), &start, sizeof(Start));
  return file.append(debug_line);
}

// libdw copies a directory's name for each file in it, so a small table with a long one could take gigabytes.
void require_short_directories(std::string_view units) {
  constexpr std::size_t k_longest_directory = 1024;
  constexpr std::size_t k_opcode_base_at = 14;
  while (!units.empty()) {
    const std::string_view unit = slice(units, 0, sizeof(std::uint32_t) + u32(units, 0), "its line table");
    units.remove_prefix(unit.size());
    if (const int version = u16(unit, sizeof(std::uint32_t)); version != 2 && version != 3) {
      throw Damage("its line table is of a DWARF version that ptxas is not known to write");
    }
    // The directories follow the opcodes' lengths, and an empty name ends them.
    for (std::size_t at = k_opcode_base_at + u8(unit, k_opcode_base_at); u8(unit, at) != 0;) {
      const std::size_t length = unit.substr(at, k_longest_directory).find('\0');
      if (length == std::string_view::npos) {
        throw Damage("its line table names a directory that is too long");
      }
      at += length + 1;
    }
  }
}

[[noreturn]] void refuse_line_table() {
  throw Damage(std::string("its line table cannot be read (") + dwarf_errmsg(-1) + ")");
}

}  // namespace

LineTable::LineTable(std::string_view debug_line) {
  require_short_directories(debug_line);
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  std::string file = elf_file_of(debug_line);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(file.data(), file.size()), elf_end);
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr),
                                                           dwarf_end);
  if (!dwarf) {
    refuse_line_table();
  }
  std::unordered_map<const char*, std::uint32_t> file_places;
  Dwarf_CU* unit = nullptr;
  for (Dwarf_Off offset = 0;;) {
    Dwarf_Lines* lines = nullptr;
    std::size_t count = 0;
    const int status =
        dwarf_next_lines(dwarf.get(), offset, &offset, &unit, nullptr, nullptr, &lines, &count);
    if (status < 0) {
      refuse_line_table();
    }
    if (status > 0) {
      break;
    }
    for (std::size_t i = 0; i < count; ++i) {
      check_budget();
      Dwarf_Line* line = dwarf_onesrcline(lines, i);
      const char* name = dwarf_linesrc(line, nullptr, nullptr);
      Row row;
      bool is_end = false;
      dwarf_lineendsequence(line, &is_end);
      if (name == nullptr || is_end || dwarf_lineaddr(line, &row.address) != 0 ||
          dwarf_lineno(line, &row.line) != 0) {
        continue;
      }
      const auto [place, is_new] = file_places.try_emplace(name, static_cast<std::uint32_t>(m_files.size()));
      if (is_new) {
        m_files.emplace_back(name, strnlen(name, PATH_MAX));
      }
      row.file = place->second;
      m_rows.push_back(row);
    }
  }
  std::ranges::stable_sort(m_rows, {}, &Row::address);
}

std::optional<SourceLine> LineTable::line_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(m_rows, address, {}, &Row::address);
  return after == m_rows.begin() ? std::nullopt : line_of(*std::prev(after), address);
}

std::optional<SourceLine> LineTable::first_line_of(std::uint32_t section) const {
  const std::uint64_t start = code_address(section, 0);
  const auto first = std::ranges::lower_bound(m_rows, start, {}, &Row::address);
  return first == m_rows.end() ? std::nullopt : line_of(*first, start);
}

std::optional<SourceLine> LineTable::line_of(const Row& row, std::uint64_t address) const {
  const bool is_in_same_section = row.address >> 32U == address >> 32U;
  if (!is_in_same_section || row.line <= 0) {
    return std::nullopt;
  }
  return SourceLine{m_files[row.file], row.line};
}

}  // namespace warpfit::read
