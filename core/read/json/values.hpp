#pragma once

// Checked access to the members of a JSON object, for the readers in this folder. A member that is missing or
// null gives nothing, and one of another type throws Damage, naming the key.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/shape.hpp"
#include "core/read/limits.hpp"

namespace warpfit::read {

using Json = nlohmann::json;

bool starts_as_json(std::string_view text);

// For small files. Null for text that is no JSON, or is nested or spaced as no real file is.
Json parse_or_null(std::string_view text);

[[noreturn]] void refuse(std::string_view key, std::string_view wanted);

const Json& member(const Json& object, std::string_view key);
std::optional<Int> number_at(const Json& object, std::string_view key, Int least = 0);
std::string text_at(const Json& object, std::string_view key, std::size_t longest = k_max_demangled_bytes);
bool flag_at(const Json& object, std::string_view key);
// One number, or up to three in a list.
std::optional<model::Dim3> shape_at(const Json& object, std::string_view key, Int least = 1);

}  // namespace warpfit::read
