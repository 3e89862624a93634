#pragma once

// Guards toml++, which recurses once for each part of a dotted key, and searches a list of all tables for
// each new one. It cannot be interrupted either, so the text is measured before the library sees it.

#include <string_view>

namespace warpfit::check {

// Throws InputError, with `name` and the line, where UTF-8 text is deeper or has more tables than any rules
// file needs. Whether it is TOML at all is left to the library.
void require_toml_within_limits(std::string_view text, std::string_view name);

}  // namespace warpfit::check
