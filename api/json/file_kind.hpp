#pragma once

// Tells the JSON files that warpfit saves from each other and from all else, so that a command replaces only
// a file of the kind that it writes.

#include <string_view>

namespace warpfit::api {

// What `inspect --json` prints serves as a baseline, and so counts as one.
enum class FileKind { blank, baseline, profile, recording, other };

// From the first bytes, in any text encoding. Damage after the members that show the kind does not hide it:
// saving again is the way to mend a baseline that a merge has left in conflict.
FileKind kind_of_file(std::string_view start);

}  // namespace warpfit::api
