#include "api/run/image_store.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>

#include "core/read/read.hpp"

namespace warpfit::api {

std::string StoredImage::bytes() const {
  std::string all(store ? size : 0, '\0');
  if (store && pread(store->get(), all.data(), all.size(), static_cast<off_t>(offset)) != std::ssize(all)) {
    return "";
  }
  return all;
}

read::Build StoredImage::read() const {
  const auto lost = [&](std::string_view why) {
    return read::Build{.losses = {{{file}, fmt::format("Code of {} was not read. {}", file, why)}}};
  };
  const std::string all = bytes();
  if (all.empty()) {
    return lost("It is too large, or the temporary folder has no room for it.");
  }
  try {
    return read::read_bytes(all, file);
  } catch (const InputError& error) {
    return lost(error.what());
  }
}

std::shared_ptr<const StoredImage> ImageStore::add(std::string_view path, bool is_in_file,
                                                   std::string_view bytes) {
  std::string file = std::filesystem::path(path).filename();
  if (file.empty()) {
    file = "memory";
  }
  auto& image = m_by_file_and_hash[{file, std::hash<std::string_view>()(bytes)}];
  if (!image) {
    const std::uint64_t offset = m_size;
    const bool is_kept = append(bytes);
    image = std::make_shared<StoredImage>(
        StoredImage{file, is_in_file, is_kept ? m_file : nullptr, offset, bytes.size()});
  }
  return image;
}

bool ImageStore::append(std::string_view bytes) {
  constexpr std::uint64_t k_most_bytes = std::uint64_t{4} << 30U;
  if (!m_file) {
    std::error_code ignored;
    std::string name = std::filesystem::temp_directory_path(ignored) / "warpfit-XXXXXX";
    if (ignored) {
      return false;
    }
    m_file = std::make_shared<Descriptor>(mkostemp(name.data(), O_CLOEXEC));
    unlink(name.c_str());
  }
  if (m_size + bytes.size() > k_most_bytes ||
      pwrite(m_file->get(), bytes.data(), bytes.size(), static_cast<off_t>(m_size)) != std::ssize(bytes)) {
    return false;
  }
  m_size += bytes.size();
  return true;
}

}  // namespace warpfit::api
