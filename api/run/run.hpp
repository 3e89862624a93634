#pragma once

// `warpfit run`: which kernels did a program launch, which failed and why, and would they launch on other
// GPUs? It runs a program, so it has no route.

#include <functional>

#include "api/context.hpp"
#include "api/query/fields.hpp"
#include "api/run/incident.hpp"
#include "api/run/program.hpp"
#include "api/run/summary.hpp"
#include "core/check/rules.hpp"

namespace warpfit::api {

struct RunInput {
  std::vector<std::string> command;
  std::function<void()> before_exec;  // in the child
  // While the program runs, on a thread of its own, for each different failure up to k_most_incidents.
  std::function<void(const Incident&)> on_incident;
};

constexpr Int k_most_incidents = 50;

// The recorded launches on a GPU that the user named.
struct Outlook {
  std::string gpu;
  check::Verdict verdict;
};

struct RunAnswer {
  ProgramEnd end;
  bool something_failed = false;  // a launch or a load
  Int incidents = 0;
  Int failed_loads = 0;
  Int processes = 0;                              // that used the driver
  std::vector<std::string> with_unseen_refusals;  // files; see watch/runtime.hpp
  std::vector<RunRow> rows;
  std::vector<std::string> differences;  // launches that ran against the model, one for each kernel
  read::Build recording;                 // its losses and warnings are those of the run
  std::vector<Outlook> outlooks;

  bool fails_elsewhere() const;
};

const FieldSpecs& run_fields();

// Throws InputError for a bad field, and where the program cannot be started.
RunAnswer answer_run(const RunInput& input, const Fields& fields, Context& context);

}  // namespace warpfit::api
