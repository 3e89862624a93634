#pragma once

// Serves the embedded files of web/, with the headers that protect the page.

#include "api/embedded.hpp"
#include "server/http/message.hpp"

namespace warpfit::http {

Reply page_reply(const EmbeddedFile& file, const RequestHead& request);

}  // namespace warpfit::http
