#pragma once

// The entry to the HTTP server. It sets up the process and joins the parts: Transport and Service.

#include <functional>
#include <string>

#include "api/context.hpp"
#include "server/http/options.hpp"

namespace warpfit::http {

// Serves the routes and the page until SIGTERM or SIGINT, then finishes the requests in flight. Calls
// `listening` with the URL once clients can connect. Throws InputError where it cannot start.
void serve(Options options, api::Context& context, const std::function<void(const std::string&)>& listening);

}  // namespace warpfit::http
