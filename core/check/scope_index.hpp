#pragma once

// Tells which of many rules or exceptions name a kernel, without trying each pattern on it. The index only
// rules patterns out: read::matches decides on those that are left.

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/check/scope.hpp"
#include "core/check/word_finder.hpp"

namespace warpfit::check {

class ScopeIndex {
 public:
  // Each item has a `scope`.
  template <typename Item>
  static ScopeIndex of(const std::vector<Item>& items) {
    std::vector<const Scope*> scopes;
    scopes.reserve(items.size());
    for (const Item& item : items) {
      scopes.push_back(&item.scope);
    }
    return ScopeIndex(scopes);
  }

  explicit ScopeIndex(const std::vector<const Scope*>& scopes);

  // The places, ascending, of the scopes that cover the kernel by its name.
  std::vector<std::size_t> covering(const read::Kernel& kernel) const;

  // The patterns that match none of these. They point into the index.
  std::set<std::string_view> unmatched_by(const std::vector<read::Kernel>& kernels) const;

 private:
  struct Pattern {
    std::string text;
    std::vector<std::size_t> scopes;
  };

  void choose_keywords();
  // Places in m_patterns, among which are all that match.
  std::vector<std::size_t> candidates_for(const read::Kernel& kernel) const;

  std::vector<Pattern> m_patterns;
  std::vector<std::size_t> m_scopes_of_every_kernel;
  // A pattern's keyword is text that each name which it matches must hold.
  WordFinder m_keywords;
  std::vector<std::vector<std::size_t>> m_patterns_by_keyword;
  std::vector<std::size_t> m_patterns_without_keyword;
};

}  // namespace warpfit::check
