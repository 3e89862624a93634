#pragma once

// The call that failed, as the driver's log and compute-sanitizer name it, and the function that made it,
// from compute-sanitizer's backtrace. clue_reader.hpp adds both to a Symptom, as the captures `call` and
// `caller`.

#include <optional>
#include <string_view>

namespace warpfit::diagnose {

// "cuLaunchKernel". Empty where the line names none, or one that only hands on an earlier call's error.
std::string_view failed_call_in(std::string_view line);

// Whether a backtrace follows this line.
bool is_sanitizers_error(std::string_view line);

// For the lines after such an error: the first function that is not CUDA's own. That is the kernel itself,
// unless the compiler inlined its stub. Nullopt where the backtrace goes on, and empty where it has ended.
std::optional<std::string_view> caller_in(std::string_view line);

}  // namespace warpfit::diagnose
