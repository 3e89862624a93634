#include "server/http/address.hpp"

#include <fmt/core.h>
#include <netdb.h>

#include <memory>

#include "core/util/descriptor.hpp"
#include "core/util/error.hpp"
#include "core/util/text.hpp"

namespace warpfit::http {
namespace {

std::string numeric(const sockaddr* address, socklen_t size) {
  char bytes[NI_MAXHOST] = "";
  getnameinfo(address, size, bytes, sizeof bytes, nullptr, 0, NI_NUMERICHOST);
  std::string_view text = bytes;
  constexpr std::string_view k_mapped_ipv4 = "::ffff:";
  if (text.starts_with(k_mapped_ipv4)) {
    text.remove_prefix(k_mapped_ipv4.size());
  }
  return std::string(text);
}

}  // namespace

std::string resolve_host(const std::string& host) {
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, nullptr, &first)) {
    throw InputError("host", fmt::format("{} is not an address: {}. Give one such as 127.0.0.1, and "
                                         "the port with --port.",
                                         in_quotes(host), gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  // IPv4 first, since that is what a client that is told "localhost" can always reach.
  for (const addrinfo* info = first; info != nullptr; info = info->ai_next) {
    if (info->ai_family == AF_INET) {
      return numeric(info->ai_addr, info->ai_addrlen);
    }
  }
  return numeric(first->ai_addr, first->ai_addrlen);
}

bool is_loopback(std::string_view address) {
  return address.starts_with("127.") || address == "::1";
}

std::string peer_address(int socket) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  if (getpeername(socket, address, &size) != 0 || storage.ss_family == AF_UNIX) {
    return "";
  }
  return numeric(address, size);
}

void refuse_to_listen(const std::string& address, int port, int error) {
  if (error == EADDRINUSE) {
    throw InputError("port", fmt::format("Port {} is already in use on {}. Stop the program that has "
                                         "it, or choose another with --port (0 picks a free one).",
                                         port, address));
  }
  if (error == EACCES) {
    throw InputError(
        "port", fmt::format("This user may not listen on port {}. Choose one above 1023 with --port.", port));
  }
  throw InputError(
      "host",
      fmt::format("Cannot listen on {}: {}. --host takes an address of this machine, or 0.0.0.0 for all.",
                  address, error_text(error)));
}

}  // namespace warpfit::http
