#include "gpu/survey.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "formats/errors.hpp"
#include "gpu/architectures.hpp"
#include "gpu/driver.hpp"
#include "gpu/images.hpp"

namespace period_search::gpu {
namespace {

DeviceInfo query_device(const Driver& driver, int ordinal) {
  int handle = 0;
  driver.check(driver.find_device, &handle, ordinal);
  const auto attribute = [&](int which) {
    int value = 0;
    driver.check(driver.device_attribute, &value, which, handle);
    return value;
  };
  const bool cuda = driver.vendor() == Vendor::nvidia;
  const Attributes& attributes = cuda ? cuda_attributes : hip_attributes;

  DeviceInfo info;
  info.vendor = driver.vendor();
  info.ordinal = ordinal;
  info.driver_version = driver.version_name();
  std::array<char, 256> name{};
  driver.check(driver.device_name, name.data(), static_cast<int>(name.size()) - 1, handle);
  info.name = name.data();
  driver.check(driver.device_memory, &info.memory_bytes, handle);
  info.multiprocessors = attribute(attributes.multiprocessors);
  info.clock_kilohertz = attribute(attributes.clock_kilohertz);
  info.integrated = attribute(attributes.integrated) != 0;
  if (cuda) {
    info.architecture =
        fmt::format("sm_{}{}", attribute(cuda_major_attribute), attribute(cuda_minor_attribute));
    info.drives_display = attribute(cuda_watchdog_attribute) != 0;
  } else {
    HipProperties properties{};
    driver.check(driver.device_properties, &properties, ordinal);
    const std::string_view with_features = std::data(properties.architecture);
    info.architecture = with_features.substr(0, with_features.find(':'));
    // HIP never reports a watchdog or a display, so every AMD card gets the short launches.
    info.drives_display = true;
#ifdef _WIN32
    // An event gets the time at which the runtime collects its batch of commands, which is often the same for
    // two: see VirtualGPU::profilingCollectResults in ROCclr's palvirtual.cpp.
    info.times_events = false;
#endif
  }
  return info;
}

std::string remedy_for_missing_code(const DeviceInfo& device) {
  if (!architecture_of(device).name.empty()) {
    return fmt::format("Use a released archive, or build with -DPERIOD_SEARCH_GPU_TARGETS={}",
                       device.architecture);
  }
  return "Look for a release that lists it in docs/gpus.md, or use --backend cpu. If BOINC gives it tasks, "
         "run `period_search install` again, which leaves it out";
}

FoundDevice with_variants(const DeviceInfo& info) {
  FoundDevice device{.info = info, .variants = {}, .obstacle = {}};
  const Variant preferred = architecture_of(info).variant;
  for (const Variant variant : {preferred, Variant::fp64, Variant::paired, Variant::sliced}) {
    const bool listed = std::ranges::count(device.variants, variant) != 0;
    if (!listed && find_image(embedded_images(), info, variant) != nullptr)
      device.variants.push_back(variant);
  }
  if (!device.usable()) {
    device.obstacle = fmt::format("This program holds no code for the {} ({}). {}.", info.name,
                                  info.architecture, remedy_for_missing_code(info));
  }
  return device;
}

FoundDevice examine_device(const Driver& driver, int ordinal) try {
  return with_variants(query_device(driver, ordinal));
} catch (const DeviceError& error) {
  FoundDevice device{.info = {}, .variants = {}, .obstacle = error.what()};
  device.info.vendor = driver.vendor();
  device.info.ordinal = ordinal;
  device.info.name = "GPU that does not answer";
  device.info.architecture = "unknown";
  device.info.driver_version = driver.version_name();
  return device;
}

}  // namespace

std::vector<std::string_view> FoundDevice::variant_names() const {
  std::vector<std::string_view> names(variants.size());
  std::ranges::transform(variants, names.begin(), name_of);
  return names;
}

Survey survey(Vendor vendor) {
  Survey found;
  found.driver_installed = is_installed(vendor);
  try {
    const Driver driver(vendor);
    for (int ordinal = 0; ordinal < driver.device_count(); ++ordinal) {
      found.devices.push_back(examine_device(driver, ordinal));
    }
  } catch (const DeviceError& error) {
    found.obstacle = error.what();
  }
  return found;
}

std::vector<FoundDevice> ranked(std::vector<FoundDevice> devices) {
  std::erase_if(devices, [](const FoundDevice& device) { return !device.usable(); });
  std::ranges::stable_sort(devices, {}, [](const FoundDevice& device) {
    return std::pair(device.info.integrated, -relative_speed(device.info));
  });
  return devices;
}

int hip_ordinal(const Survey& found, int opencl_index, std::string_view opencl_name) {
  std::vector<int> candidates;
  const auto unless_settled = [&](auto fits) {
    if (!candidates.empty()) return;
    for (const FoundDevice& device : found.devices) {
      if (fits(device)) candidates.push_back(device.info.ordinal);
    }
  };
  unless_settled([&](const FoundDevice& device) {
    return opencl_name == device.info.name || opencl_name.starts_with(device.info.architecture);
  });
  // By default BOINC uses only a vendor's best card and its equals.
  unless_settled([](const FoundDevice& device) { return device.usable() && !device.info.integrated; });
  unless_settled([](const FoundDevice& device) { return device.usable(); });

  if (candidates.empty() || std::ranges::count(candidates, opencl_index) != 0) return opencl_index;
  return candidates[static_cast<std::size_t>(opencl_index) % candidates.size()];
}

}  // namespace period_search::gpu
