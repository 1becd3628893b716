#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace period_search {

/// One fit, from a line's period and a start pole. Its result depends on nothing else that is submitted.
struct FitTask {
  int line = 0;
  int pole = 0;
  double convexity_weight = 0;  ///< W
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

/// The objective at one set of parameters.
struct Evaluation {
  double chi_square = 0;  ///< With the convexity term.
  double rms = 0;
  std::vector<double> gradient;       ///< b = Jᵀr, over `Problem::free_parameters`.
  std::vector<double> normal_matrix;  ///< H = JᵀJ, likewise; square and row by row.
};

enum class Derivatives : bool { skip, compute };

/// Returns at once, unless the work is suspended. Any thread may call it.
using Rest = std::function<void()>;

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
  [[nodiscard]] virtual std::size_t appetite() const = 0;

  /// Queues fits. Nothing is computed before `advance`.
  virtual void submit(std::span<const FitTask> tasks) = 0;

  /// Works for at most about one time slice, and returns the fits that have finished, in the order of
  /// their submission. A GPU goes on with a few more slices' work after the return, and then rests.
  /// The results are valid until the next call of the back end.
  virtual std::span<const FitResult> advance() = 0;

  /// The work already done on fits not yet returned, in units of one fit.
  [[nodiscard]] virtual double partial_progress() const = 0;

  /// Uses the very code that the fits use. Call it only while no fit is unreturned.
  virtual Evaluation evaluate(std::span<const double> parameters, double convexity_weight,
                              Derivatives derivatives) = 0;

  /// Evaluating a huge problem takes seconds. It then calls `rest` between its pieces.
  void rest_with(Rest rest) { rest_ = std::move(rest); }

 protected:
  [[nodiscard]] const Rest& rest() const { return rest_; }

 private:
  Rest rest_ = [] {};
};

}  // namespace period_search
