#pragma once

#include "fit/fit_memory.hpp"
#include "fit/team.hpp"

namespace period_search {

PS_FUNCTION double squared_length(const Vector<double>& vector) {
  return vector.x * vector.x + vector.y * vector.y + vector.z * vector.z;
}

PS_FUNCTION double convexity_term(const FitState& state, const Vector<double>& closure) {
  return state.convexity_weight * state.convexity_weight * squared_length(closure);
}

PS_FUNCTION bool improves(const FitState& state, const Vector<double>& closure, double misfit) {
  return misfit + convexity_term(state, closure) < state.chi_square;
}

template <class Team, int Steps, class Term>
PS_FUNCTION void add_terms(typename Team::Real& sum, int first, int end, Term term) {
  PS_UNROLL
  for (int step = 0; step < Steps; ++step) {
    const int point = first + step * Team::width;
    sum = sum + Team::keep(term(point, end - point), end - point);
  }
}

/// Each lane's share of the sum of `term(point, points_left)` over a curve.
template <class Team, class Term>
PS_FUNCTION typename Team::Real sum_over_curve(const Curve& curve, Term term) {
  constexpr int batch = Team::loads_at_once;
  // A short curve would leave most of a batch idle, and a GeForce pays for idle lanes too.
  constexpr int last_batch = batch / 4;
  typename Team::Real sum{};
  int first = curve.begin;
  PS_UNROLL_BY(1)
  for (; first + last_batch * Team::width < curve.end; first += batch * Team::width)
    add_terms<Team, batch>(sum, first, curve.end, term);
  if (first < curve.end) add_terms<Team, last_batch>(sum, first, curve.end, term);
  return sum;
}

template <class Team>
struct RepeatedBrightness {
  const double* multiplicity;
  const double* brightness;

  PS_FUNCTION typename Team::Real operator()(int point, int count) const {
    return Team::load(multiplicity + point, count) * Team::load(brightness + point, count);
  }
};

template <class Team>
struct SquaredResidual {
  const PointArrays& points;
  const double* brightness;
  double scale;

  PS_FUNCTION typename Team::Real operator()(int point, int count) const {
    using Real = typename Team::Real;
    const Real residual =
        multiply_add(Team::load(points.root_weight + point, count) * Real(-scale),
                     Team::load(brightness + point, count), Team::load(points.observed + point, count));
    return residual * residual;
  }
};

/// Rescales a relative curve to its observed mean, and returns each lane's share of the curve's χ². It takes
/// two passes because the one-pass formula would cancel just where a fit is good.
template <class Team>
PS_FUNCTION typename Team::Real curve_misfit(const ProblemView& problem, const Fit& fit, int index,
                                             bool stores_scale) {
  const Curve curve = problem.curves[index];
  double scale = 1;
  if (curve.relative) {
    const RepeatedBrightness<Team> brightness{problem.points.multiplicity, fit.brightness};
    scale = curve.observed_sum / Team::sum(sum_over_curve<Team>(curve, brightness));
  }
  if (stores_scale) fit.curve_scales[index] = scale;
  return sum_over_curve<Team>(curve, SquaredResidual<Team>{problem.points, fit.brightness, scale});
}

/// Σ w·(observed - ŷ)²/σ², from the stored brightness of the curves from `first` on.
template <class Team>
PS_FUNCTION double misfit(const ProblemView& problem, const Fit& fit, int first = 0) {
  typename Team::Real long_curves{};
  for (int curve = first; curve < problem.long_curve_count; ++curve) {
    long_curves = long_curves + curve_misfit<Team>(problem, fit, curve, Team::member() == 0);
  }
  double short_curves = 0;
  for (int curve = greater(first, problem.long_curve_count) + Team::member(); curve < problem.curve_count;
       curve += Team::members) {
    short_curves += curve_misfit<Solo>(problem, fit, curve, true);
  }
  return Team::sum(long_curves) + Team::sum_over_members(short_curves);
}

}  // namespace period_search
