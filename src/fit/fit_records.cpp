#include "fit/fit_records.hpp"

#include <algorithm>
#include <utility>

#include "model/problem_tables.hpp"

namespace period_search {

FitLayout fit_layout(const ProblemView& problem, Grams grams) {
  const int parameter_count = problem.coefficient_count + global_count;
  int size = 0;
  const auto take = [&size](int count) {
    constexpr int cache_line = 16;
    return std::exchange(size, round_up(size + count, cache_line));
  };
  take(FitLayout::pose_size + parameter_count);
  const int matrix_size = Triangle{problem.padded_column_count}.entry_count();
  return {.parameter_count = parameter_count,
          .areas = take(areas_size(problem)),
          .closure_rows = take(3 * problem.padded_column_count),
          .brightness = take(round_up(problem.point_count, largest_tile) + padding),
          .curve_scales = take(problem.curve_count),
          .curve_sums =
              take(2 * (problem.deferred_count + problem.segment_count - 1) * problem.padded_column_count),
          .equations = take(grams == Grams::before_judgement ? matrix_size : 0),
          .grams = take(problem.segment_count * matrix_size),
          .workspace_size = size};
}

ProblemView for_tracing(ProblemView problem) {
  // The last iteration takes a way of its own, so a trace stops short of it.
  problem.stop = {.least_iterations = 3, .most_iterations = 3};
  problem.first_damping = trace_first_damping;
  problem.damping_factor = trace_damping_factor;
  return problem;
}

Evaluation read_evaluation(const Problem& problem, const Fit& fit, bool after_solve) {
  const FitState& state = *fit.state;
  Evaluation evaluation;
  evaluation.chi_square = state.chi_square;
  evaluation.rms = state.rms;
  evaluation.dark_area = dark_area_of(state);
  evaluation.damping = state.damping;
  evaluation.estimate = state.estimate;
  evaluation.parameters.assign(fit.parameters, fit.parameters + problem.parameter_count());
  if (!after_solve) return evaluation;
  if (state.stage == Stage::trial_estimate || state.stage == Stage::trial_brightness ||
      state.stage == Stage::hopeless_trial) {
    evaluation.trial.assign(fit.trial, fit.trial + problem.parameter_count());
  }

  const double* equations = fit.equations;
  const ProblemView& view = problem.tables().scalars;
  const Triangle triangle{view.padded_column_count};
  const int first = view.size_held ? 1 : 0;
  for (int row = first; row < view.residual_column; ++row) {
    evaluation.gradient.push_back(equations[triangle.start(row) + view.residual_column]);
    for (int column = first; column < view.residual_column; ++column) {
      evaluation.normal_matrix.push_back(
          equations[triangle.start(std::min(row, column)) + std::max(row, column)]);
    }
  }
  return evaluation;
}

OperationCounts operation_counts(const Problem& problem) {
  // Counted in pose.hpp, curve1.hpp, slopes.hpp and areas.hpp.
  constexpr double posing = 75;
  constexpr double facet_brightness = 42;
  constexpr double facet_derivatives = 98;
  constexpr double row_ending = 40;
  constexpr double facet_areas = 230;
  const ProblemView& view = problem.tables().scalars;
  const double facets = view.facet_count;
  const double columns = view.residual_column + 1;
  OperationCounts counts{
      .brightness = posing + facets * facet_brightness,
      .equations = posing + row_ending + facets * (facet_derivatives + view.coefficient_count) +
                   columns * (columns + 7) / 2,
      .step = columns * columns * (columns + 6) / 6 + facets * (facet_areas + view.coefficient_count)};
  const double iterations = view.stop.most_iterations;
  counts.fit = view.point_count * ((iterations + 1) * counts.brightness + iterations / 2 * counts.equations) +
               iterations * counts.step;
  return counts;
}

}  // namespace period_search
