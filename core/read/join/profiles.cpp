// Hands the launches of a profile, a trace or a recording to the one kernel that they name, for all targets.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "core/read/join/steps.hpp"
#include "core/read/names/identity.hpp"
#include "core/read/names/pattern.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

// Tells each total of shared memory apart, by the static size of the code that ran.
std::vector<ObservedLaunch> with_dynamic_sizes(std::span<const ObservedLaunch> seen,
                                               std::optional<Int> static_bytes) {
  std::vector<ObservedLaunch> launches(seen.begin(), seen.end());
  for (ObservedLaunch& launch : launches) {
    if (static_bytes && launch.total_shared_bytes) {
      launch.dynamic_shared_bytes = *launch.total_shared_bytes - *static_bytes;
      launch.total_shared_bytes.reset();
    }
  }
  return launches;
}

// The most static shared memory that the kernel's launches leave room for.
Int least_total_shared(const Kernel& profiled) {
  Int least = k_int_max;
  for (const ObservedLaunch& launch : profiled.launches()) {
    least = std::min(least, launch.total_shared_bytes.value_or(k_int_max));
  }
  return least;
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
  const bool has_room = code.static_shared_bytes.value_or(0) <= least_total_shared(profiled);
  return same_registers && same_shared && has_room ? Evidence::for_it : Evidence::against;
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

// A recording lists each launch once for every target of its kernel. Each of these lists is one such kernel,
// or else a single record.
std::vector<KernelList> profiled_kernels(JoinState& state) {
  std::vector<KernelList> all;
  std::map<std::pair<std::string_view, Location>, std::size_t> recorded;
  for (Kernel& kernel : state.build.kernels) {
    check_budget();
    if (!is_profiler(kernel.origin.kind) || kernel.name.empty() || state.absorbed.contains(&kernel)) {
      continue;
    }
    std::size_t place = all.size();
    if (kernel.origin.kind == OriginKind::recording && !kernel.is_jit) {
      place = recorded.try_emplace({kernel.name, kernel.origin.location}, place).first->second;
    }
    all.resize(std::max(all.size(), place + 1));
    all[place].push_back(&kernel);
  }
  return all;
}

// The records of one target are of different runs, and add up. Those of several targets repeat each other.
std::vector<ObservedLaunch> launches_of(const KernelList& records) {
  std::map<std::optional<model::Code>, DistinctLaunches> by_code;
  for (const Kernel* record : records) {
    by_code[record->code()].add(record->launches());
  }
  std::vector<ObservedLaunch> all;
  std::map<FigureKey, std::size_t> places;
  for (auto& [code, launches] : by_code) {
    for (ObservedLaunch& launch : launches.take()) {
      check_budget();
      const auto [place, is_new] = places.try_emplace(figure_key(launch), all.size());
      if (is_new) {
        all.push_back(std::move(launch));
      } else if (launch.count > all[place->second].count) {
        all[place->second] = std::move(launch);
      }
    }
  }
  return all;
}

// Nsight Compute shortens names, and its figures are worth keeping. A trace or a recording has whole names,
// and beside a build it is there for its launches alone.
bool is_nsight_computes(const Kernel& profiled) {
  return profiled.origin.kind == OriginKind::profile;
}

class ProfileJoin {
 public:
  explicit ProfileJoin(JoinState& state) : m_state(state), m_gained(state) {}

  void run() {
    std::vector<Match> matches;
    std::set<std::string_view> confirmed_names;
    for (KernelList& records : profiled_kernels(m_state)) {
      const Match& match = matches.emplace_back(match_of(std::move(records)));
      if (!match.confirmed.empty()) {
        confirmed_names.insert(match.profiled->name);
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
    const Kernel* profiled = nullptr;  // the one of `records` whose figures were compared
    KernelList records;
    KernelList namesakes;
    bool is_whole_name = false;
    KernelList confirmed;     // the namesakes with the profile's figures
    KernelList contradicted;  // and those that have others for its GPU
  };

  Match match_of(KernelList records) {
    Match match{records.front(), std::move(records)};
    find_namesakes(match);
    for (const Kernel* record : match.records) {
      // Each namesake is looked at several times, and costs more than a plain comparison.
      constexpr std::size_t k_cost = 10;
      m_state.count_comparisons((k_cost + record->launches().size()) * match.namesakes.size());
      match.profiled = record;
      match.confirmed = with_evidence(*record, match.namesakes, Evidence::for_it);
      match.contradicted = with_evidence(*record, match.namesakes, Evidence::against);
      if (!match.confirmed.empty()) {
        break;
      }
    }
    return match;
  }

  // Where no name is equal, the kernels' abbreviations are tried.
  void find_namesakes(Match& match) {
    const Kernel& profiled = *match.profiled;
    const std::string key = identity(profiled);
    if (const auto whole = m_state.group_by_identity.find(key); whole != m_state.group_by_identity.end()) {
      match.namesakes = m_state.groups[whole->second];
      match.is_whole_name = true;
    }
    if (!is_nsight_computes(profiled)) {
      std::erase_if(match.namesakes,
                    [&](const Kernel* kernel) { return !names_allow_one_kernel(*kernel, profiled); });
      return;
    }
    if (match.namesakes.empty()) {
      match.namesakes = abbreviated_as(key);
    }
    if (match.namesakes.empty() && profiled.demangled.find("::") != npos) {
      match.namesakes = abbreviated_as(abbreviations(profiled).front());
    }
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
    // Two recordings may be of an old build and of this one. Only code made at run time has many kernels to a
    // name.
    if (profiled.origin.kind == OriginKind::recording && !profiled.is_jit) {
      return match.namesakes;
    }
    if (name_is_taken || !match.is_whole_name) {
      return {};
    }
    if (!is_nsight_computes(profiled)) {
      return match.namesakes;
    }
    m_state.warn(
        fmt::format("{}: {} has other figures there than in {}, so the profile is of another build. Its "
                    "launches are used.",
                    place, name, match.contradicted.front()->origin.location.text()));
    return match.namesakes;
  }

  void hand_to(const KernelList& owners, const Match& match) {
    if (owners.empty()) {
      return;
    }
    std::optional<Int> static_bytes;
    if (!match.confirmed.empty()) {
      static_bytes = match.confirmed.front()->static_shared_bytes;
    }
    const std::vector<ObservedLaunch> launches = with_dynamic_sizes(launches_of(match.records), static_bytes);
    for (Kernel* owner : owners) {
      m_gained.add(*owner, launches);
    }
    // A binary says what was built. Beside a log or PTX, the profile may be all that is known of its GPU's
    // code.
    const bool adds_nothing = std::ranges::any_of(owners, [&](const Kernel* owner) {
      const bool is_same_code = !owner->is_ptx && compare_figures(*match.profiled, *owner) != Evidence::none;
      return owner->has_origin(OriginKind::cubin) || is_same_code || !match.profiled->registers;
    });
    if (adds_nothing || !is_nsight_computes(*match.profiled)) {
      m_state.absorbed.insert(match.records.begin(), match.records.end());
    }
  }

  JoinState& m_state;
  GainedLaunches m_gained;
  std::unordered_map<std::string, KernelList> m_by_abbreviation;
};

}  // namespace

void settle_unshared(JoinState& state) {
  for (Kernel& kernel : state.build.kernels) {
    check_budget();
    if (!kernel.static_shared_bytes && is_profiler(kernel.origin.kind) && least_total_shared(kernel) == 0) {
      kernel.static_shared_bytes = 0;
      kernel.set_launches(with_dynamic_sizes(kernel.launches(), 0));
    }
  }
}

void join_profiles(JoinState& state) {
  ProfileJoin(state).run();
}

}  // namespace warpfit::read
