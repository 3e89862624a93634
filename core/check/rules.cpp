#include "core/check/rules.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/check/judge.hpp"
#include "core/check/recorded.hpp"
#include "core/check/refusals.hpp"
#include "core/check/remedy.hpp"
#include "core/check/scope_index.hpp"
#include "core/check/shortlist.hpp"
#include "core/read/select.hpp"
#include "core/util/sorting.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::check {
namespace {

using read::Kernel;

// Nullopt stands for each kernel's own target.
using CapabilityOrOwn = std::optional<model::Capability>;

// One GPU for each capability that the rules name, since all of a capability load the same code.
std::map<CapabilityOrOwn, const model::Gpu*> capabilities_of(const std::vector<Rule>& rules) {
  std::map<CapabilityOrOwn, const model::Gpu*> capabilities;
  for (const Rule& rule : rules) {
    check_budget();
    if (rule.scope.gpus.empty()) {
      capabilities.try_emplace(std::nullopt, nullptr);
    }
    for (const model::Gpu& gpu : rule.scope.gpus) {
      capabilities.try_emplace(gpu.arch.capability, &gpu);
    }
  }
  return capabilities;
}

// Counts through the loaded kernels, and on through the missing ones.
const Kernel& kernel_at(const read::Selection& selection, std::size_t place) {
  if (place < selection.loaded.size()) {
    return selection.loaded[place];
  }
  return selection.missing[place - selection.loaded.size()].kernel;
}

// The places of the kernels, in groups of one name. A template's kernel stands in every file that uses it.
std::vector<std::vector<std::size_t>> group_by_name(const read::Selection& selection) {
  std::vector<std::vector<std::size_t>> groups;
  std::unordered_map<std::string_view, std::size_t> group_of_name;
  for (std::size_t place = 0; place < selection.loaded.size() + selection.missing.size(); ++place) {
    check_budget();
    const Kernel& kernel = kernel_at(selection, place);
    std::size_t& group = group_of_name.try_emplace(kernel.name, groups.size()).first->second;
    if (group == groups.size() || kernel_at(selection, groups[group].front()).demangled != kernel.demangled) {
      group = groups.size();
      groups.emplace_back();
    }
    groups[group].push_back(place);
  }
  return groups;
}

// Goes by capability, then by kernel name, then by rule. So it holds the kernels of one capability at a time,
// matches a name once for all rules, and has only that name's findings to remember in order to skip copies.
class Checker {
 public:
  Checker(const std::vector<Rule>& rules, Exceptions& exceptions)
      : m_rules(rules), m_index(ScopeIndex::of(rules)), m_exceptions(exceptions) {
    for (const Rule& rule : rules) {
      m_verdict.rules.push_back({rule.name, rule.line});
    }
  }

  Verdict run(const read::Build& build) {
    for (const model::Architecture& arch : model::architectures()) {
      if (const auto sm_count = build.sm_count_of(arch.capability)) {
        m_sm_counts.emplace(arch.capability, *sm_count);
      }
    }
    for (const auto& [capability, gpu] : capabilities_of(m_rules)) {
      if (gpu != nullptr) {
        judge_selection(read::select_for(build, *gpu), capability);
      } else {
        judge_selection({read::without_spare_ptx(build.kernels)}, capability);
      }
    }
    m_refusals.throw_if_any(m_rules, m_verdict.rules, m_index.unmatched_by(build.kernels));
    m_verdict.why_unjudged = m_unjudged.unanswered_lines();
    std::vector<PlacedFinding> listed = std::move(m_listed).take();
    sort_large(listed, [](const PlacedFinding& each) { return each.place; });
    m_verdict.findings.reserve(listed.size());
    for (PlacedFinding& each : listed) {
      m_verdict.findings.push_back(std::move(each.finding));
    }
    return std::move(m_verdict);
  }

 private:
  struct PlacedFinding {
    CheckPlace place;
    Finding finding;
  };

  // One rule on one kernel, on a GPU that is null for its own target.
  struct Case {
    CheckPlace place;
    const Kernel& kernel;
    const model::Gpu* gpu;
  };

  void judge_selection(const read::Selection& selection, CapabilityOrOwn capability) {
    for (const std::vector<std::size_t>& namesakes : group_by_name(selection)) {
      const Kernel& first = kernel_at(selection, namesakes.front());
      m_name_hash = std::hash<std::string>()(first.name);
      m_exceptions_of_name = m_exceptions.naming(first);
      for (const std::size_t rule : m_index.covering(first)) {
        check_budget();
        judge_namesakes(selection, namesakes, rule, capability);
      }
    }
  }

  void judge_namesakes(const read::Selection& selection, const std::vector<std::size_t>& namesakes,
                       std::size_t rule, CapabilityOrOwn capability) {
    const auto judge_on = [&](std::size_t gpu_place, const model::Gpu* gpu) {
      for (const std::size_t place : namesakes) {
        check_budget();
        const Case each{{rule, gpu_place, place}, kernel_at(selection, place), gpu};
        if (place < selection.loaded.size()) {
          judge_loaded(each);
        } else {
          judge_missing(each, selection.missing[place - selection.loaded.size()]);
        }
      }
    };
    const GpuList& gpus = m_rules[rule].scope.gpus;
    if (gpus.empty() && !capability) {
      m_reported.clear();
      judge_on(0, nullptr);
    }
    // A GPU that is named twice has its findings once.
    std::map<std::string_view, std::vector<std::size_t>> places_by_name;
    for (std::size_t place = 0; place < gpus.size(); ++place) {
      if (gpus[place].arch.capability == capability) {
        places_by_name[gpus[place].name].push_back(place);
      }
    }
    for (const auto& [name, places] : places_by_name) {
      m_reported.clear();
      for (const std::size_t place : places) {
        judge_on(place, &gpus[place]);
      }
    }
  }

  void judge_loaded(const Case& each) {
    if (!m_rules[each.place.rule].needs_launch()) {
      return judge_use(each, {&each.kernel});
    }
    for (const read::KernelUse& use : read::uses_of(each.kernel)) {
      check_budget();
      if (!m_rules[each.place.rule].only_recorded || is_recorded(use)) {
        judge_use(each, use);
      }
    }
  }

  void judge_use(const Case& each, const read::KernelUse& use) {
    const Rule& rule = m_rules[each.place.rule];
    const std::optional<model::Gpu> recorded_on = each.gpu == nullptr ? gpu_of_run(use) : std::nullopt;
    const model::Gpu* gpu = recorded_on ? &*recorded_on : each.gpu;
    const Judgement judgement = judge(rule, use, gpu);
    // Such a library has code for many GPUs, and nobody asked about this one.
    if (each.gpu == nullptr && rule.only_recorded && !judgement.unanswered.empty() && is_picked_by_gpu(use)) {
      return;
    }
    ++m_verdict.rules[each.place.rule].kernels;
    for (const Violation& violation : judgement.violations) {
      if (is_new(each, violation.message)) {
        add(each, violation.kind, [&] {
          Finding finding = finding_of(violation, rule, use, gpu);
          finding.gpu = name_of(each.gpu);
          return finding;
        });
      }
    }
    for (const Unanswered& open : judgement.unanswered) {
      leave_open(each, use, open);
    }
  }

  // The kernel's own target with the SM count of the run, which decides whether a cooperative grid fits.
  std::optional<model::Gpu> gpu_of_run(const read::KernelUse& use) const {
    std::optional<model::Gpu> gpu = is_recorded(use) ? use.kernel->own_gpu() : std::nullopt;
    if (!gpu || !m_sm_counts.contains(gpu->arch.capability)) {
      return std::nullopt;
    }
    gpu->set_sm_count(m_sm_counts.at(gpu->arch.capability));
    return gpu;
  }

  void leave_open(const Case& each, const read::KernelUse& use, const Unanswered& open) {
    const std::string message = "Not checked.";
    if (excuse(each, open.kind) == nullptr) {
      Refusals& refusals = is_recorded(use) ? m_unjudged : m_refusals;
      refusals.add_unanswered(each.place, open.why, each.kernel, each.gpu);
      m_verdict.unjudged += is_recorded(use) ? 1 : 0;
    } else if (is_new(each, message)) {
      add(each, open.kind, [&] {
        return Finding{
            .kind = open.kind, .about = KernelCopy::of(use), .gpu = name_of(each.gpu), .message = message};
      });
    }
  }

  void judge_missing(const Case& each, const read::MissingKernel& missing) {
    const Rule& rule = m_rules[each.place.rule];
    if (rule.code == CodeWanted::not_required ||
        (rule.only_recorded && !has_recorded_launch(missing.kernel))) {
      return;
    }
    ++m_verdict.rules[each.place.rule].kernels;
    const auto launches = missing.kernel.launches();
    if (const read::KernelUse use{&missing.kernel, launches.data()};
        !launches.empty() && is_picked_by_gpu(use)) {
      return leave_open(each, use, {"has_code", k_picked_by_gpu});
    }
    if (m_reported.insert(no_code_message(missing)).second) {
      add(each, "has_code", [&] { return no_code(missing, *each.gpu); });
    }
  }

  bool is_new(const Case& each, const std::string& message) {
    return m_reported.insert(where_text(each.kernel, name_of(each.gpu)) + message).second;
  }

  const Exception* excuse(const Case& each, std::string_view kind) {
    return m_exceptions.excuse(m_exceptions_of_name, kind, each.kernel, each.gpu);
  }

  // Counts a finding, and makes it only if it may be listed.
  template <typename MakeFinding>
  void add(const Case& each, std::string_view kind, MakeFinding make_finding) {
    const Exception* exception = excuse(each, kind);
    const Priority priority = count(each, kind, exception);
    if (!m_listed.wants(priority)) {
      return;
    }
    Finding finding = make_finding();
    finding.priority = priority;
    finding.rule = m_rules[each.place.rule].name;
    finding.rule_line = m_rules[each.place.rule].line;
    if (exception != nullptr) {
      finding.allow(exception->reason);
    }
    const std::size_t bytes = finding.text_bytes();
    m_listed.add(priority, bytes, {each.place, std::move(finding)});
  }

  Priority count(const Case& each, std::string_view kind, const Exception* exception) {
    if (exception != nullptr) {
      ++m_verdict.allowed;
      return Priority::allowed;
    }
    const bool is_first_of_kernel = m_failed_names.insert(m_name_hash).second;
    ++m_verdict.rules[each.place.rule].violations;
    if (m_broken.emplace(each.place.rule, kind).second) {
      return Priority::first_of_rule;
    }
    return is_first_of_kernel ? Priority::first_of_kernel : Priority::violation;
  }

  const std::vector<Rule>& m_rules;
  ScopeIndex m_index;
  Exceptions& m_exceptions;
  std::map<model::Capability, Int> m_sm_counts;  // of the GPUs that the input names
  Refusals m_refusals;
  Refusals m_unjudged;
  Shortlist<PlacedFinding> m_listed;
  Verdict m_verdict;
  std::set<std::pair<std::size_t, std::string_view>> m_broken;  // by rule and requirement
  // Hashes will do, since a collision changes only which findings are listed.
  std::unordered_set<std::size_t> m_failed_names;

  // Of the name that is being judged.
  std::size_t m_name_hash = 0;
  std::vector<std::size_t> m_exceptions_of_name;
  std::set<std::string> m_reported;  // by the present rule, on the present GPU
};

}  // namespace

Int Verdict::violations() const {
  Int count = 0;
  for (const RuleResult& rule : rules) {
    count += rule.violations;
  }
  return count;
}

void Verdict::put_first(std::vector<Finding> first) {
  Shortlist<Finding> listed;
  for (std::vector<Finding>* list : {&first, &findings}) {
    for (Finding& finding : *list) {
      const Priority priority = finding.priority;
      const std::size_t bytes = finding.text_bytes();
      listed.add(priority, bytes, std::move(finding));
    }
  }
  findings = std::move(listed).take();
  // One list may have had room for what is allowed, while the other left out violations.
  if (std::ranges::count_if(findings, &Finding::fails) < violations()) {
    std::erase_if(findings, [](const Finding& finding) { return !finding.fails; });
  }
}

Verdict apply_rules(const read::Build& build, const std::vector<Rule>& rules, Exceptions& exceptions) {
  return Checker(rules, exceptions).run(build);
}

}  // namespace warpfit::check
