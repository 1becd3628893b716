#pragma once

// The host's side of a fit's memory: what every back end puts in and takes out.

#include <span>
#include <vector>

#include "fit/backend.hpp"
#include "fit/fit_memory.hpp"
#include "model/problem.hpp"

namespace period_search {

[[nodiscard]] FitLayout fit_layout(const ProblemView& problem);

[[nodiscard]] FitStart fit_start(const Problem& problem, const FitTask& task);
[[nodiscard]] FitStart fit_start(std::span<const double> parameters, double convexity_weight);

/// The problem with a stop rule under which the first normal equations are always computed.
[[nodiscard]] ProblemView for_evaluation(ProblemView problem);

/// Throws CheckError unless the state is that of the finished task.
[[nodiscard]] FitResult read_result(const FitTask& task, const FitState& state,
                                    std::span<const double> parameters);

/// `equations` is the fit's assembled Triangle, or empty.
[[nodiscard]] Evaluation read_evaluation(const Problem& problem, const FitState& state,
                                         std::span<const double> equations);

/// The FP64 operations that the method needs, a fused multiply-add counted as one.
struct OperationCounts {
  double brightness = 0;  ///< For one point.
  double equations = 0;   ///< For one point.
  double step = 0;
  double fit = 0;  ///< If it runs to its most iterations, and half of its trials are accepted.
};

[[nodiscard]] OperationCounts operation_counts(const Problem& problem);

}  // namespace period_search
