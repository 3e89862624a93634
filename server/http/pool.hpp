#pragma once

// A thread for each connection. cpp-httplib's own pool has a fixed size in Debian's version, so that a few
// idle connections starve all others.

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>

#include "server/http/connection.hpp"

namespace warpfit::http {

class Pool {
 public:
  // `attend` serves a connection to its end, and must not throw.
  Pool(std::size_t most_threads, std::function<void(Connection&)> attend)
      : m_most_threads(most_threads), m_attend(std::move(attend)) {}
  // Waits for the connections to end.
  ~Pool();

  // Where there can be no further thread, the connection that has waited longest gives way. Gives false,
  // and leaves `socket` alone, where all are busy.
  bool add(Descriptor& socket);

 private:
  bool start_thread();
  bool dismiss_longest_waiting();
  void work();

  std::size_t m_most_threads;
  std::function<void(Connection&)> m_attend;

  std::mutex m_mutex;  // guards all that follows
  std::condition_variable m_changed;
  std::condition_variable m_all_ended;
  std::list<Connection> m_queued;
  std::list<Connection> m_attended;
  std::size_t m_threads = 0;
  bool m_is_closing = false;
};

}  // namespace warpfit::http
