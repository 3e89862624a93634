#pragma once

// What `run` says while its program runs, and afterwards.

#include "api/run/run.hpp"

namespace warpfit::cli {

void print_incident(const api::Incident& incident);

// `saved_as` is empty where no file was saved.
void print_answer(const api::RunAnswer& answer, bool full, const std::string& saved_as);

}  // namespace warpfit::cli
