#pragma once

#include "fit/fit_memory.hpp"
#include "fit/team.hpp"

namespace period_search {

/// Rescales a relative curve to its observed mean, and returns each lane's share of the curve's χ². It takes
/// two passes because the one-pass formula would cancel just where a fit is good.
template <class Team>
PS_FUNCTION typename Team::Real curve_misfit(const ProblemView& problem, const Fit& fit, int index,
                                             bool stores_scale) {
  using Real = typename Team::Real;
  const PointArrays& points = problem.points;
  const Curve curve = problem.curves[index];
  double scale = 1;
  if (curve.relative) {
    Real sum{};
    PS_UNROLL_BY(4)
    for (int point = curve.begin; point < curve.end; point += Team::width) {
      const int count = curve.end - point;
      sum = sum + Team::keep(Team::load(points.multiplicity + point, count) *
                                 Team::load(fit.brightness + point, count),
                             count);
    }
    scale = curve.observed_sum / Team::sum(sum);
  }
  if (stores_scale) fit.curve_scales[index] = scale;

  Real squares{};
  PS_UNROLL_BY(4)
  for (int point = curve.begin; point < curve.end; point += Team::width) {
    const int count = curve.end - point;
    const Real weight = Team::load(points.root_weight + point, count) * Real(-scale);
    const Real residual = Team::keep(multiply_add(weight, Team::load(fit.brightness + point, count),
                                                  Team::load(points.observed + point, count)),
                                     count);
    squares = multiply_add(residual, residual, squares);
  }
  return squares;
}

/// Σ w·(observed - ŷ)²/σ², from the stored brightness of every point.
template <class Team>
PS_FUNCTION double misfit(const ProblemView& problem, const Fit& fit) {
  typename Team::Real long_curves{};
  for (int curve = 0; curve < problem.long_curve_count; ++curve) {
    long_curves = long_curves + curve_misfit<Team>(problem, fit, curve, Team::member() == 0);
  }
  double short_curves = 0;
  for (int curve = problem.long_curve_count + Team::member(); curve < problem.curve_count;
       curve += Team::members) {
    short_curves += curve_misfit<Solo>(problem, fit, curve, true);
  }
  return Team::sum(long_curves) + Team::sum_over_members(short_curves);
}

}  // namespace period_search
