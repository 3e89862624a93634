#pragma once

// Chooses among a Build's kernels: by what a GPU would load, and by the name that a user typed.

#include <string_view>
#include <vector>

#include "core/model/gpu.hpp"
#include "core/read/build.hpp"
#include "core/read/names/pattern.hpp"

namespace warpfit::read {

// A kernel of the build that the GPU cannot load.
struct MissingKernel {
  Kernel kernel;                   // for one of its targets
  std::vector<model::Code> built;  // what there is instead
  bool certain = false;            // false for a log or a lone cubin, whose build may hold PTX as well

  std::string built_text() const;  // "sm_80 and sm_90"
};

struct Selection {
  // `is_ptx` marks a kernel that the driver has to compile first. A kernel without a target is always here.
  // So is one from a trace or made at run time, which has no registers unless it ran on such a GPU.
  std::vector<Kernel> loaded;
  std::vector<MissingKernel> missing;
};

// The driver picks one target for a whole fatbin. Kernels from elsewhere are picked name by name.
Selection select_for(const Build& build, const model::Gpu& gpu);

// Leaves out PTX of kernels that are also there compiled.
std::vector<Kernel> without_spare_ptx(std::vector<Kernel> kernels);

// Keeps one of the kernels that say the same, as those of a template that several files use.
std::vector<Kernel> without_copies(std::vector<Kernel> kernels);

// Throws InputError, with the names that there are, where there are kernels and `pattern` matches none.
void require_match(const std::vector<Kernel>& kernels, std::string_view pattern);

// For a question about one kernel, whose own name wins over the longer names that hold it. Throws as
// require_match does.
void keep_meant(std::vector<Kernel>& kernels, std::string_view pattern);

}  // namespace warpfit::read
