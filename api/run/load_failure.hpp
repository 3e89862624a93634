#pragma once

// Why a program's code did not load. It is the reasoning of `explain`, given the very image, GPU and driver.

#include "api/run/incident.hpp"

namespace warpfit::api {

// Gives `incident` its cause and advice. `build` is what the image holds.
void explain_load(const Sighting& failure, const read::Build& build, Lab& lab, Incident& incident);

}  // namespace warpfit::api
