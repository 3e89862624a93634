#pragma once

// Many occupancy queries at once. A bad item gets an error in its place, and does not stop the others.

#include <functional>
#include <string>

#include "api/context.hpp"
#include "api/json/writer.hpp"
#include "api/query/fields.hpp"

namespace warpfit::api {

// Writes the occupancy answer for one item of a batch, or {"error": problem} in its place and gives false.
// `read` gives the item's fields; `defaults` fill in those that it lacks.
bool write_batch_item(JsonWriter& json, const std::function<Fields()>& read, const Fields& defaults,
                      Context& context);

// The items of a JSON array of queries, at a small part of the cost of parsing them. Throws LimitError as
// soon as there are more than the context allows. Whether the text is JSON shows only in answer_batch.
std::size_t count_batch(const std::string& queries, const Context& context);

// A JSON array of answers, for a JSON array of queries. Throws InputError where the text is not JSON, and
// LimitError where it has more items than the context allows.
std::string answer_batch(const std::string& queries, const Fields& defaults, Context& context);

}  // namespace warpfit::api
