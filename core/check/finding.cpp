#include "core/check/finding.hpp"

#include <fmt/core.h>

#include "core/read/names/pattern.hpp"
#include "core/read/names/short_names.hpp"
#include "core/util/text.hpp"
#include "core/util/utf8.hpp"

namespace warpfit::check {

std::size_t KernelCopy::text_bytes() const {
  std::size_t bytes = kernel.name.size() + kernel.demangled.size() + kernel.origin.location.text().size();
  for (const read::Origin& origin : kernel.other_origins) {
    bytes += origin.location.text().size();
  }
  if (kernel.source_map) {
    bytes += kernel.source_map->text_bytes();
  }
  if (observed) {
    bytes += observed->origin.location.text().size();
  }
  return bytes;
}

void OtherKernels::add(const read::Kernel& kernel) {
  constexpr Int k_most_names = 100;
  if (++count <= k_most_names) {
    names.push_back(shortened(kernel.demangled));
  }
}

std::string OtherKernels::text() const {
  constexpr std::size_t k_most_shown = 3;
  constexpr std::size_t k_columns = 60;
  if (count == 0) {
    return "";
  }
  std::vector<std::string> shown;
  for (const std::string& name : std::span(names).first(std::min(names.size(), k_most_shown))) {
    shown.push_back(read::fitted_name(read::without_signature(name), k_columns));
  }
  if (count > std::ssize(shown)) {
    shown.push_back(fmt::format("{} more", grouped(count - std::ssize(shown))));
  }
  return fmt::format(" The same holds for {}.", listed(shown));
}

std::optional<read::SourceLine> Finding::source_line() const {
  if (worst_line || others.count > 0 || !kernel().source_map) {
    return worst_line;
  }
  return kernel().source_map->definition;
}

std::size_t Finding::text_bytes() const {
  std::size_t bytes = about.text_bytes() + gpu.size() + message.size() + rule.size() + allowed.size();
  for (const model::Advice& each : advice) {
    bytes += each.message.size() + each.code.size();
  }
  for (const std::string& name : others.names) {
    bytes += name.size();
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
