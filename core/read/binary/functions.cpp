#include "core/read/binary/functions.hpp"

#include <algorithm>
#include <set>

#include "core/read/bytes.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

// The call graph is pairs of words. A pair of 0 and one of these starts a list.
enum class CallList : std::int32_t {
  calls = -1,           // a function, and one that it calls
  address_taken = -2,   // a function, and its prototype
  indirect_calls = -3,  // a function, and a prototype that it calls through a pointer
  references = -4,      // a function, and one whose address it uses
};

struct CallRecord {
  std::uint32_t first;
  std::uint32_t second;
};

// A prototype is a node of the graph too: it calls every function that a pointer of its type may lead to.
std::uint32_t node_of_prototype(std::uint32_t prototype) {
  return prototype | (1U << 31U);
}

std::vector<SpillLine> largest_first(const std::map<SourceLine, SpillLine>& by_line) {
  std::vector<SpillLine> lines;
  lines.reserve(by_line.size());
  for (const auto& [place, sum] : by_line) {
    lines.push_back({place, sum.store_bytes, sum.load_bytes});
  }
  std::ranges::stable_sort(lines, std::greater(),
                           [](const SpillLine& each) { return each.store_bytes + each.load_bytes; });
  return lines;
}

}  // namespace

void Functions::add_symbol(std::uint32_t symbol, std::uint32_t section, std::uint64_t offset) {
  m_symbols.push_back({symbol, section, offset});
}

void Functions::set_spills(std::uint32_t section, std::optional<std::vector<Spill>> spills) {
  m_spills[section] = std::move(spills);
}

void Functions::read_calls() {
  for (const FunctionSymbol& symbol : m_symbols) {
    if (symbol.offset > 0) {
      std::uint64_t& end = m_own_code_bytes.try_emplace(symbol.section, symbol.offset).first->second;
      end = std::min(end, symbol.offset);
    }
  }
  const auto section_of = [&](std::uint32_t index) {
    const auto found = std::ranges::lower_bound(m_symbols, index, {}, &FunctionSymbol::index);
    return found != m_symbols.end() && found->index == index ? found->section : 0;
  };
  CallList list = CallList::calls;
  for (std::size_t at = 0; at + sizeof(CallRecord) <= m_call_graph.size(); at += sizeof(CallRecord)) {
    check_budget();
    const auto [first, second] = load<CallRecord>(m_call_graph, at);
    if (first == 0) {
      list = static_cast<CallList>(second);
    } else if (list == CallList::calls || list == CallList::references) {
      m_callees.emplace(section_of(first), section_of(second));
    } else if (list == CallList::address_taken) {
      m_callees.emplace(node_of_prototype(second), section_of(first));
    } else if (list == CallList::indirect_calls) {
      m_callees.emplace(section_of(first), node_of_prototype(second));
    }
  }
  m_has_read_calls = true;
}

std::vector<std::uint32_t> Functions::spilling_from(std::uint32_t section) {
  if (m_spills.empty()) {
    return {};
  }
  if (!m_has_read_calls) {
    read_calls();
  }
  std::vector<std::uint32_t> reached{section};
  std::set<std::uint32_t> seen{0, section};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const auto [first, last] = m_callees.equal_range(reached[next]);
    for (auto call = first; call != last; ++call) {
      check_budget();
      if (seen.insert(call->second).second) {
        reached.push_back(call->second);
      }
    }
  }
  std::erase_if(reached, [&](std::uint32_t each) { return !m_spills.contains(each); });
  return reached;
}

void Functions::describe(std::uint32_t section, const LineTable* lines, Kernel& kernel) {
  std::vector<std::uint32_t> spilling = spilling_from(section);
  if (std::ranges::all_of(spilling, [&](std::uint32_t each) { return m_spills.at(each).has_value(); })) {
    kernel.spill_store_bytes = kernel.spill_load_bytes = kernel.callee_spill_bytes = 0;
  } else {
    spilling.clear();
  }
  const auto own_end = m_own_code_bytes.find(section);
  std::map<SourceLine, SpillLine> by_line;
  for (const std::uint32_t function : spilling) {
    check_budget();
    for (const Spill& spill : *m_spills.at(function)) {
      *kernel.spill_store_bytes += spill.store_bytes;
      *kernel.spill_load_bytes += spill.load_bytes;
      if (function != section || (own_end != m_own_code_bytes.end() && spill.offset >= own_end->second)) {
        *kernel.callee_spill_bytes += spill.store_bytes + spill.load_bytes;
      }
      if (const auto place =
              lines != nullptr ? lines->line_at(code_address(function, spill.offset)) : std::nullopt) {
        SpillLine& sum = by_line[*place];
        sum.store_bytes += spill.store_bytes;
        sum.load_bytes += spill.load_bytes;
      }
    }
  }
  if (lines != nullptr) {
    kernel.source_map =
        std::make_shared<const SourceMap>(SourceMap{lines->first_line_of(section), largest_first(by_line)});
  }
}

}  // namespace warpfit::read
