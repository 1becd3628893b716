#include "gpu/pace.hpp"

#include <algorithm>

namespace period_search::gpu {
namespace {

constexpr double slice_seconds = 0.05;
constexpr double slice_seconds_with_display = 0.01;
/// A device's clock may show 0 for less.
constexpr double shortest_seconds = 1e-5;

}  // namespace

Pace::Pace(const DeviceInfo& device)
    : slice_seconds_(device.drives_display ? slice_seconds_with_display : slice_seconds),
      // No card is slower than one operation a cycle on each multiprocessor. A launch that seems to be has
      // too few blocks to fill it, and would gain nothing from fewer.
      least_cost_a_second_(1e3 * device.clock_kilohertz * device.multiprocessors),
      cost_a_second_(least_cost_a_second_) {}

void Pace::note_certain_work(double cost, double seconds) {
  cost_a_second_ = std::max(cost_a_second_, cost / std::max(seconds, shortest_seconds));
}

void Pace::note_slice(double cost, double seconds) {
  if (seconds > slice_seconds_)
    cost_a_second_ = std::clamp(cost / seconds, least_cost_a_second_, cost_a_second_);
}

}  // namespace period_search::gpu
