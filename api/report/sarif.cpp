// A Report as SARIF 2.1.0, which code scanning reads.

#include <fmt/core.h>

#include <cctype>
#include <set>

#include "api/json/writer.hpp"
#include "api/report/report.hpp"
#include "api/version.hpp"
#include "core/read/names/demangle.hpp"
#include "core/read/names/identity.hpp"
#include "core/util/utf8.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::api {
namespace {

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                       std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// A viewer keeps its alerts by this, so it must stay the same from one release to the next.
std::string fingerprint_of(const read::Kernel& kernel) {
  const std::string name = read::stable_name(kernel.name);
  return name == kernel.name ? kernel.demangled : read::demangle(name);
}

void write_location(JsonWriter& json, const Report& report, const check::Finding& finding) {
  json.key("physicalLocation").object([&] {
    json.key("artifactLocation").object([&] {
      json.field("uri", uri_of(finding.rule_line > 0 ? report.rules_file : report.build_file));
    });
    json.key("region").object([&] { json.field("startLine", std::max(1, finding.rule_line)); });
  });
  json.key("logicalLocations").array([&] {
    json.object([&] {
      json.field("fullyQualifiedName", printable(finding.kernel().demangled))
          .field("decoratedName", printable(finding.kernel().name));
      json.field("kind", "function");
    });
  });
}

std::string message_of(const check::Finding& finding) {
  const std::string where = finding.where().empty() ? "any GPU" : finding.where();
  std::vector<std::string> lines = lines_of(finding);
  lines.front() = fmt::format("{} on {}: {}", finding.kernel().demangled, where, lines.front());
  for (std::string& line : lines) {
    line = printable(line);
  }
  return joined(lines, "\n");
}

void write_result(JsonWriter& json, const Report& report, const check::Finding& finding) {
  check_budget();
  json.field("ruleId", finding.kind).field("level", finding.fails ? "error" : "note");
  json.key("message").object([&] { json.field("text", message_of(finding)); });
  json.key("locations").array([&] { json.object([&] { write_location(json, report, finding); }); });
  // Findings share their rule's line, so a viewer needs this to tell them apart.
  json.key("partialFingerprints").object([&] {
    json.field("kernel/v1", printable(fingerprint_of(finding.kernel()) + " " + finding.where()));
  });
  if (!finding.allowed.empty()) {
    json.key("suppressions").array([&] {
      json.object([&] { json.field("kind", "external").field("justification", printable(finding.allowed)); });
    });
  }
}

void write_run(JsonWriter& json, const Report& report) {
  std::set<std::string_view> kinds;
  for (const check::Finding* finding : report.findings) {
    kinds.insert(finding->kind);
  }
  json.key("tool").object([&] {
    json.key("driver").object([&] {
      json.field("name", "warpfit").field("version", version());
      json.key("rules").objects(kinds, [&](std::string_view kind) { json.field("id", kind); });
    });
  });
  json.key("properties").object([&] {
    json.field("passed", report.passed).field("findings", report.counts.all());
    json.field("errors", report.counts.failing).field("omitted", report.omitted());
  });
  std::vector<std::string> warnings = report.warnings;
  if (report.omitted() > 0) {
    warnings.insert(warnings.begin(), report.summary);
  }
  json.key("invocations").array([&] {
    json.object([&] {
      json.field("executionSuccessful", true);
      json.key("toolExecutionNotifications").objects(warnings, [&](const std::string& warning) {
        json.field("level", "warning").key("message").object([&] { json.field("text", printable(warning)); });
      });
    });
  });
  json.key("results").objects(report.findings,
                              [&](const check::Finding* finding) { write_result(json, report, *finding); });
}

}  // namespace

std::string as_sarif(const Report& report) {
  std::string out;
  JsonWriter json(out);
  json.object([&] {
    json.field("$schema", "https://json.schemastore.org/sarif-2.1.0.json").field("version", "2.1.0");
    json.key("runs").array([&] { json.object([&] { write_run(json, report); }); });
  });
  return out + "\n";
}

}  // namespace warpfit::api
