#include "core/read/source.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "core/util/decode.hpp"
#include "core/util/error.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

constexpr std::size_t k_head_bytes = std::size_t{64} << 10U;

std::FILE* open_for_reading(const std::string& path) {
  if (path == "-") {
    return fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "rb");
  }
  return std::fopen(path.c_str(), "rbe");
}

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != 0 ? folder : "/tmp";
}

}  // namespace

Source::Source(const std::string& path, std::string name) : m_name(std::move(name)) {
  m_file.reset(open_for_reading(path));
  struct stat status {};
  if (!m_file || fstat(fileno(m_file.get()), &status) != 0) {
    fail("opened");
  }
  // Standard input may be a file that is partly read already, and the files of /proc claim to be empty.
  const int descriptor = fileno(m_file.get());
  const off_t start = S_ISREG(status.st_mode) ? lseek(descriptor, 0, SEEK_CUR) : -1;
  if (start >= 0 && start < status.st_size) {
    m_region = Region(descriptor, static_cast<std::uint64_t>(start),
                      static_cast<std::uint64_t>(status.st_size - start));
  } else {
    m_stream = [this](char* room, std::size_t size) {
      const std::size_t count = std::fread(room, 1, size, m_file.get());
      if (std::ferror(m_file.get()) != 0) {
        fail("read");
      }
      return count;
    };
  }
  m_head = read_piece(k_head_bytes);
}

Source::Source(Region bytes, std::string name) : m_name(std::move(name)), m_region(bytes) {
  m_head = read_piece(k_head_bytes);
}

Source::Source(Stream stream, std::string name) : m_name(std::move(name)), m_stream(std::move(stream)) {
  m_head = read_piece(k_head_bytes);
}

void Source::fail(std::string_view action) const {
  const std::string reason = std::generic_category().message(errno);
  throw InputError("", fmt::format("'{}' cannot be {}: {}.", m_name, action, reason));
}

std::string_view Source::read_piece(std::size_t size) {
  if (!is_stream()) {
    const std::string_view piece = m_region.read_up_to(m_position, size, m_buffer);
    m_position += piece.size();
    return piece;
  }
  char* bytes = m_buffer.room_for(size);
  std::size_t done = 0;
  while (done < size && !m_stream_ended) {
    check_budget();
    const std::size_t count = m_stream(bytes + done, size - done);
    m_stream_ended = count == 0;
    done += count;
  }
  return {bytes, done};
}

std::string_view Source::next(std::size_t piece_bytes) {
  if (!std::exchange(m_head_given, true)) {
    return m_head;
  }
  return read_piece(piece_bytes);
}

void Source::start_over(Region bytes) {
  m_stream = nullptr;
  m_region = bytes;
  m_position = m_head.size();
  m_head_given = false;
}

Source::File Source::open_spool(const std::string& folder) const {
  std::string path = (folder.empty() ? temporary_folder() : folder) + "/warpfit-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) {
    fail("copied to a temporary file");
  }
  unlink(path.c_str());
  return {fdopen(descriptor, "wb"), std::fclose};
}

void Source::spool(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), m_spool.get()) != bytes.size() ||
      std::fflush(m_spool.get()) != 0) {
    fail("copied to a temporary file");
  }
}

bool Source::keep_stream(std::uint64_t max_bytes, std::size_t max_memory_bytes, const Options& options) {
  if (m_head.size() < k_head_bytes) {
    start_over(Region(m_head));
    return true;
  }
  std::uint64_t size = 0;
  for (std::string_view piece = next(); !piece.empty(); piece = next()) {
    size += piece.size();
    if (size > max_bytes) {
      return false;
    }
    if (size <= max_memory_bytes) {
      m_memory += piece;
      continue;
    }
    if (!m_spool) {
      m_spool = open_spool(options.spool_folder);
      spool(std::exchange(m_memory, {}));
    }
    spool(piece);
  }
  start_over(m_spool ? Region(fileno(m_spool.get()), 0, size) : Region(m_memory));
  return true;
}

Region Source::whole(const Options& options) {
  if (is_stream() && !keep_stream(options.max_spooled_bytes, 0, options)) {
    throw LimitError(
        "", fmt::format("'{}' is larger than the limit of {} for a file in a pipe or an archive.", m_name,
                        size_text(options.max_spooled_bytes)));
  }
  return m_region;
}

// A stream is measured first, since a string that grows as it goes needs three times its size.
std::string Source::text(std::uint64_t max_bytes, const Options& options) {
  constexpr std::size_t k_small_text_bytes = std::size_t{16} << 20U;
  const auto require = [&](bool fits) {
    if (!fits) {
      throw LimitError("", fmt::format("'{}' is larger than the limit of {} for PTX or JSON.", m_name,
                                       size_text(max_bytes)));
    }
  };
  if (is_stream()) {
    require(keep_stream(max_bytes, k_small_text_bytes, options));
  }
  require(size() <= max_bytes);
  std::string decoded;
  decoded.reserve(size());
  Decoder decoder;
  for (std::string_view piece = next(); !piece.empty(); piece = next()) {
    const std::string_view more = decoder.feed(piece);
    require(decoded.size() + more.size() <= max_bytes);
    decoded += more;
  }
  decoded += decoder.finish();
  start_over(m_region);
  return decoded;
}

}  // namespace warpfit::read
