#include "api/run/reporter.hpp"

namespace warpfit::api {

Reporter::Reporter(Lab& lab, std::function<void(const Incident&)> on_incident)
    : m_finder(lab), m_on_incident(std::move(on_incident)), m_thread([this] { work(); }) {}

Reporter::~Reporter() {
  {
    const std::lock_guard lock(m_mutex);
    m_is_closing = true;
  }
  m_changed.notify_one();
  m_thread.join();
}

bool Reporter::add(Sighting failure) {
  constexpr std::size_t k_most_waiting = 20'000;
  const std::lock_guard lock(m_mutex);
  if (m_waiting.size() == k_most_waiting) {
    return false;
  }
  m_waiting.push_back(std::move(failure));
  m_changed.notify_one();
  return true;
}

void Reporter::work() {
  for (;;) {
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return !m_waiting.empty() || m_is_closing; });
    if (m_waiting.empty()) {
      return;
    }
    const Sighting failure = std::move(m_waiting.front());
    m_waiting.pop_front();
    lock.unlock();
    std::optional<Incident> incident;
    try {
      incident = m_finder.find(failure);
    } catch (const std::exception& error) {
      incident = Incident{.kind = failure.event.kind,
                          .headline = "A call failed with error " + std::to_string(failure.event.result),
                          .cause = std::string("It could not be explained: ") + error.what()};
    }
    if (incident) {
      m_on_incident(*incident);
    }
  }
}

}  // namespace warpfit::api
