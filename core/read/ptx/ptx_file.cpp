#include "core/read/ptx/ptx_file.hpp"

#include "core/read/ptx/ptx.hpp"

namespace warpfit::read {

bool is_ptx_file(const Head& head) {
  return starts_as_ptx(head.text);
}

bool read_ptx_file(const InputFile& file, Collector& collector) {
  const std::string text = file.source.text(collector.max_text_bytes(), collector.options());
  // People paste the JIT's error below the PTX that caused it.
  if (const auto listener = file.is_named ? collector.listen_to(file.location) : nullptr) {
    for (std::string_view piece = file.source.next(); !piece.empty(); piece = file.source.next()) {
      listener->feed(piece);
    }
    listener->finish();
  }

  Build part = read_located_ptx(text, file.location, collector);
  collector.show_image({text, part.kernels});
  collector.add(std::move(part));
  return true;
}

Build read_located_ptx(std::string_view text, const Location& location, const Collector& collector) {
  Build part = read_ptx(text, collector.room_at(location));
  part.locate(location, location.text());
  for (Kernel& kernel : part.kernels) {
    // Without the module's start, its shared variables may be missing.
    if (!kernel.target) {
      kernel.static_shared_bytes.reset();
    }
  }
  return part;
}

}  // namespace warpfit::read
