#pragma once

#include "gpu/device.hpp"

namespace period_search::gpu {

/// The fused multiply-adds of doubles that the device does in a second, without its tensor cores.
[[nodiscard]] double measure_fp64_rate(Device& device);

}  // namespace period_search::gpu
