#pragma once

// How much may be read, and what a caller can watch meanwhile.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/read/kernel.hpp"

namespace warpfit::read {

struct Progress {
  std::string_view source;
  std::uint64_t done_bytes = 0;
  std::uint64_t total_bytes = 0;  // of this source; 0 where that is not known
};

// One cubin or PTX text, unpacked, with the kernels that were read from it.
struct Image {
  std::string_view bytes;
  std::span<Kernel> kernels;
  std::optional<Int> maxrregcount;  // that a fatbin tells the driver to compile this PTX with
};

// Is given the bytes of one text, piece by piece.
class TextListener {
 public:
  virtual ~TextListener() = default;
  virtual void feed(std::string_view chunk) = 0;
  virtual void finish() = 0;
};

struct Options {
  // In a large file, unpack only what this GPU would load. The kernels that it cannot load then go unnamed,
  // so leave this out to learn of those. It saves time and is no filter: select.hpp is.
  std::optional<model::Architecture> gpu;
  // One cubin, PTX text or JSON file. A larger fatbin entry is a loss.
  std::uint64_t max_image_bytes = std::uint64_t{1} << 30U;
  // A binary from a pipe or an archive, which is copied to a temporary file. More is a LimitError.
  std::uint64_t max_spooled_bytes = std::uint64_t{64} << 30U;
  // All fatbin entries together, and as much again for all that archives unpack to. More is a LimitError.
  std::uint64_t max_unpacked_bytes = std::uint64_t{64} << 30U;
  // More is a LimitError, as are names of more than 1 KiB for each of this many.
  std::size_t max_kernels = 1'000'000;
  // Lowers max_kernels to k_kernels_of_any_upload and one more for each byte of input, and holds a PTX or
  // JSON file to 1 KiB for each. No real file packs that well, and a tiny one cannot then ask for a huge
  // answer.
  bool limits_follow_size = false;
  // Read the line tables of a build with -lineinfo, into Kernel::source_map.
  bool source_lines = false;
  // Of one cubin. libdw takes about 150 bytes for each row, and a row can take one byte there.
  std::size_t max_line_table_bytes = std::size_t{64} << 20U;
  // Where temporary files go; empty for the system's folder.
  std::string spool_folder;

  // None of these is called by two threads at once.
  std::function<void(const Progress&)> progress;
  std::function<void(const Image&)> each_image;
  // For each text that the user named, and each *.log in a folder or an archive.
  std::function<std::unique_ptr<TextListener>(const Location&)> each_text;
};

// The limits for files that strangers send to a server.
inline Options upload_options() {
  return {.max_image_bytes = std::uint64_t{256} << 20U,
          .max_spooled_bytes = std::uint64_t{2} << 30U,
          .max_unpacked_bytes = std::uint64_t{8} << 30U,
          .max_kernels = 256'000,
          .limits_follow_size = true,
          .max_line_table_bytes = std::size_t{2} << 20U};
}

}  // namespace warpfit::read
