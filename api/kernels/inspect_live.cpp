#include "api/kernels/inspect_live.hpp"

#include <fmt/core.h>

#include "core/model/block_sizes.hpp"
#include "core/model/fit.hpp"
#include "core/read/names/demangle.hpp"
#include "core/read/select.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::api {
namespace {

using read::Kernel;

constexpr std::size_t k_listed = 100;

gpu::KernelQuestion question_for(const Kernel& kernel, const model::Launch& launch, const model::Gpu& gpu) {
  gpu::KernelQuestion question{kernel.name, {}, launch.dynamic_shared_bytes, 0, gpu::Settings::of(launch)};
  // PTX has no figures of ours to compare.
  if (!kernel.is_ptx) {
    for (Int threads = model::k_warp_size; threads <= gpu.arch.max_threads_per_block;
         threads += model::k_warp_size) {
      question.block_sizes.push_back(threads);
    }
  }
  if (launch.block && launch.threads() % model::k_warp_size != 0 &&
      launch.threads() < gpu.arch.max_threads_per_block) {
    question.block_sizes.push_back(launch.threads());
  }
  return question;
}

}  // namespace

void compare_with_driver(const Kernel& kernel, const model::Gpu& gpu, model::Launch launch,
                         const gpu::KernelQuestion& question, const gpu::KernelAnswer& answer,
                         LiveReport& report) {
  const auto differs = [&](std::string_view figure, std::optional<Int> ours, Int driver,
                           std::optional<Int> block = {}) {
    if (!ours || *ours == driver) {
      return false;
    }
    if (++report.difference_count <= k_listed) {
      report.differences.push_back(
          {kernel.name, kernel.origin.location.text(), figure, block, *ours, driver});
    }
    return true;
  };
  ++report.compared;
  const gpu::Attributes& attributes = answer.attributes;
  differs("registers", kernel.registers, attributes.registers);
  differs("static_shared", kernel.static_shared_bytes, attributes.static_shared);
  if (kernel.stack_bytes) {
    differs("local", *kernel.stack_bytes + kernel.local_bytes.value_or(0), attributes.local_bytes);
  }
  // The driver's limit knows of registers and launch bounds only.
  differs("max_block",
          model::max_block(gpu, {.registers = kernel.registers, .max_threads = kernel.max_threads}),
          attributes.max_threads);
  // So does its occupancy call know of no cluster.
  launch.cluster.reset();
  for (std::size_t i = 0; i < std::min(question.block_sizes.size(), answer.blocks.size()); ++i) {
    launch.set_threads(question.block_sizes[i]);
    ++report.occupancies;
    if (differs("api_blocks_per_sm", model::evaluate(gpu, launch).known_api_blocks(), answer.blocks[i],
                question.block_sizes[i])) {
      break;
    }
  }
}

LiveCheck::LiveCheck(Context& context, const std::optional<model::Gpu>& wanted,
                     const model::StatedLaunch& stated, std::string_view pattern)
    : m_lab(context.lab), m_stated(stated), m_pattern(pattern) {
  if (!context.live_uploads) {
    throw InputError("live", "This server does not load uploaded code into its GPU's driver.");
  }
  m_device = wanted ? m_lab.device_for(*wanted) : m_lab.devices().front();
  m_gpu = wanted ? *wanted : m_lab.find_gpu(m_device.name());
  m_report.device = m_device.label();
}

bool LiveCheck::can_ask_about(const Kernel& kernel) const {
  // The driver loads relocatable code only through its linker.
  if (kernel.provisional) {
    return false;
  }
  if (const auto code = kernel.code(); code && !loads(match(*code, m_gpu.arch))) {
    return false;
  }
  return m_pattern.empty() || read::matches(m_pattern, {kernel.name, read::demangle(kernel.name)});
}

void LiveCheck::add_failure(LiveFailure failure) {
  if (++m_report.failure_count <= k_listed) {
    m_report.failures.push_back(std::move(failure));
  }
}

void LiveCheck::examine(const read::Image& image) {
  std::vector<Kernel*> kernels;
  std::vector<model::Launch> launches;
  std::vector<gpu::KernelQuestion> questions;
  for (Kernel& kernel : image.kernels) {
    check_budget();
    if (can_ask_about(kernel)) {
      const model::Launch launch = m_stated.over(read::uses_of(kernel).front().launch());
      kernels.push_back(&kernel);
      launches.push_back(launch);
      questions.push_back(question_for(kernel, launch, m_gpu));
    }
  }
  if (kernels.empty()) {
    return;
  }
  m_asked += kernels.size();
  const gpu::ImageResult result = m_lab.examine(m_device, image.bytes, questions);
  if (result.result != 0) {
    return add_failure({kernels[0]->origin.location.text(), result.error, result.log});
  }
  for (std::size_t i = 0; i < std::min(kernels.size(), result.kernels.size()); ++i) {
    check_budget();
    Kernel& kernel = *kernels[i];
    const gpu::KernelAnswer& answer = result.kernels[i];
    if (!answer.error.empty()) {
      add_failure(
          {kernel.origin.location.text(), fmt::format("{}: {}", in_quotes(kernel.name), answer.error)});
    } else if (kernel.is_ptx) {
      ++m_report.compiled;
      kernel.registers = answer.attributes.registers;
      kernel.static_shared_bytes = answer.attributes.static_shared;
      kernel.stack_bytes = answer.attributes.local_bytes;
    } else {
      compare_with_driver(kernel, kernel.on(m_gpu), launches[i], questions[i], answer, m_report);
    }
  }
}

LiveReport LiveCheck::finish(read::Build& build) {
  const char* why =
      "The driver loads cubins and PTX; not logs, saved answers or code that is not linked yet.";
  if (m_asked == 0 && !build.kernels.empty()) {
    throw InputError("live", fmt::format("live found nothing to load. {}", why));
  }
  if (m_asked < build.kernels.size()) {
    build.warnings.push_back(fmt::format("Not loaded: {} of these kernels. {}",
                                         grouped(static_cast<Int>(build.kernels.size() - m_asked)), why));
  }
  return std::move(m_report);
}

void write_json(JsonWriter& json, const LiveReport& report) {
  json.object([&] {
    json.field("device", report.device)
        .field("agrees", report.agrees())
        .field("compared", report.compared)
        .field("occupancies", report.occupancies)
        .field("compiled", report.compiled)
        .field("difference_count", report.difference_count)
        .field("failure_count", report.failure_count);
    json.key("differences").objects(report.differences, [&](const LiveDifference& difference) {
      json.field("kernel", difference.kernel)
          .field("source", difference.source)
          .field("figure", difference.figure)
          .field("block", difference.block)
          .field("ours", difference.ours)
          .field("driver", difference.driver);
    });
    json.key("failures").objects(report.failures, [&](const LiveFailure& failure) {
      json.field("source", failure.source).field("error", failure.error).field("log", failure.log);
    });
  });
}

}  // namespace warpfit::api
