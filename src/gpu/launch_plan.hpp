#pragma once

#include <vector>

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
  double block_cost = 0;  ///< In FP64 operations, if its fit needs the step.

  [[nodiscard]] Launch launch(int blocks) const { return {kernel, {blocks, threads, shared_bytes}}; }
};

/// The launches that take a batch from its start to its end. They are the same whatever becomes of the fits,
/// so the host never waits to learn what comes next.
class LaunchPlan {
 public:
  LaunchPlan(const Problem& problem, Device& device, const KernelArguments& arguments);

  /// The steps of one iteration. After the first step they repeat.
  [[nodiscard]] const std::vector<Step>& round() const { return round_; }
  [[nodiscard]] int round_size() const { return static_cast<int>(round_.size()); }
  [[nodiscard]] bool begins_round(int index) const { return index % round_size() == 1; }
  [[nodiscard]] const Step& step(int index) const {
    return index == 0 ? start_ : round_.at((index - 1) % round_size());
  }

  /// The steps up to the judgement of an iteration, the start parameters being iteration 0.
  [[nodiscard]] int steps_to_judge(int iteration) const { return round_size() * iteration + steps_to_judge_; }
  /// The steps until the normal equations at the start parameters are assembled.
  [[nodiscard]] int steps_to_assemble() const { return steps_to_assemble_; }

  /// What the steps from `first` to before `end` cost for one fit.
  [[nodiscard]] double fit_cost(int first, int end) const;

 private:
  Step start_;
  std::vector<Step> round_;
  int steps_to_judge_;
  int steps_to_assemble_;
};

}  // namespace period_search::gpu
