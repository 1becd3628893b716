#pragma once

// A point's row of the Jacobian, around the sums over the facets that fit/slopes.hpp makes.

#include "fit/slopes.hpp"

namespace period_search {

/// A point's sums over all facets, in the unit of the stored areas.
template <class Real>
struct FacetSums {
  Real brightness;
  Real by_lambert;
  Vector<Real> torque;
};

/// What turns those sums into the point's weighted row of the Jacobian, before the quotient rule.
template <class Real>
struct RowFactors {
  Real shape;  ///< Turns a sum over the facets into a shape column's entry.
  Real weight;
  SineCosine<Real> rotation;
  Real time;
  Real opposition;
  Real phase_angle;
  Real observed;
};

template <class Real>
struct WeightedPoint {
  Point<Real> point;
  Real root_weight;
  Real observed;
  Real curve_scale;
};

template <class Real>
PS_FUNCTION WeightedPoint<Real> load_weighted_point(const PointArrays& points, int point, Real curve_scale) {
  return {load_point<Real>(points, point), load<Real>(points.root_weight, point),
          load<Real>(points.observed, point), curve_scale};
}

/// All of a row that comes before the sums over the facets.
template <class Real>
struct alignas(2 * sizeof(Real)) RowStart {
  Bisectors<Real> bisectors;
  RowFactors<Real> factors;
};

template <class Real>
PS_FUNCTION RowStart<Real> row_start(const ProblemView& problem, const Pose& pose,
                                     const WeightedPoint<Real>& given) {
  const PosedPoint<Real> posed = pose_point(problem, pose, given.point);
  const Real weight =
      given.root_weight * (given.curve_scale * Real(pose.brightness_unit * (1 / slope_excess)));
  return {.bisectors = bisectors_of(posed.sightlines),
          .factors = {.shape = weight * posed.phase.function,
                      .weight = weight,
                      .rotation = posed.rotation,
                      .time = given.point.time,
                      .opposition = posed.phase.opposition,
                      .phase_angle = given.point.phase_angle,
                      .observed = given.observed}};
}

/// The row, less its shape columns.
template <class Real>
struct RowEnd {
  Real by_global[global_count];
  Real brightness;  ///< ŷ, weighted.
  Real residual;
};

template <class Real>
PS_FUNCTION RowEnd<Real> row_end(const Pose& pose, const RowFactors<Real>& factors,
                                 const FacetSums<Real>& sums) {
  const auto& [sine, cosine] = factors.rotation;
  const Vector<Real>& q = sums.torque;
  const Real by_colatitude = multiply_add(q.x, sine, q.y * cosine);
  const Real by_longitude = multiply_add(q.z, Real(pose.cos_colatitude),
                                         multiply_add(q.x, cosine, -q.y * sine) * Real(-pose.sin_colatitude));
  const Real without_phase = factors.weight * sums.brightness;
  const Real by_amplitude = without_phase * factors.opposition;
  return {.by_global = {factors.shape * by_colatitude, factors.shape * by_longitude,
                        factors.shape * q.z * factors.time, by_amplitude,
                        by_amplitude * factors.phase_angle * Real(width_factor(pose)),
                        without_phase * factors.phase_angle,
                        factors.shape * sums.by_lambert * Real(pose.lambert)},
          .brightness = factors.shape * sums.brightness,
          .residual = multiply_add(-factors.shape, sums.brightness, factors.observed)};
}

}  // namespace period_search
