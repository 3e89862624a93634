#include "core/read/text/cuobjdump_log.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/model/architecture.hpp"
#include "core/read/text/usage.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

constexpr std::size_t k_longest_resources = 512;
constexpr Int k_most_lines_after_name = 4;

// The driver's part of the shared size of linked code, which the model adds itself.
Int reserved_bytes_in_listing(const model::Target& target) {
  const model::Architecture& rules = model::architecture_or_earlier(target.capability);
  return rules.cubin_counts_reserved ? rules.shared_reserved_bytes : 0;
}

}  // namespace

void CuobjdumpLog::read(const Statement& statement, const Place& place) {
  m_figures.clear();
  switch (statement.phrase) {
    case Phrase::fatbin_elf:
    case Phrase::fatbin_ptx:
      end_listing();
      m_in_fatbin = true;
      m_listing.is_ptx = statement.phrase == Phrase::fatbin_ptx;
      break;
    case Phrase::arch: read_arch(Cursor(statement.after)); break;
    case Phrase::code_version: read_code_version(Cursor(statement.after)); break;
    case Phrase::ptxas_options:
      m_listing.compile_only = statement.after.find("--compile-only") != std::string_view::npos;
      break;
    case Phrase::resource_usage:
      if (m_listing.has_usage) {  // a bare cubin's listing, which has no heading
        end_listing();
      }
      m_listing.has_usage = true;
      break;
    case Phrase::function:
      m_name = without_blanks(statement.after).substr(0, k_max_log_name_bytes);
      m_name_line = place.line;
      break;
    case Phrase::resources:
      add_function(statement, place);
      m_name.clear();
      break;
    default: break;
  }
}

void CuobjdumpLog::read_arch(Cursor cursor) {
  if (!cursor.take("=")) {
    return;
  }
  // The heading holds for the first target after it only.
  const bool is_ptx = m_listing.is_ptx && !m_listing.target;
  end_listing();
  m_listing.is_ptx = is_ptx;
  m_listing.target = cursor.take_target();
  if (m_listing.target && m_in_fatbin) {
    m_found.add_target({{*m_listing.target, is_ptx}});
  }
}

void CuobjdumpLog::read_code_version(Cursor cursor) {
  const auto version = cursor.take_capability();  // [8,7] is written like one
  if (version && m_listing.target && m_listing.is_ptx) {
    m_found.add_target({{*m_listing.target, true}, version->number()});
  }
}

void CuobjdumpLog::add_function(const Statement& statement, const Place& place) {
  Kernel kernel{.target = m_listing.target, .origin = {OriginKind::listing, place.location()}};
  if (m_name.ends_with(':') && place.line - m_name_line <= k_most_lines_after_name) {
    kernel.name = m_name.substr(0, m_name.size() - 1);
  }
  m_room.take(kernel.name.size());
  m_listing.functions.push_back({std::move(kernel)});
  m_figures = without_blanks(statement.whole).substr(0, k_longest_resources);
  read_figures();
}

void CuobjdumpLog::read_other(std::string_view body, const Place& place) {
  if (continues_figures(body)) {
    m_figures += body;
    read_figures();
  } else if (continues_name(body, place)) {
    m_name += body;
    m_name_line = place.line;
  }
}

bool CuobjdumpLog::continues_figures(std::string_view body) const {
  const bool is_open = !m_figures.empty() && !m_listing.functions.back().whole;
  return is_open && m_figures.size() + body.size() < k_longest_resources;
}

bool CuobjdumpLog::continues_name(std::string_view body, const Place& place) const {
  const bool follows_name = m_name_line != 0 && place.line == m_name_line + 1;
  const bool is_open = !m_name.ends_with(':') && m_name.size() < k_max_log_name_bytes;
  return follows_name && is_open && body.find(' ') == npos;
}

// REG:32 STACK:0 SHARED:1024 LOCAL:0 CONSTANT[0]:540 TEXTURE:0
void CuobjdumpLog::read_figures() {
  Function& function = m_listing.functions.back();
  Cursor cursor(m_figures);
  while (!function.whole) {
    cursor.skip_blanks();
    Cursor key(cursor.skip([](char c) { return is_word_character(c) || c == '[' || c == ']'; }));
    if (!cursor.take(":")) {
      return;
    }
    const auto value = cursor.take_number();
    if (!value && !cursor.take("unknown")) {
      return;
    }
    if (key.take("texture")) {
      function.whole = true;
      return;
    }
    if (cursor.at_end()) {
      return;  // a number at the very end may have lost digits
    }
    if (key.take("reg")) {
      function.kernel.registers = value;
    } else if (key.take("stack")) {
      function.kernel.stack_bytes = value;
    } else if (key.take("shared")) {
      function.kernel.static_shared_bytes = value;
    } else if (key.take("local")) {
      function.kernel.local_bytes = value;
    } else if (key.take("constant[0]")) {
      function.parameter_bank_bytes = value;
    }
  }
}

void CuobjdumpLog::take_off_reserved(Function& function) {
  Kernel& kernel = function.kernel;
  if (!kernel.static_shared_bytes) {
    return;
  }
  const Int printed = *kernel.static_shared_bytes;
  if (kernel.target) {
    if (const Int reserved = reserved_bytes_in_listing(*kernel.target); printed >= reserved) {
      kernel.static_shared_bytes = printed - reserved;
    }
  } else if (may_include_reserved(printed, function.parameter_bank_bytes)) {
    kernel.static_shared_bytes.reset();
    m_doubts.add("listing", [&] {
      return fmt::format(
          "{}: SHARED:{} means {} bytes from sm_90 on, where it includes the driver's 1,024. The listing "
          "names no target, so the size is left unknown. Inspect the binary itself.",
          kernel.origin.location.text(), printed, grouped(printed - k_usual_reserved_bytes));
    });
  }
}

void CuobjdumpLog::end_listing() {
  if (!m_listing.target && m_listing.functions.empty()) {
    m_listing = {};
    return;
  }
  const bool is_same_capability =
      m_listing.target && m_previous.target && m_listing.target->capability == m_previous.target->capability;
  if (is_same_capability && m_listing.is_ptx != m_previous.is_ptx) {
    Listing& cubin = m_listing.is_ptx ? m_previous : m_listing;
    const Listing& ptx = m_listing.is_ptx ? m_listing : m_previous;
    cubin.compile_only |= ptx.compile_only;
  }
  add_kernels(m_previous);
  m_previous = std::exchange(m_listing, {});
}

// Linked code that has shared memory never has less than the reserved part.
bool CuobjdumpLog::shows_unlinked_size(const Listing& listing) {
  if (!listing.target) {
    return false;
  }
  const Int reserved = reserved_bytes_in_listing(*listing.target);
  return std::ranges::any_of(listing.functions, [&](const Function& function) {
    const Int shared = function.kernel.static_shared_bytes.value_or(0);
    return function.parameter_bank_bytes && shared > 0 && shared < reserved;
  });
}

void CuobjdumpLog::add_kernels(Listing& listing) {
  const bool relocatable = listing.compile_only || shows_unlinked_size(listing);
  for (Function& function : listing.functions) {
    check_budget();
    // Device functions are listed too. They have no bank for parameters.
    const bool is_device_function = function.whole && !function.parameter_bank_bytes;
    if (!is_device_function && function.kernel.registers) {
      if (!relocatable) {
        take_off_reserved(function);
      }
      function.kernel.provisional = relocatable;
      m_found.kernels.push_back(std::move(function.kernel));
    } else {
      m_room.give_back(function.kernel.name.size());
    }
  }
}

void CuobjdumpLog::finish(Build& build) {
  end_listing();
  add_kernels(m_previous);
  std::ranges::move(m_found.kernels, std::back_inserter(build.kernels));
  for (const BuiltCode& built : m_found.targets) {
    build.add_target(built);
  }
}

}  // namespace warpfit::read
