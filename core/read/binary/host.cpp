#include "core/read/binary/host.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/read/binary/elf.hpp"
#include "core/read/binary/search.hpp"
#include "core/read/binary/windows.hpp"
#include "core/read/limits.hpp"
#include "core/util/error.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

constexpr std::uint64_t k_max_table_bytes = std::uint64_t{64} << 20U;  // a million sections

enum class Content { data, machine_code, fatbins, relocatable_fatbins };

struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  Content content = Content::data;
};

Content content_of(const elf::Section& section, std::string_view from_name) {
  constexpr std::uint64_t k_flag_executable = 4;
  if (elf::is_name(from_name, ".nv_fatbin")) {
    return Content::fatbins;
  }
  if (elf::is_name(from_name, "__nv_relfatbin")) {
    return Content::relocatable_fatbins;
  }
  return (section.flags & k_flag_executable) != 0 ? Content::machine_code : Content::data;
}

// The sections of a host ELF file that are not plain data, in the order of the file.
std::vector<Range> special_ranges(const Region& file, std::string_view header) {
  constexpr std::uint32_t k_type_with_content = 1;
  const std::uint64_t offset = elf::table_offset(header);
  if (offset == 0) {
    return {};
  }
  Buffer table_buffer;
  Buffer names_buffer;
  const auto first = elf::section_at(file.read(offset, elf::k_section_bytes, table_buffer), 0);
  const std::uint64_t count = elf::section_count(header, first);
  const auto table =
      file.read(offset, std::min(count * elf::k_section_bytes, k_max_table_bytes), table_buffer);
  const auto strings = elf::section_at(table, elf::names_index(header, first));
  const auto names = file.read(strings.offset, std::min(strings.size, k_max_table_bytes), names_buffer);
  std::vector<Range> ranges;
  for (std::uint64_t i = 0; i < count; ++i) {
    const elf::Section section = elf::section_at(table, i);
    const Content content = content_of(section, elf::from_name(names, section.name));
    if (content != Content::data && section.type == k_type_with_content && section.size > 0) {
      ranges.push_back(
          {section.offset, section.offset + file.part(section.offset, section.size).size(), content});
    }
  }
  std::ranges::sort(ranges, {}, &Range::begin);
  return ranges;
}

// A cubin does not state its size. Most end with their tables, but some have their sections after those.
struct CubinExtent {
  std::uint64_t tables_end = 0;
  std::uint64_t size = 0;  // may be too large, since a section for shared memory has a size and no bytes
};

// Nullopt for bytes that only look like the start of a cubin, as the blank header that a compiler keeps for
// the files that it writes.
std::optional<CubinExtent> cubin_extent(const Region& from_start) {
  constexpr std::uint64_t k_segment_bytes = 56;
  Buffer header_buffer;
  const std::string_view header = from_start.read_up_to(0, elf::k_header_bytes, header_buffer);
  if (!elf::is_cubin(header)) {
    return std::nullopt;
  }
  if (header.size() < elf::k_header_bytes) {
    throw Damage("it is cut short");
  }
  const std::uint64_t table = elf::table_offset(header);
  if (table < elf::k_header_bytes || elf::section_header_size(header) != elf::k_section_bytes) {
    return std::nullopt;
  }
  Buffer buffer;
  const auto first = elf::section_at(from_start.read(table, elf::k_section_bytes, buffer), 0);
  const std::string_view sections = from_start.read(
      table, std::min(elf::section_count(header, first) * elf::k_section_bytes, k_max_table_bytes), buffer);
  // The table of segments is not needed, and may be incomplete: CuPy stores a cubin without its last byte.
  const std::uint64_t segments_end = std::min(
      elf::segments_offset(header) + elf::segment_count(header) * k_segment_bytes, from_start.size());
  const std::uint64_t tables_end = std::max(table + sections.size(), segments_end);
  std::uint64_t size = tables_end;
  for (std::uint64_t i = 0; i < sections.size() / elf::k_section_bytes; ++i) {
    const elf::Section section = elf::section_at(sections, i);
    if (section.offset >= table && lies_within(section.offset, section.size, from_start.size())) {
      size = std::max(size, section.offset + section.size);
    }
  }
  return CubinExtent{tables_end, size};
}

class CodeFinder {
 public:
  CodeFinder(const Region& file, const Room& room) : m_file(file), m_room(room) {}

  Layout find() {
    try {
      Buffer buffer;
      const std::string_view header = m_file.read_up_to(0, elf::k_header_bytes, buffer);
      if (elf::is_cubin(header)) {
        add_bare_cubin(m_file);
      } else {
        search_host(ranges_of(header));
      }
    } catch (const Damage& damage) {
      lose(fmt::format("the rest was skipped, because {}", damage.what()));
    }
    return std::move(m_layout);
  }

 private:
  void lose(std::string clause) {
    if (m_layout.losses.size() <= k_max_warnings) {
      m_layout.losses.push_back(std::move(clause));
    }
  }

  void add(FoundCode code) {
    for (std::size_t i = 0; i < std::max<std::size_t>(code.fatbin.entries.size(), 1); ++i) {
      m_room.take(0);
    }
    m_layout.found.push_back(std::move(code));
  }

  void add_bare_cubin(const Region& cubin) {
    add({.fatbin = {.entries = {{.stored = cubin, .unpacked_bytes = cubin.size()}}}, .is_bare_cubin = true});
  }

  std::vector<Range> ranges_of(std::string_view header) {
    if (header.starts_with(k_fatbin_magic)) {
      return {{0, m_file.size(), Content::fatbins}};
    }
    if (header.starts_with(elf::k_magic) && header.size() < elf::k_header_bytes) {
      throw Damage("it is cut short");
    }
    if (is_truncated_windows_file(m_file)) {
      lose("it is cut short, so kernels may be missing");
    }
    try {
      return elf::is_64_bit(header) ? special_ranges(m_file, header) : std::vector<Range>();
    } catch (const Damage&) {
      lose("its section table is cut short or damaged, so kernels may be missing");
      return {};
    }
  }

  // Libraries keep device code in other sections as well, so everything but machine code is searched. That
  // also serves the formats whose sections are not read, such as those of Windows.
  void search_host(const std::vector<Range>& ranges) {
    m_is_linked = std::ranges::count(ranges, Content::fatbins, &Range::content) > 0;
    std::uint64_t at = 0;
    for (const Range& range : ranges) {
      check_budget();
      if (range.begin >= at) {
        search({at, range.begin});
        search(range);
        at = range.end;
      }
    }
    search({at, m_file.size()});
  }

  void search(const Range& range) {
    if (range.content == Content::machine_code) {
      return;
    }
    const Region bytes = m_file.part(range.begin, range.end - range.begin);
    const bool holds_only_fatbins = range.content != Content::data;
    Search starts(bytes);
    for (std::uint64_t at = 0; at < bytes.size();) {
      const std::uint64_t found = starts.next(k_fatbin_start, at);
      if (!holds_only_fatbins) {
        search_for_cubins(range.begin + at, range.begin + found);
      } else if (found > at && !starts.is_padding(at, found)) {
        lose(fmt::format("{} bytes at offset {} were skipped, because they are no fatbin that warpfit knows",
                         grouped(static_cast<Int>(found - at)), range.begin + at));
      }
      if (found == bytes.size()) {
        break;
      }
      Fatbin fatbin = read_fatbin(bytes.part(found, bytes.size() - found));
      at = found + fatbin.size;
      if (!holds_only_fatbins && !fatbin.is_plausible) {
        continue;
      }
      if (!fatbin.damage.empty()) {
        lose(fmt::format("the rest of the fatbin at offset {} was skipped, because {}", range.begin + found,
                         fatbin.damage));
        at = starts.next(k_fatbin_start, at);
      }
      add({.fatbin = std::move(fatbin),
           .is_linker_input = m_is_linked && range.content == Content::relocatable_fatbins});
    }
  }

  // Programs that load cubins themselves keep them as plain arrays, and CuPy's cache puts a hash before each.
  void search_for_cubins(std::uint64_t begin, std::uint64_t end) {
    const Region gap = m_file.part(begin, end - begin);
    Search starts(gap);
    for (std::uint64_t at = starts.next(elf::k_magic_64_bit, 0); at < gap.size();) {
      const Region rest = m_file.part(begin + at, m_file.size() - begin - at);
      std::optional<CubinExtent> extent;
      try {
        extent = cubin_extent(rest);
      } catch (const Damage&) {
        lose(fmt::format("the cubin at offset {} was skipped, because it is cut short or damaged",
                         begin + at));
      }
      if (extent) {
        add_bare_cubin(rest.part(0, extent->size));
      }
      at = starts.next(elf::k_magic_64_bit, at + (extent ? extent->tables_end : 1));
    }
  }

  Region m_file;
  Room m_room;
  Layout m_layout;

  bool m_is_linked = false;
};

}  // namespace

Layout find_device_code(const Region& file, const Room& room) {
  return CodeFinder(file, room).find();
}

bool is_program(std::string_view first_bytes) {
  using namespace std::string_view_literals;
  constexpr std::string_view k_starts[] = {
      elf::k_magic,       k_fatbin_magic,
      "MZ\x90",            // Windows, linked by Microsoft's or GNU's linker
      "MZx\0"sv,           // and by LLVM's
      "\x64\x86",          // a Windows object for x64,
      "\x64\xaa",          // for Arm,
      "\0\0\xff\xff"sv,    // and with /bigobj
      "\xcf\xfa\xed\xfe",  // macOS
  };
  return std::ranges::any_of(k_starts,
                             [&](std::string_view start) { return first_bytes.starts_with(start); });
}

bool shows_device_code(std::string_view first_bytes) {
  const std::size_t elf_start = first_bytes.find(elf::k_magic_64_bit);
  const bool shows_cubin = elf_start != npos && elf::is_cubin(first_bytes.substr(elf_start));
  return shows_cubin || first_bytes.find(k_fatbin_start) != npos;
}

}  // namespace warpfit::read
