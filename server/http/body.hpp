#pragma once

// Has cpp-httplib read a request's body, within a limit on its size. intake.hpp makes fields and files of it.
// Both functions throw Refusal.

#include <cstdint>
#include <functional>
#include <optional>

#include "server/http/call.hpp"

namespace warpfit::http {

using Sink = std::function<void(std::string_view)>;

// As sent; nullopt where it is chunked.
std::optional<std::uint64_t> declared_size(const RequestHead& request);

// Passes the body on piece by piece, without its chunking and compression. The limit holds for both forms.
void read_body(Call& call, const SizeLimit& limit, const Sink& sink);

}  // namespace warpfit::http
