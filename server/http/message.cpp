#include "server/http/message.hpp"

#include <fmt/core.h>

#include <charconv>

#include "core/util/text.hpp"

namespace warpfit::http {
namespace {

constexpr std::size_t k_max_value_bytes = 2560;

// Where these are ambiguous, a proxy in front could take them otherwise.
bool must_be_single(Header header) {
  switch (header) {
    case Header::host:
    case Header::content_length:
    case Header::transfer_encoding:
    case Header::content_encoding:
    case Header::content_type:
    case Header::authorization:
    case Header::origin: return true;
    default: return false;
  }
}

}  // namespace

void RequestHead::add_header(std::string_view name, std::string_view value) {
  const auto* known =
      std::ranges::find_if(k_header_names, [&](auto other) { return equal_ignoring_case(name, other); });
  if (known == k_header_names.end()) {
    return;
  }
  const auto index = static_cast<std::size_t>(known - k_header_names.begin());
  const auto header = static_cast<Header>(index);
  if (headers[index] && must_be_single(header)) {
    throw Refusal(400, fmt::format("The header {} is given twice.", *known));
  }
  if (value.empty() && (header == Header::content_length || header == Header::transfer_encoding)) {
    throw Refusal(400, fmt::format("The header {} is empty.", *known));
  }
  // A sign-on proxy's token and the URL of a shared link may be long.
  if (value.size() > k_max_value_bytes && header != Header::authorization && header != Header::referer) {
    throw Refusal(431, fmt::format("The header {} is longer than the limit of {} bytes.", *known,
                                   grouped(k_max_value_bytes)));
  }
  headers[index] = value;
}

void SizeLimit::check(std::uint64_t size, std::string_view what) const {
  if (size > bytes) {
    throw Refusal(413, fmt::format("The {} is larger than the limit of {} bytes ({}).", what,
                                   grouped(static_cast<Int>(bytes)), flag));
  }
}

std::optional<std::uint64_t> parse_size(std::string_view text, int base) {
  std::uint64_t size = UINT64_MAX;
  const char* end = text.data() + text.size();
  if (text.empty() || std::from_chars(text.data(), end, size, base).ptr != end) {
    return std::nullopt;
  }
  return size;
}

Refusal too_many_connections(const Limits& limits) {
  return {503, fmt::format("The server has reached its limit of {} (--max-connections). Try again shortly.",
                           counted(static_cast<Int>(limits.connections), "connection"))};
}

}  // namespace warpfit::http
