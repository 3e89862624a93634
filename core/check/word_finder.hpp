#pragma once

// Tells which of many words a text holds, in one pass over the text, by the method of Aho and Corasick.
// scope_index.hpp narrows the patterns for a kernel with it.

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

namespace warpfit::check {

class WordFinder {
 public:
  // The words differ from each other, and none is empty.
  explicit WordFinder(const std::vector<std::string_view>& words = {});

  // The places in `words` of those that occur in `text`.
  std::set<std::size_t> find_in(std::string_view text) const;

 private:
  // A place in m_prefixes. The empty prefix is at 0, which also stands for none.
  using Link = std::uint32_t;

  // The start of one or more words.
  struct Prefix {
    char last = 0;
    bool is_word = false;
    std::uint32_t word = 0;
    Link first_child = 0;  // a child is one character longer
    Link next_sibling = 0;
    Link fallback = 0;     // the longest other prefix that this one ends in
    Link ending_word = 0;  // the longest word that this one ends in, which may be itself
  };

  Link child_of(Link parent, char c) const;
  Link add_word(std::string_view word);
  void link_fallbacks();
  // The longest prefix that a text ends in, when it ended in `from` and gains `c`.
  Link step(Link from, char c) const;

  std::vector<Prefix> m_prefixes;
};

}  // namespace warpfit::check
