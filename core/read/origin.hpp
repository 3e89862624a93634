#pragma once

// Where something was read. This is data: text() makes the form that people see, and nothing parses it back.

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/util/numbers.hpp"

namespace warpfit::read {

struct Location {
  std::string file;                 // as the user named it
  std::vector<std::string> member;  // inside archives, the outermost first
  Int fatbin = 0;                   // counted from 1 where the file or member has several; otherwise 0
  Int line = 0;                     // counted from 1 in a log; otherwise 0

  Location inside(std::string_view member_name) const;
  Location at_line(Int number) const;
  Location whole_file() const { return {file, member}; }
  // The same for all of Triton's files for one kernel, which differ only in their endings.
  Location without_ending() const;

  // The name of the innermost member, or else of the file.
  const std::string& innermost() const { return member.empty() ? file : member.back(); }

  std::string text() const;  // build.log:12, lib.a(member.o)#2

  // The memory that a copy takes beyond its own size.
  std::size_t bytes() const;

  auto operator<=>(const Location&) const = default;
};

enum class OriginKind {
  cubin,
  ptx,
  listing,       // cuobjdump's
  compiler_log,  // ptxas's
  linker_log,    // nvlink's, whose figures are final
  profile,       // Nsight Compute's
  triton,        // the metadata beside a cubin
  source_code,
  trace,      // a timeline of PyTorch, XLA or Nsight Systems
  recording,  // of `warpfit run`
};
// Whether it tells of code that ran, and of its launches, without holding that code.
constexpr bool is_profiler(OriginKind kind) {
  return kind == OriginKind::profile || kind == OriginKind::trace || kind == OriginKind::recording;
}
std::string_view name_of(OriginKind kind);
std::optional<OriginKind> find_origin_kind(std::string_view name);

struct Origin {
  OriginKind kind = OriginKind::cubin;
  Location location;

  bool operator==(const Origin&) const = default;
};

// A file's name without its ending. Triton gives one to a kernel's cubin, PTX and metadata.
std::string_view stem_of(std::string_view name);

}  // namespace warpfit::read
