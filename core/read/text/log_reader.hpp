#pragma once

// The way into this folder. It cuts text into clean lines (lines.hpp), finds the tools' phrases in each
// (statement.hpp), and hands every phrase to the reader of its tool.

#include <memory>
#include <string>
#include <string_view>

#include "core/read/build.hpp"
#include "core/read/room.hpp"

namespace warpfit::read {

// Finds kernels and GPUs in the output of ptxas, nvlink, the JIT, cuobjdump, Nsight Compute and deviceQuery,
// in any mixture and in any encoding that to_utf8 reads. It holds one line at a time and takes linear time.
// No text is an error: what is in doubt stays unknown, with a warning. It throws LimitError as soon as the
// kernels do not fit `room`.
class LogReader {
 public:
  explicit LogReader(Location file, const Room& room = Room());
  LogReader(LogReader&&) noexcept;
  LogReader& operator=(LogReader&&) noexcept;
  ~LogReader();

  // The input may be split anywhere.
  void feed(std::string_view chunk);

  // The names are not demangled yet, and nothing is joined. Call it once.
  Build finish();

 private:
  struct State;
  std::unique_ptr<State> m_state;
};

}  // namespace warpfit::read
