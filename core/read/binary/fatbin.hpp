#pragma once

// A fatbin holds the cubins and PTX texts of one translation unit, each possibly compressed. host.hpp finds
// fatbins in a file; this lists and unpacks their entries, for cubin.hpp and ptx.hpp to read.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/read/build.hpp"
#include "core/read/region.hpp"

struct ZSTD_DCtx_s;

namespace warpfit::read {

// The magic number, the version and the size of the header.
constexpr std::string_view k_fatbin_start{"\x50\xed\x55\xba\x01\x00\x10\x00", 8};
constexpr std::string_view k_fatbin_magic = k_fatbin_start.substr(0, 4);

enum class Packing { none, lz4, zstd };

// One cubin or PTX text in a fatbin, not yet unpacked.
struct Entry {
  BuiltCode built;
  Region stored;
  Packing packing = Packing::none;
  std::uint64_t unpacked_bytes = 0;
  Region header{""};  // for PTX it ends in the options that the driver is to compile with, as text
};

// The -maxrregcount among a PTX entry's options.
std::optional<Int> maxrregcount_of(const Entry& entry);

struct Fatbin {
  std::vector<Entry> entries;
  bool has_link_time_code = false;  // LTO-IR, which has no figures
  bool has_unknown_code = false;
  std::uint64_t size = 0;     // with the header; up to the damage, where there is some
  std::string damage;         // why the rest could not be read, or empty
  bool is_plausible = false;  // false where the first bytes are likely chance
};

// Reads the headers of the fatbin that `bytes` starts with.
Fatbin read_fatbin(const Region& bytes);

// Keeps its buffers from one entry to the next, so each thread needs its own.
class Unpacker {
 public:
  // The result lasts until the next call. Throws Damage.
  std::string_view unpack(const Entry& entry);

 private:
  std::string_view unpack_zstd(std::string_view stored, std::uint64_t unpacked_bytes);
  std::string_view unpack_lz4(std::string_view stored, std::uint64_t unpacked_bytes);

  Buffer m_stored;
  Buffer m_unpacked;
  std::shared_ptr<ZSTD_DCtx_s> m_zstd;
};

}  // namespace warpfit::read
