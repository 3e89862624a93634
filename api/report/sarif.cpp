// A Report as SARIF 2.1.0, which code scanning reads.

#include <fmt/core.h>

#include <cctype>
#include <set>
#include <unordered_map>

#include "api/json/writer.hpp"
#include "api/report/report.hpp"
#include "api/version.hpp"
#include "core/check/shortlist.hpp"
#include "core/read/names/demangle.hpp"
#include "core/read/names/identity.hpp"
#include "core/util/utf8.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::api {
namespace {

struct KindText {
  std::string_view kind;
  std::string_view title;
  std::string_view description;
  std::string_view help;
};

constexpr std::string_view k_spill_help =
    "Loosen the kernel's register cap if it has one, or keep fewer values live. 'warpfit inspect --spills' "
    "names the lines.";
constexpr std::string_view k_launch_help =
    "The message has the changes that make it launch. 'warpfit block-sizes --from FILE' lists the sizes that "
    "do.";
constexpr std::string_view k_occupancy_help =
    "Cut the resource that the message names. 'warpfit tune' shows what fewer registers cost.";
constexpr std::string_view k_stack_help =
    "Look for local arrays with a run-time index, calls that are not inlined, spills, and -G.";
constexpr std::string_view k_no_help = "This is no regression, and needs no action.";

constexpr KindText k_kind_texts[] = {
    {"launches", "A kernel does not launch",
     "The GPU refuses this kernel at the launch that is stated or known for it.", k_launch_help},
    {"launch_known", "A kernel's launch is not known",
     "The rules require a known launch for this kernel, and no input gives one.",
     "State its block in a rule, or give a recording of 'warpfit run' too."},
    {"min_occupancy", "Occupancy is below the rule",
     "An SM holds fewer of this kernel's warps than the rule requires.", k_occupancy_help},
    {"min_blocks", "Too few blocks fit an SM",
     "An SM holds fewer of this kernel's blocks than the rule requires.", k_occupancy_help},
    {"max_registers", "A kernel uses too many registers",
     "Each thread has more registers than the rule allows.", k_occupancy_help},
    {"max_spills", "A kernel spills registers",
     "The kernel moves more bytes of registers to memory than the rule allows.", k_spill_help},
    {"max_stack", "A kernel uses too much stack", "Each thread has a larger stack than the rule allows.",
     k_stack_help},
    {"has_code", "A GPU has no code to load", "The build lacks the code that the rules require for this GPU.",
     "Add the -gencode flag of the message."},
    {"stopped_launching", "A kernel no longer launches",
     "A launch that worked with the earlier build fails with this one.", k_launch_help},
    {"occupancy_dropped", "Occupancy dropped",
     "An SM holds fewer of this kernel's warps than with the earlier build.", k_occupancy_help},
    {"began_to_spill", "A kernel began to spill",
     "The kernel moves registers to memory, and did not in the earlier build.", k_spill_help},
    {"spills_grew", "A kernel spills more", "The kernel's spills grew by more than max_spill_growth allows.",
     k_spill_help},
    {"registers_grew", "A kernel uses more registers",
     "The kernel's registers grew by more than max_register_growth allows.", k_occupancy_help},
    {"stack_grew", "A kernel uses more stack",
     "The kernel's stack grew by more than max_stack_growth allows.", k_stack_help},
    {"added", "A kernel is new", "The earlier build has no kernel of this base name left to compare it with.",
     k_no_help},
    {"removed", "A kernel is gone", "Only the earlier build has this kernel for this target.", k_no_help},
    {"improved", "A kernel improved",
     "The kernel launches with more threads, at a higher occupancy, or without spills.", k_no_help},
    {"changed", "A kernel changed", "The kernel's name or figures differ from the earlier build's.",
     k_no_help},
};

void write_rule(JsonWriter& json, std::string_view kind) {
  const KindText& texts = *std::ranges::find(k_kind_texts, kind, &KindText::kind);
  json.field("id", kind);
  json.key("shortDescription").object([&] { json.field("text", texts.title); });
  json.key("fullDescription").object([&] { json.field("text", texts.description); });
  json.key("help").object([&] { json.field("text", texts.help); });
}

// GitHub tells alerts apart by this alone, and makes it from the line where it is missing.
class LineHashes {
 public:
  std::string next(std::string_view identity) {
    // FNV-1a, since std::hash may change with the library.
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char c : identity) {
      hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    }
    return fmt::format("{:016x}:{}", hash, ++m_uses[hash]);
  }

 private:
  std::unordered_map<std::uint64_t, int> m_uses;
};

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
  const read::SourceLine place =
      report.place_of(finding).value_or(read::SourceLine{report.naming.build_file});
  json.key("physicalLocation").object([&] {
    json.key("artifactLocation").object([&] { json.field("uri", uri_of(place.file)); });
    json.key("region").object([&] { json.field("startLine", std::max<Int>(1, place.line)); });
  });
  json.key("logicalLocations").array([&] {
    json.object([&] {
      json.field("fullyQualifiedName", printable(finding.kernel().demangled))
          .field("decoratedName", printable(finding.kernel().name));
      json.field("kind", "function");
    });
  });
}

std::string message_of(const Report& report, const check::Finding& finding) {
  const std::string where = finding.where().empty() ? "any GPU" : finding.where();
  std::vector<std::string> lines = lines_of(finding);
  lines.front() = fmt::format("{} on {}: {}", report.subject_of(finding), where, lines.front());
  for (std::string& line : lines) {
    line = printable(line);
  }
  return joined(lines, "\n");
}

void write_result(JsonWriter& json, const Report& report, const check::Finding& finding, LineHashes& hashes) {
  check_budget();
  json.field("ruleId", finding.kind).field("level", finding.fails ? "error" : "note");
  json.key("message").object([&] { json.field("text", message_of(report, finding)); });
  json.key("locations").array([&] { json.object([&] { write_location(json, report, finding); }); });
  const std::string kernel = printable(fingerprint_of(finding.kernel()) + " " + finding.where());
  const std::string hash = hashes.next(fmt::format("{} {} {} {}", finding.kind, kernel,
                                                   finding.about.use().seen().configuration, finding.rule));
  json.key("partialFingerprints").object([&] {
    json.field("kernel/v1", kernel).field("primaryLocationLineHash", hash);
  });
}

void write_run(JsonWriter& json, const Report& report) {
  // GitHub refuses more than 25,000 results.
  static_assert(check::k_most_findings <= 25'000);
  // It also ignores `suppressions`, so what an exception allows must be no result.
  std::vector<const check::Finding*> results;
  std::vector<const check::Finding*> allowed;
  std::set<std::string_view> kinds;
  for (const check::Finding* finding : report.findings) {
    (finding->allowed.empty() ? results : allowed).push_back(finding);
    kinds.insert(finding->kind);
  }
  json.key("tool").object([&] {
    json.key("driver").object([&] {
      json.field("name", "warpfit").field("version", version());
      json.key("rules").objects(kinds, [&](std::string_view kind) { write_rule(json, kind); });
    });
  });
  json.key("properties").object([&] {
    json.field("passed", report.passed).field("findings", report.counts.all());
    json.field("errors", report.counts.failing).field("omitted", report.omitted());
    json.field("summary", report.summary);
    json.key("allowed").objects(allowed, [&](const check::Finding* finding) {
      check_budget();
      json.field("ruleId", finding->kind).field("text", message_of(report, *finding));
    });
  });
  std::vector<std::string> warnings = report.warnings;
  if (report.omitted() > 0 || report.is_undecided) {
    warnings.insert(warnings.begin(), report.summary);
  }
  json.key("invocations").array([&] {
    json.object([&] {
      json.field("executionSuccessful", !report.is_undecided);
      json.key("toolExecutionNotifications").objects(warnings, [&](const std::string& warning) {
        json.field("level", "warning").key("message").object([&] { json.field("text", printable(warning)); });
      });
    });
  });
  LineHashes hashes;
  json.key("results").objects(
      results, [&](const check::Finding* finding) { write_result(json, report, *finding, hashes); });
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
