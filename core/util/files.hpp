#pragma once

// Small files that are read or written whole: rules, baselines, profiles, recordings, a token. Each function
// throws InputError, naming `field`, the file and the cause. Builds, which are large, go through read/.

#include <string>
#include <string_view>

namespace warpfit {

// "-" is standard input. A file of more than `most_bytes` is a LimitError.
std::string read_file(const std::string& field, const std::string& path, std::size_t most_bytes);

// As read_file, but a longer file is cut.
std::string read_file_start(const std::string& field, const std::string& path, std::size_t most_bytes);

// The file that writing to `path` makes or replaces: absolute, and with every link followed.
std::string write_target(const std::string& field, const std::string& path);

// Finds out before a long check, and leaves nothing behind.
void require_writable(const std::string& field, const std::string& path);

// The file has either its old content or all of the new, and keeps its mode. A link stays a link. A pipe or a
// device such as /dev/null is written to directly.
void replace_file(const std::string& field, const std::string& path, std::string_view content);

}  // namespace warpfit
