#include "server/http/body.hpp"

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::http {
namespace {

// Unpacks gzip or zlib data. The library would take a body that is cut short for a whole one, and does not
// read joined gzip files.
class Inflater {
 public:
  Inflater() {
    constexpr int k_detect_header = 32;
    if (inflateInit2(&m_stream, MAX_WBITS + k_detect_header) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  Inflater(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&m_stream); }

  void feed(std::string_view packed, const Sink& sink) {
    m_stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    m_stream.avail_in = static_cast<uInt>(packed.size());
    do {
      if (m_has_ended) {
        inflateReset(&m_stream);
      }
      char bytes[32768];
      m_stream.next_out = reinterpret_cast<Bytef*>(bytes);
      m_stream.avail_out = sizeof bytes;
      const int result = inflate(&m_stream, Z_NO_FLUSH);
      if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
        throw Refusal(400, "The body is not the compressed data that its Content-Encoding says.");
      }
      m_has_ended = result == Z_STREAM_END;
      sink({bytes, sizeof bytes - m_stream.avail_out});
    } while (m_stream.avail_in > 0 || (m_stream.avail_out == 0 && !m_has_ended));
  }

  void finish() const {
    if (!m_has_ended) {
      throw Refusal(400, "The compressed body is cut short.");
    }
  }

 private:
  z_stream m_stream{};
  bool m_has_ended = false;
};

bool is_compressed(const RequestHead& request) {
  const std::string coding = lower(request[Header::content_encoding]);
  if (coding == "gzip" || coding == "x-gzip" || coding == "deflate") {
    return true;
  }
  if (!coding.empty() && coding != "identity") {
    throw Refusal(415, fmt::format("Content-Encoding {} is not supported. Use gzip, deflate or none.",
                                   in_quotes(coding)));
  }
  return false;
}

}  // namespace

std::optional<std::uint64_t> declared_size(const RequestHead& request) {
  const std::string_view length = request[Header::content_length];
  if (const std::string_view coding = request[Header::transfer_encoding]; !coding.empty()) {
    if (!length.empty()) {
      throw Refusal(400, "A body takes either Content-Length or Transfer-Encoding, not both.");
    }
    if (!equal_ignoring_case(coding, "chunked") || request.is_http_1_0) {
      throw Refusal(400, "Transfer-Encoding must be 'chunked', and needs HTTP/1.1.");
    }
    return std::nullopt;
  }
  if (length.empty()) {
    return 0;
  }
  const auto size = parse_size(length, 10);
  if (!size) {
    throw Refusal(400, fmt::format("Content-Length must be a number, not {}.", in_quotes(length)));
  }
  return size;
}

void read_body(Call& call, const SizeLimit& limit, const Sink& sink) {
  if (call.is_body_read) {
    return;
  }
  const auto size = declared_size(call.head);
  limit.check(size.value_or(0));
  std::optional<Inflater> inflater;
  if (is_compressed(call.head)) {
    inflater.emplace();
  }
  if (equal_ignoring_case(call.head[Header::expect], "100-continue") && !call.head.is_http_1_0) {
    call.connection.send("HTTP/1.1 100 Continue\r\n\r\n", {});
    call.connection.flush({Clock::now() + std::chrono::seconds(1)});
  }
  std::uint64_t unpacked = 0;
  const Sink count = [&](std::string_view bytes) {
    check_budget();
    unpacked += bytes.size();
    limit.check(unpacked, "unpacked body");
    sink(bytes);
  };
  call.guard.open_body(size, limit);
  call.is_body_read = call.read_body([&](const char* bytes, std::size_t length) {
    call.guard.release();
    if (inflater) {
      inflater->feed({bytes, length}, count);
    } else {
      count({bytes, length});
    }
    return true;
  });
  if (!call.is_body_read) {
    throw Refusal(400, "The body is malformed.");
  }
  if (inflater) {
    inflater->finish();
  }
}

}  // namespace warpfit::http
