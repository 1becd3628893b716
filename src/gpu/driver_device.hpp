#pragma once

#include <cstddef>
#include <memory>

#include "gpu/device.hpp"

namespace period_search::gpu {

/// A Device on its vendor's driver.
class DriverDevice : public Device {
 public:
  /// The most device memory that was allocated at one time. The context's own is not counted.
  [[nodiscard]] virtual std::size_t peak_bytes() const = 0;
};

/// `info` and `variant` come from a survey. Throws DeviceError.
[[nodiscard]] std::shared_ptr<DriverDevice> open_device(const DeviceInfo& info, Variant variant);

}  // namespace period_search::gpu
