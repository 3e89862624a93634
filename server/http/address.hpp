#pragma once

// Network addresses as text: the one to listen on, and a client's.

#include <string>
#include <string_view>

namespace warpfit::http {

// The numeric address of --host. Throws InputError.
std::string resolve_host(const std::string& host);

bool is_loopback(std::string_view address);

// Empty where the socket has no IP peer.
std::string peer_address(int socket);

// Throws the InputError for `error`, the errno of a failed attempt to listen.
[[noreturn]] void refuse_to_listen(const std::string& address, int port, int error);

}  // namespace warpfit::http
