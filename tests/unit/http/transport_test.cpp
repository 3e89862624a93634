#include <doctest/doctest.h>
#include <sys/socket.h>

#include "server/http/form.hpp"
#include "server/http/multipart.hpp"
#include "server/http/transport.hpp"

namespace warpfit::http {
namespace {

std::string described(std::string_view form) {
  api::Fields fields;
  read_form(form, fields);
  std::string text;
  for (const api::Field& field : fields) {
    text.append(field.name).append("<").append(field.value).append(">");
  }
  return text;
}

std::string parts_of(std::string_view data, std::size_t piece_size) {
  std::string text;
  MultipartReader reader(
      "Multipart/Form-Data; charset=utf-8; boundary=\"a;b\"",
      [&](const Part& part) {
        text.append("<").append(part.name + "|" + part.filename.value_or("none") + ">");
      },
      [&](std::string_view bytes) { text += bytes; });
  for (std::size_t at = 0; at < data.size(); at += piece_size) {
    reader.feed(data.substr(at, piece_size));
  }
  reader.finish();
  return text;
}

TEST_CASE("a form is decoded, and a stray percent sign stays") {
  CHECK(described("gpu=RTX+3090&&%62lock=16%2c16") == "gpu<RTX 3090>block<16,16>");
  CHECK(described("a=50%&b=%4&c=%zz%41&d=%-1") == "a<50%>b<%4>c<%zzA>d<%-1>");
  CHECK(described("gpu=t4&gpu=t4&cooperative&grid=&x=a=b?") ==
        "gpu<t4>gpu<t4>cooperative<true>grid<>x<a=b?>");
}

TEST_CASE("multipart data gives the same parts wherever it is cut, and fails if it ends early") {
  const std::string data =
      "preamble\r\n--a;b\r\ncontent-disposition: form-data; filename=\"x; name=\\\"y\"; name=file\r\n"
      "Content-Type: text/plain\r\n\r\none\r\n--a;\r\n\r\n"
      "--a;b \r\nContent-Disposition: form-data; name=\"gpu\"\r\n\r\n\r\n--a;b--";
  for (std::size_t size = 1; size <= data.size(); ++size) {
    CHECK(parts_of(data, size) == "<file|x; name=\"y>one\r\n--a;\r\n<gpu|none>");
    CHECK_THROWS_AS(parts_of(data.substr(0, size - 1), 7), Refusal);
  }
}

TEST_CASE("multipart data cannot fill memory with headers or parts") {
  CHECK_THROWS_WITH(parts_of(std::string("--a;b\r\n").append(9000, 'x'), 100), doctest::Contains("8,192"));
  std::string data;
  for (int i = 0; i < 257; ++i) {
    data += "--a;b\r\nContent-Disposition: form-data; name=a\r\n\r\n\r\n";
  }
  CHECK_THROWS_WITH(parts_of(data, 100), doctest::Contains("256 parts"));
}

// A client that has sent `bytes`, and the server's end of its connection.
struct Pair {
  explicit Pair(std::string_view bytes) {
    int ends[2] = {};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    client.emplace(Descriptor(ends[0]));
    server.emplace(Descriptor(ends[1]));
    client->send(bytes, {});
    REQUIRE(client->flush({}));
    shutdown(ends[0], SHUT_WR);
  }
  std::optional<Connection> client;
  std::optional<Connection> server;
};

std::string passed_by(Guard& guard) {
  std::string text;
  for (std::string_view piece = guard.read(1); !piece.empty(); piece = guard.read(1)) {
    text += piece;
  }
  return text;
}

TEST_CASE("the guard passes a head only if it is whole, and withholds what the library would misread") {
  const std::string text = "GET http://lab/a?b=c#d HTTP/1.1\nAny: 1\nhost:  %41 \r\n\r\n";
  const Limits limits;
  for (std::size_t size = 0; size < text.size(); ++size) {
    Pair cut(text.substr(0, size));
    Guard guard(*cut.server, limits);
    CHECK_THROWS_WITH(passed_by(guard), doctest::Contains("ended before the headers"));
  }
  Pair whole(text + "next");
  Guard guard(*whole.server, limits);
  CHECK(passed_by(guard) == "GET /a HTTP/1.1\r\nAny: 1\r\n\r\n");
  CHECK(guard.query() == "b=c");
  CHECK(guard.withheld_headers().at(0).second == "%41");
  CHECK(whole.server->unread() == "next");
}

TEST_CASE("the library gets at most 64 KiB that it does not hand on") {
  const std::string body(65537, 'x');
  Pair pair(body);
  const Limits limits;
  Guard guard(*pair.server, limits);
  guard.open_body(body.size(), {body.size(), "--max-upload"});
  CHECK_THROWS_WITH(passed_by(guard), doctest::Contains("65,536"));
}

TEST_CASE("the text of an unexpected exception does not reach the client") {
  const server::Route route{.path = "/fails",
                            .answer = [](const server::Request&, api::Context&) -> server::Response {
                              throw std::logic_error("a private detail");
                            }};
  Pair pair("GET /fails HTTP/1.1\r\n\r\n");
  const Options options;
  api::Context context;
  Service service(options, true, {&route, 1}, context);
  Transport(service, options.limits).attend(*pair.server);
  Connection& client = *pair.client;
  client.receive({Clock::now() + std::chrono::minutes(1)});
  CHECK(client.unread().starts_with("HTTP/1.1 500"));
  CHECK(client.unread().find("private") == std::string_view::npos);
}

}  // namespace
}  // namespace warpfit::http
