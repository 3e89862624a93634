// Hands each observed launch to its kernel. Triton's metadata belongs to the file beside it, a launch in
// source code to every kernel of that name, and a profiler's to the one kernel that it names, for all
// targets.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/read/join/join.hpp"
#include "core/read/join/steps.hpp"
#include "core/read/names/identity.hpp"
#include "core/read/names/pattern.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

// The launches that kernels gain in one step. Setting them all at once keeps the work linear.
class GainedLaunches {
 public:
  explicit GainedLaunches(JoinState& state) : m_state(state) {}

  void add(Kernel& kernel, std::span<const ObservedLaunch> launches) {
    m_state.count_uses(launches.size());
    const std::size_t row_bytes =
        kernel.name.size() + kernel.demangled.size() + kernel.origin.location.bytes();
    for (const ObservedLaunch& launch : launches) {
      m_state.count_repeated(row_bytes + launch.origin.location.bytes());
    }
    const auto [place, is_new] = m_launches.try_emplace(&kernel);
    std::vector<ObservedLaunch>& all = place->second;
    if (is_new) {
      all.assign(kernel.launches().begin(), kernel.launches().end());
    }
    all.insert(all.end(), launches.begin(), launches.end());
  }

  void hand_over() {
    for (auto& [kernel, launches] : m_launches) {
      std::set<std::pair<OriginKind, FigureKey>> seen;
      std::erase_if(launches, [&](const ObservedLaunch& launch) {
        check_budget();
        return !seen.emplace(launch.origin.kind, figure_key(launch)).second;
      });
      kernel->set_launches(std::move(launches));
    }
  }

 private:
  JoinState& m_state;
  std::map<Kernel*, std::vector<ObservedLaunch>> m_launches;
};

// Uploads have no folders, so the metadata of two builds of one kernel can share a stem.
using LaunchesByStem = std::map<Location, std::vector<const NamedLaunch*>>;

LaunchesByStem triton_launches_by_stem(std::span<const NamedLaunch> launches) {
  LaunchesByStem by_stem;
  for (const NamedLaunch& named : launches) {
    check_budget();
    if (named.launch.origin.kind == OriginKind::triton) {
      by_stem[named.launch.origin.location.without_ending()].push_back(&named);
    }
  }
  std::erase_if(by_stem, [](const auto& entry) {
    const auto& all = entry.second;
    return std::ranges::any_of(all, [&](const NamedLaunch* named) {
      return figure_key(named->launch) != figure_key(all.front()->launch);
    });
  });
  return by_stem;
}

enum class Evidence { for_it, against, none };

// What the figures in a profile say to its being of this code. They say nothing where its GPU would not load
// it.
Evidence compare_figures(const Kernel& profiled, const Kernel& code) {
  // Nsight Compute rounds sizes to 10 bytes, and prints no fewer registers than the hardware's least.
  constexpr Int k_rounding_bytes = 10;
  constexpr Int k_least_registers = 16;
  if (code.is_ptx || !profiled.registers || !code.registers) {
    return Evidence::none;
  }
  if (profiled.target && code.target) {
    const model::Architecture* arch = model::find_architecture(profiled.target->capability);
    const bool runs_there = profiled.target->capability == code.target->capability ||
                            (arch != nullptr && model::loads(model::match(*code.code(), *arch)));
    if (!runs_there) {
      return Evidence::none;
    }
  }
  const bool same_registers =
      std::max(*profiled.registers, k_least_registers) == std::max(*code.registers, k_least_registers);
  const bool same_shared =
      !profiled.static_shared_bytes || !code.static_shared_bytes ||
      std::abs(*profiled.static_shared_bytes - *code.static_shared_bytes) <= k_rounding_bytes;
  return same_registers && same_shared ? Evidence::for_it : Evidence::against;
}

KernelList with_evidence(const Kernel& profiled, const KernelList& kernels, Evidence evidence) {
  KernelList found;
  std::ranges::copy_if(kernels, std::back_inserter(found),
                       [&](const Kernel* kernel) { return compare_figures(profiled, *kernel) == evidence; });
  return found;
}

// Whether these are one kernel for several targets, or copies of it, as opposed to several that share a name.
bool are_one_kernel(const KernelList& kernels) {
  std::map<std::optional<model::Code>, FigureKey> figures_by_code;
  const Kernel& first = *kernels.front();
  return std::ranges::all_of(kernels, [&](const Kernel* kernel) {
    check_budget();
    const FigureKey figures = figure_key(*kernel);
    if (figures_by_code.try_emplace(kernel->code(), figures).first->second != figures) {
      return false;
    }
    return kernel->name == first.name ||
           (identity(*kernel) == identity(first) && names_allow_one_kernel(*kernel, first));
  });
}

// `kernels`, and the other targets of their fatbins.
KernelList with_other_targets(const KernelList& kernels, const KernelList& namesakes) {
  std::set<Location> places;
  for (const Kernel* kernel : kernels) {
    places.insert(kernel->origin.location);
  }
  KernelList found;
  std::ranges::copy_if(namesakes, std::back_inserter(found), [&](const Kernel* kernel) {
    return kernel->name == kernels.front()->name && places.contains(kernel->origin.location);
  });
  return found;
}

class ProfileJoin {
 public:
  explicit ProfileJoin(JoinState& state) : m_state(state), m_gained(state) {}

  void run() {
    std::vector<Match> matches;
    std::set<std::string_view> confirmed_names;
    for (Kernel& kernel : m_state.build.kernels) {
      if (kernel.origin.kind == OriginKind::profile && !kernel.name.empty() &&
          !m_state.absorbed.contains(&kernel)) {
        const Match& match = matches.emplace_back(find_namesakes(kernel));
        if (!match.confirmed.empty()) {
          confirmed_names.insert(kernel.name);
        }
      }
    }
    for (const Match& match : matches) {
      check_budget();
      hand_to(owners_of(match, confirmed_names.contains(match.profiled->name)), match);
    }
    m_gained.hand_over();
  }

 private:
  struct Match {
    const Kernel* profiled = nullptr;
    KernelList namesakes;
    bool is_whole_name = false;
    KernelList confirmed;     // the namesakes with the profile's figures
    KernelList contradicted;  // and those that have others for its GPU
  };

  // Profilers shorten names, so where none is equal, the kernels' abbreviations are tried.
  Match find_namesakes(const Kernel& profiled) {
    Match match{&profiled};
    const std::string key = identity(profiled);
    if (const auto whole = m_state.group_by_identity.find(key); whole != m_state.group_by_identity.end()) {
      match.namesakes = m_state.groups[whole->second];
      match.is_whole_name = true;
    } else {
      match.namesakes = abbreviated_as(key);
    }
    if (match.namesakes.empty() && profiled.demangled.find("::") != npos) {
      match.namesakes = abbreviated_as(abbreviations(profiled).front());
    }
    // Each namesake is looked at several times, and costs more than a plain comparison.
    constexpr std::size_t k_cost = 10;
    m_state.count_comparisons(k_cost * match.namesakes.size());
    match.confirmed = with_evidence(profiled, match.namesakes, Evidence::for_it);
    match.contradicted = with_evidence(profiled, match.namesakes, Evidence::against);
    return match;
  }

  KernelList abbreviated_as(const std::string& key) {
    if (m_by_abbreviation.empty()) {
      for (const KernelList& group : m_state.groups) {
        const std::vector<std::string> all = abbreviations(*group.front());
        for (const std::string& abbreviation : std::set(all.begin(), all.end())) {
          KernelList& kernels = m_by_abbreviation[abbreviation];
          kernels.insert(kernels.end(), group.begin(), group.end());
        }
      }
    }
    const auto found = m_by_abbreviation.find(key);
    return found != m_by_abbreviation.end() ? found->second : KernelList();
  }

  // `name_is_taken`: some record of the profile with this name has the figures of one of the namesakes.
  KernelList owners_of(const Match& match, bool name_is_taken) {
    const Kernel& profiled = *match.profiled;
    const std::string name = in_quotes(without_signature(profiled.demangled));
    const std::string place = profiled.origin.location.text();
    if (match.namesakes.empty()) {
      return {};
    }
    if (!are_one_kernel(match.namesakes)) {
      if (!match.confirmed.empty() && are_one_kernel(match.confirmed)) {
        return with_other_targets(match.confirmed, match.namesakes);
      }
      m_state.warn(fmt::format(
          "{}: several kernels could be the {} that was profiled, so its launches are listed apart.", place,
          name));
      return {};
    }
    if (!match.confirmed.empty() || match.contradicted.empty()) {
      return match.namesakes;
    }
    if (name_is_taken || !match.is_whole_name) {
      return {};
    }
    m_state.warn(
        fmt::format("{}: {} has other figures there than in {}, so the profile is of another build. Its "
                    "launches are used.",
                    place, name, match.contradicted.front()->origin.location.text()));
    return match.namesakes;
  }

  void hand_to(const KernelList& owners, const Match& match) {
    for (Kernel* owner : owners) {
      m_gained.add(*owner, match.profiled->launches());
    }
    // A binary says what was built. Beside a log or PTX, the profile may be all that is known of its GPU's
    // code.
    const bool adds_nothing = std::ranges::any_of(owners, [&](const Kernel* owner) {
      const bool is_same_code = !owner->is_ptx && compare_figures(*match.profiled, *owner) != Evidence::none;
      return owner->has_origin(OriginKind::cubin) || is_same_code || !match.profiled->registers;
    });
    if (adds_nothing) {
      m_state.absorbed.insert(match.profiled);
    }
  }

  JoinState& m_state;
  GainedLaunches m_gained;
  std::unordered_map<std::string, KernelList> m_by_abbreviation;
};

}  // namespace

void fold_launches(JoinState& state) {
  using Key = std::tuple<std::string_view, Location, OriginKind, std::optional<model::Code>, FigureKey>;
  std::map<Key, Kernel*> firsts;
  GainedLaunches gained(state);
  for (Kernel& kernel : state.build.kernels) {
    check_budget();
    if (kernel.launches().empty() || kernel.name.empty()) {
      continue;
    }
    const Key key{kernel.name, kernel.origin.location.at_line(0), kernel.origin.kind, kernel.code(),
                  figure_key(kernel)};
    if (const auto [first, is_new] = firsts.try_emplace(key, &kernel); !is_new) {
      gained.add(*first->second, kernel.launches());
      state.absorbed.insert(&kernel);
    }
  }
  gained.hand_over();
}

std::vector<bool> claim_triton_launches(std::span<Kernel> kernels, std::span<const NamedLaunch> launches) {
  std::vector<bool> claimed(launches.size());
  const LaunchesByStem by_stem = triton_launches_by_stem(launches);
  if (by_stem.empty()) {
    return claimed;
  }
  for (Kernel& kernel : kernels) {
    check_budget();
    const auto found = by_stem.find(kernel.origin.location.without_ending());
    if (found == by_stem.end()) {
      continue;
    }
    const NamedLaunch& metadata = *found->second.front();
    if (!metadata.kernel.empty() && metadata.kernel != kernel.name) {
      continue;
    }
    ObservedLaunch launch = metadata.launch;
    // Warp specialisation adds warps that some versions leave out of num_warps.
    if (kernel.required_threads) {
      launch.block = kernel.required_threads;
    }
    kernel.set_launches({launch});
    const auto index_of = [&](const NamedLaunch* named) {
      return static_cast<std::size_t>(named - launches.data());
    };
    if (claimed[index_of(&metadata)]) {
      continue;  // and so are the others of its stem
    }
    for (const NamedLaunch* named : found->second) {
      claimed[index_of(named)] = true;
    }
  }
  return claimed;
}

void join_triton(JoinState& state) {
  std::vector<NamedLaunch> all = std::exchange(state.build.unclaimed_launches, {});
  const std::vector<bool> claimed = claim_triton_launches(state.build.kernels, all);
  const LaunchesByStem unambiguous = triton_launches_by_stem(all);
  std::set<Location> warned;
  for (std::size_t i = 0; i < all.size(); ++i) {
    check_budget();
    const Origin& origin = all[i].launch.origin;
    const Location stem = origin.location.without_ending();
    if (origin.kind != OriginKind::triton) {
      state.build.unclaimed_launches.push_back(all[i]);
    } else if (!claimed[i] && warned.insert(stem).second) {
      const char* why = unambiguous.contains(stem)
                            ? "Triton's metadata came without its cubin. Give both, or their folder."
                            : "several of Triton's metadata files have this name, so none was used.";
      state.warn(fmt::format("{}: {}", stem.text(), why));
    }
  }
}

void join_profiles(JoinState& state) {
  ProfileJoin(state).run();
}

void join_source_code(JoinState& state) {
  GainedLaunches gained(state);
  std::erase_if(state.build.unclaimed_launches, [&](const NamedLaunch& written) {
    bool is_claimed = false;
    for (Kernel& kernel : state.build.kernels) {
      check_budget();
      // A log that was pasted with the code often lacks the line with the kernel's name.
      if (kernel.name.empty() || is_named(written.kernel, kernel)) {
        gained.add(kernel, {&written.launch, 1});
        is_claimed = true;
      }
    }
    return is_claimed;
  });
  gained.hand_over();
}

}  // namespace warpfit::read
