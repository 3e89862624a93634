#pragma once

// Rewrites kernels' launch bounds and register caps in PTX, and adds the pragma for spills to shared memory.

#include <map>
#include <string>
#include <string_view>

#include "core/check/tuning.hpp"

namespace warpfit::api {

using PtxEdits = std::map<std::string, check::Choice, std::less<>>;  // by the kernel's name

std::string edited_ptx(std::string_view ptx, const PtxEdits& edits);

}  // namespace warpfit::api
