#include "core/read/text/log_reader.hpp"

#include <fmt/core.h>

#include "core/read/text/compiler_log.hpp"
#include "core/read/text/cuobjdump_log.hpp"
#include "core/read/text/device_query.hpp"
#include "core/read/text/lines.hpp"
#include "core/read/text/profiler_log.hpp"
#include "core/util/decode.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {

struct LogReader::State {
  State(Location log, const Room& left) : file(std::move(log)), room(left) {}

  Location file;
  Room room;
  Place place;
  Decoder decoder;
  LineSplitter splitter;
  // These two are reused, so that a line costs no allocation.
  std::string scratch;
  std::vector<Statement> statements;

  Doubts doubts;
  CompilerLog compiler{room};
  CuobjdumpLog cuobjdump{doubts, room};
  DeviceQueryLog device_query{doubts};
  ProfilerLog profiler{doubts, room};

  void read_text(std::string_view text) {
    splitter.feed(text, [this](std::string_view line) { read_line(line); });
  }
  void read_line(std::string_view raw);
  void read_statement(const Statement& statement);
};

void LogReader::State::read_line(std::string_view raw) {
  ++place.line;
  const std::string_view line = clean_line(raw, scratch);
  const auto [job, body] = split_prefix(line);
  place.job = job;
  // An empty first cell is lost with the blanks around the body.
  if (profiler.read_csv_row(line.starts_with('\t') ? line : body, place)) {
    return;
  }
  find_statements(body, statements);
  if (statements.empty()) {
    compiler.read_other(body, place);
    cuobjdump.read_other(body, place);
    return;
  }
  const auto has = [&](Phrase phrase) {
    return std::ranges::count(statements, phrase, &Statement::phrase) > 0;
  };
  if (has(Phrase::csv_header) && profiler.read_csv_header(body)) {
    return;
  }
  if (has(Phrase::launch_header)) {
    profiler.read_header(body, place);
  } else if (has(Phrase::summary_gpu)) {
    profiler.read_summary_gpu(body);
  }
  for (const Statement& statement : statements) {
    check_budget();
    read_statement(statement);
  }
}

void LogReader::State::read_statement(const Statement& statement) {
  switch (statement.phrase) {
    case Phrase::entry:
    case Phrase::properties:
    case Phrase::frame:
    case Phrase::used:
    case Phrase::unbounded_stack:
    case Phrase::compiler_command:
    case Phrase::linker_command: compiler.read(statement, place); break;
    case Phrase::fatbin_elf:
    case Phrase::fatbin_ptx:
    case Phrase::arch:
    case Phrase::code_version:
    case Phrase::ptxas_options:
    case Phrase::resource_usage:
    case Phrase::function:
    case Phrase::resources: cuobjdump.read(statement, place); break;
    case Phrase::device:
    case Phrase::capability:
    case Phrase::driver_version:
    case Phrase::multiprocessors: device_query.read(statement, place); break;
    case Phrase::metric: profiler.read_metric(statement, place); break;
    case Phrase::summary_gpu:
    case Phrase::launch_header:
    case Phrase::csv_header: break;  // read_line has read these, as whole lines
  }
}

LogReader::LogReader(Location file, const Room& room)
    : m_state(std::make_unique<State>(std::move(file), room)) {
  m_state->place.file = &m_state->file;
}

LogReader::LogReader(LogReader&&) noexcept = default;
LogReader& LogReader::operator=(LogReader&&) noexcept = default;
LogReader::~LogReader() = default;

void LogReader::feed(std::string_view chunk) {
  m_state->read_text(m_state->decoder.feed(chunk));
}

Build LogReader::finish() {
  State& state = *m_state;
  state.read_text(state.decoder.finish());
  state.place.unfinished = true;
  state.read_line(state.splitter.unfinished());

  Build build;
  FunctionReports& reports = state.compiler.finish();
  build.kernels = take_kernels(reports, state.file, state.doubts);
  state.cuobjdump.finish(build);
  state.profiler.finish(build);
  state.device_query.finish(build.devices);
  state.doubts.append_to(build.warnings);
  if (state.splitter.saw_long_line()) {
    build.warnings.push_back(
        fmt::format("{} has a line of over 1 MiB, which was read in pieces.", state.file.text()));
  }

  return build;
}

}  // namespace warpfit::read
