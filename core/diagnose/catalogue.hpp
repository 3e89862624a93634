#pragma once

// Every error that warpfit explains. A new one is one Entry, in the catalogue_*.cpp of its stage; pattern.hpp
// has the syntax of wordings and messages, and clue_reader.hpp finds the wordings in a text.

#include <string_view>
#include <vector>

#include "core/diagnose/diagnosis.hpp"

namespace warpfit::diagnose {

// The numbers of the errors that the reasoning treats apart.
constexpr int k_error_invalid_value = 1;
constexpr int k_error_invalid_configuration = 9;
constexpr int k_error_unsupported_ptx_version = 222;

// When an error comes.
enum class Stage {
  build,
  load,
  launch,
  warning,
  elsewhere,  // a CUDA error that is none of warpfit's business, known only so as to say so
};

// One cause that the error can have. Where the model or the build's targets decide a cause of that name,
// their verdict takes the lead's place.
struct Lead {
  std::string_view cause;
  Certainty certainty;
  std::string_view message;
  std::vector<model::Advice> advice;  // words only; like the message, they are templates
};

// Some captures have a meaning. `kernel` names the kernel. `registers`, `block` and `dynamic_shared` become
// part of the launch. `bytes`, `system` and `limit` give `total` and `excess`.
struct Entry {
  std::string_view error;  // its usual wording
  Stage stage;
  std::vector<std::string_view> wordings;  // the fullest first
  std::vector<Lead> leads;                 // the likeliest first
  int number = 0;
  int old_number = 0;               // before CUDA 10.1
  std::string_view common_wording;  // one that other software prints too, so the line must speak of CUDA
  std::string_view remark;          // for the notes
  bool is_drivers_reason = false;   // a line of the driver's log, which says why it returns an error
};

const std::vector<Entry>& catalogue();

// The parts of the catalogue, one file each.
std::vector<Entry> build_errors();
std::vector<Entry> load_errors();
std::vector<Entry> launch_errors();
std::vector<Entry> driver_log_reasons();
std::vector<Entry> warnings();

}  // namespace warpfit::diagnose
