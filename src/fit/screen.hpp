#pragma once

// Sorts trials by estimates in single precision. Half of all trials are rejected, and few of them narrowly.

#include "fit/misfit.hpp"
#include "fit/pose.hpp"

namespace period_search {

enum class Outlook {
  worse,    ///< Safely so: this alone rejects the trial.
  unclear,  ///< Too close to call, or too wild.
  better,   ///< Likely so. Doubles still decide.
};

PS_FUNCTION double greater_size(double size, double value) {
  return size < magnitude(value) ? magnitude(value) : size;
}

/// No point's phase function is larger. Where it turns between the ends, its value is 1 + k·(α + d).
PS_FUNCTION double greatest_phase(const ProblemView& problem, const Pose& pose) {
  double at_ends = 0;
  double at_turn = 0;
  double slopes = 1;
  PS_UNROLL_BY(1)
  for (int end = 0; end < 2; ++end) {
    const double angle = end == 0 ? problem.least_phase_angle : problem.greatest_phase_angle;
    const Phase<double> phase = phase_at(pose, angle);
    at_ends = greater_size(at_ends, phase.function);
    at_turn =
        greater_size(at_turn, 1 + pose.phase_slope * (angle + reciprocal(pose.inverse_opposition_width)));
    slopes *= pose.phase_slope - pose.opposition_amplitude * pose.inverse_opposition_width * phase.opposition;
  }
  return slopes < 0 ? greater_size(at_ends, at_turn) : at_ends;
}

/// `fit` holds the trial's pose, and the curve scales that came with its misfit.
///
/// A facet's term changes by at most its area times 1 + c for each unit of a cosine. So the error of a
/// brightness goes with the whole surface, however little of it shines. The margin then supposes the worst:
/// that every point's error works against its residual. Real errors take under a tenth of it.
template <class Team>
PS_FUNCTION Estimate estimate_of(const ProblemView& problem, const Fit& fit, double misfit) {
  constexpr double float_rounding = 0x1p-24;
  const Pose& pose = *fit.pose;
  const double surface = pose.total_area * reciprocal(pose.area_unit) * pose.brightness_unit;
  const double error =
      float_rounding * surface * (1 + magnitude(pose.lambert)) * greatest_phase(problem, pose);
  double scale = 0;
  PS_UNROLL_BY(1)
  for (int curve = Team::member(); curve < problem.curve_count; curve += Team::members)
    scale = greater_size(scale, fit.curve_scales[curve] * problem.curves[curve].inverse_mean);
  const double length = sqrt(misfit);
  return {length, error * Team::greatest_over_members(scale) * (problem.observed_length + length)};
}

PS_FUNCTION Outlook outlook_of(const Fit& fit, const Estimate& estimate) {
  if (!is_usable(estimate)) return Outlook::unclear;
  const auto [length, margin] = estimate;
  const FitState& state = *fit.state;
  if (state.stage == Stage::first_brightness) return Outlook::better;

  const auto would_improve = [&](double other) { return improves(state, fit.pose->closure, other * other); };
  if (!would_improve(length - margin)) return Outlook::worse;
  // A wrong guess here costs only time. Errors on large tasks are about this share of the margin.
  constexpr double usual_share = 1e-3;
  return would_improve(length + usual_share * margin) ? Outlook::better : Outlook::unclear;
}

/// No step follows it, so it has no use for a Gram matrix.
PS_FUNCTION bool is_last_trial(const ProblemView& problem, const FitState& state) {
  return state.iterations + (state.stage == Stage::first_brightness ? 0 : 1) >= problem.stop.most_iterations;
}

/// For a Gram matrix of a relative curve's rows, made with an estimate of its scale. The true scale is
/// 1 + `excess` times that, and makes the residuals sum to 0. So they become (r - excess·y)/(1 + excess),
/// with y from column 0, and every row is then yet to be multiplied by 1 + `excess`.
template <class Team>
PS_FUNCTION void correct_residuals(const ProblemView& problem, double* gram, double excess) {
  const Triangle triangle{problem.padded_column_count};
  const int last = problem.residual_column;
  const double inverse_ratio = reciprocal(1 + excess);
  const double* by_brightness = gram;
  if (Team::member() == 0) {
    double& square = gram[triangle.start(last) + last];
    square = (square - excess * (2 * by_brightness[last] - excess * by_brightness[0])) * inverse_ratio *
             inverse_ratio;
  }
  for (int column = Team::member(); column < last; column += Team::members) {
    double& entry = gram[triangle.start(column) + last];
    entry = (entry - excess * by_brightness[column]) * inverse_ratio;
  }
  Team::sync();
}

/// Σ residual², from a Gram matrix.
PS_FUNCTION double summed_misfit(const ProblemView& problem, const double* gram) {
  return gram[Triangle{problem.padded_column_count}.start(problem.residual_column) + problem.residual_column];
}

}  // namespace period_search
