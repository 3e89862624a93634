#include "core/diagnose/catalogue.hpp"

namespace warpfit::diagnose {
namespace {

std::vector<Entry> other_errors() {
  return {
      {.error = "a fault in a running kernel",
       .stage = Stage::elsewhere,
       .wordings = {"illegal memory access", "cuda_error_illegal_address", "cudaerrorillegaladdress",
                    "device-side assert", "unspecified launch failure", "cuda_error_launch_failed",
                    "misaligned address", "illegal instruction was encountered"},
       .remark = "The kernel launched and then failed. compute-sanitizer finds the line."},
      {.error = "out of memory",
       .stage = Stage::elsewhere,
       .wordings = {"cuda out of memory", "cuda error: out of memory", "cuda_error_out_of_memory",
                    "cudaerrormemoryallocation"},
       .remark = "This is the GPU's main memory, which neither block size nor occupancy changes."},
  };
}

}  // namespace

const std::vector<Entry>& catalogue() {
  static const std::vector<Entry> all = [] {
    std::vector<Entry> entries;
    for (const auto part :
         {build_errors, load_errors, launch_errors, driver_log_reasons, warnings, other_errors}) {
      for (Entry& entry : part()) {
        entries.push_back(std::move(entry));
      }
    }
    return entries;
  }();
  return all;
}

}  // namespace warpfit::diagnose
