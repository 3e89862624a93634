#include "core/read/json/values.hpp"

#include <fmt/core.h>

#include <array>

#include "core/read/bytes.hpp"
#include "core/util/json_text.hpp"
#include "core/util/text.hpp"

namespace warpfit::read {
namespace {

Int checked_number(const Json& value, std::string_view key, Int least) {
  if (!value.is_number_integer() || value.get<Int>() < least) {
    refuse(key, fmt::format("a whole number from {} up", least));
  }
  return value.get<Int>();
}

}  // namespace

bool starts_as_json(std::string_view text) {
  constexpr std::string_view k_space = " \t\r\n";
  const std::size_t brace = text.find_first_not_of(k_space);
  const std::size_t quote = text.find_first_not_of(k_space, brace + 1);
  return quote != npos && text[brace] == '{' && text[quote] == '"';
}

Json parse_or_null(std::string_view text) {
  // A tree of nothing but brackets takes eighty times their size.
  constexpr std::size_t k_deepest = 64;
  constexpr std::size_t k_longest_gap_bytes = std::size_t{64} << 10U;
  const JsonExtent extent = measure_json(text);
  if (extent.depth > k_deepest || extent.longest_gap_bytes > k_longest_gap_bytes) {
    return nullptr;
  }
  Json value =
      Json::parse(BudgetedIterator(text.data()), BudgetedIterator(text.data() + text.size()), nullptr, false);
  if (value.is_discarded()) {
    return nullptr;
  }
  return value;
}

void refuse(std::string_view key, std::string_view wanted) {
  throw Damage(fmt::format("\"{}\" must be {}", key, wanted));
}

const Json& member(const Json& object, std::string_view key) {
  static const Json null;
  const auto found = object.find(std::string(key));
  return found == object.end() ? null : *found;
}

std::optional<Int> number_at(const Json& object, std::string_view key, Int least) {
  const Json& value = member(object, key);
  if (value.is_null()) {
    return std::nullopt;
  }
  return checked_number(value, key, least);
}

std::string text_at(const Json& object, std::string_view key, std::size_t longest) {
  const Json& value = member(object, key);
  if (value.is_null()) {
    return {};
  }
  if (!value.is_string()) {
    refuse(key, "text");
  }
  if (value.get_ref<const std::string&>().size() > longest) {
    refuse(key, "shorter");
  }
  return value.get<std::string>();
}

bool flag_at(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  if (!value.is_null() && !value.is_boolean()) {
    refuse(key, "true or false");
  }
  return value == true;
}

std::optional<model::Dim3> shape_at(const Json& object, std::string_view key, Int least) {
  const Json& value = member(object, key);
  if (value.is_null()) {
    return std::nullopt;
  }
  if (!value.is_array()) {
    return model::Dim3{checked_number(value, key, least)};
  }
  std::array<Int, 3> sizes{1, 1, 1};
  if (value.empty() || value.size() > sizes.size()) {
    refuse(key, "a shape such as [16,16,1]");
  }
  for (std::size_t i = 0; i < value.size(); ++i) {
    sizes[i] = checked_number(value[i], key, least);
  }
  return model::Dim3{sizes[0], sizes[1], sizes[2]};
}

}  // namespace warpfit::read
