#include "watch/images.hpp"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "watch/connection.hpp"
#include "watch/hash_table.hpp"

namespace warpfit::watch {
namespace {

// An image may lie at any address.
template <typename Value>
Value value_at(const void* bytes, std::size_t offset) {
  Value value;
  std::memcpy(&value, static_cast<const char*>(bytes) + offset, sizeof value);
  return value;
}

bool starts_with(const void* bytes, const char (&magic)[5]) {
  return std::strncmp(static_cast<const char*>(bytes), magic, 4) == 0;
}

// The driver is given no size, and finds it as this does.
std::string_view whole_image(const void* bytes) {
  const auto* start = static_cast<const char*>(bytes);
  if (starts_with(bytes, "\x50\xed\x55\xba")) {
    return {start, value_at<std::uint16_t>(bytes, 6) + value_at<std::uint64_t>(bytes, 8)};
  }
  if (starts_with(bytes, ELFMAG) && start[EI_CLASS] == ELFCLASS64) {
    // A cubin ends with its tables of sections and segments.
    const auto header = value_at<Elf64_Ehdr>(bytes, 0);
    return {start, std::max(header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize,
                            header.e_phoff + std::size_t{header.e_phnum} * header.e_phentsize)};
  }
  return start;
}

// After any other result the bytes may be damaged, and following their sizes could crash the program.
bool driver_has_read(Result result) {
  constexpr Result k_after_reading[] = {0, 209, 218, 221, 222, 223};
  return std::ranges::count(k_after_reading, result) > 0;
}

void send_image(Id id, std::string_view bytes, const char* file, bool is_in_file) {
  const FileName name(file);
  const Locked locked;
  if (locked.is_first(id)) {
    locked.send({.kind = EventKind::image, .image = id, .value = is_in_file ? 1 : 0}, name.text, bytes);
  }
}

Image send_now(std::string_view bytes, const char* file, bool is_in_file) {
  if (bytes.size() > k_most_data_bytes) {
    bytes = "";
  }
  const Id id = hash_bytes(0, bytes.data(), bytes.size());
  send_image(id, bytes, file, is_in_file);
  return {id, nullptr};
}

}  // namespace

// dladdr would also search the symbols, which takes milliseconds in a large library.
const char* file_at(const void* address) {
  struct Search {
    std::uintptr_t address;
    const char* file;
  } search{reinterpret_cast<std::uintptr_t>(address), nullptr};
  const auto look = [](dl_phdr_info* file, std::size_t /*size*/, void* data) {
    auto& wanted = *static_cast<Search*>(data);
    for (int i = 0; i < file->dlpi_phnum; ++i) {
      const auto& segment = file->dlpi_phdr[i];
      if (segment.p_type == PT_LOAD && wanted.address - file->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        wanted.file = file->dlpi_name;
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(look, &search);
  return search.file;
}

FileName::FileName(const char* file) {
  if (file != nullptr && (*file != 0 || readlink("/proc/self/exe", text, sizeof text - 1) < 0)) {
    std::strncpy(text, file, sizeof text - 1);
  }
}

Image image_from_memory(const void* bytes, Result result, const void* caller) {
  if (bytes == nullptr || !driver_has_read(result)) {
    return {};
  }
  // The runtime wraps a pointer to its fatbin.
  const bool is_wrapped = starts_with(bytes, "\xb1\x43\x62\x46");
  if (is_wrapped) {
    bytes = value_at<const void*>(bytes, 8);
  }
  if (bytes == nullptr) {
    return {};
  }
  const char* holder = file_at(bytes);
  if (is_wrapped && holder != nullptr) {
    // With its size and file, since another library can come to lie at the same address.
    const Id place = mixed(hash_value(0, bytes), whole_image(bytes).size());
    return {hash_bytes(place, holder, std::strlen(holder)), bytes};
  }
  return send_now(whole_image(bytes), holder != nullptr ? holder : file_at(caller), holder != nullptr);
}

Image image_from_file(const char* path) {
  const int file = path != nullptr ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  if (file < 0) {
    return {};
  }
  struct stat status {};
  fstat(file, &status);
  const auto size = static_cast<std::size_t>(status.st_size);
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED) {
    return {};
  }
  const Image image = send_now({static_cast<const char*>(bytes), size}, path, false);
  munmap(bytes, size);
  return image;
}

void send_if_unsent(const Image& image) {
  if (image.unsent == nullptr || Locked().has_seen(image.id)) {
    return;
  }
  const char* holder = file_at(image.unsent);
  if (holder == nullptr) {
    return;  // unloaded since
  }
  if (const std::string_view bytes = whole_image(image.unsent); bytes.size() <= k_most_data_bytes) {
    send_image(image.id, bytes, holder, true);
  }
}

}  // namespace warpfit::watch
