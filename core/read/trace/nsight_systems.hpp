#pragma once

// The row for the database that `nsys export --type sqlite` writes. database.hpp reads its tables, and
// timeline.hpp adds up the launches.

#include "core/read/readers.hpp"

namespace warpfit::read {

bool is_database(const Head& head);

// False for a database of another program.
bool read_nsight_systems(const InputFile& file, Collector& collector);

}  // namespace warpfit::read
