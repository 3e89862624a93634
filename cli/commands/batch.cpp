#include "cli/commands/batch.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "api/calculator/batch.hpp"
#include "api/query/json_fields.hpp"
#include "cli/print/streams.hpp"
#include "core/util/decode.hpp"
#include "core/util/error.hpp"
#include "core/util/text.hpp"

namespace warpfit::cli {
namespace {

bool read_line(std::FILE* file, std::string& line) {
  line.clear();
  for (int c = getc_unlocked(file); c != EOF; c = getc_unlocked(file)) {
    line += static_cast<char>(c);
    if (c == '\n') {
      break;
    }
  }
  return !line.empty();
}

// UTF-16 from PowerShell, and one JSON array as the route takes it, cannot be read line by line.
bool needs_whole_input(std::string_view first_line) {
  return first_line.find('\0') != npos || api::is_json_array(first_line);
}

std::string read_remaining_lines(std::FILE* file) {
  std::string text;
  std::string line;
  while (read_line(file, line)) {
    text += line;
  }
  return text;
}

}  // namespace

ExitStatus run_batch(const std::string& path, const api::Fields& defaults, api::Context& context) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  std::unique_ptr<std::FILE, decltype(close)> opened;
  std::FILE* file = stdin;
  if (path != "-") {
    opened.reset(std::fopen(path.c_str(), "rb"));
    file = opened.get();
  }
  const auto unreadable = [&] {
    return InputError("batch", fmt::format("Cannot read {}: {}.", in_quotes(path), std::strerror(errno)));
  };
  struct stat status {};
  if (file == nullptr || fstat(fileno(file), &status) != 0) {
    throw unreadable();
  }

  bool all_good = true;
  std::string out;
  const auto answer = [&](const std::function<api::Fields()>& read) {
    if (output_fault() != 0) {
      return;  // main reports it
    }
    out.clear();
    api::JsonWriter json(out);
    all_good &= api::write_batch_item(json, read, defaults, context);
    out += '\n';
    print(out);
  };
  const auto answer_line = [&](std::string_view line) {
    if (!trimmed(line).empty()) {
      answer([&] { return api::read_json_fields(line); });
    }
  };

  std::string line;
  read_line(file, line);
  if (needs_whole_input(line)) {
    const std::string bytes = line + read_remaining_lines(file);
    const std::string text = to_utf8(bytes);
    if (api::is_json_array(text) && trimmed(text).ends_with(']')) {
      api::read_json_items(text, true, [&](api::JsonItem& item) { answer([&] { return item.checked(); }); });
    } else {
      std::ranges::for_each(split(text, "\n"), answer_line);
    }
  } else {
    for (; !line.empty(); read_line(file, line)) {
      answer_line(line);
      // A program at the other end of a pipe may wait for each answer.
      if (!S_ISREG(status.st_mode)) {
        flush_output();
      }
      // The input may never end.
      if (output_fault() != 0) {
        break;
      }
    }
  }
  if (std::ferror(file) != 0) {
    throw unreadable();
  }
  return all_good ? ExitStatus::fine : ExitStatus::cannot_answer;
}

}  // namespace warpfit::cli
