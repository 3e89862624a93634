#pragma once

// Explains the reasons in the driver's own log, which catalogue_driver_log.cpp lists. Each is about one call,
// and stands whatever the other figures in the input say. Where a reason has two leads, its figures choose.

#include "core/diagnose/situation.hpp"

namespace warpfit::diagnose {

void explain_refused_launches(const Situation& situation, Diagnosis& diagnosis);

// Comes after check_loading, which can say more where it has the build.
void explain_refused_load(const Situation& situation, Diagnosis& diagnosis);

// Whether the text has the driver's reason for this error, which then needs no leads.
bool has_drivers_reason(const Situation& situation, const Entry& error);

}  // namespace warpfit::diagnose
