#include "api/report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/util/error.hpp"
#include "core/util/utf8.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::api {
namespace {

using check::Finding;

constexpr std::string_view k_plain = "text/plain; charset=utf-8";
constexpr ReportFormat k_formats[] = {{"text", k_plain, as_text},
                                      {"json", "application/json", nullptr},
                                      {"markdown", "text/markdown; charset=utf-8", as_markdown},
                                      {"junit", "application/xml", as_junit},
                                      {"sarif", "application/sarif+json", as_sarif},
                                      {"github", k_plain, as_github}};

std::string markdown_text(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*_[]<>|&#~$@!").find(c) != std::string_view::npos) {
      out += '\\';
    }
    out += c;
  }
  return out;
}

// A code span, in which nothing needs escaping: its fence is longer than any run of backticks within.
std::string markdown_code(std::string_view text) {
  std::size_t run = 0;
  std::size_t longest_run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
  }
  const std::string fence(longest_run + 1, '`');
  const char* pad = fence.size() > 1 ? " " : "";
  return fence + pad + printable(text) + pad + fence;
}

std::string workflow_escaped(std::string_view text, bool in_property) {
  std::string out;
  for (const char c : printable(text)) {
    if (c == '%' || (in_property && (c == ':' || c == ','))) {
      out += fmt::format("%{:02X}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  return out;
}

std::string_view label_of(const Finding& finding) {
  if (finding.fails) {
    return "error: ";
  }
  return finding.allowed.empty() ? "" : "allowed: ";
}

}  // namespace

std::string Report::subject_of(const Finding& finding) const {
  const std::string name = read::fitted_name(naming.kernels.of(finding.kernel()));
  if (finding.others.count > 0) {
    return fmt::format("{} and {} more", name, grouped(finding.others.count));
  }
  return name + read::configuration_text(finding.about.use());
}

std::optional<read::SourceLine> Report::place_of(const Finding& finding) const {
  const auto line = finding.source_line();
  if (!line) {
    return finding.rule_line > 0 ? std::optional(read::SourceLine{naming.rules_file, finding.rule_line})
                                 : std::nullopt;
  }
  // The worst line may lie in a library's header, where the project cannot show it.
  for (const auto& each : {line, finding.kernel().source_map->definition}) {
    const std::string path =
        each ? std::filesystem::path(each->file).lexically_normal().lexically_relative(naming.source_root)
             : "";
    if (!path.empty() && !path.starts_with("../")) {
      return read::SourceLine{path, each->line};
    }
  }
  return line;
}

const ReportFormat& find_report_format(std::string_view name) {
  const auto* format = std::ranges::find(k_formats, lower(name), &ReportFormat::name);
  if (format == std::end(k_formats)) {
    throw InputError("format",
                     fmt::format("format must be {}, not {}.", k_format_field.help, in_quotes(name)));
  }
  return *format;
}

std::vector<std::string_view> report_media_types() {
  std::vector<std::string_view> types;
  for (const ReportFormat& format : k_formats) {
    if (format.write != nullptr) {
      types.push_back(format.content_type.substr(0, format.content_type.find(';')));
    }
  }
  return types;
}

std::string omission_text(const Report& report) {
  if (report.omitted() == 0) {
    return "";
  }
  return fmt::format(" Only {} of {} are listed; narrow the kernels or the GPUs to see the others.",
                     grouped(std::ssize(report.findings)), counted(report.counts.all(), "finding"));
}

std::string change_in_words(std::string_view kind) {
  std::string words(kind);
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string kind_in_words(const Finding& finding) {
  // A rule's kind is its key, which the user will look for as it is.
  return finding.rule.empty() ? change_in_words(finding.kind) : std::string(finding.kind);
}

std::vector<std::string> lines_of(const Finding& finding) {
  std::vector<std::string> lines{finding.message};
  if (!finding.allowed.empty()) {
    lines.push_back("Allowed: " + finding.allowed);
    return lines;
  }
  for (const model::Advice& advice : finding.advice) {
    lines.push_back("Fix: " + advice.message);
    for (const std::string_view code : split(advice.code, "\n")) {
      if (advice.message.find(code) == std::string::npos) {
        lines.back().append(" ").append(code);
      }
    }
  }
  return lines;
}

std::string as_text(const Report& report) {
  // One more template parameter renames hundreds of kernels.
  constexpr Int k_most_renamed = 3;
  Int renamed = 0;
  std::string out;
  for (const Finding* finding : report.findings) {
    check_budget();
    if (finding->is_only_renamed && ++renamed > k_most_renamed) {
      continue;
    }
    // Editors and build tools jump to file:line.
    const std::optional<read::SourceLine> place =
        finding->rule_line > 0 ? read::SourceLine{report.naming.rules_file, finding->rule_line}
                               : report.place_of(*finding);
    out += printable(fmt::format("{}{}{}: {}{}", place ? place->text() + ": " : "", label_of(*finding),
                                 kind_in_words(*finding), report.subject_of(*finding), finding->on_where()));
    if (finding->kind != "removed") {
      for (const std::string& line : lines_of(*finding)) {
        out.append("\n    ").append(printable(line));
      }
    }
    out += '\n';
  }
  if (renamed > k_most_renamed) {
    out += fmt::format("{} more changed only their names. The other formats list them.\n",
                       grouped(renamed - k_most_renamed));
  }
  for (const std::string& warning : report.warnings) {
    out.append("warning: ").append(printable(warning)).append("\n");
  }
  if (!out.empty()) {
    out += '\n';
  }
  return out.append(report.summary).append("\n");
}

std::string as_markdown(const Report& report) {
  // GitHub refuses a comment of over 65,536 characters.
  constexpr std::size_t k_most_bytes = 60'000;
  std::string out =
      fmt::format("### warpfit {}\n\n**{}**\n\n", report.command, markdown_text(report.summary));
  std::size_t left = report.findings.size() + report.warnings.size();
  const auto add = [&](const std::string& item) {
    if (out.size() + item.size() < k_most_bytes) {
      out += item;
      --left;
    }
  };
  for (const Finding* finding : report.findings) {
    check_budget();
    const char* weight = finding->fails ? "**" : "";
    std::string item =
        fmt::format("- {0}{1}{0}: {2}{3}\n", weight, markdown_text(kind_in_words(*finding)),
                    markdown_code(report.subject_of(*finding)), markdown_text(finding->on_where()));
    for (const std::string& line : lines_of(*finding)) {
      item += fmt::format("  - {}\n", markdown_text(line));
    }
    add(item);
  }
  for (const std::string& warning : report.warnings) {
    add(fmt::format("- Warning: {}\n", markdown_text(warning)));
  }
  if (left > 0) {
    out += fmt::format("\n{} more do not fit in a comment. The other formats list them.\n", left);
  }
  return out;
}

std::string as_github(const Report& report) {
  std::string out;
  // GitHub shows this many annotations of each level for a step, so what tells of a cut comes first.
  constexpr Int k_most_annotations = 10;
  const Int errors = report.counts.failing;
  const Int notices = report.counts.all() - errors;
  if (std::max({errors, notices, std::ssize(report.warnings)}) > k_most_annotations || report.omitted() > 0) {
    out += fmt::format(
        "::warning title=warpfit::{} GitHub shows only the first {} annotations of each level, and there are "
        "{}, {} "
        "and {}. The step's log and the job summary have more.\n",
        workflow_escaped(report.summary, false), k_most_annotations, counted(errors, "error"),
        counted(std::ssize(report.warnings), "warning"), counted(notices, "notice"));
  }
  if (report.is_undecided) {
    out += fmt::format("::error title=warpfit::{}\n", workflow_escaped(report.summary, false));
  }
  for (const Finding* finding : report.findings) {
    check_budget();
    out += finding->fails ? "::error " : "::notice ";
    if (const auto place = report.place_of(*finding)) {
      out += fmt::format("file={},line={},", workflow_escaped(place->file, true), place->line);
    }
    out += fmt::format("title={}::{}", workflow_escaped("warpfit: " + kind_in_words(*finding), true),
                       workflow_escaped(report.subject_of(*finding) + finding->on_where(), false));
    for (const std::string& line : lines_of(*finding)) {
      out.append("%0A").append(workflow_escaped(line, false));
    }
    out += '\n';
  }
  for (const std::string& warning : report.warnings) {
    out += fmt::format("::warning title=warpfit::{}\n", workflow_escaped(warning, false));
  }
  return out.append(report.summary).append("\n");
}

}  // namespace warpfit::api
