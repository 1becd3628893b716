#pragma once

#include "gpu/device.hpp"

namespace period_search::gpu {

/// How much work one stream may be given at a time. Costs are in FP64 operations, with every fit at work.
///
/// A fit sits out the kernels that it does not need, as after a rejected trial, and the host does not know
/// which. So a quick slice proves nothing, and only work that every fit must do can raise the budget.
class Pace {
 public:
  explicit Pace(const DeviceInfo& device);

  [[nodiscard]] double budget() const { return slice_seconds_ * cost_a_second_; }

  void note_certain_work(double cost, double seconds);
  void note_slice(double cost, double seconds);

 private:
  double slice_seconds_;
  double least_cost_a_second_;
  double cost_a_second_;
};

}  // namespace period_search::gpu
