// A connection's bytes, through the guard and cpp-httplib together, to routes that only take what arrives.

#include <sys/socket.h>

#include <cstdlib>

#include "server/http/transport.hpp"
#include "tests/fuzz/target.hpp"

namespace {

using namespace warpfit;

server::Response accept_anything(const server::Request& /*request*/, api::Context& /*context*/) {
  return {200, "{}"};
}

http::Options fuzzing_options() {
  http::Options options{.path_prefix = "/lab", .cors_origins = {"http://wiki"}, .trusted_proxies = {""}};
  options.spool_directory = "/tmp";
  options.log = http::LogFormat::off;
  options.limits.upload_bytes = options.limits.json_bytes = 1 << 20;
  // Nobody reads the answers meanwhile, so a full socket ends the connection.
  options.limits.upload_time = {};
  return options;
}

http::Transport& transport() {
  static const api::FieldSpecs fields = {{"gpu"}, {"text"}, {"live", api::FieldType::boolean}};
  static const server::Route routes[] = {
      {.path = "/query", .fields = fields, .answer = accept_anything, .takes_batch = true},
      {.path = "/files", .body = server::Body::files, .fields = fields, .answer = accept_anything}};
  static const http::Options options = fuzzing_options();
  static api::Context context;
  static http::Service service(options, true, routes, context);
  static http::Transport result(service, options.limits);
  return result;
}

}  // namespace

void fuzz(std::string_view input) {
  int ends[2] = {};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  http::Connection client{Descriptor(ends[0])};
  client.send(input, {});
  client.flush({});
  shutdown(ends[0], SHUT_WR);
  {
    http::Connection connection{Descriptor(ends[1])};
    transport().attend(connection);
  }
  while (client.receive({http::Clock::now() + std::chrono::seconds(1)}) == http::Connection::Arrival::bytes) {
  }
  // Whatever begins a request gets an answer, and none says that the server failed.
  const std::string_view answers = client.unread();
  const bool is_blank = input.find_first_not_of("\r\n") == std::string_view::npos;
  if (answers.starts_with("HTTP/1.1 ") == is_blank ||
      answers.find("HTTP/1.1 500 Internal Server Error\r\n") != std::string_view::npos) {
    std::abort();
  }
}
