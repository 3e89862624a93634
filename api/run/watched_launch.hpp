#pragma once

// Puts a sighting together with the code that it is of, in the terms of read/ and model/.

#include <map>
#include <memory>

#include "api/run/sighting.hpp"
#include "core/model/fit.hpp"

namespace warpfit::api {

// One kernel of one image, on one kind of GPU.
struct WatchedKernel {
  read::Kernel ran;                 // with the driver's figures
  std::vector<read::Kernel> built;  // for the other targets of its fatbin
  std::vector<model::Code> codes;   // of its fatbin; empty for code that was made at run time
  std::string file;                 // empty where the image was not seen
  std::optional<model::Gpu> gpu;
  Int local_bytes = 0;
};

struct WatchedLaunch {
  std::shared_ptr<const WatchedKernel> kernel;
  read::ObservedLaunch observed;

  model::Launch launch() const { return kernel->ran.launch(&observed); }
  bool failed() const { return observed.driver_error != 0; }
  // Nullopt where the GPU is not known.
  std::optional<model::Fit> fit() const;
};

// Under the product's name.
model::Gpu gpu_of(const gpu::Device& device);

// Holds one image at a time, so give it those of one image in a row.
class SightingReader {
 public:
  WatchedLaunch read(const Sighting& sighting);

  const read::Build& build_of(const std::shared_ptr<const StoredImage>& image);
  // Of all images so far.
  const std::vector<read::Loss>& losses() const { return m_losses; }

 private:
  WatchedKernel read_kernel(const Sighting& sighting);

  std::shared_ptr<const StoredImage> m_image;
  read::Build m_build;
  std::map<std::pair<std::string, const gpu::Device*>, std::shared_ptr<const WatchedKernel>> m_kernels;
  std::vector<read::Loss> m_losses;
};

}  // namespace warpfit::api
