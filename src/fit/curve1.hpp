#pragma once

// curve1: the brightness of a point, and its derivatives.
//
// Of an antipodal pair of facets at most one is both lit and seen. So the cosines μ and μ0 are computed once
// for the pair, and their sign selects the area.
//
// The derivatives jump at the limb, so they keep the method's threshold: a pair counts if μμ0/|μ + μ0|, which
// is the lesser cosine whenever that is small, exceeds it. B itself goes smoothly to 0 there, and takes every
// positive term: one pair in 10⁸ adds a term that is 10⁸ times smaller than the others.

#include "fit/pose.hpp"
#include "fit/symmetry.hpp"

namespace period_search {

inline constexpr double least_cosine = 1e-8;

/// An octant facet's entry in Fit::areas.
template <class Entry>
struct alignas(16) FacetAreas {
  Entry of[pair_count][2];
};

/// How an octant facet's pairs stand to the Earth and the Sun.
template <class Number>
struct Aspect {
  Pairs<Number> seen;               ///< μ
  Pairs<Number> lit;                ///< μ0
  Reciprocals<Number> reciprocals;  ///< Of μ + μ0.

  Aspect() = default;
  PS_FUNCTION Aspect(const Vector<Number>& normal, const Sightlines<Number>& sightlines)
      : Aspect(cosines(normal, sightlines.earth), cosines(normal, sightlines.sun)) {}
  template <class Cosine>
  PS_FUNCTION Aspect(const Pairs<Cosine>& to_earth, const Pairs<Cosine>& to_sun)
      : seen(each_renormalised(to_earth)),
        lit(each_renormalised(to_sun)),
        reciprocals(each_renormalised(to_earth + to_sun)) {}
};

template <class Number, class Entry>
PS_FUNCTION Number facing_area(const FacetAreas<Entry>& areas, int pair, const Aspect<Number>& aspect) {
  if constexpr (sizeof(Number) == sizeof(Entry)) {
    // A GPU is short of register ports, and choosing the address reads fewer than choosing the value.
    return areas.of[pair][sign_bit(aspect.reciprocals.divisor(pair))];
  } else {
    return select_by_sign(aspect.lit.of[pair], Number(areas.of[pair][1]), Number(areas.of[pair][0]));
  }
}

/// Adds an octant facet's share of B = Σ S·μ·μ0·(c + 1/(μ + μ0)), to one sum for each pair. It takes the
/// areas without their signs.
template <class Number, class Entry>
PS_FUNCTION void add_brightness(Pairs<Number>& sums, const Aspect<Number>& aspect,
                                const FacetAreas<Entry>& areas, Number lambert) {
  const auto& [seen, lit, reciprocals] = aspect;
  PS_UNROLL
  for (int pair = 0; pair < pair_count; ++pair) {
    const Number scattering = seen.of[pair] * lit.of[pair] * reciprocals.plus(pair, lambert);
    const Number area = facing_area(areas, pair, aspect);
    sums.of[pair] = multiply_add(area, positive_part(scattering), sums.of[pair]);
  }
}

/// y, from the sums over all facets.
template <class Real, class Number>
PS_FUNCTION Real brightness(const Pose& pose, Real phase_function, const Pairs<Number>& sums) {
  const Number sum = (sums.of[0] + sums.of[1]) + (sums.of[2] + sums.of[3]);
  return Real(sum) * Real(pose.brightness_unit) * phase_function;
}

/// The sums over facets from which the derivatives by the global parameters follow.
template <class Number>
struct Gradients {
  Vector<Number> by_earth{};  ///< ∂B/∂e'
  Vector<Number> by_sun{};    ///< ∂B/∂s'
  Number by_lambert{};        ///< ∂B/∂c
};

enum class Lambert : bool { held, maybe_free };

/// Adds an octant facet to the gradients, and returns its terms of B, negated where the back is seen. Once
/// they are folded, ∂B/∂g_j is the sum over the octant of Y_j times the term of Y_j's symmetry.
template <Lambert lambert_use, class Number, class Entry>
PS_FUNCTION Pairs<Number> differentiate_facet(Gradients<Number>& gradients, const Vector<Number>& normal,
                                              const Aspect<Number>& aspect, const FacetAreas<Entry>& areas,
                                              Number lambert) {
  const auto& [seen, lit, reciprocals] = aspect;
  // These carry the sign of the side that faces the observer.
  Pairs<Number> terms;
  Pairs<Number> by_seen;
  Pairs<Number> by_lit;
  PS_UNROLL
  for (int pair = 0; pair < pair_count; ++pair) {
    const Number product = seen.of[pair] * lit.of[pair];
    // An unlit pair gets the area 0, which silences it only if the rest is finite.
    const Number reciprocal = reciprocals.bounded(pair);
    const Number seeliger = product * reciprocal;
    const Number area = only_if(exceeds(seeliger, least_cosine), facing_area(areas, pair, aspect));
    const Number area_over_sum = area * reciprocal;
    const Number weight = multiply_add(area, lambert, area_over_sum);
    const Number common_slope = area_over_sum * seeliger;
    terms.of[pair] = weight * product;
    by_seen.of[pair] = multiply_add(magnitude(weight), lit.of[pair], -common_slope);
    by_lit.of[pair] = multiply_add(magnitude(weight), seen.of[pair], -common_slope);
    if constexpr (lambert_use == Lambert::maybe_free) {
      gradients.by_lambert = multiply_add(magnitude(area), product, gradients.by_lambert);
    }
  }
  add_weighted_normals(gradients.by_earth, normal, by_seen);
  add_weighted_normals(gradients.by_sun, normal, by_lit);
  return terms;
}

/// How B changes as the body turns about each of its axes: Q = ∂B/∂e' × e' + ∂B/∂s' × s'. The gradients
/// are nearly parallel to the sightlines, so this cancels, and is done in the full precision of `Real`.
template <class Real, class Number>
PS_FUNCTION Vector<Real> torque(const Gradients<Number>& gradients, const Sightlines<Number>& sightlines) {
  const Vector<Real> a = convert<Real>(gradients.by_earth);
  const Vector<Real> e = convert<Real>(sightlines.earth);
  const Vector<Real> b = convert<Real>(gradients.by_sun);
  const Vector<Real> s = convert<Real>(sightlines.sun);
  return {multiply_add(a.y, e.z, multiply_add(-a.z, e.y, multiply_add(b.y, s.z, -b.z * s.y))),
          multiply_add(a.z, e.x, multiply_add(-a.x, e.z, multiply_add(b.z, s.x, -b.x * s.z))),
          multiply_add(a.x, e.y, multiply_add(-a.y, e.x, multiply_add(b.x, s.y, -b.y * s.x)))};
}

}  // namespace period_search
