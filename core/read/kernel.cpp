#include "core/read/kernel.hpp"

#include <algorithm>

namespace warpfit::read {
namespace {

constexpr Int k_unknown_figure = -1;

void add_to_key(FigureKey& key, std::optional<Int> figure) {
  key.push_back(figure.value_or(k_unknown_figure));
}

void add_to_key(FigureKey& key, const std::optional<model::Dim3>& figure) {
  const model::Dim3 shape = figure.value_or(model::Dim3{k_unknown_figure});
  key.insert(key.end(), {shape.x, shape.y, shape.z});
}

}  // namespace

void ObservedLaunch::add_up(const ObservedLaunch& other) {
  if (other.count) {
    count = std::min(count.value_or(0), model::k_largest_figure) +
            std::min(*other.count, model::k_largest_figure);
  }
  if (other.microseconds) {
    microseconds = microseconds.value_or(0) + *other.microseconds;
  }
}

std::span<const ObservedLaunch> Kernel::launches() const {
  if (!shared_launches) {
    return {};
  }
  return *shared_launches;
}

void Kernel::set_launches(std::vector<ObservedLaunch> all) {
  shared_launches = std::make_shared<const std::vector<ObservedLaunch>>(std::move(all));
}

std::size_t Kernel::text_bytes() const {
  // Only a saved build has demangled names when it is counted. They have as much room again as the others.
  std::size_t bytes = (name.size() + std::max(name.size(), demangled.size())) / 2 + origin.location.bytes();
  for (const Origin& other : other_origins) {
    bytes += other.location.bytes();
  }
  for (const ObservedLaunch& launch : launches()) {
    bytes += launch.origin.location.bytes();
  }
  return bytes + (source_map ? source_map->text_bytes() : 0);
}

bool Kernel::has_origin(OriginKind kind) const {
  return origin.kind == kind || std::ranges::count(other_origins, kind, &Origin::kind) > 0;
}

std::optional<model::Code> Kernel::code() const {
  if (!target) {
    return std::nullopt;
  }
  return model::Code{*target, is_ptx};
}

std::optional<Int> Kernel::spill_bytes() const {
  if (!spill_store_bytes && !spill_load_bytes) {
    return std::nullopt;
  }
  return std::min(spill_store_bytes.value_or(0), model::k_largest_figure) +
         std::min(spill_load_bytes.value_or(0), model::k_largest_figure);
}

model::Launch Kernel::launch(const ObservedLaunch* observed) const {
  constexpr Int k_portable_cluster = 8;
  model::Launch result{.registers = registers,
                       .block = required_threads,
                       .static_shared_bytes = static_shared_bytes.value_or(0),
                       .barriers = barriers.value_or(1),
                       .max_threads = max_threads,
                       .required_threads = required_threads,
                       .cluster = KernelUse{this, observed}.cluster(),
                       .spill_bytes = std::min(spill_bytes().value_or(0), model::k_largest_figure)};
  if (cap && cap->may_be_maxnreg()) {
    result.maxnreg = cap->registers;
  }
  if (observed == nullptr) {
    return result;
  }
  if (observed->block) {
    result.block = observed->block;
  }
  result.grid = observed->grid;
  result.dynamic_shared_bytes = observed->dynamic_shared_bytes.value_or(0);
  if (observed->total_shared_bytes) {
    // Only the sum decides how many blocks fit, so what is not known to be static counts as dynamic.
    result.dynamic_shared_bytes =
        std::max<Int>(*observed->total_shared_bytes - result.static_shared_bytes, 0);
  }
  result.max_dynamic_shared_bytes = observed->max_dynamic_shared_bytes;
  result.carveout_percent = observed->carveout_percent;
  result.cache_config = observed->cache_config;
  result.non_portable_cluster = observed->non_portable_cluster;
  result.cooperative = observed->cooperative;
  result.tmem_columns = observed->tmem_columns.value_or(0);
  if (observed->origin.kind == OriginKind::source_code || observed->origin.kind == OriginKind::recording) {
    return result;
  }
  const Int room_without_opt_in = model::Generation().shared_default_bytes - result.static_shared_bytes;
  if (!result.max_dynamic_shared_bytes &&
      result.dynamic_shared_bytes > std::max<Int>(room_without_opt_in, 0)) {
    result.max_dynamic_shared_bytes = model::k_opt_in_max;
  }
  result.non_portable_cluster = result.cluster && result.cluster->volume() > k_portable_cluster;
  return result;
}

model::Gpu Kernel::on(model::Gpu gpu) const {
  if (target && target->capability == gpu.arch.capability) {
    gpu.suffix = target->suffix;
  }
  return gpu;
}

std::optional<model::Gpu> Kernel::own_gpu() const {
  if (!target || model::find_architecture(target->capability) == nullptr) {
    return std::nullopt;
  }
  return on(model::gpu_for({target->capability}));
}

FigureKey figure_key(const Kernel& kernel) {
  constexpr std::size_t k_room = 16;
  FigureKey key;
  key.reserve(k_room);
  for_each_figure([&](const KernelFigure& /*figure*/, auto member) { add_to_key(key, kernel.*member); });
  return key;
}

FigureKey figure_key(const ObservedLaunch& launch) {
  constexpr std::size_t k_room = 19;
  FigureKey key;
  key.reserve(k_room);
  add_to_key(key, launch.block);
  add_to_key(key, launch.dynamic_shared_bytes);
  add_to_key(key, launch.total_shared_bytes);
  add_to_key(key, launch.cluster);
  add_to_key(key, launch.grid);
  add_to_key(key, launch.max_dynamic_shared_bytes);
  add_to_key(key, launch.carveout_percent);
  add_to_key(key, launch.stages);
  add_to_key(key, launch.tmem_columns);
  key.insert(key.end(), {static_cast<Int>(launch.cache_config), Int{launch.non_portable_cluster},
                         Int{launch.cooperative}, launch.driver_error.value_or(k_unknown_figure)});
  return key;
}

model::StatedLaunch KernelUse::known_launch() const {
  model::StatedLaunch known(launch());
  // These may equal their defaults, and are still no assumption.
  if (kernel->static_shared_bytes) {
    known.state("static_shared");
  }
  if (seen().knows_shared()) {
    known.state("dynamic_shared");
  }
  if (kernel->barriers) {
    known.state("barriers");
  }
  return known;
}

const ObservedLaunch& KernelUse::seen() const {
  static const ObservedLaunch nothing;
  return observed != nullptr ? *observed : nothing;
}

std::optional<Int> KernelUse::shared_bytes() const {
  if (!kernel->static_shared_bytes && !seen().knows_shared()) {
    return std::nullopt;
  }
  const model::Launch sizes = launch();
  return std::min(sizes.static_shared_bytes, model::k_largest_figure) +
         std::min(sizes.dynamic_shared_bytes, model::k_largest_figure);
}

const Location& KernelUse::location() const {
  // A profile describes the kernel anew with each launch.
  const bool is_from_profile = observed != nullptr && kernel->origin.kind == OriginKind::profile;
  return is_from_profile ? observed->origin.location : kernel->origin.location;
}

std::vector<KernelUse> uses_of(std::span<const Kernel> kernels) {
  std::vector<KernelUse> uses;
  uses.reserve(kernels.size());
  for (const Kernel& kernel : kernels) {
    if (kernel.launches().empty()) {
      uses.push_back({&kernel});
    }
    for (const ObservedLaunch& launch : kernel.launches()) {
      uses.push_back({&kernel, &launch});
    }
  }
  return uses;
}

}  // namespace warpfit::read
