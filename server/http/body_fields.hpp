#pragma once

// Finds a request's fields in a body that is JSON or a form. `curl -d` calls everything a form, and so does
// `curl --data-binary @build.log`, so the text decides and not its Content-Type.

#include <string>

#include "server/http/message.hpp"

namespace warpfit::http {

// For a route that takes no files. Throws Refusal.
void take_query(std::string text, server::Request& content);

// For a route that takes files, where the body is the one upload. If that holds the route's fields, it is
// taken as those, and is no upload any more. Throws Refusal.
void take_query_from_upload(const server::Route& route, const SizeLimit& limit, server::Request& content);

}  // namespace warpfit::http
