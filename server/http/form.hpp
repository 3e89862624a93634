#pragma once

// Decodes name=value&... text, as in a URL's query or a form body, into fields. Debian's cpp-httplib keeps
// only what follows a value's last '=', and no version tells a bare name from an empty value.

#include <string_view>

#include "api/query/fields.hpp"

namespace warpfit::http {

// Adds the fields of a URL's query, or of a form body. Throws Refusal where there are too many.
void read_form(std::string_view text, api::Fields& fields);

}  // namespace warpfit::http
