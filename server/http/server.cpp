#include "server/http/server.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>

#include "core/util/error.hpp"
#include "core/util/text.hpp"
#include "server/http/address.hpp"
#include "server/http/service.hpp"
#include "server/http/transport.hpp"

namespace warpfit::http {
namespace {

std::atomic<Transport*> running_transport = nullptr;
std::atomic<Clock::time_point> first_signal;

// A later Ctrl-C ends the process at once. Other repeats are echoes: `timeout` and other wrappers signal both
// the process and its group.
void on_stop_signal(int number) {
  const int error = errno;
  if (Clock::time_point first; first_signal.compare_exchange_strong(first, Clock::now())) {
    if (Transport* transport = running_transport) {
      transport->stop();
    }
  } else if (Clock::now() - first > std::chrono::seconds(1) && number == SIGINT) {
    _exit(128 + number);
  }
  errno = error;
}

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = on_stop_signal;
  // ThreadSanitizer holds a handler back until accept() returns, which a restarted one never does.
#ifndef __SANITIZE_THREAD__
  action.sa_flags = SA_RESTART;
#endif
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

// A quarter of the descriptors is kept for uploads and child processes.
std::size_t possible_connections() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 20));
  setrlimit(RLIMIT_NOFILE, &limit);
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur / 4 * 3;
}

// glibc would raise these after the first large batch, and each thread's arena would then keep as much.
void return_large_blocks() {
#if defined(__GLIBC__)
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 << 20);
#endif
}

}  // namespace

void serve(Options options, api::Context& context, const std::function<void(const std::string&)>& listening) {
  const std::string address = resolve_host(options.host);
  if (!is_loopback(address) && options.token.empty() && !options.without_token) {
    throw InputError(
        "host", fmt::format("Other machines can reach {}, so the server needs a token. Set WARPFIT_TOKEN or "
                            "give --token-file, or give --no-token to let everyone in.",
                            in_quotes(options.host)));
  }
  options.limits.connections = std::min(options.limits.connections, possible_connections());
  return_large_blocks();
  Service service(options, is_loopback(address), server::routes(), context);
  Transport transport(service, options.limits);
  const int port = transport.listen(address, options.port);
  running_transport = &transport;
  const std::unique_ptr<Transport, void (*)(Transport*)> forget(
      &transport, [](Transport*) { running_transport = nullptr; });
  catch_stop_signals();
  const bool is_ipv6 = options.host.find(':') != std::string::npos;
  listening(fmt::format("http://{}:{}{}/", is_ipv6 ? fmt::format("[{}]", options.host) : options.host, port,
                        options.path_prefix));
  transport.run();
}

}  // namespace warpfit::http
