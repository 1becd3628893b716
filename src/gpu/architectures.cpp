#include "gpu/architectures.hpp"

#include <algorithm>
#include <array>

namespace period_search::gpu {
namespace {

using enum Variant;

// cmake/gpu.cmake reads these rows too, so each keeps to one line. sm_120 comes from compute_89 because
// another app got NaNs on RTX 50 cards from CUDA 12.9's compute_120.
constexpr Architecture table[] = {
    {"sm_50", "compute_50", 128, 32, paired},   // GTX 750
    {"sm_52", "compute_50", 128, 32, paired},   // GTX 900
    {"sm_60", "compute_50", 64, 2, fp64},       // P100
    {"sm_61", "compute_50", 128, 32, paired},   // GTX 10
    {"sm_70", "compute_70", 64, 2, fp64},       // V100, Titan V
    {"sm_72", "compute_70", 64, 32, paired},    // Jetson Xavier
    {"sm_75", "compute_70", 64, 32, paired},    // GTX 16, RTX 20
    {"sm_80", "compute_80", 64, 2, tensor},     // A100
    {"sm_86", "compute_80", 128, 64, paired},   // RTX 30
    {"sm_87", "compute_80", 128, 64, paired},   // Jetson Orin
    {"sm_89", "compute_89", 128, 64, paired},   // RTX 40
    {"sm_90", "compute_90", 128, 2, tensor},    // H100
    {"sm_100", "compute_90", 128, 2, tensor},   // B200
    {"sm_120", "compute_89", 128, 64, paired},  // RTX 50
    {"gfx906", "", 64, 4, fp64},                // Radeon VII
    {"gfx908", "", 64, 2, fp64},                // MI100
    {"gfx90a", "", 64, 1, fp64},                // MI200
    {"gfx942", "", 64, 1, fp64},                // MI300
    {"gfx1010", "", 128, 16, fp64},             // RX 5700
    {"gfx1011", "", 128, 16, fp64},             // Pro V520
    {"gfx1012", "", 128, 16, fp64},             // RX 5500
    {"gfx1030", "", 128, 16, fp64},             // RX 6800, 6900
    {"gfx1031", "", 128, 16, fp64},             // RX 6700
    {"gfx1032", "", 128, 16, fp64},             // RX 6600
    {"gfx1034", "", 128, 16, fp64},             // RX 6500
    {"gfx1035", "", 128, 16, fp64},             // 680M
    {"gfx1100", "", 128, 32, fp64},             // RX 7900
    {"gfx1101", "", 128, 32, fp64},             // RX 7700, 7800
    {"gfx1102", "", 128, 32, fp64},             // RX 7600
    {"gfx1103", "", 128, 32, fp64},             // 780M
    {"gfx1200", "", 128, 32, fp64},             // RX 9060
    {"gfx1201", "", 128, 32, fp64},             // RX 9070
};

constexpr std::array<std::string_view, 3> variant_names{"tensor", "fp64", "paired"};

/// About how many FP32 operations stand for one FP64 operation in the paired variant.
constexpr int paired_slowdown = 8;

}  // namespace

std::span<const Architecture> architectures() { return table; }

Architecture architecture_of(const DeviceInfo& device) {
  const auto* const row = std::ranges::find(table, device.architecture, &Architecture::name);
  if (row != std::end(table)) return *row;
  return {"", "", 128, 64, device.vendor == Vendor::nvidia ? paired : fp64};
}

bool deserves_trial(const DeviceInfo& device) {
  const Architecture row = architecture_of(device);
  return row.variant == fp64 && row.fp64_slowdown > paired_slowdown;
}

double relative_speed(const DeviceInfo& device) {
  const Architecture row = architecture_of(device);
  const double float_rate = 1.0 * device.multiprocessors * row.float_lanes * device.clock_kilohertz;
  return float_rate / (row.variant == paired ? paired_slowdown : row.fp64_slowdown);
}

std::string_view name_of(Variant variant) { return variant_names.at(static_cast<std::size_t>(variant)); }

std::optional<Variant> variant_named(std::string_view name) {
  for (const Variant variant : {tensor, fp64, paired}) {
    if (name_of(variant) == name) return variant;
  }
  return std::nullopt;
}

}  // namespace period_search::gpu
