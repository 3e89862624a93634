#include "core/gpu/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "core/gpu/cross_check.hpp"
#include "core/gpu/sm_groups.hpp"
#include "core/model/product.hpp"
#include "core/util/error.hpp"

namespace warpfit::gpu {
namespace {

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Why a healthy device may show only a part of its chip's SMs, or empty.
std::string_view cause_of_fewer_sms(const Device& device, const model::Architecture& arch) {
  // The variable is the only sign where the driver is too old to have the attribute.
  if (device.under_mps || std::getenv("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE") != nullptr) {
    return "MPS can limit a client to a share of them";
  }
  if (arch.tegra) {
    return "Jetson modules and their power modes enable different numbers under one name";
  }
  return "";
}

// A MIG slice needs no such cause, since it has a name of its own. More SMs than the largest product of a
// name has are always a mismatch.
void check_catalogue(Verification& result, const model::Architecture& arch) {
  const Device& device = result.device;
  std::vector<std::string> in_catalogue;
  Int most_sms = 0;
  for (const model::Product& product : model::products()) {
    if (product.driver_name != device.product) {
      continue;
    }
    if (product.capability == device.capability) {
      if (product.sm_count == device.sm_count) {
        return;
      }
      most_sms = std::max<Int>(most_sms, product.sm_count);
    }
    in_catalogue.push_back(fmt::format("{} with {} SMs", product.capability.text(), product.sm_count));
  }
  const std::string_view cause = cause_of_fewer_sms(device, arch);
  if (device.sm_count < most_sms && !cause.empty()) {
    result.notes.push_back(
        {"fewer_sms", fmt::format("The device shows {} of up to {} SMs. That is no mismatch: {}.",
                                  device.sm_count, most_sms, cause)});
  } else if (!in_catalogue.empty()) {
    add_mismatch(result, {"attribute",
                          fmt::format("The device is {} with {} SMs, and the catalogue has {} as {}.",
                                      device.capability.text(), device.sm_count, device.product,
                                      listed(in_catalogue, "or")),
                          {device.product}});
  }
}

void check_attributes(Verification& result, const model::Architecture& arch) {
  const Device& device = result.device;
  if (model::find_architecture(device.capability) == nullptr) {
    result.notes = described_gpu(device, {}).notes;
    return;
  }
  for (const LimitSpec& spec : limit_specs()) {
    if (spec.in_tables != nullptr && device.limits.*spec.member) {
      ++result.tally.attributes;
    }
  }
  for (std::string& fault : contradictions(device, arch)) {
    add_mismatch(result, {"attribute", std::move(fault), {device.name()}});
  }
  check_catalogue(result, arch);
}

void survey_clusters(Driver& driver, const Trial& survey, Verification& result,
                     const VerifyOptions& options) {
  const TrialResult answers = driver.run(survey);
  const bool answered = std::ranges::any_of(answers.clusters, [](Count count) { return count > 0; });
  if (const auto layout = infer_layout(result.device, survey, answers)) {
    result.layout = *layout;
  } else if (answered) {
    add_mismatch(result, {"sm_groups",
                          "No grouping of the SMs reproduces the driver's cluster counts.",
                          {result.device.name(), with_request(launch_of(survey.probe, survey.settings),
                                                              survey.cluster_queries.back())}});
  } else {
    result.notes.push_back(
        {"no_cluster_answers", "The driver answers no cluster query, so clusters were not checked."});
  }
  CrossCheck(result, options.rules).compare(survey, answers);
}

void add_closing_notes(Verification& result) {
  if (result.tally.inconclusive_counts > 0) {
    result.notes.push_back(
        {"gpu_busy",
         fmt::format("Counting resident blocks was inconclusive in {}: the GPU may be busy with other "
                     "work. These are neither agreements nor mismatches; run again when it is idle.",
                     counted(result.tally.inconclusive_counts, "case"))});
  }
  if (result.tally.launches == 0 && result.error.empty()) {
    result.notes.push_back({"queries_only", "Nothing was launched, so the hardware itself was not checked."});
  }
}

// A replay's trials for this device. Otherwise only the survey, since the plan depends on what that finds.
std::vector<Trial> first_trials(const Device& device, const VerifyOptions& options) {
  std::vector<Trial> trials;
  if (options.trials != nullptr) {
    std::ranges::copy_if(*options.trials, std::back_inserter(trials),
                         [&](const Trial& trial) { return trial.device == device.ordinal; });
  } else if (has_clusters(device)) {
    trials.push_back(cluster_survey(device));
  }
  return trials;
}

std::vector<Trial> planned_trials(const Device& device, model::Gpu gpu, const VerifyOptions& options) {
  // Without the groups, the model gives only a bound for clusters, which no answer can confirm.
  if (gpu.sm_groups.empty()) {
    gpu.arch.portable_cluster = 0;
  }
  return make_plan(device, gpu, options.depth, options.seed);
}

void run_trials(Driver& driver, Verification& result, const VerifyOptions& options,
                std::chrono::steady_clock::time_point start) {
  // A driver that is slow to start must not leave the check with nothing to show.
  constexpr std::size_t k_least_trials = 10;
  std::vector<Trial> trials = first_trials(result.device, options);
  if (!trials.empty() && is_cluster_survey(trials.front())) {
    survey_clusters(driver, trials.front(), result, options);
    trials.erase(trials.begin());
  }
  CrossCheck cross_check(result, options.rules);
  if (options.trials == nullptr) {
    trials = planned_trials(result.device, cross_check.gpu(), options);
  }
  for (std::size_t done = 0; done < trials.size(); ++done) {
    const double share_of_time = options.budget_seconds ? seconds_since(start) / *options.budget_seconds : 0;
    if (share_of_time > 1 && done >= k_least_trials) {
      result.notes.push_back(
          {"time_limit", fmt::format("The time ran out after {} of {} trials.",
                                     grouped(static_cast<Int>(done)), grouped(std::ssize(trials)))});
      break;
    }
    if (options.progress) {
      const double share_of_trials = static_cast<double>(done) / static_cast<double>(trials.size());
      options.progress(std::clamp(share_of_time, share_of_trials, 1.0));
    }
    cross_check.compare(trials[done], driver.run(trials[done]));
  }
  if (result.tally.block_answers == 0) {
    result.error = "The driver answered no occupancy query. " + cross_check.refusal();
  } else if (!cross_check.refusal().empty()) {
    result.notes.push_back({"refused", "Some trials were left out. " + cross_check.refusal()});
  }
}

// For the nouns whose plural counted() cannot form.
std::string amount(Int count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", grouped(count), count == 1 ? one : many);
}

std::string compared_text(const Tally& tally) {
  std::vector<std::string> parts;
  if (tally.attributes > 0) {
    parts.push_back(counted(tally.attributes, "attribute"));
  }
  if (tally.driver_answers() > 0) {
    parts.push_back(counted(tally.driver_answers(), "driver answer"));
  }
  if (tally.launches > 0) {
    parts.push_back(amount(tally.launches, "real launch", "real launches"));
  }
  return parts.empty() ? "nothing" : listed(parts);
}

}  // namespace

std::string Verification::summary() const {
  const std::string verdict =
      mismatch_count == 0 ? "No mismatch" : amount(mismatch_count, "mismatch", "mismatches");
  std::string found = fmt::format("{} in {}.", verdict, compared_text(tally));
  if (error.empty()) {
    return found;
  }
  std::string text = "The check did not finish. " + error;
  if (mismatch_count > 0) {
    text += " Until then: " + found;
  }
  return text;
}

Verification verify(Driver& driver, const Device& device, const VerifyOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  Verification result{.device = device};
  try {
    if (const std::string fault = implausible(device); !fault.empty()) {
      throw GpuError("The device cannot be modelled: " + fault);
    }
    check_attributes(result, options.rules.value_or(predicted_gpu(device, {}).arch));
    if (options.depth == Depth::queries && device.mode != ComputeMode::shared) {
      throw GpuError(
          "The GPU is in an exclusive or prohibited compute mode, where a check that nobody asked for could "
          "lock a job out. Only its attributes were compared.");
    }
    run_trials(driver, result, options, start);
  } catch (const GpuError& error) {
    result.error = error.what();
  }
  add_closing_notes(result);
  result.seconds = seconds_since(start);
  return result;
}

}  // namespace warpfit::gpu
