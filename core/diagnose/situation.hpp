#pragma once

// Everything that the user handed over: the fields that they stated, and the Build and the Clues that
// gather.hpp read from their files. What they state wins over what their files say.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnose/clues.hpp"
#include "core/diagnose/diagnosis.hpp"
#include "core/read/build.hpp"

namespace warpfit::diagnose {

struct Situation {
  Clues clues;
  read::Build build;

  std::optional<model::Gpu> gpu;
  std::optional<Int> sm_count;
  std::optional<CudaVersion> driver;
  std::optional<CudaVersion> toolkit;
  std::string kernel_pattern;
  model::StatedLaunch stated;

  std::vector<model::Gpu> gpus_in_text;  // one for each architecture; filled by infer_unstated()

  bool has_symptom(Stage stage) const;
  // Whether one of the errors in the text can have this cause.
  bool suspects(std::string_view cause) const;
  // What was built, by the best evidence in the input. There are several where its commands differ.
  std::vector<TargetList> target_lists() const;
};

// Takes the GPU, the driver and the toolkit from the text where they were not stated and the text names just
// one, and drops the kernels that the pattern or compute-sanitizer's report leaves out. Throws InputError if
// the pattern matches none.
void infer_unstated(Situation& situation, Diagnosis& diagnosis);

}  // namespace warpfit::diagnose
