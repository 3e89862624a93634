#include "core/util/files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>
#include <tuple>

#include "core/util/error.hpp"
#include "core/util/text.hpp"

namespace warpfit {
namespace {

[[noreturn]] void fail(const std::string& field, const std::string& path, std::string_view verb, int fault) {
  throw InputError(field, fmt::format("{} cannot be {}: {}.", path, verb, std::strerror(fault)));
}

struct CloseStream {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenStream = std::unique_ptr<std::FILE, CloseStream>;

bool is_pipe_or_device(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
}

// Hidden, so that a folder of profiles never offers it. Random, since a process's id comes again in every
// container, and would meet the draft of a run that was killed.
std::string draft_for(const std::string& target) {
  std::random_device random;
  return fmt::format("{}.warpfit-{:08x}{:08x}.tmp", target.substr(0, target.rfind('/') + 1), random(),
                     random());
}

// As far as the user's rights and the file system allow, so a refusal is no error.
void copy_owner_and_mode(const std::string& from, int to) {
  struct stat old {};
  if (stat(from.c_str(), &old) == 0) {
    std::ignore = fchown(to, old.st_uid, old.st_gid);
    fchmod(to, old.st_mode & ALLPERMS);
  }
}

bool write_and_flush(std::FILE* file, std::string_view content) {
  return std::fwrite(content.data(), 1, content.size(), file) == content.size() && std::fflush(file) == 0;
}

// Gives 0, or the errno.
int write_draft(const std::string& draft, const std::string& target, std::string_view content) {
  const OpenStream file(std::fopen(draft.c_str(), "wbxe"));
  if (!file) {
    return errno;
  }
  copy_owner_and_mode(target, fileno(file.get()));
  return write_and_flush(file.get(), content) && fsync(fileno(file.get())) == 0 ? 0 : errno;
}

}  // namespace

std::string write_target(const std::string& field, const std::string& path) {
  namespace fs = std::filesystem;
  if (is_pipe_or_device(path)) {
    return path;
  }
  try {
    if (fs::is_regular_file(path)) {
      return fs::canonical(path);
    }
    if (fs::exists(path)) {
      throw InputError(field, fmt::format("{} cannot be written: it is not a regular file.", path));
    }
    // The library does not follow a link to a file that is yet to be made. A loop of links has thrown above.
    fs::path target = fs::absolute(path);
    while (fs::is_symlink(target)) {
      target = target.parent_path() / fs::read_symlink(target);
    }
    return fs::canonical(target.parent_path()) / target.filename();
  } catch (const fs::filesystem_error& error) {
    fail(field, path, "written", error.code().value());
  }
}

void require_writable(const std::string& field, const std::string& path) {
  // Opening a pipe would wait for its reader, and closing it would end the reader's input.
  if (is_pipe_or_device(path)) {
    if (access(path.c_str(), W_OK) != 0) {
      fail(field, path, "written", errno);
    }
    return;
  }
  const std::string target = write_target(field, path);
  const std::string draft = draft_for(target);
  const int fault = write_draft(draft, target, "");
  unlink(draft.c_str());
  if (fault != 0) {
    fail(field, path, "written", fault);
  }
}

void replace_file(const std::string& field, const std::string& path, std::string_view content) {
  if (is_pipe_or_device(path)) {
    const OpenStream file(std::fopen(path.c_str(), "wbe"));
    if (!file || !write_and_flush(file.get(), content)) {
      fail(field, path, "written", errno);
    }
    return;
  }
  const std::string target = write_target(field, path);
  const std::string draft = draft_for(target);
  int fault = write_draft(draft, target, content);
  if (fault == 0 && std::rename(draft.c_str(), target.c_str()) != 0) {
    fault = errno;
  }
  if (fault != 0) {
    unlink(draft.c_str());
    fail(field, path, "written", fault);
  }
}

// Not through std::cin, which would take a closed standard input for an empty one.
std::string read_file_start(const std::string& field, const std::string& path, std::size_t most_bytes) {
  OpenStream named;
  std::FILE* file = stdin;
  if (path != "-") {
    named.reset(std::fopen(path.c_str(), "rbe"));
    file = named.get();
  }
  if (file == nullptr) {
    fail(field, path, "read", errno);
  }
  std::string content;
  std::array<char, 65536> piece{};
  while (std::feof(file) == 0 && content.size() < most_bytes) {
    const std::size_t count =
        std::fread(piece.data(), 1, std::min(piece.size(), most_bytes - content.size()), file);
    if (std::ferror(file) != 0) {
      fail(field, path, "read", errno);
    }
    content.append(piece.data(), count);
  }
  return content;
}

std::string read_file(const std::string& field, const std::string& path, std::size_t most_bytes) {
  std::string content = read_file_start(field, path, most_bytes + 1);
  if (content.size() > most_bytes) {
    throw LimitError(field,
                     fmt::format("The file for {} can have at most {}.", field, size_text(most_bytes)));
  }
  return content;
}

}  // namespace warpfit
