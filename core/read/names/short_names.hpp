#pragma once

// The names by which tables and reports show kernels.

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/read/kernel.hpp"

namespace warpfit::read {

// For a name that has no column to fit.
constexpr std::size_t k_longest_shown_name = 160;

// A kernel's name without its return type and parameters. Overloads keep those, since nothing else tells them
// apart.
class ShortNames {
 public:
  ShortNames() = default;
  // `kernel_of` gives the Kernel of each item.
  template <typename Items, typename KernelOf>
  ShortNames(const Items& items, KernelOf kernel_of) {
    std::unordered_map<std::string_view, std::string_view> first_by_name;
    for (const auto& item : items) {
      note(std::invoke(kernel_of, item), first_by_name);
    }
  }

  // It points into the kernel.
  std::string_view of(const Kernel& kernel) const;

 private:
  void note(const Kernel& kernel, std::unordered_map<std::string_view, std::string_view>& first_by_name);

  std::set<std::string, std::less<>> m_overloaded;
};

// At most `columns` bytes. Scopes go before the kernel's own name does.
std::string fitted_name(std::string_view name, std::size_t columns = k_longest_shown_name);

// At most `columns` bytes, of which so many thirds are from the end.
std::string without_middle(std::string_view text, std::size_t columns, std::size_t thirds_for_end);

// " [4 warps, 3 stages]" for one of Triton's configurations, and else empty.
std::string configuration_text(const KernelUse& use);

}  // namespace warpfit::read
