#pragma once

// The user's program as a child process that cannot tell it has a parent: it gets warpfit's streams, process
// group and signal settings, and each signal once.

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/util/descriptor.hpp"

namespace warpfit::api {

struct ProgramEnd {
  int status = 0;
  int signal = 0;  // that ended it, or 0
};

class Program {
 public:
  // Call it before any thread is started. The signals that it passes on stay blocked in this process for
  // good. `before_exec` runs in the child. Throws InputError where the program cannot be started.
  Program(std::vector<std::string> command, std::vector<std::string> environment,
          const std::function<void()>& before_exec);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // Is readable when there is something for attend() to do.
  int descriptor() const { return m_signals.get(); }

  // Passes signals on, and gives the end once the program has ended.
  std::optional<ProgramEnd> attend();

 private:
  void start_witness();
  bool witness_got(int signal) const;

  sigset_t m_passed_on{};
  Descriptor m_signals;
  pid_t m_child = -1;
  pid_t m_witness = -1;
  Descriptor m_to_witness;
};

}  // namespace warpfit::api
