#pragma once

// The connection from one of the program's processes: its bytes as events, and its table of counts.

#include <functional>
#include <memory>
#include <string>

#include "core/util/descriptor.hpp"
#include "watch/protocol.hpp"

namespace warpfit::api {

class Peer {
 public:
  using OnEvent = std::function<void(const watch::Event&, std::string_view text, std::string_view data)>;
  enum class State { open, ended, garbled };

  explicit Peer(Descriptor socket) : m_socket(std::move(socket)) {}

  int descriptor() const { return m_socket.get(); }
  bool is_connected() const { return static_cast<bool>(m_socket); }
  void hang_up() { m_socket = Descriptor(); }

  // Hands on the events that have arrived, without waiting, and stops after a few megabytes.
  State receive(const OnEvent& on_event);

  // Null where the process could not share one.
  const watch::Table* table() const { return m_table.get(); }

 private:
  ssize_t receive_some();
  void map_table(const Descriptor& memory);
  bool hand_on_whole_events(const OnEvent& on_event);

  Descriptor m_socket;
  std::string m_pending;
  std::shared_ptr<const watch::Table> m_table;
};

}  // namespace warpfit::api
