#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fit/backend.hpp"
#include "fit/solution.hpp"
#include "model/problem.hpp"

namespace period_search {

/// One CPU thread's second opinion on what a device computes. A mismatch throws CheckError.
class CpuCheck {
 public:
  /// An empty `instruction_set` means the fastest. `seed` picks the parameters of `check_stages`.
  CpuCheck(
      const Problem& problem, const std::string& instruction_set, unsigned seed,
      const PausePoint& pause_point = [] {});

  /// Follows a fit through every stage, with a rejected and an accepted step. Returns the largest share of
  /// their tolerance that the derivatives used.
  double check_stages(Backend& device);
  void check_winner(const Solution& winner);

  /// Queues fits that all failed on the device, for `confirm_failures`.
  void doubt_failure(const FitTask& task) { doubted_.push_back(task); }
  [[nodiscard]] bool confirming() const { return !doubted_.empty() || open_fits_ > 0; }
  /// Works on the queued fits for about one time slice.
  void confirm_failures();

 private:
  [[nodiscard]] double residual_scale(double chi_square) const;
  [[nodiscard]] std::vector<double> column_scales(const Evaluation& cpu) const;
  double check_derivatives(const Evaluation& found, const Evaluation& cpu) const;
  void check_estimate(const Estimate& estimate, const Evaluation& cpu);
  void check_judgement(const Evaluation& before, const Evaluation& after);
  [[nodiscard]] bool rms_agrees(double rms, const Evaluation& cpu, double convexity_weight);
  [[nodiscard]] double rounding_allowance(const Evaluation& cpu, double convexity_weight);

  Problem problem_;
  std::unique_ptr<Backend> cpu_;
  std::vector<double> probe_;  ///< The parameters at which derivatives are compared.
  double probe_weight_;
  Evaluation expected_;
  double signal_ = 0;             ///< About Σ w·ŷ²/σ², which rounding errors are in proportion to.
  std::vector<FitTask> doubted_;  ///< Not yet submitted, so that winners can still be evaluated.
  std::size_t open_fits_ = 0;
};

}  // namespace period_search
