#include "gpu/images.hpp"

#include <string>

namespace period_search::gpu {
namespace {

int compute_capability(std::string_view target) {
  return std::stoi(std::string(target.substr(target.find('_') + 1)));
}

/// Higher is better, and 0 means that the code does not run on the device.
int suitability(std::string_view target, const DeviceInfo& device) {
  constexpr int machine_code = 10'000;  // It needs no compiling at the start.
  if (target == device.architecture) return 2 * machine_code;
  if (device.vendor != Vendor::nvidia || target.starts_with("gfx")) return 0;

  const int built = compute_capability(target);
  const int card = compute_capability(device.architecture);
  if (built > card) return 0;
  if (target.starts_with("compute_")) return built;
  // Machine code also runs on the later cards of its generation, but not on their Jetsons.
  return built / 10 == card / 10 && !device.integrated ? machine_code + built : 0;
}

}  // namespace

const Image* find_image(std::span<const Image> images, const DeviceInfo& device, Variant variant) {
  const Image* best = nullptr;
  int best_suitability = 0;
  for (const Image& image : images) {
    const int candidate = image.variant == variant ? suitability(image.target, device) : 0;
    if (candidate > best_suitability) {
      best = &image;
      best_suitability = candidate;
    }
  }
  return best;
}

}  // namespace period_search::gpu
