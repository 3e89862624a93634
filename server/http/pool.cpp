#include "server/http/pool.hpp"

#include <system_error>
#include <thread>

namespace warpfit::http {
namespace {

constexpr std::chrono::seconds k_life_of_spare_thread{10};
// Spare threads take turns, so under steady traffic none would ever reach the end of its life, and those of
// one burst would keep their memory for good.
constexpr std::size_t k_most_spare_threads = 32;

}  // namespace

Pool::~Pool() {
  std::unique_lock lock(m_mutex);
  m_is_closing = true;
  m_changed.notify_all();
  m_all_ended.wait(lock, [this] { return m_threads == 0; });
}

bool Pool::add(Descriptor& socket) {
  const std::lock_guard lock(m_mutex);
  const bool has_spare_thread = m_threads > m_attended.size() + m_queued.size();
  if (!has_spare_thread && !start_thread() && !dismiss_longest_waiting()) {
    return false;
  }
  m_queued.emplace_back(std::move(socket));
  m_changed.notify_one();
  return true;
}

bool Pool::start_thread() {
  if (m_threads == m_most_threads) {
    return false;
  }
  try {
    std::thread([this] { work(); }).detach();
  } catch (const std::system_error&) {
    return false;  // the machine's own limit on threads is lower
  }
  ++m_threads;
  return true;
}

bool Pool::dismiss_longest_waiting() {
  Connection* longest = nullptr;
  Clock::time_point earliest = Clock::time_point::max();
  for (std::list<Connection>* connections : {&m_attended, &m_queued}) {
    for (Connection& connection : *connections) {
      if (const auto since = connection.waiting_since(); since && *since < earliest) {
        longest = &connection;
        earliest = *since;
      }
    }
  }
  if (longest != nullptr) {
    longest->dismiss();
  }
  return longest != nullptr;
}

void Pool::work() {
  std::unique_lock lock(m_mutex);
  for (;;) {
    m_changed.wait_for(lock, k_life_of_spare_thread, [this] { return !m_queued.empty() || m_is_closing; });
    if (m_queued.empty()) {
      break;
    }
    const auto connection = m_queued.begin();
    m_attended.splice(m_attended.end(), m_queued, connection);
    lock.unlock();
    m_attend(*connection);
    lock.lock();
    m_attended.erase(connection);
    if (m_threads > m_attended.size() + m_queued.size() + k_most_spare_threads) {
      break;
    }
  }
  if (--m_threads == 0) {
    m_all_ended.notify_one();
  }
}

}  // namespace warpfit::http
