// What cpp-httplib does by itself, in Debian's version. Each fault here is the reason for a piece of
// server/http/, which can go once the oldest supported version no longer has it.

#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <httplib.h>

#include <thread>

#include "server/http/connection.hpp"

namespace warpfit::http {
namespace {

using namespace std::string_literals;

// The status, and then all that a handler was given.
std::string bare_answer(const std::string& request) {
  const auto echo = [](const httplib::Request& from, httplib::Response& to) {
    to.body = from.get_header_value("Authorization") + from.body;
    for (const auto& [name, value] : from.params) {
      to.body.append(name).append("<").append(value).append(">");
    }
  };
  httplib::Server server;
  server.set_keep_alive_max_count(1);
  server.Get("/", echo).Post("/", echo);
  server.Post("/parts",
              [](const httplib::Request&, httplib::Response& to, const httplib::ContentReader& read) {
                read([&](const auto& part) { return !to.body.append("<" + part.name + ">").empty(); },
                     [](const char*, std::size_t) { return true; });
              });
  const auto port = static_cast<std::uint16_t>(server.bind_to_any_port("127.0.0.1"));
  std::thread thread([&] { server.listen_after_bind(); });

  Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  REQUIRE(connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  Connection client(std::move(socket));
  const TimeLimit limit{Clock::now() + std::chrono::minutes(1)};
  client.send(request, limit);
  client.flush(limit);
  while (client.receive(limit) == Connection::Arrival::bytes) {
  }
  server.stop();
  thread.join();
  const std::string answer(client.unread());
  return answer.substr(std::size("HTTP/1.1"), 4) + answer.substr(answer.find("\r\n\r\n") + 4);
}

std::string bare_get(const std::string& target, const std::string& header = "A: b") {
  return bare_answer("GET " + target + " HTTP/1.1\r\n" + header + "\r\n\r\n");
}

std::string bare_post(const std::string& path, const std::string& header, const std::string& body) {
  const std::string length = std::to_string(body.size());
  return bare_answer("POST " + path + " HTTP/1.1\r\n" + header + "\r\nContent-Length: " + length +
                     "\r\n\r\n" + body);
}

TEST_SUITE("cpp-httplib alone" * doctest::skip(CPPHTTPLIB_VERSION != "0.11.4"s)) {
  TEST_CASE("it misreads some headers, so the guard withholds or refuses those") {
    CHECK(bare_get("/", "Authorization: a") == "200 a");
    CHECK(bare_get("/", "Authorization: %41") == "200 A");
    CHECK(bare_get("/", "Authorization: " + std::string(8192, 'a')) == "400 ");
    CHECK(bare_get("/", "Range: bytes=x") == "416 ");
    CHECK(bare_get("/", "Content-Length:") == "200 ");
    CHECK(bare_get("/", "no colon") == "200 ");
  }

  TEST_CASE("it misreads some URLs, so form.hpp reads the query") {
    CHECK(bare_get("/?text=-arch=sm_80") == "200 text<sm_80>");
    CHECK(bare_get("/?text=why?how") == "400 ");
    CHECK(bare_get("/?cooperative") == bare_get("/?cooperative="));
    CHECK(bare_get("http://lab/") == "404 ");
  }

  TEST_CASE("it takes the start of a malformed chunked body for all, and refuses trailers") {
    const std::string head = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
    CHECK(bare_answer(head + "1\r\nab\r\n") == "200 a");
    CHECK(bare_answer(head + "1\r\na\r\n0\r\nA: b\r\n") == "400 ");
  }

  TEST_CASE("it takes gzip that is cut short and refuses joined files, so body.cpp unpacks") {
    // One stored block with "abcd", then its CRC and size.
    const std::string packed =
        "\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x04\0\xfb\xff"s + "abcd" + "\x11\xcd\x82\xed\x04\0\0\0"s;
    CHECK(bare_post("/", "Content-Encoding: gzip", packed) == "200 abcd");
    CHECK(bare_post("/", "Content-Encoding: gzip", packed.substr(0, 17)) == "200 ab");
    CHECK(bare_post("/", "Content-Encoding: gzip", packed + packed) == "400 ");
  }

  TEST_CASE("it loses the names of some parts, so multipart.hpp splits them") {
    const auto name_in = [](const std::string& names) {
      return bare_post("/parts", "Content-Type: multipart/form-data; boundary=cut",
                       "--cut\r\nContent-Disposition: form-data; " + names + "\r\n\r\ntext\r\n--cut--\r\n");
    };
    CHECK(name_in(R"(name="rules"; filename="a")") == "200 <rules>");
    CHECK(name_in("name=rules; filename=a") == "200 <>");
    CHECK(name_in(R"(filename="a"; name="rules")") == "200 <>");
  }
}

}  // namespace
}  // namespace warpfit::http
