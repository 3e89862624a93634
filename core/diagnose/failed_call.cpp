#include "core/diagnose/failed_call.hpp"

#include <algorithm>

#include "core/read/text/cursor.hpp"
#include "core/util/text.hpp"

namespace warpfit::diagnose {
namespace {

constexpr std::string_view k_sanitizers_label = " on CUDA API call to ";

// Empty where the line lacks the label.
std::string_view after_label(std::string_view line, std::string_view label) {
  const std::size_t at = line.find(label);
  if (at == npos) {
    return {};
  }
  return line.substr(at + label.size());
}

bool is_cudas_own(std::string_view function) {
  constexpr std::string_view k_starts[] = {"cudaLaunch", "cudaFuncSet", "cudaError ", "cuLaunch",
                                           "libcudart",  "__cuda",      "cudart::"};
  return function.find("__device_stub_") != npos ||
         std::ranges::any_of(k_starts, [&](std::string_view start) { return function.starts_with(start); });
}

}  // namespace

std::string_view failed_call_in(std::string_view line) {
  std::string_view rest = after_label(line, k_sanitizers_label);
  if (rest.empty()) {
    rest = after_label(after_label(after_label(line, "Returning "), "(CUDA_ERROR_"), ") from ");
  }
  constexpr std::size_t k_longest_call = 100;
  const std::string_view call = read::Cursor(rest.substr(0, k_longest_call)).skip(read::is_word_character);
  if (call.ends_with("LastError")) {
    return {};
  }
  return call;
}

bool is_sanitizers_error(std::string_view line) {
  return line.find(k_sanitizers_label) != npos;
}

// "Host Frame: heavy(float*) in main.cu:12 [0xa2c2] in app". Older versions give "in app" a line of its own.
std::optional<std::string_view> caller_in(std::string_view line) {
  read::Cursor cursor(line);
  cursor.skip_any("= ");
  if (cursor.take("saved host backtrace") || cursor.take("in ")) {
    return std::nullopt;
  }
  if (!cursor.take("host frame:")) {
    return "";
  }
  const std::string_view frame = cursor.rest();
  const std::string_view function = trimmed(frame.substr(0, std::min(frame.find("[0x"), frame.find(" in "))));
  if (function.empty() || function.starts_with('/') || is_cudas_own(function)) {
    return std::nullopt;
  }
  return function;
}

}  // namespace warpfit::diagnose
