#include "core/diagnose/clue_reader.hpp"

#include <utility>

#include "core/diagnose/facts.hpp"
#include "core/diagnose/failed_call.hpp"
#include "core/read/text/cursor.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::diagnose {
namespace {

using read::Cursor;

constexpr std::size_t k_longest_quote = 400;

// A pattern's id is a Fact, or comes after them: two for each entry of the catalogue, the first for its own
// wordings and the second for its common one.
constexpr std::size_t k_first_entry_id = static_cast<std::size_t>(Fact::count);

std::size_t id_of(Fact fact) {
  return static_cast<std::size_t>(fact);
}

bool is_wording(const PatternSet::Hit& hit) {
  return hit.id >= k_first_entry_id;
}

bool is_common_wording(const PatternSet::Hit& hit) {
  return (hit.id - k_first_entry_id) % 2 == 1;
}

const Entry& entry_of(const PatternSet::Hit& hit) {
  return catalogue()[(hit.id - k_first_entry_id) / 2];
}

const PatternSet& patterns() {
  static const PatternSet all = [] {
    PatternSet set;
    std::size_t id = k_first_entry_id;
    for (const Entry& entry : catalogue()) {
      for (const std::string_view wording : entry.wordings) {
        set.add(wording, id);
      }
      if (!entry.common_wording.empty()) {
        set.add(entry.common_wording, id + 1);
      }
      id += 2;
    }
    for (const auto& [pattern, fact] : fact_patterns()) {
      set.add(pattern, id_of(fact));
    }
    return set;
  }();
  return all;
}

bool speaks_of_cuda(std::string_view line) {
  constexpr std::string_view k_cuda_words[] = {"cuda", "gpu",    "launch",  "kernel",
                                               ".cu",  "cufunc", "cumodule"};
  // The system, make and NVIDIA's libraries have error numbers of their own.
  constexpr std::string_view k_other_words[] = {"errno", "***", "exit", "cublas", "cudnn"};
  const std::string text = lower(line.substr(0, 4 * k_longest_quote));
  const auto has = [&](std::string_view word) { return text.find(word) != npos; };
  return std::ranges::any_of(k_cuda_words, has) && std::ranges::none_of(k_other_words, has);
}

// Words that other software prints too are CUDA's if the line says so, or has little else in it.
bool is_from_cuda(std::string_view line, const PatternSet::Hit& hit) {
  if (line[hit.begin] == 'I' && hit.end < line.size() && line[hit.end] == ':') {
    return false;  // TensorFlow's own "Invalid argument: ..."
  }
  if (speaks_of_cuda(line)) {
    return true;
  }
  const bool ends_the_line = hit.end + 5 >= line.size();
  if (!ends_the_line) {
    return false;
  }
  const std::string_view before = line.substr(0, hit.begin);
  Cursor cursor(before);
  cursor.take("error");
  cursor.skip_any("0123456789:()\"' ");
  const bool follows_only_a_number = cursor.at_end() || before.ends_with(" 1 ");
  return follows_only_a_number;
}

// Source code names errors without having them.
bool is_source_code(std::string_view line) {
  return line.ends_with(';') || line.ends_with('{') || line.starts_with("case ") || line.starts_with("//");
}

// A word such as "error" on its own, as opposed to a part of a name, a flag or a path.
bool stands_apart(std::string_view line, const PatternSet::Hit& hit) {
  const char before = hit.begin == 0 ? ' ' : line[hit.begin - 1];
  const char after = hit.end < line.size() ? line[hit.end] : ' ';
  const bool starts_apart = read::is_blank(before) || before == '[' || before == ':';
  const bool ends_apart = read::is_blank(after) || after == ':' || after == ']' || after == '!';
  return starts_apart && ends_apart;
}

// "no error", "0 failed"
bool is_negated(std::string_view line, const PatternSet::Hit& hit) {
  const std::string_view before = line.substr(0, hit.begin);
  return before.ends_with("no ") || before.ends_with(" 0 ") || before == "0 ";
}

// Such a description is of another error, or its wording would have been recognized.
bool is_followed_by_description(std::string_view line, const PatternSet::Hit& number) {
  Cursor after(line.substr(number.end));
  after.skip_any("]) ");
  if (!after.take(":") && !after.take("(")) {
    return false;
  }
  after.skip_any(" \"");
  return read::is_letter(after.next());
}

// Null for a number that the catalogue lacks.
const Entry* entry_numbered(Int number) {
  if (number == 0) {
    return nullptr;
  }
  for (const Entry& entry : catalogue()) {
    if (number == entry.number || number == entry.old_number) {
      return &entry;
    }
  }
  return nullptr;
}

// As torch.cuda.get_arch_list() prints it.
bool is_torch_arch_list(std::string_view line) {
  return line.starts_with("['sm_");
}

}  // namespace

void ClueReader::feed(std::string_view chunk) {
  m_splitter.feed(m_decoder.feed(chunk), [this](std::string_view line) { add_line(line); });
}

void ClueReader::finish() {
  m_splitter.feed(m_decoder.finish(), [this](std::string_view line) { add_line(line); });
  add_line(m_splitter.unfinished());
  m_at_end = true;
  read_line(m_window);
  read_backtrace("");
}

// A line is read with the next one behind it, so that a wrapped message is found too.
void ClueReader::add_line(std::string_view raw) {
  ++m_line;
  const std::string_view line = read::without_blanks(read::clean_line(raw, m_scratch));
  // PyTorch's list of targets looks like a prefix.
  const std::string_view body = is_torch_arch_list(line) ? line : read::split_prefix(line).body;
  if (body.empty()) {
    return;
  }
  ++m_lines_with_text;
  const std::size_t length = m_window.size();
  m_window.append("\n").append(body.substr(0, k_longest_quote));
  read_line(std::string_view(m_window).substr(0, length));
  m_window = body;
  m_window_line = m_line;
}

// `line` is the start of the window.
void ClueReader::read_line(std::string_view line) {
  check_budget();
  read_backtrace(line);
  find_hits(line);
  m_launch_context.reset();
  const bool has_known_error = read_wordings(line) || read_error_number(line);
  if (!has_known_error && m_clues.unknown_error.empty() && reports_an_error(line)) {
    m_clues.unknown_error = line.substr(0, k_longest_quote);
  }
  read_facts(line);
  if (may_have_flags(line)) {
    m_clues.flags.read(line);
  }
  m_clues.code.read(line, m_file, m_window_line);
}

void ClueReader::find_hits(std::string_view line) {
  patterns().find(m_window, line.size(), m_hits);
  if (!is_only_line()) {
    return;
  }
  // A text that is nothing but a number is an error's number.
  if (const auto number = parse_digits(line)) {
    m_hits.push_back({id_of(Fact::error_number), 0, line.size()});
    m_hits.back().captures.set("n", *number);
  }
}

bool ClueReader::read_wordings(std::string_view line) {
  if (m_hits.empty() || (is_source_code(line) && !is_only_line())) {
    return false;
  }
  if (line.find("HIP error") != npos) {
    return false;  // AMD's runtime has the same wordings
  }
  bool found = false;
  for (PatternSet::Hit& hit : m_hits) {
    check_budget();
    if (is_wording(hit) && (!is_common_wording(hit) || is_from_cuda(line, hit))) {
      add_symptom({&entry_of(hit), std::move(hit.captures)}, line);
      found = true;
    }
  }
  return found;
}

bool ClueReader::read_error_number(std::string_view line) {
  for (const PatternSet::Hit& hit : m_hits) {
    if (!is_error_number(hit, line) || hit.end > line.size() || is_followed_by_description(line, hit)) {
      continue;
    }
    const Int number = hit.captures.number("n").value_or(0);
    if (const Entry* entry = entry_numbered(number)) {
      add_symptom({.entry = entry, .by_number = true, .by_old_number = number != entry->number}, line);
      return true;
    }
  }
  return false;
}

bool ClueReader::is_error_number(const PatternSet::Hit& hit, std::string_view line) const {
  if (hit.id != id_of(Fact::possible_error_number)) {
    return hit.id == id_of(Fact::error_number);
  }
  // Smaller numbers are as often an exit status or an errno.
  constexpr Int k_least_distinctive_number = 200;
  if (hit.captures.number("n") >= k_least_distinctive_number && speaks_of_cuda(line)) {
    return true;
  }
  // The user typed no more than "error 9" or "error code 9".
  return is_only_line() && Cursor(line).take("error") && hit.begin < 8 && hit.end == line.size();
}

void ClueReader::read_facts(std::string_view line) {
  for (const PatternSet::Hit& hit : m_hits) {
    if (hit.id == id_of(Fact::ptx_constant_array)) {
      const Int bytes = hit.captures.number("n").value_or(0);
      m_ptx_constant_bytes = std::min(m_ptx_constant_bytes + bytes, model::k_largest_figure);
      m_clues.constant_bytes = std::max(m_clues.constant_bytes.value_or(0), m_ptx_constant_bytes);
    } else if (!is_wording(hit)) {
      read_fact(static_cast<Fact>(hit.id), hit, line, m_clues);
    }
  }
  read_gpu_row(line, m_clues);
}

bool ClueReader::reports_an_error(std::string_view line) const {
  if (is_source_code(line)) {
    return false;
  }
  if (line.find("Error: ") != npos) {
    return true;
  }
  if (line.starts_with("-- ")) {
    return false;  // CMake's probes fail as a matter of course
  }
  return std::ranges::any_of(m_hits, [&](const PatternSet::Hit& hit) {
    return hit.id == id_of(Fact::error_word) && stands_apart(line, hit) && !is_negated(line, hit);
  });
}

bool ClueReader::may_have_flags(std::string_view line) const {
  return std::ranges::count(m_hits, id_of(Fact::flags), &PatternSet::Hit::id) > 0 || line.starts_with('-') ||
         is_torch_arch_list(line);
}

const ClueReader::LaunchContext& ClueReader::launch_context_of(std::string_view line) {
  if (!m_launch_context) {
    m_launch_context = {failed_call_in(line), is_sanitizers_error(line), find_printed_launch(m_window)};
  }
  return *m_launch_context;
}

void ClueReader::add_symptom(Symptom symptom, std::string_view line) {
  symptom.location = m_file.at_line(m_window_line);
  symptom.line = line.substr(0, k_longest_quote);
  if (symptom.entry->stage != Stage::launch || symptom.entry->is_drivers_reason) {
    return m_clues.add_symptom(std::move(symptom));
  }
  const LaunchContext& context = launch_context_of(line);
  if (context.failed_call.empty()) {
    symptom.launch = context.launch;
    return m_clues.add_symptom(std::move(symptom));
  }
  symptom.captures.set("call", context.failed_call);
  if (!context.is_from_sanitizer) {
    return m_clues.add_symptom(std::move(symptom));
  }
  // The line has the error both by name and in words.
  if (m_awaiting_caller && m_awaiting_caller->entry != symptom.entry) {
    read_backtrace("");
  }
  m_awaiting_caller = std::move(symptom);
}

void ClueReader::read_backtrace(std::string_view line) {
  if (!m_awaiting_caller) {
    return;
  }
  if (const auto caller = caller_in(line)) {
    m_awaiting_caller->captures.set("caller", *caller);
    m_clues.add_symptom(*std::exchange(m_awaiting_caller, std::nullopt));
  }
}

}  // namespace warpfit::diagnose
