#pragma once

// Streams the objects in a JSON file's lists, one at a time, for chrome_trace.hpp. A trace can have
// gigabytes, so no tree of it is built, and nothing is kept but the members that were asked for.

#include <functional>
#include <span>
#include <string_view>

#include "core/read/json/values.hpp"
#include "core/read/readers.hpp"

namespace warpfit::read {

// `list` is the top-level key of the object's list, and empty where the whole file is one list. `record` has
// the wanted members, and those of the object's "args" in a member of that name.
using RecordHandler = std::function<void(std::string_view list, const Json& record)>;

// A wanted member is a plain value, or the first few of a list. Throws Damage, after handing on every whole
// record before it.
void read_json_records(const InputFile& file, const Collector& collector,
                       std::span<const std::string_view> wanted_keys, const RecordHandler& handle);

}  // namespace warpfit::read
