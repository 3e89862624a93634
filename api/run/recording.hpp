#pragma once

// What `run --save` writes: a Build in the form of `inspect --json`. It has names, figures and the names of
// files without their folders, and is the same for two runs that launch the same.

#include <span>

#include "api/run/watched_launch.hpp"

namespace warpfit::api {

// The kernels, modules and targets of a recording, sorted.
read::Build recorded_build(std::span<const WatchedLaunch> launches);

// With one launch of one target a line.
std::string recording_text(const read::Build& build);

}  // namespace warpfit::api
