#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "fit/fit_memory.hpp"

namespace period_search {

/// One fit. Its result depends on nothing else that is submitted.
struct FitTask {
  int line = 0;
  int pole = 0;
  double convexity_weight = 0;  ///< W
  /// The parameters to start from, which must outlast the fit. Without them it starts from the first shape,
  /// the line's period and the start pole.
  const double* parameters = nullptr;
};

struct FitResult {
  FitTask task;
  double rms = 0;        ///< NaN if the fit failed.
  double dark_area = 0;  ///< Percent, or NaN.
  /// Trials whose χ² was not finite. Healthy hardware gives the same count on every run.
  int wild_trials = 0;
  /// A checksum of every trial's χ², so that a rerun sees even a fault that only spoiled a rejected trial.
  unsigned trial_checksum = 0;
  /// The shape coefficients, then the `Global` parameters. Valid until the next call of the back end.
  std::span<const double> parameters;
};

/// A fit as it stands between two iterations.
struct Evaluation {
  double chi_square = 0;  ///< With the convexity term.
  double rms = 0;
  double dark_area = 0;
  double damping = 0;
  Estimate estimate;
  std::vector<double> parameters;
  std::vector<double> gradient;       ///< b = Jᵀr, over `Problem::free_parameters`.
  std::vector<double> normal_matrix;  ///< H = JᵀJ, likewise; square and row by row.
  std::vector<double> trial;          ///< The parameters plus the next step. Empty if there is none.
};

enum class Derivatives : bool { skip, compute };

/// How far a trace follows a fit. The value is the number of rounds through all the stages.
enum class TraceDepth { chi_square, equations, two_iterations = 3 };

/// Under a large negative damping the step goes uphill, so a trace's first trial is rejected. The factor then
/// gives a short step downhill, which is accepted. Both systems are well conditioned on any data.
inline constexpr double trace_first_damping = -200;
inline constexpr double trace_damping_factor = -0.1;

/// Returns at once, unless the work is suspended. Any thread may call it.
using PausePoint = std::function<void()>;

/// Runs the fits of one problem on one device. Every call may throw DeviceError, after which the back end
/// can only be destroyed. A result that the device left unwritten throws CheckError.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend(Backend&&) = delete;
  Backend& operator=(const Backend&) = delete;
  Backend& operator=(Backend&&) = delete;
  virtual ~Backend() = default;

  /// How many fits should be submitted and not yet returned, for the device never to idle.
  [[nodiscard]] virtual std::size_t wanted_backlog() const = 0;

  /// Queues fits. Nothing is computed before `advance`.
  virtual void submit(std::span<const FitTask> tasks) = 0;

  /// Works for at most about one time slice, and returns the fits that have finished, in the order of
  /// their submission. A GPU goes on with a few more slices' work after the return, and then rests.
  /// The results are valid until the next call of the back end.
  virtual std::span<const FitResult> advance() = 0;

  /// The work already done on fits not yet returned, in units of one fit.
  [[nodiscard]] virtual double partial_progress() const = 0;

  /// Follows one fit with the very code that the fits use, and returns it as it stands at the start and after
  /// each iteration. Call it only while no fit is unreturned.
  virtual std::vector<Evaluation> trace(std::span<const double> parameters, double convexity_weight,
                                        TraceDepth depth) = 0;

  Evaluation evaluate(std::span<const double> parameters, double convexity_weight, Derivatives derivatives) {
    const auto depth = derivatives == Derivatives::skip ? TraceDepth::chi_square : TraceDepth::equations;
    return std::move(trace(parameters, convexity_weight, depth).front());
  }

  /// Tracing a huge problem takes seconds. It then calls `pause_point` between its pieces.
  void set_pause_point(PausePoint pause_point) { pause_point_ = std::move(pause_point); }

 protected:
  [[nodiscard]] const PausePoint& pause_point() const { return pause_point_; }

 private:
  PausePoint pause_point_ = [] {};
};

}  // namespace period_search
