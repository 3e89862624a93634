#pragma once

// Matches what a user typed for --kernel against the names of a kernel.

#include <string_view>

#include "core/read/kernel.hpp"

namespace warpfit::read {

// Starts a pattern that is a kernel's own name with its scopes, and with or without its arguments: =gemm
// matches "void gemm<8>(float*)" and not gemm_nt.
constexpr char k_exact_mark = '=';

// A plain pattern is looked for anywhere in the demangled or the mangled name. One with * or ? must also
// cover a whole name, which may be the bare one: gemm_* matches "void lib::gemm_nt<8>(float*)". Case counts.
// Spaces do not, except between two words: heavy<8,2> matches "heavy<8, 2>".
bool matches(std::string_view pattern, const Kernel& kernel);

// True where `pattern` is this kernel's name itself: mangled, demangled, or bare with or without its scope.
// Spaces count as little as above.
bool is_named(std::string_view pattern, const Kernel& kernel);

// "lib::gemm_nt<8>" and "lib::gemm_nt", for "void lib::gemm_nt<8>(float*)".
std::string_view without_signature(std::string_view demangled);
std::string_view bare_name(std::string_view demangled);

}  // namespace warpfit::read
