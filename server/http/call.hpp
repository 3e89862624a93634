#pragma once

// One request while it is answered, as the Transport hands it to the Service.

#include <functional>
#include <list>

#include "server/http/guard.hpp"
#include "server/http/slots.hpp"
#include "server/http/spool.hpp"

namespace warpfit::http {

struct Call {
  Connection& connection;
  Guard& guard;
  RequestHead head;
  // The library's reader, which passes on the body without its chunking. body.hpp calls it.
  std::function<bool(std::function<bool(const char*, std::size_t)>)> read_body;
  bool is_body_read = false;

  // What the request holds until its answer is sent.
  Slots::Slot slot;
  Slots::Slot answer_memory;
  std::list<SpoolFile> files;
};

}  // namespace warpfit::http
