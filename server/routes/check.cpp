// POST /v1/check.

#include "api/report/starter_rules.hpp"
#include "server/routes/line_ends.hpp"
#include "server/routes/route.hpp"

namespace warpfit::server {
namespace {

// Any other name is a build file's, unless it is close to "rules" or "baseline".
bool is_misspelt(std::string_view part) {
  const std::vector<std::string> names{"file", "rules", "baseline"};
  const auto nearest = closest(part, names);
  return nearest && names[*nearest] != "file";
}

std::string shown_name(const Upload& upload) {
  if (!upload.name.empty()) {
    return upload.name;
  }
  return upload.part.empty() ? "upload" : upload.part;
}

Response check(const Request& request, api::Context& context) {
  const api::ReportFormat& format =
      api::find_report_format(api::find_field(request.fields, "format").value_or("json"));
  const bool fail = api::find_flag(request.fields, "fail");
  api::CheckInputs inputs{.options = context.for_uploads};
  if (const auto text = api::find_field(request.fields, "rules")) {
    inputs.rules = api::NamedText{"rules", std::string(*text)};
  }
  for (const Upload& upload : request.uploads) {
    const read::Input input{upload.path, shown_name(upload)};
    if ((upload.part == "rules" && inputs.rules) || (upload.part == "baseline" && inputs.baseline)) {
      throw InputError(upload.part, upload.part + " is given twice.");
    }
    if (upload.part == "rules") {
      inputs.rules = api::read_rules(input);
    } else if (upload.part == "baseline") {
      inputs.baseline = input;
    } else if (!is_misspelt(upload.part) && !upload.name.ends_with(".toml")) {
      inputs.files.push_back(input);
    } else {
      // A misspelt "rules" must not pass as one more build file.
      throw InputError(upload.part,
                       "The parts are file, rules and baseline, not " + in_quotes(upload.part) + ".");
    }
  }
  if (inputs.files.empty()) {
    throw InputError("file", "Send the build as the body, or as multipart parts named file.");
  }
  require_line_ends(request);
  if (api::find_flag(request.fields, "init")) {
    return {200, api::starter_rules(inputs, request.fields, context), "text/plain; charset=utf-8"};
  }
  const api::CheckAnswer answer = api::answer_check(inputs, request.fields, context);
  // As with any input that cannot answer, a client that looks only at the status must not take this for a
  // pass.
  const bool is_undecided = !answer.why_undecided().empty();
  const bool is_refused = is_undecided || (fail && !api::report_of(answer).passed);
  return {is_refused ? 422 : 200, api::formatted(answer, format), format.content_type};
}

}  // namespace

std::vector<Route> check_routes() {
  return {
      {.path = "/v1/check",
       .summary = "Does this build keep its rules? The multipart parts are file, rules and baseline.",
       .takes_get = false,
       .body = Body::files,
       .fields = api::merged(
           api::rule_fields(),
           {{.name = "rules", .help = "The text of a rules file, in place of the part", .is_document = true},
            api::k_format_field,
            api::k_init_field,
            {"fail", api::FieldType::boolean, "Answer 422 on a violation, for curl --fail-with-body"}}),
       .answer = check,
       .other_media_types = api::report_media_types(),
       .other_parts = {"rules", "baseline"}}};
}

}  // namespace warpfit::server
