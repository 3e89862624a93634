// The catalogue's errors from loading code onto a GPU. load_check.cpp and driver_check.cpp decide between
// their leads.

#include "core/diagnose/catalogue.hpp"

namespace warpfit::diagnose {
namespace {

using enum Certainty;

Lead no_code_lead() {
  return {
      "no_code_for_gpu",
      likely,
      "The build probably has no cubin for this GPU and no PTX that the driver can compile for it.",
      {{"Rebuild with this GPU's target, or install a package that was built for it. Packages for CUDA 13 "
        "start at compute capability 7.5, so older GPUs need one for CUDA 12."}}};
}

Lead jit_lead(Certainty certainty) {
  return {
      "jit_failed",
      certainty,
      "The driver may have failed to compile the PTX, as it can with a very large kernel, above all a -G "
      "build, or with one that is over a limit of this GPU.",
      {{"Get the JIT's error log: load the module with cuModuleLoadDataEx and CU_JIT_ERROR_LOG_BUFFER, or "
        "run ptxas on the PTX for this GPU."},
       {"Build without -G, if it is on; -lineinfo keeps line numbers."},
       {"Load a cubin for this GPU in place of the PTX, which needs no JIT."}}};
}

Lead other_library_lead() {
  return {
      "other_library",
      possible,
      "The error may come from code that is not in this input, such as another library in the process or a "
      "stale object file.",
      {{"Find the failing call with CUDA_LAUNCH_BLOCKING=1, and explain the library that it belongs to."}}};
}

std::vector<Entry> missing_code_errors() {
  return {
      {.error = "no kernel image is available for execution on the device",
       .stage = Stage::load,
       .wordings = {"no kernel image is available", "cudaerrornokernelimagefordevice", "no_binary_for_gpu",
                    "no binary for gpu"},
       .leads = {no_code_lead(),
                 jit_lead(possible),
                 {"out_of_memory_at_load",
                  possible,
                  "There may have been too little free device memory to load the module.",
                  {{"Check cuMemGetInfo before the load, and load modules before large allocations."}}},
                 {"driver_fault",
                  possible,
                  "The driver itself may be at fault.",
                  {{"Try another driver version."}}},
                 {"address_size_mismatch",
                  possible,
                  "32-bit device code in a 64-bit program, or the reverse, gives the same error.",
                  {{"Check that nvcc's --machine matches the program."}}},
                 other_library_lead()},
       .number = 209,
       .old_number = 48,
       .remark =
           "Error 209 normally means that loading the module failed, even when it surfaces at a launch. A "
           "later synchronize can still report success."},
      {.error = "invalid device function",
       .stage = Stage::load,
       .wordings = {"invalid device function", "cudaerrorinvaliddevicefunction"},
       .leads =
           {no_code_lead(),
            {"not_a_kernel",
             possible,
             "The pointer may not be a kernel's, or code built with -rdc may not have been device-linked.",
             {{"Pass the __global__ function itself, and link -rdc objects with nvcc."}}},
            other_library_lead()},
       .number = 98,
       .old_number = 8},
      {.error = "not compatible with the current PyTorch installation",
       .stage = Stage::load,
       .wordings = {"not compatible with the current pytorch install",
                    "not compatible with the current pytorch installation",
                    "pytorch no longer supports this gpu"},
       .leads =
           {no_code_lead(),
            {"code_compiled_out",
             likely,
             "PyTorch has no cubin for this GPU. Its PTX may load, but is for an older GPU, so kernels that "
             "depend on the target can be missing.",
             {{"Install a PyTorch build that lists this GPU's capability."}}}}},
      {.error = "kernel was built for another target",
       .stage = Stage::load,
       .wordings = {"but was built for sm{#built}"},
       .leads =
           {{"code_compiled_out",
             proven,
             "The code loaded, but it was compiled for sm_{built}, where __CUDA_ARCH__ leaves this kernel's "
             "body out. The driver's JIT cannot bring it back.",
             {{"Rebuild with a target that the kernel supports, or install a package that was built for "
               "this GPU."}}}}},
  };
}

std::vector<Entry> driver_errors() {
  return {
      {.error = "the provided PTX was compiled with an unsupported toolchain",
       .stage = Stage::load,
       .wordings = {"ptx was compiled with an unsupported toolchain", "cudaerrorunsupportedptxversion",
                    "unsupported_ptx_version"},
       .leads =
           {{"ptx_too_new",
             likely,
             "No cubin fitted the GPU, so the driver tried PTX from a toolkit that is newer than itself. One "
             "minor version is enough, and the error can surface in an unrelated call.",
             {{"Update the driver, or build with a toolkit no newer than the \"CUDA Version\" of "
               "nvidia-smi."},
              {"Or build a cubin for this GPU, which needs no JIT."}}},
            other_library_lead()},
       .number = k_error_unsupported_ptx_version},
      {.error = "unsupported PTX version",
       .stage = Stage::load,
       .wordings = {"unsupported .version {ptx}; current version is {known}"},
       .leads =
           {{"ptx_too_new",
             proven,
             "The PTX is version {ptx}[[, from CUDA {ptx_cuda}]], and the ptxas or driver that read it knows "
             "only up to {known}[[, from CUDA {known_cuda}]].",
             {{"Update that driver or ptxas[[ to CUDA {ptx_cuda} or later]], or make the PTX with an older "
               "toolkit[[: CUDA {known_cuda} at most]]."}}}}},
      {.error = "CUDA driver version is insufficient for CUDA runtime version",
       .stage = Stage::load,
       .wordings = {"driver version is insufficient", "cudaerrorinsufficientdriver",
                    "nvidia driver on your system is too old"},
       .leads =
           {{"driver_too_old",
             likely,
             "The driver is older than the program's CUDA runtime allows.",
             {{"Update the driver, or use a build for the \"CUDA Version\" that nvidia-smi shows."}}},
            {"driver_missing",
             possible,
             "The runtime says the same where it finds no driver at all, as in a container without the GPU.",
             {{"Check that nvidia-smi works where the program runs. Docker needs --gpus all."}}}},
       .number = 35},
      {.error = "a PTX JIT compilation failed",
       .stage = Stage::load,
       .wordings = {"ptx jit compilation failed", "cudaerrorinvalidptx", "cuda_error_invalid_ptx"},
       .leads = {jit_lead(likely),
                 {"ptx_too_new",
                  possible,
                  "Drivers before CUDA 11.1 give this error for PTX that is newer than they are.",
                  {{"Update the driver, or build with an older toolkit."}}}},
       .number = 218,
       .old_number = 78},
      {.error = "PTX JIT compilation was disabled",
       .stage = Stage::load,
       .wordings = {"ptx jit compilation was disabled", "cudaerrorjitcompilationdisabled",
                    "jit_compilation_disabled"},
       .leads = {{"jit_disabled",
                  proven,
                  "The driver needed to compile the build's PTX for this GPU, and that is turned off.",
                  {{"Take CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT out of the environment."},
                   {"Or build a cubin for this GPU, which needs no JIT."}}}},
       .number = 223},
      {.error = "device kernel image is invalid",
       .stage = Stage::load,
       .wordings = {"device kernel image is invalid", "cudaerrorinvalidkernelimage",
                    "cuda_error_invalid_image"},
       .leads = {{"driver_too_old",
                  possible,
                  "The code may be from a newer major version of CUDA than the driver.",
                  {{"Update the driver, or build with an older toolkit. Triton brings its own ptxas, which "
                    "TRITON_PTXAS_PATH replaces."}}},
                 {"no_code_for_gpu",
                  possible,
                  "The cubin may be for another GPU.",
                  {{"Rebuild for this GPU, and clear any cache of compiled kernels."}}},
                 {"parameters_too_large",
                  possible,
                  "Through the JIT, kernel arguments that are over the size limit have given this error.",
                  {{"Pass large arguments by pointer."}}},
                 {"image_damaged",
                  possible,
                  "The file may be cut short, or be no cubin, fatbin or PTX.",
                  {{"Check it with 'warpfit inspect'. PTX in memory must end with a zero byte."}}}},
       .number = 200,
       .old_number = 47},
  };
}

}  // namespace

std::vector<Entry> load_errors() {
  std::vector<Entry> entries = missing_code_errors();
  for (Entry& entry : driver_errors()) {
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace warpfit::diagnose
