#pragma once

// The only use of cpp-httplib, behind an interface that is the same for all its versions. The library
// listens, parses, routes, reads bodies and writes answers. It reads through a Guard, on a thread of the
// Pool.

#include <memory>
#include <string>

#include "server/http/connection.hpp"
#include "server/http/service.hpp"

namespace warpfit::http {

class Transport {
 public:
  Transport(Service& service, const Limits& limits);
  ~Transport();

  // From here on clients can connect. Port 0 picks a free one, which is returned. Throws InputError.
  int listen(const std::string& address, int port);
  // Serves until stop(), then finishes the requests that have begun.
  void run();
  // May be called by a signal handler.
  void stop();

  // Answers a connection's requests until it ends.
  void attend(Connection& connection);

 private:
  class Library;
  std::unique_ptr<Library> m_library;
};

}  // namespace warpfit::http
