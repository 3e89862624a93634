// A Report as JUnit XML, in which each finding and each rule that holds is a test.

#include <fmt/core.h>

#include <unordered_map>

#include "api/report/report.hpp"
#include "core/util/utf8.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::api {
namespace {

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    switch (c) {
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '&': out += "&amp;"; break;
      case '"': out += "&quot;"; break;
      // A report may be printed into a log, where ## starts a runner's command.
      case '#': out += "&#35;"; break;
      default: out += c;
    }
    // XML has no U+FFFE and U+FFFF.
    if (out.ends_with("\xef\xbf\xbe") || out.ends_with("\xef\xbf\xbf")) {
      out.back() = '\xbd';
    }
  }
  return out;
}

}  // namespace

std::string as_junit(const Report& report) {
  std::string cases;
  int tests = 0;
  int failures = 0;
  int skipped = 0;
  std::unordered_map<std::string, int> uses;
  const auto add = [&](std::string_view group, std::string_view name, std::string_view content) {
    check_budget();
    ++tests;
    // GitLab drops a case whose name an earlier one has.
    std::string unique = escaped(name);
    for (const std::string first = unique; !uses.try_emplace(unique, 2).second;) {
      unique = fmt::format("{} ({})", first, uses[first]++);
    }
    cases += fmt::format("    <testcase classname=\"warpfit.{}\" name=\"{}\">{}</testcase>\n", group, unique,
                         content);
  };
  for (const check::Finding* finding : report.findings) {
    std::string text;
    for (const std::string& line : lines_of(*finding)) {
      text += escaped(line) + "\n";
    }
    std::string content = fmt::format("<system-out>{}</system-out>", text);
    if (finding->fails) {
      ++failures;
      content = fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", finding->kind,
                            escaped(finding->message), text);
    } else if (!finding->allowed.empty()) {
      ++skipped;
      content = fmt::format(R"(<skipped message="{}"/>{})", escaped(finding->allowed), content);
    }
    add(finding->kind, fmt::format("{} [{}]", report.subject_of(*finding), finding->where()), content);
  }
  if (report.omitted() > 0) {
    // Viewers show tests and little else, so one test stands for what is left out, and fails if any of it
    // does.
    const Int unlisted_failures = report.counts.failing - failures;
    std::string content = fmt::format("<system-out>{}</system-out>", escaped(report.summary));
    if (unlisted_failures > 0) {
      ++failures;
      content = fmt::format(
          R"(<failure type="omitted" message="{} not listed, so a kernel that is absent here may fail too.">{}</failure>)",
          counted(unlisted_failures, "failure"), escaped(report.summary));
    }
    add(report.command, "findings that are not listed", content);
  }
  if (report.is_undecided) {
    ++failures;
    add(report.command, "checks that cannot be answered",
        fmt::format(R"(<failure type="undecided" message="{}">{}</failure>)", escaped(report.summary),
                    escaped(joined(report.warnings, " "))));
  }
  for (const check::RuleResult& rule : report.rules) {
    if (rule.violations == 0) {
      add("rule", rule.name, "");
    }
  }
  // Many CI systems take a report without tests for a broken one.
  if (tests == 0) {
    add(report.command, "no regression", "");
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{0}" failures="{1}" errors="0">
  <testsuite name="warpfit {3}" tests="{0}" failures="{1}" errors="0" skipped="{2}">
{4}    <system-out>{6}</system-out>
    <system-err>{5}</system-err>
  </testsuite>
</testsuites>
)",
                     tests, failures, skipped, report.command, cases, escaped(joined(report.warnings, " ")),
                     escaped(report.summary));
}

}  // namespace warpfit::api
