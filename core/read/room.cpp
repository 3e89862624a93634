#include "core/read/room.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "core/read/limits.hpp"
#include "core/util/error.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {

Room::Room(const Options& options, std::string_view what)
    : m_what(what), m_ceiling(options.max_kernels), m_max_records(options.max_kernels) {
  if (options.limits_follow_size) {
    m_max_records = std::min(m_ceiling, k_kernels_of_any_upload);
  }
}

Room Room::at(const Location& location) const {
  Room room = *this;
  room.m_location_bytes = location.bytes();
  return room;
}

Room Room::for_other(std::string_view what) const {
  Room room = *this;
  room.m_what = what;
  room.m_records = 0;
  room.m_bytes = 0;
  return room;
}

void Room::take(std::size_t text_bytes) {
  check_budget();
  if (++m_records > m_max_records) {
    refuse();
  }
  take_text(text_bytes + m_location_bytes);
}

void Room::take_text(std::size_t bytes) {
  m_bytes += bytes;
  if (m_bytes > max_text_bytes()) {
    refuse();
  }
}

void Room::give_back(std::size_t text_bytes) {
  --m_records;
  give_back_text(text_bytes + m_location_bytes);
}

void Room::grow_with_input(std::uint64_t bytes) {
  m_max_records += std::min<std::uint64_t>(bytes, m_ceiling - m_max_records);
}

std::size_t Room::max_text_bytes() const {
  return m_max_records * k_kib;
}

void Room::refuse() const {
  std::string message =
      fmt::format("The input passes the limit of {} {}, or of {} for their names. ",
                  grouped(static_cast<Int>(m_max_records)), m_what, size_text(max_text_bytes()));
  if (m_max_records < m_ceiling) {
    message += "That is the limit for an upload this small, so send it unpacked.";
  } else {
    message += "Name a gpu, or give fewer files.";
  }
  throw LimitError("", message);
}

}  // namespace warpfit::read
