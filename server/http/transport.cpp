#include "server/http/transport.hpp"

#include <fcntl.h>
#include <httplib.h>
#include <sys/eventfd.h>

#include <optional>
#include <system_error>
#include <type_traits>

#include "server/http/address.hpp"
#include "server/http/guard.hpp"
#include "server/http/pool.hpp"

namespace warpfit::http {
namespace {

constexpr std::chrono::seconds k_drain_time{5};
// At a stop, an idle client may have its next request on the way.
constexpr std::chrono::milliseconds k_last_call{100};

// Old versions take Stream::is_writable, and newer ones the wait_ functions and duration. None is marked
// `override`, so that one class serves them all.
#if defined(__clang__)
#pragma clang diagnostic ignored "-Winconsistent-missing-override"
#pragma clang diagnostic ignored "-Wunused-member-function"
#endif
// NOLINTBEGIN(modernize-use-override)

// One request and its reply, as the stream that the library reads and writes.
struct Exchange final : httplib::Stream {
  Exchange(Connection& connection, const Limits& limits)
      : guard(connection, limits), call{connection, guard} {}

  bool is_readable() const { return true; }
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  // Debian's library refuses a descriptor above 1,023.
  socket_t socket() const { return INVALID_SOCKET; }

  ssize_t read(char* bytes, size_t size) {
    // Newer versions would wait for the rest of a body that was refused.
    if (reply) {
      return -1;
    }
    if (!refusal) {
      try {
        const std::string_view piece = guard.read(size);
        return piece.empty() ? -1 : static_cast<ssize_t>(piece.copy(bytes, size));
      } catch (const Refusal& caught) {
        if (has_head) {
          throw;  // to the handler that asked for the body
        }
        refusal = caught;
      }
    }
    // The library answers only once it has a line, so it gets a bad one, and then asks its error handler.
    const std::size_t given = bad_line.copy(bytes, size);
    bad_line.remove_prefix(given);
    return given == 0 ? -1 : static_cast<ssize_t>(given);
  }

  ssize_t write(const char* bytes, size_t size) {
    return call.connection.send({bytes, size}, time_to_send) ? static_cast<ssize_t>(size) : -1;
  }
  // NOLINTEND(modernize-use-override)

  // The library keeps only what it needs to route and to find the body's end. With the other headers it would
  // compress answers, and invite a body before the token is checked.
  void take_head(httplib::Request& request) {
    has_head = true;
    call.connection.set_waiting(false);
    headers.swap(request.headers);
    RequestHead& head =
        call.head = {request.method, request.path, guard.query(), request.version == "HTTP/1.0"};
    try {
      for (const auto& [name, value] : headers) {
        head.add_header(name, value);
      }
      for (const auto& [name, value] : guard.withheld_headers()) {
        head.add_header(name, value);
      }
    } catch (const Refusal& caught) {
      refusal = caught;
    }
    if (head.method == "GET" || head.method == "HEAD") {
      return;
    }
    // An endpoint refuses a method by itself, and says which it takes.
    request.method = "POST";
    if (head[Header::transfer_encoding].empty()) {
      request.headers.emplace("Content-Length", head[Header::content_length]);
    } else {
      request.headers.emplace("Transfer-Encoding", "chunked");
    }
  }

  // In place of the library's own, which differ: some versions close after every error.
  void set_headers(httplib::Response& response) {
    response.headers.clear();
    if (response.status != 204 && response.status != 304) {
      response.headers.emplace("Content-Type", reply->response.content_type);
      response.headers.emplace("Content-Length", std::to_string(reply->response.body.size()));
    }
    for (auto& [name, value] : reply->headers) {
      response.headers.emplace(name, std::move(value));
    }
  }

  Guard guard;
  httplib::Headers headers;
  Call call;
  bool has_head = false;
  std::string_view bad_line = "!\r\n";  // what is left of it
  std::optional<Refusal> refusal;       // of the head
  std::optional<Reply> reply;
  TimeLimit time_to_send;
};

// The library's handlers belong to the server, and are not told which stream they serve.
thread_local Exchange* current = nullptr;

// Leaves each accepted socket to process_and_close_socket() at once.
struct NoQueue final : httplib::TaskQueue {
  using Result = decltype(std::declval<httplib::TaskQueue>().enqueue({}));  // void, or bool in later versions
  Result enqueue(std::function<void()> task) override {
    task();
    return static_cast<Result>(true);
  }
  void shutdown() override {}
};

}  // namespace

class Transport::Library final : public httplib::Server {
 public:
  Library(Service& service, const Limits& limits) : m_service(service), m_limits(limits) {
    new_task_queue = [] { return new NoQueue; };
    set_tcp_nodelay(true);
    set_payload_max_length(SIZE_MAX);  // each endpoint has its own
    // The default is SO_REUSEPORT, under which a second server would silently share the port.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    for (const Endpoint& endpoint : service.endpoints()) {
      Get(endpoint.pattern, [this, &endpoint](const httplib::Request&, httplib::Response& response) {
        answer(&endpoint, response);
      });
      Post(endpoint.pattern, [this, &endpoint](const httplib::Request&, httplib::Response& response,
                                               const httplib::ContentReader& reader) {
        current->call.read_body = reader.reader_;
        answer(&endpoint, response);
      });
    }
    set_error_handler(HandlerWithResponse([this](const httplib::Request&, httplib::Response& response) {
      if (!current->reply) {
        answer(nullptr, response);
      }
      return HandlerResponse::Handled;
    }));
    set_post_routing_handler(
        [](const httplib::Request&, httplib::Response& response) { current->set_headers(response); });
  }

  int bind_to(const std::string& address, int port) {
    int bound = port;
    if (port == 0) {
      bound = bind_to_any_port(address);
    } else if (!bind_to_port(address, port)) {
      bound = -1;
    }
    // The library's backlog of 5 would turn a burst of clients away.
    if (bound < 0 || ::listen(svr_sock_, SOMAXCONN) != 0) {
      refuse_to_listen(address, port, errno);
    }
    return bound;
  }

  void run() {
    m_pool.emplace(m_limits.connections, [this](Connection& connection) { attend(connection); });
    listen_after_bind();
    const int error = errno;
    const bool was_asked = m_is_stopping;
    wake_idle_connections();
    m_pool.reset();
    if (!was_asked) {
      throw std::system_error(error, std::generic_category(), "The server cannot accept connections");
    }
  }

  // The library's own stop() would also cut off the answers that are being sent.
  void stop_accepting() {
    if (!m_is_stopping.exchange(true)) {
      ::shutdown(svr_sock_, SHUT_RDWR);
    }
  }

  void attend(Connection& connection) {
    try {
      while (await_request(connection) && serve_request(connection)) {
        connection.set_waiting(true);
        connection.release_memory();
      }
    } catch (const std::bad_alloc&) {
      // There is no memory even for a refusal, so the connection just ends.
    }
  }

 private:
  bool process_and_close_socket(socket_t number) override {
    Descriptor socket(number);
    fcntl(number, F_SETFD, FD_CLOEXEC);
    if (!m_pool->add(socket)) {
      turn_away(std::move(socket));
    }
    return true;
  }

  // On the thread that accepts, so it does not wait for the client.
  void turn_away(Descriptor socket) {
    Connection connection(std::move(socket));
    Exchange exchange(connection, m_limits);
    exchange.refusal = too_many_connections(m_limits);
    process(exchange);
    connection.flush({});
    connection.drain(std::chrono::milliseconds(1));
  }

  void wake_idle_connections() {
    m_is_stopping = true;
    eventfd_write(m_stop_alarm.get(), 1);
  }

  bool await_request(Connection& connection) const {
    const TimeLimit idle{Clock::now() + m_limits.idle_time};
    for (;;) {
      // Some clients send a blank line after a body. It begins no request.
      const std::string_view unread = connection.unread();
      connection.consume(std::min(unread.find_first_not_of("\r\n"), unread.size()));
      if (!connection.unread().empty()) {
        return true;
      }
      if (m_is_stopping && !unread.empty()) {
        return false;
      }
      Connection::Arrival arrival = connection.receive(idle, m_stop_alarm.get());
      if (arrival == Connection::Arrival::nothing && m_is_stopping) {
        arrival = connection.receive({Clock::now() + k_last_call});
      }
      if (arrival != Connection::Arrival::bytes) {
        return false;
      }
    }
  }

  // Returns whether the connection stays open.
  bool serve_request(Connection& connection) {
    Afterwards afterwards = Afterwards::close;
    {
      Exchange exchange(connection, m_limits);
      process(exchange);
      if (exchange.reply && connection.flush(exchange.time_to_send)) {
        afterwards = exchange.reply->afterwards;
      }
    }
    if (afterwards == Afterwards::drain) {
      connection.set_waiting(true);
      connection.drain(k_drain_time);
    }
    return afterwards == Afterwards::keep;
  }

  // A template, so that the call which this version lacks is not compiled.
  template <typename Stream>
  void process(Stream& exchange) {
    current = &exchange;
    bool closed = false;
    const std::function<void(httplib::Request&)> prepare = [&](auto& request) {
      exchange.take_head(request);
    };
    if constexpr (std::is_invocable_v<decltype(&Library::process_request), Library&, Stream&, bool, bool&,
                                      decltype(prepare)>) {
      process_request(exchange, true, closed, prepare);
    } else {
      process_request(exchange, "", 0, "", 0, true, closed, prepare);
    }
    current = nullptr;
  }

  // `endpoint` is null where the library found none, or did not take the head.
  void answer(const Endpoint* endpoint, httplib::Response& response) {
    Exchange& exchange = *current;
    if (!exchange.has_head && !exchange.refusal) {
      exchange.refusal.emplace(400, "The request's method is not one that HTTP defines.");
    }
    if (exchange.refusal) {
      exchange.reply = m_service.refuse(*exchange.refusal, exchange.call.connection);
    } else {
      exchange.reply = m_service.answer(endpoint, exchange.call, m_is_stopping);
    }
    exchange.time_to_send = {Clock::now() + m_limits.upload_time, m_limits.request_time};
    response.status = exchange.reply->response.status;
    // Not as the response's body, which the library would copy.
    if (const std::string_view body = exchange.reply->response.body; !body.empty()) {
      response.set_content_provider(body.size(), "", [body](size_t at, size_t size, httplib::DataSink& sink) {
        return sink.write(body.data() + at, size);
      });
    }
  }

  Service& m_service;
  const Limits& m_limits;
  std::optional<Pool> m_pool;
  std::atomic<bool> m_is_stopping = false;
  Descriptor m_stop_alarm{eventfd(0, EFD_CLOEXEC)};
};

Transport::Transport(Service& service, const Limits& limits)
    : m_library(std::make_unique<Library>(service, limits)) {}

Transport::~Transport() = default;

int Transport::listen(const std::string& address, int port) {
  return m_library->bind_to(address, port);
}

void Transport::run() {
  m_library->run();
}

void Transport::stop() {
  m_library->stop_accepting();
}

void Transport::attend(Connection& connection) {
  m_library->attend(connection);
}

}  // namespace warpfit::http
