#include "api/run/watched_launch.hpp"

#include "core/model/block_sizes.hpp"
#include "core/read/names/demangle.hpp"
#include "core/read/select.hpp"

namespace warpfit::api {
namespace {

template <typename Number>
model::Dim3 shape_from(const Number (&sizes)[3]) {
  return {sizes[0], sizes[1], sizes[2]};
}

std::optional<Int> if_given(std::int32_t figure) {
  return figure >= 0 ? std::optional<Int>(figure) : std::nullopt;
}

// A fatbin that lies in a file, or has several targets, was not made for this run's GPU.
bool is_built_ahead(const StoredImage& image, const read::Build& build) {
  if (build.modules.empty()) {
    return false;
  }
  const std::vector<model::Code>& codes = build.modules.front().codes;
  return image.is_in_file || codes.front().target.capability != codes.back().target.capability;
}

// The driver gives only the lower of the launch bound and of what the registers allow.
void infer_launch_bound(const watch::Figures& figures, const model::Gpu& gpu, read::Kernel& kernel) {
  const auto by_registers = model::max_block(gpu, {.registers = kernel.registers});
  if (!kernel.max_threads && !kernel.required_threads && figures.max_threads > 0 &&
      figures.max_threads < by_registers) {
    kernel.max_threads = figures.max_threads;
  }
}

// Nullopt where the kernel has what it has without one. Programs ask the driver for the most that there is,
// and would ask for another GPU's most there.
std::optional<Int> opt_in_of(const watch::Figures& figures, const std::optional<model::Gpu>& gpu) {
  if (!gpu || figures.max_dynamic_shared < 0 ||
      figures.max_dynamic_shared == std::max(gpu->arch.shared_default_bytes - figures.static_shared, 0)) {
    return std::nullopt;
  }
  const bool is_most = figures.max_dynamic_shared + figures.static_shared == gpu->arch.shared_opt_in_bytes;
  return is_most ? model::k_opt_in_max : figures.max_dynamic_shared;
}

read::ObservedLaunch observed_in(const Sighting& sighting, const WatchedKernel& kernel) {
  const watch::Shape& shape = sighting.event.shape;
  const watch::Figures& figures = sighting.event.figures;
  read::ObservedLaunch launch{
      .block = shape_from(shape.block),
      .grid = shape_from(shape.grid),
      .dynamic_shared_bytes = shape.dynamic_shared,
      .origin = {read::OriginKind::recording, {kernel.file}},
      .max_dynamic_shared_bytes = opt_in_of(figures, kernel.gpu),
      .carveout_percent = if_given(shape.carveout >= 0 ? shape.carveout : figures.carveout),
      .cache_config = static_cast<model::CacheConfig>(figures.cache_config & 3),
      .non_portable_cluster = figures.non_portable_cluster > 0,
      .cooperative = shape.cooperative != 0,
      .driver_error = sighting.event.result,
      .count = sighting.count};
  // An opt-in that was made for another launch does not decide this one, on any GPU.
  const bool needs_no_opt_in = kernel.gpu && Int{shape.dynamic_shared} + figures.static_shared <=
                                                 kernel.gpu->arch.shared_default_bytes;
  if (sighting.event.result == 0 && needs_no_opt_in) {
    launch.max_dynamic_shared_bytes.reset();
  }
  if (shape_from(shape.cluster).volume() > 0) {
    launch.cluster = shape_from(shape.cluster);
  } else if (figures.cluster[0] > 0 && !kernel.ran.cluster) {
    launch.cluster = shape_from(figures.cluster).clamped_to({k_int_max, k_int_max, k_int_max});
  }
  // A recent driver takes a block of 1 to mean the required one.
  if (sighting.event.result == 0 && kernel.ran.required_threads && launch.block == model::Dim3{}) {
    launch.block = kernel.ran.required_threads;
  }
  return launch;
}

}  // namespace

std::optional<model::Fit> WatchedLaunch::fit() const {
  if (!kernel->gpu) {
    return std::nullopt;
  }
  return model::evaluate(*kernel->gpu, launch());
}

model::Gpu gpu_of(const gpu::Device& device) {
  model::Gpu gpu = gpu::described_gpu(device, {});
  gpu.name = device.product;
  return gpu;
}

WatchedLaunch SightingReader::read(const Sighting& sighting) {
  build_of(sighting.image);
  auto& kernel = m_kernels[{std::string(sighting.kernel_name()), sighting.device.get()}];
  // Without their images, two kernels can have one name.
  if (!kernel || kernel->ran.registers != if_given(sighting.event.figures.registers) ||
      kernel->ran.static_shared_bytes != if_given(sighting.event.figures.static_shared)) {
    kernel = std::make_shared<WatchedKernel>(read_kernel(sighting));
  }
  return {kernel, observed_in(sighting, *kernel)};
}

const read::Build& SightingReader::build_of(const std::shared_ptr<const StoredImage>& image) {
  if (image != m_image) {
    m_image = image;
    m_build = image ? image->read() : read::Build();
    m_kernels.clear();
    m_losses.insert(m_losses.end(), m_build.losses.begin(), m_build.losses.end());
  }
  return m_build;
}

WatchedKernel SightingReader::read_kernel(const Sighting& sighting) {
  const watch::Figures& figures = sighting.event.figures;
  const std::string name(sighting.kernel_name());
  read::Build namesakes{.modules = m_build.modules};
  std::ranges::copy_if(m_build.kernels, std::back_inserter(namesakes.kernels),
                       [&](const read::Kernel& each) { return each.name == name; });
  WatchedKernel kernel{.ran = {.name = name, .demangled = read::demangle(name)},
                       .file = m_image ? m_image->file : "",
                       .local_bytes = std::max(figures.local_bytes, 0)};
  read::Kernel& ran = kernel.ran;
  bool is_cubin = false;
  if (sighting.device) {
    const model::Gpu gpu = gpu_of(*sighting.device);
    if (const read::Selection selection = read::select_for(namesakes, gpu); !selection.loaded.empty()) {
      ran = selection.loaded.front();
      is_cubin = !ran.is_ptx;
    }
    kernel.gpu = ran.on(gpu);
  }
  if (!namesakes.kernels.empty() && is_built_ahead(*m_image, m_build)) {
    kernel.codes = m_build.modules.front().codes;
    std::ranges::copy_if(namesakes.kernels, std::back_inserter(kernel.built),
                         [&](const read::Kernel& each) { return !is_cubin || each.code() != ran.code(); });
  }
  if (figures.registers >= 0) {
    ran.registers = figures.registers;
    ran.static_shared_bytes = if_given(figures.static_shared);
    ran.provisional = false;
  }
  ran.is_jit = !is_cubin || kernel.codes.empty();
  if (!is_cubin && kernel.gpu) {
    ran.is_ptx = false;
    // The driver's compiler allows as much static shared memory as ptxas does for an `a` target.
    if (figures.static_shared > kernel.gpu->max_static_shared_bytes()) {
      kernel.gpu->suffix = 'a';
    }
    ran.target = kernel.gpu->target();
    infer_launch_bound(figures, *kernel.gpu, ran);
  }
  return kernel;
}

}  // namespace warpfit::api
