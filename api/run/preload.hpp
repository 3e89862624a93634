#pragma once

// Gets the library of watch/ into a program. The executable carries it, so nothing need be installed beside
// it.

#include <string>
#include <vector>

namespace warpfit::api {

// This process's environment, with the library preloaded and told of the watcher's socket. Throws InputError
// where there is no folder to load it from.
std::vector<std::string> watching_environment(const std::string& socket_name);

}  // namespace warpfit::api
