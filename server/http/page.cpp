#include "server/http/page.hpp"

#include <fmt/core.h>

namespace warpfit::http {
namespace {

constexpr std::string_view k_policy =
    "default-src 'self'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

constexpr std::pair<std::string_view, std::string_view> k_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".json", "application/json"},
    {".svg", "image/svg+xml"},
    {".png", "image/png"},
    {".ico", "image/x-icon"},
};

std::string_view type_of(std::string_view name) {
  for (const auto& [extension, type] : k_types) {
    if (name.ends_with(extension)) {
      return type;
    }
  }
  return "text/plain; charset=utf-8";
}

}  // namespace

Reply page_reply(const EmbeddedFile& file, const RequestHead& request) {
  std::string tag = fmt::format("\"{:x}\"", std::hash<std::string_view>()(file.content));
  const bool is_current = request[Header::if_none_match].find(tag) != std::string_view::npos;
  server::Response response{304, "", type_of(file.name)};
  if (!is_current) {
    response.status = 200;
    response.body = file.content;
  }
  return {std::move(response),
          {{"Content-Security-Policy", std::string(k_policy)},
           // Over plain HTTP, the Referer is how Access knows the page's own requests.
           {"Referrer-Policy", "same-origin"},
           {"Cache-Control", "no-cache"},
           {"ETag", std::move(tag)}}};
}

}  // namespace warpfit::http
