#pragma once

// The cubins, fatbins and PTX texts that a program loads, on their way to the watcher.

#include <climits>

#include "watch/driver.hpp"

namespace warpfit::watch {

struct Image {
  Id id;  // 0 where it is not known
  // A fatbin of the runtime's, which stays in place while it is loaded. A library registers thousands and
  // uses a few, so each is sent only once it matters.
  const void* unsent;
};

// The program or library that has this address: null for none, and empty for the program.
const char* file_at(const void* address);

// The path for what file_at gave.
struct FileName {
  explicit FileName(const char* file);
  char text[PATH_MAX] = {};
};

// After a call that loaded `bytes`, or tried to. `caller` is an address in the code that made the call.
Image image_from_memory(const void* bytes, Result result, const void* caller);
Image image_from_file(const char* path);

void send_if_unsent(const Image& image);

}  // namespace warpfit::watch
