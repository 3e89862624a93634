#include "core/check/finding.hpp"

#include "core/util/utf8.hpp"

namespace warpfit::check {

std::size_t KernelCopy::text_bytes() const {
  std::size_t bytes = kernel.name.size() + kernel.demangled.size() + kernel.origin.location.text().size();
  for (const read::Origin& origin : kernel.other_origins) {
    bytes += origin.location.text().size();
  }
  if (observed) {
    bytes += observed->origin.location.text().size();
  }
  return bytes;
}

std::size_t Finding::text_bytes() const {
  std::size_t bytes = about.text_bytes() + gpu.size() + message.size() + rule.size() + allowed.size();
  for (const model::Advice& each : advice) {
    bytes += each.message.size() + each.code.size();
  }
  return bytes;
}

std::string where_text(const read::Kernel& kernel, const std::string& gpu) {
  const auto code = kernel.code();
  if (!code || code->name() == gpu) {
    return gpu;
  }
  return gpu.empty() ? code->name() : gpu + " (" + code->name() + ")";
}

std::string on_where_text(const read::Kernel& kernel, const std::string& gpu) {
  const std::string where = where_text(kernel, gpu);
  return where.empty() ? "" : " on " + where;
}

std::string shortened(std::string_view text) {
  constexpr std::size_t k_longest_repeated = 1'000;
  if (text.size() <= k_longest_repeated) {
    return std::string(text);
  }
  std::size_t end = k_longest_repeated;
  while (end > 0 && is_utf8_continuation(text[end])) {
    --end;
  }
  return std::string(text.substr(0, end)) + "...";
}

}  // namespace warpfit::check
