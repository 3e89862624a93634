#pragma once

// Keeps the code that a program loads, in a temporary file, until it is known which of it matters.

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "core/read/build.hpp"
#include "core/util/descriptor.hpp"

namespace warpfit::api {

struct StoredImage {
  std::string file;                         // without its folder
  bool is_in_file = false;                  // false where that file's code only loaded it
  std::shared_ptr<const Descriptor> store;  // null where it could not be kept
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  // Empty where it could not be kept. These two serve any thread.
  std::string bytes() const;
  // Whatever keeps it from being read is a loss.
  read::Build read() const;
};

class ImageStore {
 public:
  // The same one for the same code, also from another process.
  std::shared_ptr<const StoredImage> add(std::string_view path, bool is_in_file, std::string_view bytes);

 private:
  bool append(std::string_view bytes);

  std::shared_ptr<const Descriptor> m_file;
  std::uint64_t m_size = 0;
  std::map<std::pair<std::string, std::size_t>, std::shared_ptr<const StoredImage>> m_by_file_and_hash;
};

}  // namespace warpfit::api
