#include "gpu/architectures.hpp"

#include <algorithm>
#include <array>

namespace period_search::gpu {
namespace {

using enum Variant;

constexpr Architecture table[] = {
#include "gpu/architectures.inc"
};

constexpr std::array<std::string_view, 4> variant_names{"tensor", "fp64", "paired", "sliced"};

/// About how many FP32 operations stand for one FP64 operation in the paired variant.
constexpr int paired_slowdown = 8;

}  // namespace

std::span<const Architecture> architectures() { return table; }

Architecture architecture_of(const DeviceInfo& device) {
  const auto* const row = std::ranges::find(table, device.architecture, &Architecture::name);
  if (row != std::end(table)) return *row;
  return {"", 128, 64, device.vendor == Vendor::nvidia ? sliced : fp64};
}

double relative_speed(const DeviceInfo& device) {
  const Architecture row = architecture_of(device);
  const double float_rate = 1.0 * device.multiprocessors * row.float_lanes * device.clock_kilohertz;
  return float_rate / (uses_float_pairs(row.variant) ? paired_slowdown : row.fp64_slowdown);
}

std::string_view name_of(Variant variant) { return variant_names.at(static_cast<std::size_t>(variant)); }

std::optional<Variant> variant_named(std::string_view name) {
  for (const Variant variant : {tensor, fp64, paired, sliced}) {
    if (name_of(variant) == name) return variant;
  }
  return std::nullopt;
}

}  // namespace period_search::gpu
