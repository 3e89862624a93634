#include "core/read/binary/cubin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/model/architecture.hpp"
#include "core/read/binary/elf.hpp"
#include "core/read/limits.hpp"
#include "core/util/work_budget.hpp"

// NVIDIA does not document this format. docs/inspect.md says how these rules were checked.
namespace warpfit::read {
namespace {

constexpr std::uint32_t k_type_symbols = 2;
constexpr std::uint32_t k_type_long_indexes = 18;
constexpr std::uint32_t k_type_attributes = 0x70000000;
constexpr std::uint32_t k_type_compatibility = 0x70000086;

constexpr int k_newest_abi = 8;
constexpr unsigned k_symbol_is_entry = 0x10;  // in a symbol's `other`

// Some bits of a header's field.
struct BitField {
  unsigned lowest = 0;
  unsigned count = 0;

  int in(std::uint64_t field) const { return static_cast<int>((field >> lowest) & ((1U << count) - 1)); }
};

// How the flags of the file's header name the target.
struct TargetBits {
  BitField number;
  BitField is_specific;  // sm_NNa
};
constexpr TargetBits k_target_before_abi_8{.number = {0, 8}, .is_specific = {11, 1}};
constexpr TargetBits k_target_since_abi_8{.number = {8, 8}, .is_specific = {3, 1}};

// Older cubins keep these two in the header of a kernel's code section.
constexpr BitField k_barriers_in_flags{20, 5};
constexpr BitField k_registers_in_info{24, 8};

enum class Attribute : std::uint8_t {
  max_threads = 0x05,
  specific_target = 0x09,  // in .nv.compat, which has its own numbers
  required_threads = 0x10,
  frame_size = 0x11,
  stack_size = 0x12,
  parameter_bytes = 0x19,
  registers = 0x2f,
  cluster = 0x3d,
  barriers = 0x4c,
};

// What a record has after its attribute. `sized` is the 16-bit length of a payload that follows.
enum class RecordFormat : std::uint8_t { no_value = 1, byte_value = 2, short_value = 3, sized = 4 };

struct RecordHead {
  RecordFormat format;
  Attribute attribute;
  std::uint16_t value;
};
static_assert(sizeof(RecordHead) == 4);

struct Record {
  Attribute attribute;
  int value = 0;
  std::string_view payload;
};

Record record_at(std::string_view records, std::size_t at) {
  const auto head = load<RecordHead>(slice(records, at, sizeof(RecordHead), "an attribute"), 0);
  switch (head.format) {
    case RecordFormat::byte_value: return {head.attribute, static_cast<std::uint8_t>(head.value), {}};
    case RecordFormat::no_value:
    case RecordFormat::short_value: return {head.attribute, head.value, {}};
    case RecordFormat::sized:
      return {head.attribute, head.value,
              slice(records, at + sizeof(RecordHead), head.value, "an attribute")};
  }
  throw Damage("an attribute has an unknown format");
}

template <typename Visit>
void for_each_record(std::string_view records, Visit visit) {
  // A record costs less than a check.
  constexpr std::size_t k_records_between_checks = 4096;
  std::size_t count = 0;
  for (std::size_t at = 0; at < records.size();) {
    if (++count % k_records_between_checks == 0) {
      check_budget();
    }
    const Record record = record_at(records, at);
    visit(record);
    at += sizeof(RecordHead) + record.payload.size();
  }
}

// The `index`th of the 32-bit numbers that the bytes consist of.
std::uint32_t word_at(std::string_view bytes, std::size_t index) {
  return u32(bytes, index * sizeof(std::uint32_t));
}

model::Dim3 shape_of(std::string_view payload) {
  const model::Dim3 shape{word_at(payload, 0), word_at(payload, 1), word_at(payload, 2)};
  if (shape.volume() == 0) {
    throw Damage("a kernel has bounds of zero threads or blocks");
  }
  return shape;
}

class CubinReader {
 public:
  CubinReader(std::string_view bytes, const Room& room)
      : m_bytes(bytes), m_room(room), m_unread_bytes(bytes.size()) {
    if (!elf::is_cubin(bytes)) {
      throw Damage("it is not a cubin");
    }
    if (bytes.size() < elf::k_header_bytes) {
      throw Damage("it is cut short");
    }
    if (!elf::is_64_bit(bytes)) {
      throw Damage("32-bit cubins are not supported");
    }
    const std::uint64_t offset = elf::table_offset(bytes);
    const auto first = elf::section_at(slice(bytes, offset, elf::k_section_bytes, "its section table"), 0);
    m_section_count = elf::section_count(bytes, first);
    m_section_table = slice(bytes, offset, m_section_count * elf::k_section_bytes, "its section table");
    m_section_names = content(section(elf::names_index(bytes, first)));
    m_relocatable = elf::is_relocatable(bytes);
  }

  Build read() {
    read_target();
    read_symbols();
    for (std::uint64_t i = 0; i < m_section_count && !m_result.kernels.empty(); ++i) {
      read_section(section(i));
    }
    return std::move(m_result);
  }

 private:
  // For each symbol or section, its kernel's index in the result.
  using KernelIndexes = std::vector<std::uint32_t>;
  static constexpr std::uint32_t k_no_kernel = std::numeric_limits<std::uint32_t>::max();

  elf::Section section(std::uint64_t index) const {
    if (index >= m_section_count) {
      throw Damage("it refers to a section that it does not have");
    }
    return elf::section_at(m_section_table, index);
  }

  std::string_view content(const elf::Section& header) const {
    return slice(m_bytes, header.offset, header.size, "a section");
  }

  // Real names and attributes do not overlap. Without this, a small file could have them read a million
  // times.
  std::string_view read_once(std::string_view part) {
    if (part.size() > m_unread_bytes) {
      throw Damage("its sections overlap");
    }
    m_unread_bytes -= part.size();
    return part;
  }

  void read_target() {
    const int abi = u8(m_bytes, elf::k_abi_version_at);
    const std::uint32_t flags = u32(m_bytes, elf::k_flags_at);
    const bool since_abi_8 = abi >= 8;
    const TargetBits bits = since_abi_8 ? k_target_since_abi_8 : k_target_before_abi_8;
    m_target.capability = model::Capability::from_number(bits.number.in(flags));
    if (m_target.capability.major == 0) {
      throw Damage("its header names no architecture");
    }
    if (abi > k_newest_abi) {
      m_result.warnings.push_back(
          fmt::format("it has cubin ABI {}, and warpfit knows them up to {}, so its figures may be wrong",
                      abi, k_newest_abi));
    }
    if (architecture().has_specific_target && bits.is_specific.in(flags) != 0) {
      m_target.suffix = 'a';
    } else if (since_abi_8) {
      m_target.suffix = suffix_in_sections();
    }
    m_result.add_target({{m_target}});
  }

  const model::Architecture& architecture() const {
    return model::architecture_or_earlier(m_target.capability);
  }

  char suffix_in_sections() {
    for (std::uint64_t i = 0; i < m_section_count; ++i) {
      const elf::Section header = section(i);
      if (header.type == k_type_compatibility) {
        if (marks_specific_target(header)) {
          return 'a';
        }
      } else if (notes_family_target(header)) {
        return 'f';
      }
    }
    return 0;
  }

  bool marks_specific_target(const elf::Section& compatibility) {
    bool is_marked = false;
    for_each_record(read_once(content(compatibility)), [&](const Record& record) {
      is_marked |= record.attribute == Attribute::specific_target && record.value == 1;
    });
    return is_marked;
  }

  // Only the recorded command line tells of a family target.
  bool notes_family_target(const elf::Section& header) {
    if (!elf::is_name(elf::from_name(m_section_names, header.name), ".note.nv.tkinfo")) {
      return false;
    }
    return read_once(content(header)).find(m_target.name() + 'f') != std::string_view::npos;
  }

  std::optional<elf::Section> find_section(std::uint32_t type) const {
    for (std::uint64_t i = 0; i < m_section_count; ++i) {
      if (section(i).type == type) {
        return section(i);
      }
    }
    return std::nullopt;
  }

  void read_symbols() {
    const auto table = find_section(k_type_symbols);
    if (!table) {
      throw Damage("it has no symbol table");
    }
    const std::string_view symbols = content(*table);
    const std::string_view strings = content(section(table->link));
    const auto long_indexes = find_section(k_type_long_indexes);
    m_kernel_of_symbol.assign(symbols.size() / elf::k_symbol_bytes, k_no_kernel);
    m_kernel_of_section.assign(m_section_count, k_no_kernel);
    for (std::size_t i = 0; i < m_kernel_of_symbol.size(); ++i) {
      const elf::Symbol symbol = elf::symbol_at(symbols, i);
      if (!defines_kernel(symbol)) {
        continue;
      }
      std::uint32_t code_index = symbol.section;
      if (code_index == elf::k_long_index && long_indexes) {
        code_index = word_at(content(*long_indexes), i);
      }
      if (const auto name = kernel_name(strings, symbol)) {
        add_kernel(*name, code_index);
        m_kernel_of_symbol[i] = m_kernel_of_section[code_index];
      }
    }
  }

  static bool defines_kernel(const elf::Symbol& symbol) {
    return elf::is_function(symbol) && (symbol.other & k_symbol_is_entry) != 0 && symbol.section != 0;
  }

  // Nullopt, with a loss, where the name is too long.
  std::optional<std::string_view> kernel_name(std::string_view strings, const elf::Symbol& symbol) {
    const std::string_view from = elf::from_name(strings, symbol.name).substr(0, k_max_name_bytes + 1);
    const std::string_view name = read_once(from.substr(0, from.find('\0')));
    if (name.size() > k_max_name_bytes) {
      m_room.take(0);
      m_result.losses.push_back(
          {{},
           fmt::format("a kernel whose name is longer than {} KiB was skipped", k_max_name_bytes / k_kib)});
      return std::nullopt;
    }
    return name;
  }

  void add_kernel(std::string_view name, std::uint32_t code_index) {
    const elf::Section code = section(code_index);
    if (name.empty() || m_kernel_of_section[code_index] != k_no_kernel) {
      throw Damage("its symbol table is damaged");
    }
    m_room.take(name.size());
    m_kernel_of_section[code_index] = static_cast<std::uint32_t>(m_result.kernels.size());
    Kernel& kernel = m_result.kernels.emplace_back();
    kernel.name = name;
    kernel.target = m_target;
    kernel.provisional = m_relocatable;
    // A size of zero has no section or attribute.
    kernel.static_shared_bytes = 0;
    kernel.local_bytes = 0;
    kernel.parameter_bytes = 0;
    // Attributes override these two.
    kernel.barriers = k_barriers_in_flags.in(code.flags);
    if (const int registers = k_registers_in_info.in(code.info); registers != 0) {
      kernel.registers = registers;
    }
  }

  // Null where that symbol or section is no kernel's.
  Kernel* kernel_at(const KernelIndexes& kernels, std::uint32_t index) {
    if (index >= kernels.size() || kernels[index] == k_no_kernel) {
      return nullptr;
    }
    return &m_result.kernels[kernels[index]];
  }

  void read_section(const elf::Section& header) {
    const std::string_view name = elf::from_name(m_section_names, header.name);
    if (header.type == k_type_attributes && elf::is_name(name, ".nv.info")) {
      read_module_attributes(read_once(content(header)));
      return;
    }
    // A kernel's other sections refer to that of its code.
    Kernel* kernel = kernel_at(m_kernel_of_section, header.info);
    if (kernel == nullptr) {
      return;
    }
    if (header.type == k_type_attributes) {
      read_kernel_attributes(read_once(content(header)), *kernel);
    } else if (name.starts_with(".nv.shared.") && !name.starts_with(".nv.shared.reserved.")) {
      kernel->static_shared_bytes = std::max<Int>(size_of(header) - reserved_bytes_in_section(), 0);
    } else if (name.starts_with(".nv.local.")) {
      kernel->local_bytes = size_of(header);
    }
  }

  // The driver's own part, with which a linked kernel's shared section may start.
  Int reserved_bytes_in_section() const {
    const model::Architecture& rules = architecture();
    return !m_relocatable && rules.cubin_counts_reserved ? rules.shared_reserved_bytes : 0;
  }

  static Int size_of(const elf::Section& header) {
    if (header.size > std::numeric_limits<std::uint32_t>::max()) {
      throw Damage("a section has an impossible size");
    }
    return static_cast<Int>(header.size);
  }

  void read_module_attributes(std::string_view records) {
    // Before linking, only a function's own frame is known.
    const Attribute stack = m_relocatable ? Attribute::frame_size : Attribute::stack_size;
    for_each_record(records, [&](const Record& record) {
      if (record.attribute == Attribute::registers) {
        set_figure(record.payload, &Kernel::registers);
      } else if (record.attribute == stack) {
        set_figure(record.payload, &Kernel::stack_bytes);
      }
    });
  }

  // The payload is the index of a function's symbol, and then the figure.
  void set_figure(std::string_view payload, std::optional<Int> Kernel::*figure) {
    constexpr std::uint32_t k_unknown = 0xffffffff;  // as the stack is with recursion
    Kernel* kernel = kernel_at(m_kernel_of_symbol, word_at(payload, 0));
    if (kernel == nullptr) {
      return;
    }
    if (const std::uint32_t value = word_at(payload, 1); value != k_unknown) {
      kernel->*figure = value;
    }
  }

  static void read_kernel_attributes(std::string_view records, Kernel& kernel) {
    for_each_record(records, [&](const Record& record) {
      switch (record.attribute) {
        case Attribute::max_threads: kernel.max_threads = shape_of(record.payload).volume(); break;
        case Attribute::required_threads: kernel.required_threads = shape_of(record.payload); break;
        case Attribute::cluster: kernel.cluster = shape_of(record.payload); break;
        case Attribute::barriers: kernel.barriers = record.value; break;
        case Attribute::parameter_bytes: kernel.parameter_bytes = record.value; break;
        default: break;
      }
    });
  }

  std::string_view m_bytes;
  Room m_room;
  std::size_t m_unread_bytes;
  std::string_view m_section_table;
  std::string_view m_section_names;
  std::uint64_t m_section_count = 0;
  bool m_relocatable = false;
  model::Target m_target;
  KernelIndexes m_kernel_of_symbol;
  KernelIndexes m_kernel_of_section;
  Build m_result;
};

}  // namespace

Build read_cubin(std::string_view bytes, const Room& room) {
  return CubinReader(bytes, room).read();
}

}  // namespace warpfit::read
