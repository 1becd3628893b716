#include "fit/fit_records.hpp"

#include <algorithm>
#include <utility>

#include "model/problem_tables.hpp"

namespace period_search {

FitLayout fit_layout(const ProblemView& problem) {
  const int parameter_count = problem.coefficient_count + global_count;
  int size = 0;
  const auto take = [&size](int count) {
    constexpr int cache_line = 16;
    return std::exchange(size, round_up(size + count, cache_line));
  };
  take(FitLayout::pose_size + parameter_count);
  return {.parameter_count = parameter_count,
          .areas = take(areas_size(problem)),
          .closure_rows = take(3 * problem.padded_column_count),
          .brightness = take(round_up(problem.point_count, largest_tile) + padding),
          .curve_scales = take(problem.curve_count),
          .curve_sums =
              take(2 * (problem.deferred_count + problem.segment_count - 1) * problem.padded_column_count),
          .grams = take(problem.segment_count * Triangle{problem.padded_column_count}.entry_count()),
          .workspace_size = size};
}

FitStart fit_start(std::span<const double> parameters, double convexity_weight) {
  const std::span<const double> globals = parameters.last(global_count);
  return {{globals[pole_colatitude], globals[pole_longitude], globals[rotation_rate]}, convexity_weight};
}

ProblemView for_evaluation(ProblemView problem) {
  problem.stop = {.least_iterations = 1, .most_iterations = 1};
  return problem;
}

Evaluation read_evaluation(const Problem& problem, const FitState& state, std::span<const double> equations) {
  Evaluation evaluation{
      .chi_square = state.chi_square, .rms = state.rms, .gradient = {}, .normal_matrix = {}};
  if (equations.empty()) return evaluation;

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
  // Counted in pose.hpp, curve1.hpp and areas.hpp.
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
