#pragma once

// Reads queries from JSON into the same fields that flags and URLs give, so that one parser judges all three.

#include <functional>
#include <string_view>

#include "api/query/fields.hpp"

namespace warpfit::api {

constexpr std::size_t k_max_json_depth = 16;
constexpr std::size_t k_max_json_keys = 64;                          // in one query
constexpr std::size_t k_max_json_gap_bytes = std::size_t{2} << 20U;  // between two strings

// One query of a JSON request. An array becomes the text "[16,16,1]", and null an empty value.
struct JsonItem {
  Fields fields;
  std::string fault;  // why this item is no query, or empty
  std::string fault_field;

  // The fields; throws InputError where there is a fault.
  const Fields& checked() const;
};

// Looks only at how the text starts.
bool is_json_array(std::string_view text);

// The items of the array that `text` holds, or `most` where there are more. It does not check the syntax.
std::size_t count_json_items(std::string_view text, std::size_t most);

// Calls `each` with the one value that `text` holds, or with each item if that is an array and
// `split_array`. Throws InputError where the text is not JSON, and LimitError where it nests too
// deeply or has too long a gap.
void read_json_items(std::string_view text, bool split_array, const std::function<void(JsonItem&)>& each);

// The fields of the one object that `text` holds. Throws InputError where it holds anything else.
Fields read_json_fields(std::string_view text);

}  // namespace warpfit::api
