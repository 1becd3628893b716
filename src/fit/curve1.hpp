#pragma once

// curve1: the brightness of a point. fit/slopes.hpp has its derivatives.
//
// Of an antipodal pair of facets at most one is both lit and seen. So the cosines μ and μ0 are computed once
// for the pair, and their sign selects the area.

#include "fit/pose.hpp"
#include "fit/symmetry.hpp"

namespace period_search {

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
PS_FUNCTION Number facing_area(const FacetAreas<Entry>& areas, int pair, Number cosine) {
  if constexpr (sizeof(Number) == sizeof(Entry)) {
    // A GPU is short of register ports, and choosing the address reads fewer than choosing the value.
    return areas.of[pair][sign_bit(cosine)];
  } else {
    return select_by_sign(cosine, Number(areas.of[pair][1]), Number(areas.of[pair][0]));
  }
}

PS_FUNCTION float facing_area(const FacetAreas<float>& areas, int pair, float cosine) {
  return cosine < 0 ? areas.of[pair][1] : areas.of[pair][0];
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
    const Number area = facing_area(areas, pair, lit.of[pair]);
    sums.of[pair] = multiply_add(area, positive_part(scattering), sums.of[pair]);
  }
}

/// y, from the sums over all facets.
template <class Real, class Number>
PS_FUNCTION Real brightness(const Pose& pose, Real phase_function, const Pairs<Number>& sums) {
  const Number sum = (sums.of[0] + sums.of[1]) + (sums.of[2] + sums.of[3]);
  return Real(sum) * Real(pose.brightness_unit) * phase_function;
}

}  // namespace period_search
