#include "cli/print/streams.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string>
#include <utility>

#include "core/util/utf8.hpp"

namespace warpfit::cli {
namespace {

int first_output_fault = 0;
bool was_closed[3] = {};
void (*on_file_limit_before)(int) = SIG_DFL;
bool answers_on_stderr = false;
std::string waiting_for_stderr;

void note_output_fault() {
  if (first_output_fault == 0 && std::ferror(stdout) != 0) {
    first_output_fault = errno;
  }
}

}  // namespace

void prepare_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      was_closed[stream] = true;
      // It gets the lowest free number, which is this one. Input and output are opened the wrong way round,
      // so that using them still fails, and the exit status says so.
      open("/dev/null", stream == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
    }
  }
  // A limit on the size of files then fails a write as a full disk does, and a draft is still removed.
  on_file_limit_before = std::signal(SIGXFSZ, SIG_IGN);
}

void restore_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (was_closed[stream]) {
      close(stream);
    }
  }
  std::signal(SIGXFSZ, on_file_limit_before);
}

void print_answers_to(std::FILE* stream) {
  answers_on_stderr = stream == stderr;
}

int answer_descriptor() {
  return answers_on_stderr ? STDERR_FILENO : STDOUT_FILENO;
}

void print(std::string_view text) {
  if (answers_on_stderr) {
    waiting_for_stderr += text;
  } else if (!text.empty()) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    note_output_fault();
  }
}

void flush_output() {
  if (!waiting_for_stderr.empty()) {
    print_to_stderr(std::exchange(waiting_for_stderr, {}));
  }
  std::fflush(stdout);
  note_output_fault();
}

int output_fault() {
  return first_output_fault;
}

void print_to_stderr(std::string_view text) {
  // SIGPIPE rightly ends the program when the reader of the answer leaves, but not the reader of messages.
  const auto previous = std::signal(SIGPIPE, SIG_IGN);
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::signal(SIGPIPE, previous);
}

void print_message(std::string_view message) {
  print_to_stderr("warpfit: " + printable_within_line(message) + "\n");
}

}  // namespace warpfit::cli
