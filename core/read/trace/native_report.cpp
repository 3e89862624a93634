#include "core/read/trace/native_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/read/text/cursor.hpp"
#include "core/util/text.hpp"

namespace warpfit::read {
namespace {

constexpr std::string_view k_compute_signature("NVR\0", 4);
constexpr std::string_view k_systems_signature = "NVIDIA Tegra Profiler Report";  // .nsys-rep and .qdrep

// The file's name where a shell would take it as it is.
std::string name_in_command(const Location& location, std::string_view stand_in) {
  const auto is_plain = [](char c) {
    return is_word_character(c) ? c != '$' : std::string_view("./-+").find(c) != npos;
  };
  const std::string& name = location.innermost();
  if (name == "stdin" || name.starts_with('-') || !std::ranges::all_of(name, is_plain)) {
    return std::string(stand_in);
  }
  return name;
}

std::string export_advice(const InputFile& file) {
  if (file.source.head().starts_with(k_compute_signature)) {
    return fmt::format(
        "{} is a report of Nsight Compute. Give its export: ncu --import {} --csv --page raw --print-units "
        "base > profile.csv",
        file.location.text(), name_in_command(file.location, "FILE.ncu-rep"));
  }
  return fmt::format("{} is a report of Nsight Systems. Give its export: nsys export --type sqlite {}",
                     file.location.text(), name_in_command(file.location, "FILE.nsys-rep"));
}

}  // namespace

bool is_native_report(const Head& head) {
  return head.bytes.starts_with(k_compute_signature) || head.bytes.starts_with(k_systems_signature);
}

bool refuse_native_report(const InputFile& file, Collector& collector) {
  // In a folder, the export may lie beside it.
  if (file.is_named) {
    collector.add_loss(file.location, export_advice(file));
  } else {
    collector.warn(export_advice(file));
  }
  return true;
}

}  // namespace warpfit::read
