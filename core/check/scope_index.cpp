#include "core/check/scope_index.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/read/names/pattern.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::check {
namespace {

// So few patterns are tried sooner than a name is searched for their keywords.
constexpr std::size_t k_few_patterns = 8;

// Spaces hardly count in a match, so they count for nothing in a keyword.
std::string squeezed(std::string text) {
  std::erase(text, ' ');
  return text;
}

void sort_without_doubles(std::vector<std::size_t>& places) {
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
}

}  // namespace

ScopeIndex::ScopeIndex(const std::vector<const Scope*>& scopes) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t scope = 0; scope < scopes.size(); ++scope) {
    if (scopes[scope]->patterns.empty()) {
      m_scopes_of_every_kernel.push_back(scope);
    }
    for (const std::string& text : scopes[scope]->patterns) {
      check_budget();
      const auto [place, is_new] = places.try_emplace(text, m_patterns.size());
      if (is_new) {
        m_patterns.push_back({text});
      }
      m_patterns[place->second].scopes.push_back(scope);
    }
  }
  if (m_patterns.size() > k_few_patterns) {
    choose_keywords();
  } else {
    m_patterns_without_keyword.resize(m_patterns.size());
    std::iota(m_patterns_without_keyword.begin(), m_patterns_without_keyword.end(), 0);
  }
}

// Any piece between a pattern's wildcards would do. The one that the fewest patterns share rules out most.
void ScopeIndex::choose_keywords() {
  constexpr std::string_view k_wildcards = "*?=";  // the last is read::k_exact_mark
  std::vector<std::string> texts;
  texts.reserve(m_patterns.size());
  std::unordered_map<std::string_view, Int> uses;
  for (const Pattern& pattern : m_patterns) {
    check_budget();
    for (const std::string_view piece : split(texts.emplace_back(squeezed(pattern.text)), k_wildcards)) {
      ++uses[piece];
    }
  }
  const auto rare_then_long = [&](std::string_view piece) {
    return std::pair(uses.at(piece), -std::ssize(piece));
  };
  std::unordered_map<std::string_view, std::vector<std::size_t>> by_keyword;
  for (std::size_t place = 0; place < texts.size(); ++place) {
    check_budget();
    const std::vector<std::string_view> pieces = split(texts[place], k_wildcards);
    if (pieces.empty()) {
      m_patterns_without_keyword.push_back(place);
    } else {
      by_keyword[*std::ranges::min_element(pieces, {}, rare_then_long)].push_back(place);
    }
  }
  std::vector<std::string_view> keywords;
  for (auto& [keyword, patterns] : by_keyword) {
    keywords.push_back(keyword);
    m_patterns_by_keyword.push_back(std::move(patterns));
  }
  m_keywords = WordFinder(keywords);
}

std::vector<std::size_t> ScopeIndex::candidates_for(const read::Kernel& kernel) const {
  std::vector<std::size_t> candidates = m_patterns_without_keyword;
  if (m_patterns_by_keyword.empty()) {
    return candidates;
  }
  for (const std::size_t keyword : m_keywords.find_in(squeezed(kernel.name + '\n' + kernel.demangled))) {
    std::ranges::copy(m_patterns_by_keyword[keyword], std::back_inserter(candidates));
  }
  return candidates;
}

std::vector<std::size_t> ScopeIndex::covering(const read::Kernel& kernel) const {
  check_budget();
  std::vector<std::size_t> named;
  for (const std::size_t place : candidates_for(kernel)) {
    check_budget();
    if (read::matches(m_patterns[place].text, kernel)) {
      std::ranges::copy(m_patterns[place].scopes, std::back_inserter(named));
    }
  }
  sort_without_doubles(named);
  std::vector<std::size_t> scopes;
  std::ranges::merge(named, m_scopes_of_every_kernel, std::back_inserter(scopes));
  return scopes;
}

std::set<std::string_view> ScopeIndex::unmatched_by(const std::vector<read::Kernel>& kernels) const {
  std::vector<bool> has_matched(m_patterns.size());
  for (const read::Kernel& kernel : kernels) {
    check_budget();
    for (const std::size_t place : candidates_for(kernel)) {
      check_budget();
      has_matched[place] = has_matched[place] || read::matches(m_patterns[place].text, kernel);
    }
  }
  std::set<std::string_view> unmatched;
  for (std::size_t place = 0; place < m_patterns.size(); ++place) {
    check_budget();
    if (!has_matched[place]) {
      unmatched.insert(m_patterns[place].text);
    }
  }
  return unmatched;
}

}  // namespace warpfit::check
