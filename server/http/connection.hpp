#pragma once

// A client's socket, with time limits on whole transfers. cpp-httplib's own stream limits only each pause, so
// that a client which trickles keeps its thread for ever.

#include <atomic>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "core/util/descriptor.hpp"

namespace warpfit::http {

using Clock = std::chrono::steady_clock;

// How long a transfer may take.
struct TimeLimit {
  Clock::time_point deadline;
  Clock::duration silence = Clock::duration::max();  // the longest pause within it
};

// One thread uses it at a time, but for the functions that the Pool calls.
class Connection {
 public:
  enum class Arrival { bytes, nothing, end };

  explicit Connection(Descriptor socket);

  const std::string& address() const { return m_address; }

  // What has arrived and is not used yet. Valid until the next receive().
  std::string_view unread() const { return std::string_view(m_input).substr(m_used); }
  void consume(std::size_t bytes) { m_used += bytes; }
  // Gives `nothing` where the time is up, or as soon as the descriptor `alarm` can be read.
  Arrival receive(const TimeLimit& limit, int alarm = -1);
  // So that an idle connection keeps no large buffer.
  void release_memory();

  // Small pieces wait for flush(), so that a head and its body share a packet. Both give false where the
  // client has gone or is too slow, and after that nothing more is sent.
  bool send(std::string_view bytes, const TimeLimit& limit);
  bool flush(const TimeLimit& limit);

  // Whether nobody waits for the answer any more.
  bool has_client_left();
  // Ends the output, and discards input until the client closes. Closing on unread bytes would reset the
  // connection, and the client would lose the refusal that it was sent.
  void drain(Clock::duration longest);

  // A connection gives way to a new one only while the server waits for it and owes it nothing.
  void set_waiting(bool is_waiting);
  std::optional<Clock::time_point> waiting_since() const;
  // Ends its input, which wakes its thread.
  void dismiss();
  bool is_dismissed() const { return m_is_dismissed; }

 private:
  bool wait_for(short event, const TimeLimit& limit, int alarm = -1) const;
  bool transmit(std::string_view bytes, const TimeLimit& limit);

  Descriptor m_socket;
  std::string m_address;
  std::string m_input;
  std::size_t m_used = 0;
  std::string m_output;
  bool m_has_sent_first_byte = false;  // of the next answer
  bool m_is_broken = false;
  std::atomic<Clock::time_point> m_waiting_since = Clock::now();
  std::atomic<bool> m_is_dismissed = false;
};

}  // namespace warpfit::http
