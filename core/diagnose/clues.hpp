#pragma once

// What a text says beside its kernels' figures: its errors, and hints at the GPU, the driver and the build.
// clue_reader.hpp fills this in, and a Situation holds it.

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnose/build_flags.hpp"
#include "core/diagnose/catalogue.hpp"
#include "core/diagnose/pattern.hpp"
#include "core/diagnose/printed_launch.hpp"
#include "core/diagnose/toolkits.hpp"
#include "core/read/origin.hpp"
#include "core/read/source/source_code.hpp"

namespace warpfit::diagnose {

// An error of the catalogue, as it stands in the text.
struct Symptom {
  const Entry* entry = nullptr;
  Captures captures;
  read::Location location;
  std::string line;                     // cut short if it is long
  bool by_number = false;               // the text has its number, and none of its wordings
  bool by_old_number = false;           // and that is the number from before CUDA 10.1
  std::optional<PrintedLaunch> launch;  // from the error's line or the next
};

// Whether it was the opt-in that failed, as opposed to the launch.
bool is_from_opt_in(const Symptom& symptom);

struct Clues {
  std::vector<Symptom> symptoms;  // each different one once, and only the first few of a kind
  std::size_t symptoms_left_out = 0;
  std::string unknown_error;    // the first line that reports an error of no known wording
  std::string unloaded_kernel;  // the first that the driver's log says it could not load
  BuildFlags flags;
  read::SourceCode code;
  std::set<std::string> gpu_names;
  std::set<model::Capability> capabilities;
  std::optional<std::pair<model::Target, model::Target>> torch_range;  // PyTorch's oldest and newest target
  std::set<CudaVersion> drivers;
  std::set<CudaVersion> drivers_by_branch;  // less sure, as a compatibility package can raise them
  std::set<CudaVersion> toolkits;
  std::optional<Int> constant_bytes;  // of the largest module
  bool reports_success = false;
  bool lists_fatbin = false;  // cuobjdump's listing, which shows every target

  // Merges the symptom with an earlier report of the same error, where it can.
  void add_symptom(Symptom symptom);
};

}  // namespace warpfit::diagnose
