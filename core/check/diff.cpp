#include "core/check/diff.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/check/change.hpp"
#include "core/check/remedy.hpp"
#include "core/check/scope_index.hpp"
#include "core/check/shortlist.hpp"
#include "core/read/names/identity.hpp"
#include "core/util/sorting.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::check {
namespace {

using read::Kernel;
using read::KernelUse;

// A kernel that has yet to find its counterpart.
struct Candidate {
  const Kernel* kernel = nullptr;
  std::string stable_name;  // tells apart file-local kernels of one name
  read::FigureKey figures;
};
using Candidates = std::vector<Candidate>;

// The kernels of one identity and target.
struct Namesakes {
  std::vector<const Kernel*> before;
  std::vector<const Kernel*> after;
};

KernelUse first_use_of(const Kernel& kernel) {
  if (kernel.launches().empty()) {
    return {&kernel};
  }
  return {&kernel, &kernel.launches().front()};
}

template <typename Item, typename Key>
void sort_within_budget(std::vector<Item>& items, Key key) {
  std::ranges::stable_sort(items, [&](const Item& a, const Item& b) {
    check_budget();
    return key(a) < key(b);
  });
}

// Takes out the pairs with equal `key`, in order of `key`, and leaves the rest.
template <typename Item, typename Key, typename Action>
void pair_off(std::vector<Item>& before, std::vector<Item>& after, Key key, Action action) {
  sort_within_budget(before, key);
  sort_within_budget(after, key);
  std::vector<Item> old_rest;
  std::vector<Item> new_rest;
  auto old_item = before.begin();
  auto new_item = after.begin();
  while (old_item != before.end() && new_item != after.end()) {
    check_budget();
    if (key(*old_item) < key(*new_item)) {
      old_rest.push_back(*old_item++);
    } else if (key(*new_item) < key(*old_item)) {
      new_rest.push_back(*new_item++);
    } else {
      action(*old_item++, *new_item++);
    }
  }
  old_rest.insert(old_rest.end(), old_item, before.end());
  new_rest.insert(new_rest.end(), new_item, after.end());
  before = std::move(old_rest);
  after = std::move(new_rest);
}

// The ways to pair candidates, the surest first.
enum class Likeness { name_and_figures, name, figures, none };

auto key_for(Likeness likeness) {
  return [likeness](const Candidate& candidate) {
    static const read::FigureKey no_figures;
    const bool by_name = likeness == Likeness::name_and_figures || likeness == Likeness::name;
    const bool by_figures = likeness == Likeness::name_and_figures || likeness == Likeness::figures;
    return std::pair<std::string_view, const read::FigureKey&>(
        by_name ? std::string_view(candidate.stable_name) : "", by_figures ? candidate.figures : no_figures);
  };
}

// A template's kernel stands in every file that uses it, so copies count once.
Candidates candidates_from(const std::vector<const Kernel*>& kernels) {
  Candidates candidates;
  candidates.reserve(kernels.size());
  for (const Kernel* kernel : kernels) {
    check_budget();
    candidates.push_back({kernel, read::stable_name(kernel->name), read::figure_key(*kernel)});
  }
  // Triton compiles one kernel for several launches, often to the same figures.
  const auto whole = [](const Candidate& candidate) {
    return std::tuple<std::string_view, const read::FigureKey&, read::FigureKey>(
        candidate.stable_name, candidate.figures, launch_key(first_use_of(*candidate.kernel)));
  };
  sort_within_budget(candidates, whole);
  candidates.erase(std::ranges::unique(candidates, {}, whole).begin(), candidates.end());
  return candidates;
}

// A launch belongs to the kernel, so one that only one input saw is tried on both builds. Where each saw one
// that the other did not, the launch itself has changed.
std::vector<UsePair> pair_launches(const Kernel& old_kernel, const Kernel& new_kernel) {
  std::vector<KernelUse> before = read::uses_of(old_kernel);
  std::vector<KernelUse> after = read::uses_of(new_kernel);
  if (before.size() == 1 && after.size() == 1 &&
      old_kernel.launches().size() == new_kernel.launches().size()) {
    return {{before.front(), after.front()}};
  }
  std::erase_if(before, [](const KernelUse& use) { return use.observed == nullptr; });
  std::erase_if(after, [](const KernelUse& use) { return use.observed == nullptr; });
  std::vector<UsePair> pairs;
  const auto add = [&](const KernelUse& old_use, const KernelUse& new_use) {
    pairs.push_back({old_use, new_use});
  };
  pair_off(before, after, launch_key, add);
  if (before.size() == 1 && after.size() == 1) {
    add(before.front(), after.front());
    return pairs;
  }
  for (const KernelUse& use : before) {
    add(use, {&new_kernel, use.observed});
  }
  for (const KernelUse& use : after) {
    add({&old_kernel, use.observed}, use);
  }
  return pairs;
}

// Counts each change, and keeps the gravest.
class ChangeList {
 public:
  // `exceptions` is null but for a gate, which has no use for harmless changes.
  ChangeList(Diff& diff, Exceptions* exceptions) : m_diff(diff), m_exceptions(exceptions) {}

  void add(Change change, const model::Gpu* gpu) {
    const Priority priority = count(change.finding, gpu);
    if (!m_listed.wants(priority) || (m_exceptions != nullptr && priority == Priority::harmless)) {
      return;
    }
    change.finding.priority = priority;
    const std::size_t bytes = change.finding.text_bytes() + (change.before ? change.before->text_bytes() : 0);
    m_listed.add(priority, bytes, std::move(change));
  }

  void finish() {
    m_diff.changes = std::move(m_listed).take();
    sort_large(m_diff.changes, [](const Change& change) {
      const Finding& finding = change.finding;
      return std::tuple(std::ranges::find(k_change_kinds, finding.kind),
                        std::string_view(finding.kernel().demangled), finding.kernel().target, change.gpu,
                        std::string_view(finding.message));
    });
  }

 private:
  Priority count(Finding& finding, const model::Gpu* gpu) {
    ++m_diff.changes_by_kind[finding.kind];
    if (!finding.fails) {
      ++m_diff.harmless;
      return Priority::harmless;
    }
    if (const Exception* exception = excuse(finding, gpu)) {
      finding.allow(exception->reason);
      ++m_diff.allowed;
      return Priority::allowed;
    }
    ++m_diff.regressions;
    return finding.kind == "stopped_launching" ? Priority::lost_launch : Priority::regression;
  }

  const Exception* excuse(const Finding& finding, const model::Gpu* gpu) {
    if (m_exceptions == nullptr) {
      return nullptr;
    }
    return m_exceptions->excuse(m_exceptions->naming(finding.kernel()), finding.kind, finding.kernel(), gpu);
  }

  Diff& m_diff;
  Exceptions* m_exceptions;
  Shortlist<Change> m_listed;
};

class Differ {
 public:
  Differ(const DiffOptions& options, Exceptions* exceptions)
      : m_options(options),
        m_scope_index(std::vector{&options.scope}),
        m_rule_index(ScopeIndex::of(options.rules)),
        m_changes(m_diff, exceptions) {}

  Diff run(const read::Build& before, const read::Build& after) {
    const GpuList& gpus = m_options.scope.gpus;
    if (gpus.empty()) {
      compare_all(read::without_spare_ptx(before.kernels), {read::without_spare_ptx(after.kernels)});
    }
    for (std::size_t place = 0; place < gpus.size(); ++place) {
      m_gpu_place = place;
      m_gpu = &gpus[place];
      const std::vector<Kernel> loaded_before = read::select_for(before, *m_gpu).loaded;
      compare_all(loaded_before, read::select_for(after, *m_gpu));
    }
    m_changes.finish();
    return std::move(m_diff);
  }

 private:
  void compare_all(const std::vector<Kernel>& before, const read::Selection& after) {
    // In the order of the input, which so decides what a long list leaves out.
    std::vector<Namesakes> groups;
    std::unordered_map<std::string, std::size_t> places;
    const auto add_to_groups = [&](const std::vector<Kernel>& kernels, auto side) {
      for (const Kernel& kernel : kernels) {
        check_budget();
        if (m_scope_index.covering(kernel).empty()) {
          continue;
        }
        const auto [place, is_new] = places.try_emplace(key_of(kernel), groups.size());
        if (is_new) {
          groups.emplace_back();
        }
        (groups[place->second].*side).push_back(&kernel);
      }
    };
    add_to_groups(before, &Namesakes::before);
    add_to_groups(after.loaded, &Namesakes::after);
    m_without_code.clear();
    for (const read::MissingKernel& lost : after.missing) {
      check_budget();
      m_without_code.emplace(read::identity(lost.kernel), &lost);
    }
    for (const Namesakes& namesakes : groups) {
      check_budget();
      compare_namesakes(namesakes);
    }
  }

  // A GPU loads one target, whichever that is.
  std::string key_of(const Kernel& kernel) const {
    if (m_gpu != nullptr || !kernel.target) {
      return read::identity(kernel);
    }
    const model::Code without_suffix{{kernel.target->capability}, kernel.is_ptx};
    return read::identity(kernel) + " " + without_suffix.name();
  }

  void compare_namesakes(const Namesakes& namesakes) {
    if (namesakes.before.size() == 1 && namesakes.after.size() == 1) {
      return compare(*namesakes.before.front(), *namesakes.after.front());
    }
    const Candidates all_before = candidates_from(namesakes.before);
    Candidates before = all_before;
    Candidates after = candidates_from(namesakes.after);
    const auto compare_pair = [&](const Candidate& a, const Candidate& b) { compare(*a.kernel, *b.kernel); };
    const auto with_launch = [](const Candidate& candidate) {
      return std::pair(key_for(Likeness::name_and_figures)(candidate),
                       launch_key(first_use_of(*candidate.kernel)));
    };
    pair_off(before, after, with_launch, compare_pair);
    for (const Likeness likeness :
         {Likeness::name_and_figures, Likeness::name, Likeness::figures, Likeness::none}) {
      pair_off(before, after, key_for(likeness), compare_pair);
    }
    for (const Candidate& candidate : after) {
      check_budget();
      // One more variant of a known kernel can be a regression too.
      const auto known =
          std::ranges::lower_bound(all_before, candidate.stable_name, {}, &Candidate::stable_name);
      if (known != all_before.end() && known->stable_name == candidate.stable_name) {
        compare_pair(*known, candidate);
      } else {
        add({.kind = "added",
             .fails = false,
             .about = KernelCopy::of(first_use_of(*candidate.kernel)),
             .message = "It is new."},
            {});
      }
    }
    for (const Candidate& candidate : before) {
      check_budget();
      report_gone(KernelCopy::of(first_use_of(*candidate.kernel)));
    }
  }

  const model::StatedLaunch& launch_for(const Kernel& kernel) const {
    for (const std::size_t place : m_rule_index.covering(kernel)) {
      check_budget();
      const Rule& rule = m_options.rules[place];
      if (rule.launch.values().block && rule.scope.covers_gpu(kernel, m_gpu)) {
        return rule.launch;
      }
    }
    return m_options.launch;
  }

  void compare(const Kernel& before, const Kernel& after) {
    const model::StatedLaunch& stated = launch_for(after);
    std::set<std::string> messages;
    for (const UsePair& pair : pair_launches(before, after)) {
      check_budget();
      auto finding = describe_change(pair, m_gpu, stated);
      if (finding && messages.insert(finding->message).second) {
        add(*std::move(finding), KernelCopy::of(pair.before));
      }
    }
    const bool has_changed = !messages.empty();
    ++m_diff.compared;
    if (!has_changed) {
      ++m_diff.unchanged;
    }
    if (before.spill_bytes().has_value() != after.spill_bytes().has_value()) {
      ++m_diff.spills_unknown;
    }
    if (!before.registers || !after.registers || (has_changed && !gpu_for(after, m_gpu))) {
      ++m_diff.undecided;
    }
  }

  void report_gone(const KernelCopy& gone) {
    const auto lost = m_without_code.find(read::identity(gone.kernel));
    if (lost == m_without_code.end()) {
      return add({.kind = "removed", .fails = false, .about = gone, .message = "It is gone."}, gone);
    }
    ++m_diff.compared;
    Finding finding = no_code(*lost->second, *m_gpu);
    finding.kind = "stopped_launching";
    add(std::move(finding), gone);
  }

  void add(Finding finding, std::optional<KernelCopy> before) {
    finding.gpu = name_of(m_gpu);
    m_changes.add({std::move(finding), std::move(before), m_gpu_place}, m_gpu);
  }

  const DiffOptions& m_options;
  ScopeIndex m_scope_index;
  ScopeIndex m_rule_index;
  Diff m_diff;
  ChangeList m_changes;

  // Of the GPU that is being compared. Neither is set for each kernel's own target.
  std::optional<std::size_t> m_gpu_place;
  const model::Gpu* m_gpu = nullptr;
  std::unordered_map<std::string, const read::MissingKernel*> m_without_code;  // by identity
};

}  // namespace

Diff diff_builds(const read::Build& before, const read::Build& after, const DiffOptions& options) {
  return Differ(options, nullptr).run(before, after);
}

Diff diff_with_baseline(const read::Build& baseline, const read::Build& build, const DiffOptions& options,
                        Exceptions& exceptions) {
  return Differ(options, &exceptions).run(baseline, build);
}

}  // namespace warpfit::check
