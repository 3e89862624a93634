#include "server/http/connection.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>

#include "server/http/address.hpp"

namespace warpfit::http {
namespace {

constexpr std::size_t k_buffer_bytes = 65536;
constexpr Clock::time_point k_not_waiting = Clock::time_point::max();

}  // namespace

Connection::Connection(Descriptor socket)
    : m_socket(std::move(socket)), m_address(peer_address(m_socket.get())) {}

Connection::Arrival Connection::receive(const TimeLimit& limit, int alarm) {
  m_input.erase(0, std::exchange(m_used, 0));
  while (wait_for(POLLIN, limit, alarm)) {
    char bytes[k_buffer_bytes];
    const ssize_t count = recv(m_socket.get(), bytes, sizeof bytes, MSG_DONTWAIT);
    if (count > 0) {
      m_input.append(bytes, static_cast<std::size_t>(count));
      return Arrival::bytes;
    }
    if (count == 0 || errno != EAGAIN) {
      return Arrival::end;
    }
  }
  return Arrival::nothing;
}

void Connection::release_memory() {
  constexpr std::size_t k_kept_bytes = 8192;
  if (m_input.capacity() + m_output.capacity() > k_kept_bytes) {
    m_input.erase(0, std::exchange(m_used, 0)).shrink_to_fit();
    m_output.shrink_to_fit();
  }
}

bool Connection::send(std::string_view bytes, const TimeLimit& limit) {
  if (!bytes.empty() && std::exchange(m_has_sent_first_byte, false)) {
    bytes.remove_prefix(1);
  }
  if (m_output.size() + bytes.size() > k_buffer_bytes) {
    return flush(limit) && transmit(bytes, limit);
  }
  m_output += bytes;
  return !m_is_broken;
}

bool Connection::flush(const TimeLimit& limit) {
  const bool is_sent = transmit(m_output, limit);
  m_output.clear();
  return is_sent;
}

// A client that has closed looks like one that has only finished sending, as `nc -N` does, until something
// is written to it. So it gets the first byte of "HTTP/1.1" early, and if it is gone, the next call hears so.
bool Connection::has_client_left() {
  pollfd entry{m_socket.get(), POLLRDHUP, 0};
  poll(&entry, 1, 0);
  if ((entry.revents & POLLRDHUP) != 0 && !m_has_sent_first_byte) {
    m_has_sent_first_byte = ::send(m_socket.get(), "H", 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
  }
  return (entry.revents & (POLLHUP | POLLERR)) != 0;
}

void Connection::drain(Clock::duration longest) {
  shutdown(m_socket.get(), SHUT_WR);
  const TimeLimit limit{Clock::now() + longest};
  while (!m_is_dismissed && receive(limit) == Arrival::bytes) {
    consume(unread().size());
  }
}

void Connection::set_waiting(bool is_waiting) {
  m_waiting_since = is_waiting ? Clock::now() : k_not_waiting;
}

std::optional<Clock::time_point> Connection::waiting_since() const {
  const Clock::time_point since = m_waiting_since;
  if (since == k_not_waiting || m_is_dismissed) {
    return std::nullopt;
  }
  return since;
}

void Connection::dismiss() {
  m_is_dismissed = true;
  shutdown(m_socket.get(), SHUT_RD);
}

bool Connection::wait_for(short event, const TimeLimit& limit, int alarm) const {
  for (;;) {
    const auto left = std::min(limit.deadline - Clock::now(), limit.silence);
    const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(left).count();
    pollfd entries[] = {{m_socket.get(), event, 0}, {alarm, POLLIN, 0}};
    if (milliseconds <= 0 || poll(entries, 2, static_cast<int>(milliseconds)) >= 0 || errno != EINTR) {
      return entries[0].revents != 0;
    }
  }
}

bool Connection::transmit(std::string_view bytes, const TimeLimit& limit) {
  while (!bytes.empty() && !m_is_broken) {
    const ssize_t count = ::send(m_socket.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else {
      m_is_broken = errno != EAGAIN || !wait_for(POLLOUT, limit);
    }
  }
  return !m_is_broken;
}

}  // namespace warpfit::http
