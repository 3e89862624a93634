#pragma once

// `curl -d @FILE` removes a file's line ends, where `curl --data-binary @FILE` keeps them. A log is then one
// line, of which a reader finds a kernel or two and misses the rest.

#include <string_view>

#include "server/routes/route.hpp"

namespace warpfit::server {

constexpr std::string_view k_line_ends_hint =
    "The upload has no line ends. If it was sent with curl -d, which removes them, use --data-binary @FILE.";

enum class LineEnds {
  kept,
  none,     // as in a short message, or in a small binary by chance
  removed,  // text that is too long to have been one line
};

LineEnds line_ends_of(const Request& request);

// For a route whose answer would look complete. Throws InputError where they were removed.
void require_line_ends(const Request& request);

}  // namespace warpfit::server
