#pragma once

// Temporary files for uploads, so that their size does not cost memory.

#include <string>
#include <string_view>

#include "core/util/descriptor.hpp"

namespace warpfit::http {

// An upload on disk. Where /proc is mounted the file has no name, so that even a killed server leaves
// nothing behind. Throws Refusal where the disk does not take it.
class SpoolFile {
 public:
  explicit SpoolFile(const std::string& directory);
  SpoolFile(const SpoolFile&) = delete;
  ~SpoolFile();

  void append(std::string_view bytes);

  // Child processes can open it too.
  const std::string& path() const { return m_path; }

 private:
  Descriptor m_file;
  std::string m_path;
  bool m_has_name = true;
};

}  // namespace warpfit::http
