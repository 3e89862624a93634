#pragma once

// The bytes of one input, from its start: a file, a pipe, memory, or a member that an archive is unpacking.
// Every reader takes one, and so need not know which it is.

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/read/options.hpp"
#include "core/read/region.hpp"

namespace warpfit::read {

// Throws InputError where the system refuses, and passes on what a stream throws.
class Source {
 public:
  // Fills the start of the room that it is given, and returns how much; 0 at the end.
  using Stream = std::function<std::size_t(char* room, std::size_t size)>;

  Source(const std::string& path, std::string name);
  Source(Region bytes, std::string name);
  Source(Stream stream, std::string name);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  const std::string& name() const { return m_name; }
  bool is_stream() const { return m_stream != nullptr; }
  std::uint64_t size() const { return m_region.size(); }  // 0 for a stream

  // The first bytes, enough to tell the format by.
  std::string_view head() const { return m_head; }

  // The content piece by piece, the head first; empty at the end. A piece lasts until the next call.
  std::string_view next(std::size_t piece_bytes = std::size_t{256} << 10U);

  // The next two take the place of next(). After either, next() starts at the beginning, so that another
  // reader can try. Both throw LimitError.

  // The content for reading in any order. A stream is first copied to a temporary file, which has no name.
  Region whole(const Options& options);
  // The content as UTF-8, for PTX and JSON.
  std::string text(std::uint64_t max_bytes, const Options& options);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  std::string_view read_piece(std::size_t size);
  void start_over(Region bytes);
  // Makes a stream readable again: in memory up to `max_memory_bytes`, and else in a temporary file. False
  // where it is longer than `max_bytes`.
  bool keep_stream(std::uint64_t max_bytes, std::size_t max_memory_bytes, const Options& options);
  void spool(std::string_view bytes);
  File open_spool(const std::string& folder) const;
  [[noreturn]] void fail(std::string_view action) const;

  std::string m_name;
  File m_file{nullptr, std::fclose};
  File m_spool{nullptr, std::fclose};
  std::string m_memory;
  Stream m_stream;  // null where the bytes are m_region
  bool m_stream_ended = false;
  Region m_region{std::string_view("")};
  std::uint64_t m_position = 0;
  std::string m_head;
  bool m_head_given = false;
  Buffer m_buffer;
};

}  // namespace warpfit::read
