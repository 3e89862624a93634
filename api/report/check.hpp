#pragma once

// `warpfit check` and POST /v1/check: does a build keep its rules, and what its baseline had?

#include <optional>
#include <vector>

#include "api/report/gate.hpp"
#include "api/report/report.hpp"

namespace warpfit::api {

struct CheckInputs {
  std::vector<read::Input> files;
  std::optional<NamedText> rules;
  std::optional<read::Input> baseline;
  read::Options options;
};

struct CheckAnswer {
  check::Verdict verdict;  // with a baseline's regressions first
  Int kernels = 0;
  AcceptedLosses losses;
  std::vector<std::string> warnings;
  std::string rules_file;
  std::string build_file;
  std::string coverage;  // a sentence for the summary, with a space before it, or empty
};

// A gate never passes by accident: whatever keeps a rule from being judged throws InputError.
CheckAnswer answer_check(const CheckInputs& inputs, const Fields& fields, Context& context);

struct NewBaseline {
  std::string text;
  std::vector<std::string> warnings;
};

// The rules serve only to accept losses. Throws InputError.
NewBaseline make_baseline(const CheckInputs& inputs, Context& context);

// The members that a violation and a change share.
void write_finding(JsonWriter& json, const check::Finding& finding);

Report report_of(const CheckAnswer& answer);
void write_json(JsonWriter& json, const CheckAnswer& answer);

template <typename Answer>
std::string formatted(const Answer& answer, const ReportFormat& format) {
  return format.write != nullptr ? format.write(report_of(answer)) : to_json(answer);
}

}  // namespace warpfit::api
