#pragma once

// All that configures the server: the options of `serve`, and the limits that are fixed.

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace warpfit::http {

// Limits that no option changes. docs/server.md lists them with the others.
constexpr std::size_t k_max_request_line_bytes = 8192;
constexpr std::size_t k_max_header_bytes = 32768;
constexpr std::size_t k_max_headers = 100;
constexpr std::size_t k_max_fields = 256;  // in a URL or a form
constexpr std::size_t k_max_parts = 256;   // of multipart form data
// A body up to this size never waits behind the large ones.
constexpr std::size_t k_small_body_bytes = 65536;

struct Limits {
  std::uint64_t upload_bytes = std::uint64_t{1} << 30;
  std::uint64_t json_bytes = std::uint64_t{32} << 20;
  std::size_t uploads = 8;
  std::size_t connections = 4096;
  std::chrono::seconds request_time{30};   // for a head or a small body to arrive, and for any silence
  std::chrono::seconds upload_time{600};   // for a large body to arrive, or an answer to leave
  std::chrono::seconds compute_time{120};  // of all threads together
  std::chrono::seconds idle_time{75};      // longer than nginx keeps a connection, so that nginx closes first
};

enum class LogFormat { text, json, off };

struct Options {
  std::string host = "127.0.0.1";
  int port = 8080;
  std::string token;
  bool without_token = false;  // even beyond loopback
  std::string path_prefix;     // "/warpfit", or empty
  std::vector<std::string> cors_origins;
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> trusted_proxies;
  std::string spool_directory = "/var/tmp";
  LogFormat log = LogFormat::text;
  Limits limits;
};

}  // namespace warpfit::http
