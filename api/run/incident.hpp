#pragma once

// A call of the program's that failed, with its cause and the way out.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api/lab/lab.hpp"
#include "api/run/watched_launch.hpp"
#include "core/model/advice.hpp"

namespace warpfit::api {

struct Incident {
  watch::EventKind kind = watch::EventKind::launch;
  std::string headline;  // what failed, and the driver's error
  std::string facts;     // the library, the GPU and the figures
  std::string cause;
  std::string_view certainty;  // proven, likely or possible; empty where `cause` only says what is known
  std::string difference;      // between the driver's result and the model's
  std::vector<model::Advice> advice;
  bool fails_run = true;  // false for an opt-in or a start of the driver, which a program can do without
  bool is_by_model = false;
};

// Tells of each different failure once. A grid of 70,000 and one of 70,001 are the same failure.
class IncidentFinder {
 public:
  // The lab loads failing PTX once more, for the compiler's log.
  explicit IncidentFinder(Lab& lab) : m_lab(lab) {}

  std::optional<Incident> find(const Sighting& failure);

 private:
  bool is_new(const Sighting& failure, std::string_view subject, std::string_view cause);
  std::optional<Incident> of_launch(const Sighting& failure);
  std::optional<Incident> of_opt_in(const Sighting& failure);
  std::optional<Incident> of_load(const Sighting& failure);
  std::optional<Incident> of_call(const Sighting& failure);

  Lab& m_lab;
  SightingReader m_reader;
  std::set<std::string> m_told;
  std::set<std::pair<const StoredImage*, int>> m_failed_images;
  bool m_node_was_blamed = false;
};

// "scale<4>", or "An unknown kernel".
std::string title_of(const read::Kernel& kernel);

// "block 256, grid 4x4, 32 registers and 0 bytes of shared memory"
std::string figures_text(const model::Launch& launch);

}  // namespace warpfit::api
