#include "server/http/service.hpp"

#include <fmt/core.h>
#include <sys/random.h>

#include <algorithm>
#include <ctime>

#include "core/util/error.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"
#include "server/http/body.hpp"

namespace warpfit::http {
namespace {

// Ids count up from a random number, so that those of replicas differ.
std::uint64_t first_id() {
  auto id = static_cast<std::uint64_t>(Clock::now().time_since_epoch().count());
  [[maybe_unused]] const auto filled = getrandom(&id, sizeof id, GRND_NONBLOCK);
  return id;
}

// A proxy's id is kept, so that the two logs can be joined.
bool is_usable_id(std::string_view id) {
  return !id.empty() && id.size() <= 64 && std::ranges::all_of(id, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  });
}

std::string date_header() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &parts))};
}

bool wants_to_close(const RequestHead& request) {
  const std::string wish = lower(request[Header::connection]);
  if (request.is_http_1_0) {
    return wish.find("keep-alive") == npos;
  }
  return wish.find("close") != npos;
}

}  // namespace

Service::Service(const Options& options, bool is_loopback, std::span<const server::Route> routes,
                 api::Context& context)
    : m_options(options),
      m_access(options, is_loopback),
      m_router(
          options, m_access, routes, context,
          [this, &context] { return m_metrics.text(context.lab.mismatch_count(), m_log.dropped_lines()); }),
      m_metrics(m_router.labels()),
      m_log(options.log),
      m_next_id(first_id()) {}

Reply Service::refuse(const Refusal& refusal, const Connection& connection) {
  Reply reply{server::problem(refusal.status(), refusal.what())};
  record(reply, {"", connection.address(), "-", "-"}, "");
  return reply;
}

Reply Service::reply_or_problem(const Endpoint* endpoint, Call& call, std::string& error) {
  const std::chrono::seconds allowed = m_options.limits.compute_time;
  WorkBudget budget(allowed, [&call] { return call.connection.has_client_left(); });
  const WorkBudget::Spender spender(&budget);
  try {
    call.is_body_read = declared_size(call.head) == 0U;
    return endpoint != nullptr ? endpoint->answer(call) : m_router.not_found(call.head);
  } catch (const Refusal& refusal) {
    return {server::problem(refusal.status(), refusal.what())};
  } catch (const InputError&) {
    return {server::problem(api::current_problem())};
  } catch (const OutOfTime&) {
    return {server::problem(413, fmt::format("The request needs more than the limit of {} s of computing "
                                             "(--max-compute). Send less at once, or use the command line.",
                                             allowed.count()))};
  } catch (const Abandoned& exception) {
    return {server::problem(499, exception.what())};  // only for the log, and as nginx numbers it
  } catch (const std::bad_alloc& exception) {
    error = exception.what();
    return {server::problem(503, "The server has too little memory for this request.")};
  } catch (const std::exception& exception) {
    error = exception.what();
    return {server::problem(500, "The server failed. Its log has the cause, under this X-Request-Id.")};
  }
}

Reply Service::answer(const Endpoint* endpoint, Call& call, const std::atomic<bool>& is_stopping) {
  const Clock::time_point start = Clock::now();
  const RequestHead& request = call.head;
  std::string error;
  Reply reply = reply_or_problem(endpoint, call, error);
  call.files.clear();

  if (call.is_body_read) {
    reply.afterwards = wants_to_close(request) || is_stopping ? Afterwards::close : Afterwards::keep;
  }
  if (request.is_http_1_0 && reply.afterwards == Afterwards::keep) {
    reply.headers.emplace_back("Connection", "keep-alive");
  }
  if (!m_options.cors_origins.empty()) {
    reply.headers.emplace_back("Vary", "Origin");
  }
  if (m_access.shares_with(request)) {
    reply.headers.emplace_back("Access-Control-Allow-Origin", request[Header::origin]);
    reply.headers.emplace_back("Access-Control-Expose-Headers", "X-Request-Id");
  }
  record(reply,
         {.id = request[Header::request_id],
          .client = m_access.client_address(request, call.connection.address()),
          .method = request.method,
          .path = request.path,
          .time = Clock::now() - start,
          .error = error},
         endpoint != nullptr ? endpoint->label : "");
  return reply;
}

void Service::record(Reply& reply, LogEntry entry, std::string_view label) {
  std::string id = is_usable_id(entry.id) ? std::string(entry.id) : fmt::format("{:016x}", m_next_id++);
  entry.id = id;
  entry.status = reply.response.status;
  entry.bytes = reply.response.body.size();
  m_metrics.record(label, entry.status, entry.time);
  m_log.write(entry);
  reply.headers.reserve(4);
  reply.headers.emplace_back("Date", date_header());
  reply.headers.emplace_back("X-Request-Id", std::move(id));
  reply.headers.emplace_back("X-Content-Type-Options", "nosniff");
  if (reply.afterwards != Afterwards::keep) {
    reply.headers.emplace_back("Connection", "close");
  }
  if (entry.status == 401) {
    reply.headers.emplace_back("WWW-Authenticate", "Bearer realm=\"warpfit\"");
  } else if (entry.status == 503) {
    reply.headers.emplace_back("Retry-After", "1");
  }
}

}  // namespace warpfit::http
