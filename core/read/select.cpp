#include "core/read/select.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "core/util/error.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

using model::Code;

// A fatbin's PTX is not unpacked where it has cubins too, so one of those stands in for it. Only a cubin for
// the same capability was made from that very text.
Kernel as_ptx(const Kernel& cubin, const model::Target& target) {
  Kernel kernel{.name = cubin.name,
                .demangled = cubin.demangled,
                .target = target,
                .is_ptx = true,
                .provisional = cubin.provisional,
                .origin = {OriginKind::ptx, cubin.origin.location},
                .shared_launches = cubin.shared_launches};
  if (cubin.target->capability == target.capability) {
    kernel.static_shared_bytes = cubin.static_shared_bytes;
    kernel.parameter_bytes = cubin.parameter_bytes;
    kernel.max_threads = cubin.max_threads;
    kernel.required_threads = cubin.required_threads;
    kernel.cluster = cubin.cluster;
  }
  return kernel;
}

// Code that is known only as it was on the GPU that ran it. The driver does not choose among it.
bool is_tied_to_gpu(const Kernel& kernel) {
  return kernel.target && (kernel.is_jit || kernel.origin.kind == OriginKind::trace);
}

// What can be said of the code that another GPU would get in its place.
Kernel as_compiled_anew(const Kernel& kernel, model::Capability capability) {
  return {.name = kernel.name,
          .demangled = kernel.demangled,
          .target = model::Target{capability},
          .is_jit = true,
          .origin = kernel.origin,
          .static_shared_bytes = kernel.static_shared_bytes,
          .max_threads = kernel.max_threads,
          .required_threads = kernel.required_threads,
          .cluster = kernel.cluster,
          .shared_launches = kernel.shared_launches};
}

// The kernels among which the driver makes one choice.
struct Choice {
  std::vector<Code> codes;
  std::size_t file = 0;  // the same for the fatbins of one file, and 0 outside any fatbin
  bool has_ptx_kernels = false;
  std::optional<Code> picked;
  std::map<std::string_view, const Kernel*> stand_ins;  // by name

  bool needs_stand_ins() const { return picked && picked->is_ptx && !has_ptx_kernels; }
};

class DriverChoices {
 public:
  DriverChoices(const Build& build, const model::Architecture& arch) : m_kernels(build.kernels) {
    add_modules(build.modules);
    add_kernels();
    for (auto& [location, choice] : m_by_module) {
      check_budget();
      choice.picked = model::pick_code(choice.codes, arch);
    }
    for (auto& [name, choice] : m_by_name) {
      check_budget();
      choice.picked = model::pick_code(choice.codes, arch);
    }
    find_stand_ins();
  }

  const Choice& of(const Kernel& kernel) const {
    return *m_choice_of_kernel[static_cast<std::size_t>(&kernel - m_kernels.data())];
  }

 private:
  void add_modules(const std::vector<Module>& modules) {
    std::map<Location, std::size_t> files;
    for (const Module& module : modules) {
      check_budget();
      Choice& choice = m_by_module[module.location];
      choice.file = files.try_emplace(module.location.whole_file(), files.size() + 1).first->second;
      for (const Code& code : module.codes) {
        add_code(choice.codes, code);
      }
    }
  }

  void add_kernels() {
    auto module = m_by_module.end();
    for (const Kernel& kernel : m_kernels) {
      check_budget();
      // A module's kernels mostly follow one another.
      if (module == m_by_module.end() || module->first != kernel.origin.location) {
        module = m_by_module.find(kernel.origin.location);
      }
      Choice& choice = module != m_by_module.end() ? module->second : m_by_name[kernel.name];
      m_choice_of_kernel.push_back(&choice);
      if (const auto code = kernel.code(); code && !is_tied_to_gpu(kernel)) {
        choice.has_ptx_kernels = choice.has_ptx_kernels || kernel.is_ptx;
        add_code(choice.codes, *code);
      }
    }
  }

  void find_stand_ins() {
    for (std::size_t i = 0; i < m_kernels.size(); ++i) {
      check_budget();
      const Kernel& kernel = m_kernels[i];
      Choice& choice = *m_choice_of_kernel[i];
      if (!kernel.target || is_tied_to_gpu(kernel) || !choice.needs_stand_ins()) {
        continue;
      }
      const Kernel*& best = choice.stand_ins[kernel.name];
      if (best == nullptr || kernel.target->capability == choice.picked->target.capability) {
        best = &kernel;
      }
    }
  }

  const std::vector<Kernel>& m_kernels;
  std::map<Location, Choice> m_by_module;
  std::unordered_map<std::string_view, Choice> m_by_name;
  std::vector<Choice*> m_choice_of_kernel;
};

// Libraries spread one kernel's targets over several fatbins, so it is missing only if its file lacks it.
using KernelInFile = std::pair<std::size_t, std::string_view>;

std::vector<MissingKernel> missing_from(const Build& build, const DriverChoices& choices,
                                        const std::set<KernelInFile>& loaded) {
  std::vector<MissingKernel> missing;
  std::map<KernelInFile, std::size_t> places;
  for (const Kernel& kernel : build.kernels) {
    check_budget();
    const Choice& choice = choices.of(kernel);
    const KernelInFile key{choice.file, kernel.name};
    if (loaded.contains(key)) {
      continue;
    }
    const auto [place, is_new] = places.try_emplace(key, missing.size());
    if (is_new) {
      missing.push_back({.kernel = kernel, .certain = choice.file != 0});
    }
    for (const Code& code : choice.codes) {
      // A target that the GPU takes, and that lacks this kernel, is no target of the kernel.
      if (code != choice.picked) {
        add_code(missing[place->second].built, code);
      }
    }
  }
  return missing;
}

// The kernels' own names, without scopes or arguments, each once.
std::vector<std::string> short_names(const std::vector<Kernel>& kernels) {
  constexpr std::size_t k_longest_hint = 100;
  std::set<std::string> names;
  for (const Kernel& kernel : kernels) {
    check_budget();
    std::string_view name = bare_name(kernel.demangled);
    if (const std::size_t scope = name.rfind("::"); scope != npos) {
      name.remove_prefix(scope + 2);
    }
    names.emplace(name.substr(0, k_longest_hint));
  }
  return {names.begin(), names.end()};
}

// The closest of each stretch of names, so that the budget is checked in between.
std::vector<std::string> close_names(std::string_view pattern, const std::vector<std::string>& names) {
  constexpr std::size_t k_names_between_checks = 1024;
  std::vector<std::string> close;
  for (std::span<const std::string> left = names; !left.empty();) {
    check_budget();
    const auto stretch = left.first(std::min(left.size(), k_names_between_checks));
    if (const auto index = Vocabulary({stretch.begin(), stretch.end()}).closest(pattern)) {
      close.push_back(stretch[*index]);
    }
    left = left.subspan(stretch.size());
  }
  return close;
}

std::string hint_for(std::string_view pattern, const std::vector<std::string>& names) {
  constexpr std::size_t k_most_listed = 8;
  if (std::string similar = suggestion(pattern, close_names(pattern, names)); !similar.empty()) {
    return similar;
  }
  if (names.size() > k_most_listed) {
    return " 'warpfit inspect', without the pattern, lists the names.";
  }
  return " The input has " + listed(names) + ".";
}

}  // namespace

std::string MissingKernel::built_text() const {
  std::vector<std::string> names;
  names.reserve(built.size());
  for (const Code& code : built) {
    names.push_back(code.name());
  }
  return names.empty() ? "other targets" : listed(names);
}

Selection select_for(const Build& build, const model::Gpu& gpu) {
  const DriverChoices choices(build, gpu.arch);
  Selection selection;
  std::set<KernelInFile> loaded;
  std::set<KernelInFile> ran_on_such_gpu;
  const auto is_for_such_gpu = [&](const Kernel& kernel) {
    return is_tied_to_gpu(kernel) && kernel.target->capability == gpu.arch.capability;
  };
  for (const Kernel& kernel : build.kernels) {
    if (is_for_such_gpu(kernel)) {
      ran_on_such_gpu.emplace(choices.of(kernel).file, kernel.name);
    }
  }
  for (const Kernel& kernel : build.kernels) {
    check_budget();
    const Choice& choice = choices.of(kernel);
    const auto stand_in = choice.stand_ins.find(kernel.name);
    // The driver's own figures go before the PTX that it compiled, and before any other GPU's.
    const bool has_better = ran_on_such_gpu.contains({choice.file, kernel.name});
    const bool is_tied = is_tied_to_gpu(kernel);
    const bool is_passed_over =
        is_tied ? has_better || choice.file != 0 : has_better && choice.picked && choice.picked->is_ptx;
    if (is_passed_over && !is_for_such_gpu(kernel)) {
      continue;
    }
    if (is_tied && !is_for_such_gpu(kernel)) {
      selection.loaded.push_back(as_compiled_anew(kernel, gpu.arch.capability));
    } else if (is_tied || !kernel.target || kernel.code() == choice.picked) {
      selection.loaded.push_back(kernel);
    } else if (stand_in != choice.stand_ins.end() && stand_in->second == &kernel) {
      selection.loaded.push_back(as_ptx(kernel, choice.picked->target));
    } else {
      continue;
    }
    loaded.emplace(choice.file, kernel.name);
  }
  selection.missing = missing_from(build, choices, loaded);
  return selection;
}

std::vector<Kernel> without_spare_ptx(std::vector<Kernel> kernels) {
  if (std::ranges::none_of(kernels, &Kernel::is_ptx)) {
    return kernels;
  }
  std::unordered_set<std::string> compiled;
  for (const Kernel& kernel : kernels) {
    check_budget();
    if (!kernel.is_ptx && kernel.registers) {
      compiled.insert(kernel.name);
    }
  }
  std::erase_if(kernels,
                [&](const Kernel& kernel) { return kernel.is_ptx && compiled.contains(kernel.name); });
  return kernels;
}

std::vector<Kernel> without_copies(std::vector<Kernel> kernels) {
  std::set<std::tuple<std::string, std::optional<Code>, FigureKey>> seen;
  std::erase_if(kernels, [&](const Kernel& kernel) {
    check_budget();
    FigureKey figures = figure_key(kernel);
    for (const ObservedLaunch& launch : kernel.launches()) {
      std::ranges::copy(figure_key(launch), std::back_inserter(figures));
    }
    return !seen.emplace(kernel.name, kernel.code(), std::move(figures)).second;
  });
  return kernels;
}

void require_match(const std::vector<Kernel>& kernels, std::string_view pattern) {
  if (kernels.empty() ||
      std::ranges::any_of(kernels, [&](const Kernel& kernel) { return matches(pattern, kernel); })) {
    return;
  }
  throw InputError("kernel", fmt::format("No kernel matches {}.{}", in_quotes(pattern),
                                         hint_for(pattern, short_names(kernels))));
}

void keep_meant(std::vector<Kernel>& kernels, std::string_view pattern) {
  require_match(kernels, pattern);
  const bool is_a_name =
      std::ranges::any_of(kernels, [&](const Kernel& kernel) { return is_named(pattern, kernel); });
  const auto is_meant = is_a_name ? is_named : matches;
  std::erase_if(kernels, [&](const Kernel& kernel) { return !is_meant(pattern, kernel); });
}

}  // namespace warpfit::read
