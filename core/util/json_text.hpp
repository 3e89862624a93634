#pragma once

// What nlohmann/json needs around it to parse a stranger's text. It copies a whole token before it says that
// there is one, quotes eight bytes for each line break in an error, and never looks at the time.

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "core/util/work_budget.hpp"

namespace warpfit {

// Where the string that opens at `quote` closes; at or past the text's end where it does not.
std::size_t end_of_json_string(std::string_view text, std::size_t quote);

struct JsonExtent {
  std::size_t depth = 0;
  std::size_t longest_string_bytes = 0;
  std::size_t longest_gap_bytes = 0;  // between two strings
};

// Takes no memory, and a small part of the time of parsing. It does not check the syntax.
JsonExtent measure_json(std::string_view text);

// Goes through a text for the parser, and calls check_budget() on the way.
class BudgetedIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  explicit BudgetedIterator(const char* at) : m_at(at) {}

  const char& operator*() const { return *m_at; }
  bool operator==(const BudgetedIterator&) const = default;

  BudgetedIterator& operator++() {
    constexpr std::uintptr_t k_bytes_between_checks = 16384;
    if (reinterpret_cast<std::uintptr_t>(++m_at) % k_bytes_between_checks == 0) {
      check_budget();
    }
    return *this;
  }

 private:
  const char* m_at;
};

}  // namespace warpfit
