#pragma once

// This process's connection to the watcher, and the one lock of the library.

#include <cstddef>
#include <string_view>

#include "watch/protocol.hpp"

namespace warpfit::watch {

// Connects at the first call. False without a watcher, and for good once that is gone or does not listen.
bool is_watched();

// Guards all state of the library, and keeps the events in order. Neither the driver nor the dynamic loader
// is called under it, since they have locks of their own, under which a hook can run.
class Locked {
 public:
  Locked();
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked();

  // Valid once is_watched() has been true.
  Table& table() const;
  void send(Event event, std::string_view text = {}, std::string_view data = {}) const;
  // True the first time for each key.
  bool is_first(Id key) const;
  bool has_seen(Id key) const;
};

}  // namespace warpfit::watch
