#include "core/read/region.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/read/bytes.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {

char* Buffer::room_for(std::size_t size) {
  if (size > m_size || !m_bytes) {
    m_bytes.reset();
    // Pages cost nothing until they are touched, and fresh ones cost a fault each, so grow in few steps.
    m_size = size < (std::size_t{64} << 20U) ? std::bit_ceil(size) : size;
    m_bytes = std::make_unique_for_overwrite<char[]>(m_size);
  }
  return m_bytes.get();
}

Region Region::part(std::uint64_t offset, std::uint64_t size) const {
  if (!lies_within(offset, size, m_size)) {
    throw Damage("it is cut short");
  }
  Region result = *this;
  result.m_offset += offset;
  result.m_size = size;
  return result;
}

std::string_view Region::read(std::uint64_t offset, std::uint64_t size, Buffer& buffer) const {
  constexpr std::uint64_t k_bytes_between_checks = std::uint64_t{4} << 20U;
  check_budget();
  const std::uint64_t start = part(offset, size).m_offset;
  if (m_descriptor < 0) {
    return {m_memory + start, size};
  }
  char* bytes = buffer.room_for(size);
  for (std::uint64_t done = 0; done < size;) {
    check_budget();
    const ssize_t count = pread(m_descriptor, bytes + done, std::min(size - done, k_bytes_between_checks),
                                static_cast<off_t>(start + done));
    if (count > 0) {
      done += static_cast<std::uint64_t>(count);
    } else if (count == 0) {
      throw Damage("the file shrank while it was read");
    } else if (errno != EINTR) {
      throw Damage("reading failed: " + std::generic_category().message(errno));
    }
  }
  return {bytes, size};
}

std::string_view Region::read_up_to(std::uint64_t offset, std::uint64_t size, Buffer& buffer) const {
  if (offset >= m_size) {
    return {};
  }
  return read(offset, std::min(size, m_size - offset), buffer);
}

}  // namespace warpfit::read
