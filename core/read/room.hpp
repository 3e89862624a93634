#pragma once

// How many more records may be kept, and how much text in them. The Collector holds the room of the whole
// input. It lends each reader a copy, so that a file is refused at the limit and not once it is in memory.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/read/options.hpp"
#include "core/read/origin.hpp"

namespace warpfit::read {

class Room {
 public:
  // The room that an input starts with. `what` is a literal, for the message.
  explicit Room(const Options& options = {}, std::string_view what = "kernels");

  // A copy for records that will each hold `location`.
  Room at(const Location& location) const;
  // A copy that no record has taken from yet.
  Room for_other(std::string_view what) const;

  // Both throw LimitError.
  void take(std::size_t text_bytes);  // for one record
  void take_text(std::size_t bytes);

  void give_back(std::size_t text_bytes);
  void give_back_text(std::size_t bytes) { m_bytes -= bytes; }

  // See Options::limits_follow_size.
  void grow_with_input(std::uint64_t bytes);

  std::size_t max_records() const { return m_max_records; }
  std::size_t max_text_bytes() const;

 private:
  [[noreturn]] void refuse() const;

  std::string_view m_what;
  std::size_t m_ceiling;  // which m_max_records grows to
  std::size_t m_max_records;
  std::size_t m_location_bytes = 0;
  std::size_t m_records = 0;
  std::size_t m_bytes = 0;
};

}  // namespace warpfit::read
