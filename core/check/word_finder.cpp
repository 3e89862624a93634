#include "core/check/word_finder.hpp"

#include <queue>

#include "core/util/work_budget.hpp"

namespace warpfit::check {

WordFinder::WordFinder(const std::vector<std::string_view>& words) : m_prefixes(1) {
  for (std::uint32_t place = 0; place < words.size(); ++place) {
    check_budget();
    const Link whole = add_word(words[place]);
    m_prefixes[whole].is_word = true;
    m_prefixes[whole].word = place;
  }
  link_fallbacks();
}

std::set<std::size_t> WordFinder::find_in(std::string_view text) const {
  std::set<std::size_t> found;
  Link at = 0;
  for (const char c : text) {
    at = step(at, c);
    // The words that a known word ends in were found with it.
    Link word = m_prefixes[at].ending_word;
    while (word != 0 && found.insert(m_prefixes[word].word).second) {
      word = m_prefixes[m_prefixes[word].fallback].ending_word;
    }
  }
  return found;
}

WordFinder::Link WordFinder::child_of(Link parent, char c) const {
  Link child = m_prefixes[parent].first_child;
  while (child != 0 && m_prefixes[child].last != c) {
    child = m_prefixes[child].next_sibling;
  }
  return child;
}

WordFinder::Link WordFinder::add_word(std::string_view word) {
  Link at = 0;
  for (const char c : word) {
    Link child = child_of(at, c);
    if (child == 0) {
      child = static_cast<Link>(m_prefixes.size());
      m_prefixes.push_back({.last = c, .next_sibling = m_prefixes[at].first_child});
      m_prefixes[at].first_child = child;
    }
    at = child;
  }
  return at;
}

// Shorter prefixes come first, since a fallback is found through those of shorter ones.
void WordFinder::link_fallbacks() {
  std::queue<Link> waiting;
  for (waiting.push(0); !waiting.empty(); waiting.pop()) {
    check_budget();
    const Link parent = waiting.front();
    for (Link child = m_prefixes[parent].first_child; child != 0; child = m_prefixes[child].next_sibling) {
      Prefix& prefix = m_prefixes[child];
      if (parent != 0) {
        prefix.fallback = step(m_prefixes[parent].fallback, prefix.last);
      }
      prefix.ending_word = prefix.is_word ? child : m_prefixes[prefix.fallback].ending_word;
      waiting.push(child);
    }
  }
}

WordFinder::Link WordFinder::step(Link from, char c) const {
  Link next = child_of(from, c);
  while (next == 0 && from != 0) {
    from = m_prefixes[from].fallback;
    next = child_of(from, c);
  }
  return next;
}

}  // namespace warpfit::check
