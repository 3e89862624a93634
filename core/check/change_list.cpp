#include "core/check/change_list.hpp"

#include <tuple>

#include "core/util/sorting.hpp"

namespace warpfit::check {

void ChangeList::add(Change change, const model::Gpu* gpu) {
  const Priority priority = count(change.finding, gpu);
  if (!m_listed.wants(priority) || (m_exceptions != nullptr && priority == Priority::harmless)) {
    return;
  }
  change.finding.priority = priority;
  const std::size_t bytes = change.finding.text_bytes() + (change.before ? change.before->text_bytes() : 0);
  m_listed.add(priority, bytes, std::move(change));
}

void ChangeList::finish() {
  m_diff.changes = std::move(m_listed).take();
  sort_large(m_diff.changes, [](const Change& change) {
    const Finding& finding = change.finding;
    return std::tuple(std::ranges::find(k_change_kinds, finding.kind),
                      std::string_view(finding.kernel().demangled), finding.kernel().target, change.gpu,
                      std::string_view(finding.message));
  });
}

const Exception* ChangeList::excuse(std::string_view kind, const read::Kernel& kernel,
                                    const model::Gpu* gpu) {
  return m_exceptions == nullptr ? nullptr
                                 : m_exceptions->excuse(m_exceptions->naming(kernel), kind, kernel, gpu);
}

Priority ChangeList::count(Finding& finding, const model::Gpu* gpu) {
  if (!finding.fails) {
    ++m_diff.changes_by_kind[finding.kind];
    ++m_diff.harmless;
    return Priority::harmless;
  }
  // An exception for one regression must not hide another of the same kernel.
  const Exception* exception = excuse(finding.kind, finding.kernel(), gpu);
  for (std::string_view& kind : finding.also_kinds) {
    if (excuse(kind, finding.kernel(), gpu) == nullptr && exception != nullptr) {
      std::swap(finding.kind, kind);
      exception = nullptr;
    }
  }
  ++m_diff.changes_by_kind[finding.kind];
  if (exception != nullptr) {
    finding.allow(exception->reason);
    ++m_diff.allowed;
    return Priority::allowed;
  }
  ++m_diff.regressions;
  return finding.kind == "stopped_launching" ? Priority::lost_launch : Priority::regression;
}

}  // namespace warpfit::check
