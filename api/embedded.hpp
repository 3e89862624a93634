#pragma once

// The files that the executable carries within it, so that it needs none beside it.

#include <span>
#include <string_view>

namespace warpfit {

// A file that cmake/Embed.cmake compiled into the executable.
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

// server/routes/schemas.json
std::span<const EmbeddedFile> schema_files();

// The files of web/.
std::span<const EmbeddedFile> web_files();

// The library of watch/, alone.
std::span<const EmbeddedFile> watch_files();

}  // namespace warpfit
