#pragma once

// Where a kernel stands in its source, as a build with -lineinfo records it.

#include <optional>
#include <string>
#include <vector>

#include "core/util/numbers.hpp"

namespace warpfit::read {

struct SourceLine {
  std::string file;  // as the compiler knew it
  Int line = 0;

  std::string text() const { return file + ":" + std::to_string(line); }
  auto operator<=>(const SourceLine&) const = default;
};

struct SpillLine {
  SourceLine at;
  Int store_bytes = 0;
  Int load_bytes = 0;
};

struct SourceMap {
  std::optional<SourceLine> definition;
  std::vector<SpillLine> spills;  // the largest first

  std::size_t text_bytes() const {
    std::size_t bytes = definition ? definition->file.size() : 0;
    for (const SpillLine& each : spills) {
      bytes += sizeof(each) + each.at.file.size();
    }
    return bytes;
  }
};

}  // namespace warpfit::read
