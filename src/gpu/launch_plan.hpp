#pragma once

#include <array>

#include "gpu/device.hpp"
#include "gpu/kernel_arguments.hpp"
#include "model/problem.hpp"

namespace period_search::gpu {

/// One kernel, as a batch of fits needs it.
struct Step {
  Kernel kernel = nullptr;
  int blocks_a_fit = 1;
  int threads = 0;
  int shared_bytes = 0;
  double block_cost = 0;  ///< In FP64 operations, on average.
};

/// The launches that take a batch from its start to its end. They are the same whatever becomes of the fits,
/// so the host never waits to learn what comes next.
class LaunchPlan {
 public:
  LaunchPlan(const Problem& problem, Device& device, const KernelArguments& arguments);

  [[nodiscard]] const Step& step(int index) const { return index == 0 ? start_ : round_.at((index - 1) % 4); }

  /// The steps up to the judgement of an iteration, the start parameters being iteration 0.
  [[nodiscard]] static int steps_to_judge(int iteration) { return 4 * iteration + 3; }
  /// The steps until the normal equations at the start parameters are assembled.
  static constexpr int steps_to_assemble = 5;

  [[nodiscard]] double fit_cost(int steps) const;

 private:
  Step start_;
  std::array<Step, 4> round_;
};

}  // namespace period_search::gpu
