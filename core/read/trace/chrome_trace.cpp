#include "core/read/trace/chrome_trace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/read/bytes.hpp"
#include "core/read/trace/json_records.hpp"
#include "core/read/trace/timeline.hpp"
#include "core/util/text.hpp"

namespace warpfit::read {
namespace {

constexpr std::string_view k_json_space = " \t\r\n";

constexpr std::string_view k_trace_keys[] = {
    // Of an event
    "cat", "ph", "name", "dur", "device", "registers per thread", "shared memory", "grid", "block",
    "kernel_details",
    // Of a GPU
    "id", "computeMajor", "computeMinor", "major", "minor", "numSms", "warpSize"};

constexpr std::string_view k_how_to_trace =
    "With PyTorch, record with torch.profiler.profile(activities=[ProfilerActivity.CUDA]); with JAX, call "
    "block_until_ready() within jax.profiler.trace(). Both need CUPTI, and no other profiler running.";

bool has_json_key(std::string_view text, std::string_view key) {
  const std::string quoted = fmt::format("\"{}\"", key);
  for (std::size_t at = text.find(quoted); at != npos; at = text.find(quoted, at + 1)) {
    const std::size_t next = text.find_first_not_of(k_json_space, at + quoted.size());
    if (next != npos && text[next] == ':') {
      return true;
    }
  }
  return false;
}

bool starts_as_list_of_objects(std::string_view text) {
  const std::size_t bracket = text.find_first_not_of(k_json_space);
  return bracket != npos && text[bracket] == '[' && starts_as_json(text.substr(bracket + 1));
}

// Empty for a member that is no text. Events of other kinds use the same keys in their own ways.
std::string_view word_at(const Json& record, std::string_view key) {
  const Json& value = member(record, key);
  if (!value.is_string()) {
    return {};
  }
  return value.get_ref<const std::string&>();
}

std::optional<double> duration_of(const Json& event) {
  const Json& duration = member(event, "dur");
  if (!duration.is_number() || duration < 0 || duration > model::k_largest_figure) {
    return std::nullopt;
  }
  return duration.get<double>();
}

TracedLaunch pytorch_launch(const Json& arguments) {
  return {.gpu = number_at(arguments, "device"),
          .registers = number_at(arguments, "registers per thread"),
          .launch = {.block = shape_at(arguments, "block"),
                     .grid = shape_at(arguments, "grid"),
                     .total_shared_bytes = number_at(arguments, "shared memory")}};
}

// "regs:138 static_shared:0 dynamic_shared:57376 grid:128,1,1 block:128,1,1 occ_pct:18.75"
class KernelDetails {
 public:
  explicit KernelDetails(std::string_view text) {
    constexpr std::size_t k_longest_details = 1024;
    m_words = split(text.substr(0, k_longest_details), " ");
  }

  std::optional<Int> number(std::string_view label) const { return parse_digits(after(label)); }

  std::optional<model::Dim3> shape(std::string_view label) const {
    const std::vector<std::string_view> parts = split(after(label), ",");
    if (parts.size() != 3) {
      return std::nullopt;
    }
    const auto size = [&](std::size_t axis) { return parse_digits(parts[axis]).value_or(0); };
    if (std::min({size(0), size(1), size(2)}) == 0) {
      return std::nullopt;
    }
    return model::Dim3{size(0), size(1), size(2)};
  }

 private:
  std::string_view after(std::string_view label) const {
    for (const std::string_view word : m_words) {
      if (word.starts_with(label)) {
        return word.substr(label.size());
      }
    }
    return {};
  }

  std::vector<std::string_view> m_words;
};

TracedLaunch xla_launch(const KernelDetails& details) {
  return {.registers = details.number("regs:"),
          .static_shared_bytes = details.number("static_shared:"),
          .launch = {.block = details.shape("block:"),
                     .grid = details.shape("grid:"),
                     .dynamic_shared_bytes = details.number("dynamic_shared:")}};
}

// Nullopt for an event that is no kernel.
std::optional<TracedLaunch> launch_of_event(const Json& event) {
  const Json& arguments = member(event, "args");
  if (const std::string_view details = word_at(arguments, "kernel_details"); !details.empty()) {
    return xla_launch(KernelDetails(details));
  }
  // Older versions of PyTorch have the capital. The arrows between events share their category.
  const std::string_view category = word_at(event, "cat");
  if ((category == "kernel" || category == "Kernel") && word_at(event, "ph") == "X") {
    return pytorch_launch(arguments);
  }
  return std::nullopt;
}

class ChromeTraceReader {
 public:
  ChromeTraceReader(const InputFile& file, Collector& collector)
      : m_file(file), m_collector(collector), m_timeline(file, collector) {}

  void read() {
    std::string fault;
    try {
      read_json_records(m_file, m_collector, k_trace_keys,
                        [this](std::string_view list, const Json& record) { read_record(list, record); });
    } catch (const Damage& damage) {
      fault = damage.what();
    }
    if (m_has_foreign_gpu) {
      return m_collector.skip(m_file.location, "its GPU is not NVIDIA's");
    }
    m_timeline.hand_over(fault, k_how_to_trace);
  }

 private:
  void read_record(std::string_view list, const Json& record) {
    if (list.empty() || list == "traceEvents") {
      read_event(record);
    } else if (list == "deviceProperties") {
      read_gpu(record, "computeMajor", "computeMinor");
    } else if (list == "computeProperties") {
      read_gpu(record, "major", "minor");
    }
  }

  void read_event(const Json& event) {
    std::optional<TracedLaunch> traced;
    try {
      traced = launch_of_event(event);
    } catch (const Damage& damage) {
      m_collector.add_loss(m_file.location, fmt::format("{}: a launch was skipped, because {}.",
                                                        m_file.location.text(), damage.what()));
    }
    if (traced) {
      traced->name = word_at(event, "name");
      traced->launch.microseconds = duration_of(event);
      m_timeline.add(*std::move(traced));
    }
  }

  void read_gpu(const Json& record, std::string_view major_key, std::string_view minor_key) {
    const Device gpu{.name = std::string(word_at(record, "name")),
                     .capability = capability_of(number_at(record, major_key), number_at(record, minor_key)),
                     .sm_count = number_at(record, "numSms")};
    // AMD's gfx90a calls itself 9.0, and would pass for an H100.
    const bool has_other_warps =
        number_at(record, "warpSize").value_or(model::k_warp_size) != model::k_warp_size;
    m_has_foreign_gpu |= has_other_warps || gpu.name.starts_with("AMD") || gpu.name.starts_with("Radeon");
    m_timeline.add_gpu(number_at(record, "id").value_or(0), gpu);
  }

  const InputFile& m_file;
  Collector& m_collector;
  Timeline m_timeline;
  bool m_has_foreign_gpu = false;
};

bool is_chrome_trace(const Head& head) {
  if (starts_as_list_of_objects(head.text)) {
    return has_json_key(head.text, "ph");
  }
  if (!starts_as_json(head.text)) {
    return false;
  }
  // The groups of a large job can fill the head before the events start.
  const bool starts_as_pytorch =
      has_json_key(head.text, "distributedInfo") ||
      (has_json_key(head.text, "schemaVersion") && has_json_key(head.text, "deviceProperties"));
  return starts_as_pytorch || has_json_key(head.text, "traceEvents");
}

}  // namespace

bool is_framework_trace(const Head& head) {
  constexpr std::string_view k_marks[] = {"\"deviceProperties\"", "\"distributedInfo\"",
                                          "\"/device:GPU:", "\"kernel_details\"", "\"registers per thread\""};
  return is_chrome_trace(head) &&
         std::ranges::any_of(k_marks, [&](std::string_view mark) { return head.text.find(mark) != npos; });
}

bool is_other_trace(const Head& head) {
  return is_chrome_trace(head) && !is_framework_trace(head);
}

bool read_chrome_trace(const InputFile& file, Collector& collector) {
  ChromeTraceReader(file, collector).read();
  return true;
}

}  // namespace warpfit::read
