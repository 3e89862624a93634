#pragma once

// Takes a kernel's name apart, for rules that compute with its template arguments and for a diff that follows
// a template from one instance to another.

#include <optional>
#include <string_view>
#include <vector>

#include "core/util/numbers.hpp"

namespace warpfit::read {

// "8" and "Tile<2,4>" for "gemm<8,Tile<2,4>>(float*)". `identity` is as identity.hpp gives it.
std::vector<std::string_view> template_arguments(std::string_view identity);

// Of an integer, a bool or an enumerator. Nullopt for a type, and for a negative number.
std::optional<Int> argument_value(std::string_view argument);

}  // namespace warpfit::read
