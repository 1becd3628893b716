#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/device.hpp"

namespace period_search::gpu {

struct FoundDevice {
  DeviceInfo info;
  std::vector<Variant> variants;  ///< Those that run on it, the default first.
  std::string obstacle;           ///< If there are none: why, with the remedy.

  [[nodiscard]] bool usable() const { return !variants.empty(); }
  [[nodiscard]] std::vector<std::string_view> variant_names() const;
};

/// What one vendor's driver offers.
struct Survey {
  std::vector<FoundDevice> devices;  ///< By ordinal.
  std::string obstacle;              ///< If there are none: why, with the remedy.
  bool driver_installed = false;
};

/// Creates no context. A missing or broken driver is an obstacle, not an exception.
[[nodiscard]] Survey survey(Vendor vendor);

/// The usable devices, best first. An integrated GPU comes after every card.
[[nodiscard]] std::vector<FoundDevice> ranked(std::vector<FoundDevice> devices);

/// The HIP ordinal of the AMD GPU that BOINC means. BOINC counts OpenCL devices, and an integrated GPU may be
/// in either list without being in the other. `opencl_name` is its name for the device, or empty.
[[nodiscard]] int hip_ordinal(const Survey& found, int opencl_index, std::string_view opencl_name);

}  // namespace period_search::gpu
