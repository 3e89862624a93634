#pragma once

// The file that a flag such as --save-baseline names. Every command saves through it, so that a forgotten or
// mistyped name costs nobody a file.

#include <string>
#include <string_view>
#include <vector>

#include "api/json/file_kind.hpp"

namespace warpfit::cli {

class OutputFile {
 public:
  // Make it before the work. Throws InputError where the file cannot be written, is read as a part of
  // `inputs` (files, folders or "-"), or holds something of another kind. A `path` of "-" is standard output.
  OutputFile(std::string field, std::string path, api::FileKind kind,
             const std::vector<std::string>& inputs = {});

  const std::string& path() const { return m_path; }

  // The command should then print nothing else.
  bool is_standard_output() const { return m_target.empty(); }

  bool is_same_as(const OutputFile& other) const { return m_target == other.m_target; }

  void save(std::string_view content) const;

 private:
  void require_replaceable(api::FileKind kind, const std::vector<std::string>& inputs) const;

  std::string m_field;
  std::string m_path;
  std::string m_target;  // with its links followed; empty for standard output
};

}  // namespace warpfit::cli
