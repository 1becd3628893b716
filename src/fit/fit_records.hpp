#pragma once

// The host's side of a fit's memory: what every back end puts in and takes out. What it does for
// every fit is inline, since a small task has 300,000 of them a second.

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "fit/backend.hpp"
#include "fit/fit_memory.hpp"
#include "formats/errors.hpp"
#include "model/problem.hpp"
#include "model/start_poles.hpp"

namespace period_search {

/// When a trial's Gram matrices are written. Before its judgement, the normal equations must lie apart.
enum class Grams : bool { once_accepted, before_judgement };

[[nodiscard]] FitLayout fit_layout(const ProblemView& problem, Grams grams);

/// `record` is the place of the fit's parameters, which gets those of the task, if it has any.
[[nodiscard]] inline FitStart fit_start(const Problem& problem, const FitTask& task, double* record) {
  if (task.parameters == nullptr) {
    return {start_spin(task.pole, problem.grid().rotation_rate(task.line)), task.convexity_weight};
  }
  std::copy_n(task.parameters, problem.parameter_count(), record);
  const double* globals = task.parameters + problem.coefficient_count();
  return {{globals[pole_colatitude], globals[pole_longitude], globals[rotation_rate]},
          task.convexity_weight,
          true};
}

/// The problem with the stop rule and the damping of `Backend::trace`.
[[nodiscard]] ProblemView for_tracing(ProblemView problem);

[[nodiscard]] inline double dark_area_of(const FitState& state) {
  return 100 * std::sqrt(state.squared_closure) / state.total_area;
}

/// Throws CheckError unless the state is that of the finished task.
[[nodiscard]] inline FitResult read_result(const FitTask& task, const FitState& state,
                                           std::span<const double> parameters) {
  if (state.stage != Stage::finished || state.convexity_weight != task.convexity_weight) {
    throw CheckError("the device left a fit's result unwritten");
  }
  return {.task = task,
          .rms = state.rms,
          .dark_area = dark_area_of(state),
          .wild_trials = state.wild_trials,
          .trial_checksum = state.trial_checksum,
          .parameters = parameters};
}

/// Reads a fit's record, and with `after_solve` also its trial and its assembled equations.
[[nodiscard]] Evaluation read_evaluation(const Problem& problem, const Fit& fit, bool after_solve);

/// The FP64 operations that the method needs, a fused multiply-add counted as one.
struct OperationCounts {
  double brightness = 0;  ///< For one point.
  double equations = 0;   ///< For one point.
  double step = 0;
  double fit = 0;  ///< If it runs to its most iterations, and half of its trials are accepted.
};

[[nodiscard]] OperationCounts operation_counts(const Problem& problem);

}  // namespace period_search
