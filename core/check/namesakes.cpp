#include "core/check/namesakes.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/read/names/identity.hpp"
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

}  // namespace

KernelUse first_use_of(const Kernel& kernel) {
  if (kernel.launches().empty()) {
    return {&kernel};
  }
  return {&kernel, &kernel.launches().front()};
}

PairedNamesakes pair_namesakes(const Relatives& namesakes) {
  if (namesakes.is_one_to_one()) {
    return {{{namesakes.before.front(), namesakes.after.front()}}};
  }
  PairedNamesakes result;
  const Candidates all_before = candidates_from(namesakes.before);
  Candidates before = all_before;
  Candidates after = candidates_from(namesakes.after);
  const auto add = [&](const Candidate& a, const Candidate& b) {
    result.pairs.emplace_back(a.kernel, b.kernel);
  };
  const auto with_launch = [](const Candidate& candidate) {
    return std::pair(key_for(Likeness::name_and_figures)(candidate),
                     launch_key(first_use_of(*candidate.kernel)));
  };
  pair_off(before, after, with_launch, add);
  for (const Likeness likeness :
       {Likeness::name_and_figures, Likeness::name, Likeness::figures, Likeness::none}) {
    pair_off(before, after, key_for(likeness), add);
  }
  for (const Candidate& candidate : after) {
    check_budget();
    // One more variant of a known kernel can be a regression too.
    const auto known =
        std::ranges::lower_bound(all_before, candidate.stable_name, {}, &Candidate::stable_name);
    if (known != all_before.end() && known->stable_name == candidate.stable_name) {
      add(*known, candidate);
    } else {
      result.left.after.push_back(candidate.kernel);
    }
  }
  std::ranges::transform(before, std::back_inserter(result.left.before), &Candidate::kernel);
  return result;
}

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

std::vector<UsePair> pair_own_launches(const Kernel& old_kernel, const Kernel& new_kernel) {
  std::vector<KernelUse> before = read::uses_of(old_kernel);
  std::vector<KernelUse> after = read::uses_of(new_kernel);
  std::vector<UsePair> pairs;
  pair_off(before, after, launch_key, [&](const KernelUse& old_use, const KernelUse& new_use) {
    pairs.push_back({old_use, new_use});
  });
  for (const KernelUse& use : after) {
    pairs.push_back({before.empty() ? first_use_of(old_kernel) : before.front(), use});
  }
  return pairs;
}

}  // namespace warpfit::check
