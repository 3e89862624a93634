#pragma once

// The arithmetic of constants in C++ source. source_code.hpp collects the names, and asks here what a
// launch's arguments come to.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/shape.hpp"

namespace warpfit::read {

// A number is a shape with one dimension. Nullopt marks a name whose value is not known.
using Names = std::map<std::string, std::optional<model::Dim3>, std::less<>>;

// A C++ expression of non-negative integers with + - * / << >>, brackets, sizeof of a built-in type, and
// `names` with or without .x, .y or .z. Nullopt for anything else.
std::optional<Int> evaluate_expression(std::string_view text, const Names& names);

// Whether it is written as such an expression, whatever it comes to.
bool is_expression(std::string_view text, const Names& names);

}  // namespace warpfit::read
