#pragma once

// The table at the end of a run, with what deserves attention first.

#include <span>

#include "api/run/watched_launch.hpp"

namespace warpfit::api {

// The most urgent first.
enum class Attention { failed, model_differs, idle_sms, just_over, local_memory, none };

// The launches of one kernel with one block, shared size and result, on one kind of GPU.
struct RunRow {
  WatchedLaunch usual;  // with the most frequent grid
  Int count = 0;
  std::optional<model::Fit> fit;
  std::optional<double> waves;
  Attention attention = Attention::none;
  std::string remark;
};

std::vector<RunRow> summary_rows(std::span<const WatchedLaunch> launches);

// For a launch that ran though the model says that it fails. Empty for any other.
std::string difference_from_model(const WatchedLaunch& launch);

}  // namespace warpfit::api
