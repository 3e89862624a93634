#include "core/gpu/cuda_driver.hpp"

#include <array>
#include <map>

#include "core/gpu/cuda_context.hpp"

namespace warpfit::gpu {
namespace {

using cuda::DeviceAttribute;

Device read_device(const cuda::Api& api, int ordinal) {
  int handle = 0;
  api.must(api.device, &handle, ordinal);
  std::array<char, 256> name{};
  api.must(api.device_name, name.data(), static_cast<int>(name.size() - 1), handle);
  int version = 0;
  api.must(api.driver_version, &version);
  // A device that does not say this much is out of order.
  int major = 0;
  api.must(api.device_attribute, &major, DeviceAttribute::major, handle);
  return device_from(ordinal, name.data(), version, [&](int attribute) -> std::optional<Int> {
    int value = 0;
    if (api.device_attribute(&value, static_cast<DeviceAttribute>(attribute), handle) != cuda::success) {
      return std::nullopt;
    }
    return value;
  });
}

class CudaDriver : public Driver {
 public:
  std::vector<Device> devices() override {
    int count = 0;
    api().must(api().device_count, &count);
    if (count <= 0) {
      api().fail(api().device_count.symbol, true, cuda::no_device);
    }
    std::vector<Device> result;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      result.push_back(read_device(api(), ordinal));
    }
    return result;
  }

  TrialResult run(const Trial& trial) override { return context(trial.device).run(trial); }

  ImageResult examine(int device, std::string_view image,
                      const std::vector<KernelQuestion>& questions) override {
    return context(device).examine(image, questions);
  }

 private:
  const cuda::Api& api() {
    if (!m_api) {
      m_api = cuda::Api::open();
    }
    return *m_api;
  }

  CudaContext& context(int ordinal) {
    const auto found = m_contexts.find(ordinal);
    if (found != m_contexts.end()) {
      return found->second;
    }
    return m_contexts.try_emplace(ordinal, api(), read_device(api(), ordinal)).first->second;
  }

  std::optional<cuda::Api> m_api;
  std::map<int, CudaContext> m_contexts;
};

}  // namespace

std::unique_ptr<Driver> make_cuda_driver() {
  return std::make_unique<CudaDriver>();
}

}  // namespace warpfit::gpu
