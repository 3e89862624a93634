#pragma once

// A log is read by the phrases that tools print, wherever in a line they stand. Any prefix is thereby
// ignored, and a paste that has lost its line breaks reads as before. This finds the phrases; log_reader.cpp
// hands each to the reader of its tool.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/read/origin.hpp"

namespace warpfit::read {

enum class Phrase {
  // ptxas and nvlink
  entry,
  properties,
  frame,
  used,
  unbounded_stack,
  compiler_command,
  linker_command,
  // cuobjdump
  fatbin_elf,
  fatbin_ptx,
  arch,
  code_version,
  ptxas_options,
  resource_usage,
  function,
  resources,
  // deviceQuery
  device,
  capability,
  driver_version,
  multiprocessors,
  // Nsight Compute
  launch_header,
  summary_gpu,
  metric,
  csv_header,
};

// A phrase with the text around it.
struct Statement {
  Phrase phrase;
  std::string_view before;  // from the end of the previous phrase
  std::string_view whole;   // from this phrase to the next, or to the end of the line
  std::string_view after;   // the same without the phrase
};

// Replaces the contents of `statements`.
void find_statements(std::string_view line, std::vector<Statement>& statements);

// Where a statement stands.
struct Place {
  const Location* file = nullptr;
  Int line = 0;
  std::string_view job;
  bool unfinished = false;  // the input ends within this line

  Location location() const { return file->at_line(line); }
  std::string text() const { return location().text(); }  // build.log:12
};

// The longest name that is kept.
constexpr std::size_t k_max_log_name_bytes = 64 * 1024;

}  // namespace warpfit::read
