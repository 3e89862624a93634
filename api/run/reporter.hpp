#pragma once

// Explains failures on a thread of its own. Reading a large image, compiling PTX or a blocked terminal would
// otherwise keep the receiver from listening, and so hold the program up.

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "api/run/incident.hpp"

namespace warpfit::api {

class Reporter {
 public:
  Reporter(Lab& lab, std::function<void(const Incident&)> on_incident);
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  // Waits until all is told.
  ~Reporter();

  // False where too many are waiting.
  bool add(Sighting failure);

 private:
  void work();

  IncidentFinder m_finder;
  std::function<void(const Incident&)> m_on_incident;

  std::mutex m_mutex;  // guards the next three
  std::condition_variable m_changed;
  std::deque<Sighting> m_waiting;
  bool m_is_closing = false;

  std::thread m_thread;
};

}  // namespace warpfit::api
