#pragma once

// The records of a cubin's .nv.info sections. cubin.cpp takes a kernel's figures from them. A read beyond the
// bytes given throws Damage.

#include <cstdint>
#include <string_view>

#include "core/read/bytes.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {

enum class Attribute : std::uint8_t {
  max_threads = 0x05,
  specific_target = 0x09,  // in .nv.compat, which has its own numbers
  required_threads = 0x10,
  frame_size = 0x11,
  stack_size = 0x12,
  parameter_bytes = 0x19,
  register_cap = 0x1b,
  registers = 0x2f,
  toolkit = 0x37,
  cluster = 0x3d,
  barriers = 0x4c,
  annotations = 0x55,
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

inline Record record_at(std::string_view records, std::size_t at) {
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
inline std::uint32_t word_at(std::string_view bytes, std::size_t index) {
  return u32(bytes, index * sizeof(std::uint32_t));
}

}  // namespace warpfit::read
