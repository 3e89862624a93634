// POST /v1/explain.

#include "api/explain/explain.hpp"
#include "server/routes/line_ends.hpp"
#include "server/routes/route.hpp"

namespace warpfit::server {
namespace {

Response explain(const Request& request, api::Context& context) {
  api::ExplainInput input{.options = context.for_uploads};
  for (const Upload& upload : request.uploads) {
    input.files.push_back({upload.path, upload.name.empty() ? "text" : upload.name});
  }
  if (const auto text = api::find_field(request.fields, "text")) {
    input.texts.emplace_back(*text);
  }
  api::ExplainAnswer answer = api::answer_explain(input, request.fields, context);
  // Only a note, since an error's message may well be one long line.
  const LineEnds line_ends = line_ends_of(request);
  const bool is_unrecognized = answer.verdict == diagnose::Verdict::unrecognized;
  if (line_ends == LineEnds::removed || (line_ends == LineEnds::none && is_unrecognized)) {
    answer.notes.push_back({"input", std::string(k_line_ends_hint)});
  }
  return {.body = api::to_json(answer)};
}

}  // namespace

std::vector<Route> explain_routes() {
  const api::FieldSpec text{.name = "text",
                            .help = "An error's line, in place of a file or beside one",
                            .example = "too many resources requested for launch",
                            .is_document = true};
  return {{.path = "/v1/explain",
           .summary = "Why this build or launch failed",
           .takes_get = false,
           .body = Body::files,
           .fields = api::merged(api::explain_fields(), {text}),
           .answer = explain}};
}

}  // namespace warpfit::server
