#pragma once

// Keeps the most useful findings of a check or a diff. Their number is that of kernels times rules times
// GPUs, so a small input can have millions: the callers count all, and list these.

#include <iterator>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/check/finding.hpp"

namespace warpfit::check {

constexpr std::size_t k_most_findings = 10'000;
// Of their names and messages, since one name can have 256 KiB.
constexpr std::size_t k_most_finding_bytes = std::size_t{16} << 20U;

// Nothing is kept while anything of a more urgent Priority is left out. Among equals, the earlier stay.
template <typename Item>
class Shortlist {
 public:
  // False where add() would drop the item at once, so that it need not be made.
  bool wants(Priority priority) const { return !m_first_cut || priority < *m_first_cut; }

  void add(Priority priority, std::size_t bytes, Item item) {
    if (!wants(priority)) {
      return;
    }
    m_entries.emplace(std::pair(priority, m_arrivals++), Entry{bytes, std::move(item)});
    m_bytes += bytes;
    while (m_entries.size() > k_most_findings || (m_bytes > k_most_finding_bytes && m_entries.size() > 1)) {
      const auto last = std::prev(m_entries.end());
      m_first_cut = last->first.first;
      m_bytes -= last->second.bytes;
      m_entries.erase(last);
    }
  }

  // In the order in which they came.
  std::vector<Item> take() && {
    std::map<std::size_t, Item*> by_arrival;
    for (auto& [rank, entry] : m_entries) {
      by_arrival.emplace(rank.second, &entry.item);
    }
    std::vector<Item> items;
    items.reserve(by_arrival.size());
    for (const auto& [arrival, item] : by_arrival) {
      items.push_back(std::move(*item));
    }
    m_entries.clear();
    return items;
  }

 private:
  struct Entry {
    std::size_t bytes = 0;
    Item item;
  };

  std::map<std::pair<Priority, std::size_t>, Entry> m_entries;  // by priority, then by arrival
  std::size_t m_arrivals = 0;
  std::size_t m_bytes = 0;
  std::optional<Priority> m_first_cut;
};

}  // namespace warpfit::check
