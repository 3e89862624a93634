#pragma once

// The row for what `inspect --json` and `check --save-baseline` write. api/kernels/saved_form.hpp is the
// writer.

#include <optional>
#include <string_view>

#include "core/read/readers.hpp"
#include "core/read/room.hpp"

namespace warpfit::read {

// Added fields do not raise it.
constexpr int k_format_version = 1;

bool is_saved_build(const Head& head);
bool read_saved_build(const InputFile& file, Collector& collector);

// Nullopt for text that has no format_version. Throws InputError where the text has one, and is damaged or of
// a later version, and LimitError.
std::optional<Build> parse_saved_build(std::string_view text, const Location& location,
                                       const Room& room = Room());

}  // namespace warpfit::read
