#pragma once

#include "fit/arithmetic.hpp"
#include "fit/fit_memory.hpp"
#include "fit/sine_cosine.hpp"

namespace period_search {

/// The directions to the Earth and the Sun, in the asteroid's own frame.
template <class Number>
struct Sightlines {
  Vector<Number> earth, sun;
};

template <class Real>
struct Phase {
  Real opposition;  ///< exp(-α/d)
  Real function;    ///< 1 + a·exp(-α/d) + k·α
};

template <class Real>
PS_FUNCTION Real phase_function(const Pose& pose, Real opposition, Real angle) {
  return multiply_add(Real(pose.phase_slope), angle,
                      multiply_add(Real(pose.opposition_amplitude), opposition, Real(1.0)));
}

template <class Real>
PS_FUNCTION Phase<Real> phase_at(const Pose& pose, Real angle) {
  const Real opposition = exponential(angle * Real(-pose.inverse_opposition_width));
  return {opposition, phase_function(pose, opposition, angle)};
}

/// The phase function's derivative by d is this times α·exp(-α/d).
PS_FUNCTION double width_factor(const Pose& pose) {
  return pose.opposition_amplitude * pose.inverse_opposition_width * pose.inverse_opposition_width;
}

/// One observation under one pose.
template <class Real>
struct PosedPoint {
  Sightlines<Real> sightlines;
  SineCosine<Real> rotation;
  Phase<Real> phase;
};

template <class Real>
PS_FUNCTION Vector<Real> into_body_frame(const Pose& pose, const SineCosine<Real>& rotation,
                                         const Vector<Real>& ecliptic) {
  const Real u = multiply_add(ecliptic.x, Real(pose.cos_longitude), ecliptic.y * Real(pose.sin_longitude));
  const Real p = multiply_add(u, Real(pose.cos_colatitude), ecliptic.z * Real(-pose.sin_colatitude));
  const Real q = multiply_add(ecliptic.y, Real(pose.cos_longitude), ecliptic.x * Real(-pose.sin_longitude));
  return {multiply_add(p, rotation.cosine, q * rotation.sine),
          multiply_add(q, rotation.cosine, -p * rotation.sine),
          multiply_add(u, Real(pose.sin_colatitude), ecliptic.z * Real(pose.cos_colatitude))};
}

/// `Real` is a double on a GPU, and on the CPU the lanes that start at `point`.
template <class Real>
PS_FUNCTION Real load(const double* array, int point) {
  if constexpr (sizeof(Real) == sizeof(double)) {
    return array[point];
  } else {
    return Real::load(array + point);
  }
}

template <class Real>
PS_FUNCTION Vector<Real> load(const Vector<const double*>& arrays, int point) {
  return {load<Real>(arrays.x, point), load<Real>(arrays.y, point), load<Real>(arrays.z, point)};
}

/// What the observer knows of a point.
template <class Real>
struct Point {
  Real time;
  Vector<Real> earth, sun;
  Real phase_angle;
};

template <class Real>
PS_FUNCTION Point<Real> load_point(const PointArrays& points, int point) {
  return {load<Real>(points.time, point), load<Real>(points.earth, point), load<Real>(points.sun, point),
          load<Real>(points.phase_angle, point)};
}

template <class Real>
PS_FUNCTION Real rotation_angle(const ProblemView& problem, const Pose& pose, Real time) {
  return Real(pose.rotation_rate) * time + Real(problem.angle_at_epoch);
}

template <class Real>
PS_FUNCTION PosedPoint<Real> pose_point(const ProblemView& problem, const Pose& pose,
                                        const Point<Real>& point) {
  const SineCosine<Real> rotation = sine_cosine(rotation_angle(problem, pose, point.time));
  return {.sightlines = {into_body_frame(pose, rotation, point.earth),
                         into_body_frame(pose, rotation, point.sun)},
          .rotation = rotation,
          .phase = phase_at(pose, point.phase_angle)};
}

/// Rounds to the number type of the work on the facets.
template <class Number, class Source>
PS_FUNCTION Vector<Number> convert(const Vector<Source>& vector) {
  return {Number(vector.x), Number(vector.y), Number(vector.z)};
}

template <class Number, class Source>
PS_FUNCTION Sightlines<Number> convert(const Sightlines<Source>& sightlines) {
  return {convert<Number>(sightlines.earth), convert<Number>(sightlines.sun)};
}

/// Beside such a Lambert term the other is lost in rounding. So the excess is a mere factor, which a float
/// need not hold.
inline constexpr double overwhelming_lambert = 0x1p80;

PS_FUNCTION double bounded_lambert(double lambert) {
  return lambert > overwhelming_lambert ? overwhelming_lambert : lambert;
}

PS_FUNCTION Pose make_pose(const ProblemView& problem, const double* globals, double total_area,
                           const Vector<double>& closure) {
  const SineCosine<double> colatitude = sine_cosine(globals[pole_colatitude]);
  const SineCosine<double> longitude = sine_cosine(globals[pole_longitude]);
  const bool angles_hold = magnitude(globals[pole_colatitude]) + magnitude(globals[pole_longitude]) +
                               magnitude(globals[rotation_rate]) * problem.longest_time <
                           largest_angle;

  const double lambert =
      problem.global_column[log_lambert] < 0 ? problem.held_lambert : exponential(globals[log_lambert]);
  const double excess = lambert > overwhelming_lambert ? lambert * (1 / overwhelming_lambert) : 1;
  const double area_unit = binary_unit(total_area);
  return {.sin_colatitude = colatitude.sine,
          .cos_colatitude = colatitude.cosine,
          .sin_longitude = longitude.sine,
          .cos_longitude = longitude.cosine,
          .rotation_rate = globals[rotation_rate],
          .opposition_amplitude = globals[opposition_amplitude],
          .inverse_opposition_width = 1 / globals[opposition_width],
          .phase_slope = globals[phase_slope],
          .lambert = bounded_lambert(lambert),
          .area_unit = area_unit,
          .brightness_unit = angles_hold ? area_unit * excess : not_a_number(),
          .total_area = total_area,
          .closure = closure};
}

}  // namespace period_search
