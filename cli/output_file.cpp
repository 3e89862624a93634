#include "cli/output_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "cli/arguments.hpp"
#include "cli/print/streams.hpp"
#include "core/read/collector.hpp"
#include "core/read/containers/directory.hpp"
#include "core/util/error.hpp"
#include "core/util/files.hpp"
#include "core/util/text.hpp"

namespace warpfit::cli {
namespace {

// Enough to pass tens of thousands of kernels, where another tool has put format_version last.
constexpr std::size_t k_bytes_for_kind = std::size_t{16} << 20U;

std::string_view noun_for(std::string_view field, api::FileKind kind) {
  switch (kind) {
    case api::FileKind::baseline: return field == "save_baseline" ? "baseline" : "list of launches";
    case api::FileKind::profile: return "profile";
    case api::FileKind::recording: return "recording";
    default: return "file";
  }
}

bool is_open_as(const std::string& path, int descriptor) {
  struct stat named {};
  struct stat opened {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other) {
  std::error_code ignored;
  return std::filesystem::equivalent(one, other, ignored);
}

bool has_code_or_log(const std::string& folder) {
  read::Collector collector({});
  read::read_directory({folder, folder}, read::Pass::code_and_logs, collector);
  return collector.kernel_count() > 0;
}

// A baseline may be kept beside the build that it was made from: a folder's saved builds are read only where
// it has no code and no log, or where they are named like a log.
bool is_read_from_folder(const std::string& saved_build, const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code fault;
  fs::recursive_directory_iterator entries(folder, fs::directory_options::skip_permission_denied, fault);
  for (; !fault && entries != fs::recursive_directory_iterator(); entries.increment(fault)) {
    if (is_same_file(entries->path(), saved_build)) {
      return entries->path().extension() == ".log" || !has_code_or_log(folder);
    }
  }
  return false;
}

}  // namespace

OutputFile::OutputFile(std::string field, std::string path, api::FileKind kind,
                       const std::vector<std::string>& inputs)
    : m_field(std::move(field)), m_path(std::move(path)) {
  if (m_path == "-" || is_open_as(m_path, STDOUT_FILENO)) {
    return;
  }
  m_target = write_target(m_field, m_path);
  if (std::filesystem::is_regular_file(m_target)) {
    require_replaceable(kind, inputs);
  }
  require_writable(m_field, m_path);
}

void OutputFile::require_replaceable(api::FileKind kind, const std::vector<std::string>& inputs) const {
  const api::FileKind found = api::kind_of_file(read_file_start(m_field, m_path, k_bytes_for_kind));
  const auto reads_it = [&](const std::string& input) {
    if (input == "-") {
      return is_open_as(m_target, STDIN_FILENO);
    }
    // Whatever else a folder holds is refused below, for its kind.
    if (read::is_directory(input)) {
      return found == api::FileKind::baseline && is_read_from_folder(m_target, input);
    }
    return is_same_file(input, m_target);
  };
  if (std::ranges::any_of(inputs, reads_it)) {
    throw InputError(m_field,
                     fmt::format("{} would replace {}, which is an input. Name another file for the {}.",
                                 flag_for(m_field), in_quotes(m_path), noun_for(m_field, kind)));
  }
  if (found != kind && found != api::FileKind::blank) {
    throw InputError(m_field,
                     fmt::format("{0} would replace {1}, which is not a {2}. Put a name for the {2} right "
                                 "after {0}, or remove that file first.",
                                 flag_for(m_field), in_quotes(m_path), noun_for(m_field, kind)));
  }
}

void OutputFile::save(std::string_view content) const {
  if (is_standard_output()) {
    print(content);
  } else {
    replace_file(m_field, m_path, content);
  }
}

}  // namespace warpfit::cli
