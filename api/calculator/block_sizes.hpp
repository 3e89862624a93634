#pragma once

// The `block-sizes` question: which sizes of a kernel launch on one GPU, and which to use.

#include <optional>
#include <vector>

#include "api/json/writer.hpp"
#include "api/lab/live.hpp"
#include "core/model/block_sizes.hpp"

namespace warpfit::api {

struct BlockSizesAnswer {
  Query query;
  std::vector<model::OutcomeRange> sizes;
  std::optional<Int> max_block;
  std::optional<Int> api_block;
  std::optional<model::Recommendation> recommended;
  std::vector<Int> shortlist;
  EnumSet<model::Unknown> unknown;
  std::vector<model::Note> notes;
  std::optional<Live> live;
};

// Ignores the query's own block.
BlockSizesAnswer answer_block_sizes(Query query, Context& context);

// Why the smallest size of a failing range fails.
std::string explain_step(const Query& query, const model::OutcomeRange& step);

// Writes its key too: "recommended".
void write_recommended(JsonWriter& json, const std::optional<model::Recommendation>& choice);
void write_json(JsonWriter& json, const BlockSizesAnswer& answer);

}  // namespace warpfit::api
