#include "core/read/binary/spills.hpp"

#include "core/read/bytes.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

struct Annotation {
  std::uint32_t kind;
  std::uint32_t offset;
};
constexpr std::uint32_t k_annotation_of_spill = 1;

enum class Access { other, local_store, local_load, shared };

struct Instruction {
  Access access = Access::other;
  unsigned width_code = 0;
};

Instruction volta_instruction(std::string_view bytes) {
  const unsigned width_code = (u8(bytes, 9) >> 1U) & 7U;  // bits 73 to 75
  switch (u16(bytes, 0) & 0xfffU) {
    case 0x387: return {Access::local_store, width_code};
    case 0x983: return {Access::local_load, width_code};
    case 0x388:
    case 0x984: return {Access::shared, width_code};
    default: return {};
  }
}

Instruction maxwell_instruction(std::string_view bytes) {
  const unsigned top = u16(bytes, 6);
  switch (top & ~7U) {
    case 0xef50: return {Access::local_store, top & 7U};
    case 0xef40: return {Access::local_load, top & 7U};
    default: return {};
  }
}

class MachineCode {
 public:
  MachineCode(std::string_view bytes, model::Encoding encoding)
      : m_bytes(bytes), m_is_volta(encoding == model::Encoding::volta), m_step(m_is_volta ? 16 : 8) {}

  Instruction at(std::size_t offset) const {
    if (!lies_within(offset, m_step, m_bytes.size())) {
      return {};
    }
    return m_is_volta ? volta_instruction(m_bytes.substr(offset))
                      : maxwell_instruction(m_bytes.substr(offset));
  }

  // A list's size has 16 bits and wraps. The list is in the code's order, so one that is cut short lacks
  // 8,192 instructions or more, all after its last.
  bool has_unlisted_after(std::size_t last_offset, bool lists_shared) const {
    constexpr std::size_t k_least_if_cut = (std::size_t{1} << 16U) / sizeof(Annotation);
    if ((m_bytes.size() - last_offset) / m_step < k_least_if_cut) {
      return false;
    }
    check_budget();
    std::size_t count = 0;
    for (std::size_t offset = last_offset; offset < m_bytes.size(); offset += m_step) {
      const Access access = at(offset).access;
      if (access != Access::other && (lists_shared || access != Access::shared)) {
        ++count;
      }
    }
    return count >= k_least_if_cut;
  }

 private:
  std::string_view m_bytes;
  bool m_is_volta;
  std::size_t m_step;
};

}  // namespace

std::optional<std::vector<Spill>> decode_spills(std::string_view annotations, std::string_view code,
                                                model::Encoding encoding) {
  constexpr int k_bytes_by_width_code[] = {1, 1, 2, 2, 4, 8, 16, 0};
  if (encoding == model::Encoding::unknown || annotations.size() % sizeof(Annotation) != 0) {
    return std::nullopt;
  }
  const MachineCode machine_code(code, encoding);
  std::vector<Spill> spills;
  bool lists_shared = false;
  std::size_t last_offset = 0;
  for (std::size_t at = 0; at < annotations.size(); at += sizeof(Annotation)) {
    const auto annotation = load<Annotation>(annotations, at);
    const Instruction instruction = machine_code.at(annotation.offset);
    const int bytes = k_bytes_by_width_code[instruction.width_code];
    // Another kind may have another size, and then nothing after it can be read.
    if (annotation.kind != k_annotation_of_spill || instruction.access == Access::other || bytes == 0) {
      return std::nullopt;
    }
    last_offset = annotation.offset;
    if (instruction.access == Access::local_store) {
      spills.push_back({.offset = annotation.offset, .store_bytes = bytes});
    } else if (instruction.access == Access::local_load) {
      spills.push_back({.offset = annotation.offset, .load_bytes = bytes});
    } else {
      lists_shared = true;
    }
  }
  if (machine_code.has_unlisted_after(last_offset, lists_shared)) {
    return std::nullopt;
  }
  return spills;
}

}  // namespace warpfit::read
