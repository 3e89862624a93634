#pragma once

// Answers the requests that the Transport has read: it joins the Router, the log and the metrics.

#include <atomic>

#include "server/http/access_log.hpp"
#include "server/http/metrics.hpp"
#include "server/http/router.hpp"

namespace warpfit::http {

// What every request gets: a budget of computing time, an id, a log line, a count, and a problem document in
// place of any exception. Called by many threads at once.
class Service {
 public:
  Service(const Options& options, bool is_loopback, std::span<const server::Route> routes,
          api::Context& context);

  const std::vector<Endpoint>& endpoints() const { return m_router.endpoints(); }

  // `endpoint` is null where none has the request's path.
  Reply answer(const Endpoint* endpoint, Call& call, const std::atomic<bool>& is_stopping);
  // For something that was no request.
  Reply refuse(const Refusal& refusal, const Connection& connection);

 private:
  // `error` gets the text of an unexpected exception.
  Reply reply_or_problem(const Endpoint* endpoint, Call& call, std::string& error);
  void record(Reply& reply, LogEntry entry, std::string_view label);

  const Options& m_options;
  Access m_access;
  Router m_router;
  Metrics m_metrics;
  AccessLog m_log;
  std::atomic<std::uint64_t> m_next_id;
};

}  // namespace warpfit::http
