#pragma once

// The derivatives of a point's brightness, summed over the facets.
//
// They are shortest in the cosines' sum σ = μ + μ0 and difference δ = μ - μ0. With t = δ/|σ|, a pair adds
// S·|σ|·(1 - t²)·(1 + c·|σ|) to 4·B.
//
// The derivatives jump at the limb, so they keep the method's threshold: a pair counts if μμ0/|μ + μ0|, which
// is the lesser cosine whenever that is small, exceeds it. B itself goes smoothly to 0 there, and takes every
// positive term: one pair in 10⁸ adds a term that is 10⁸ times smaller than the others.

#include "fit/curve1.hpp"

namespace period_search {

inline constexpr double least_cosine = 1e-8;

/// All sums in this file are this many times what they stand for.
inline constexpr double slope_excess = 4;

/// The sum and the difference of the sightlines.
template <class Number>
struct Bisectors {
  Vector<Number> inner, outer;
};

template <class Real>
PS_FUNCTION Bisectors<Real> bisectors_of(const Sightlines<Real>& sightlines) {
  const auto& [earth, sun] = sightlines;
  return {{earth.x + sun.x, earth.y + sun.y, earth.z + sun.z},
          {earth.x - sun.x, earth.y - sun.y, earth.z - sun.z}};
}

template <class Number, class Source>
PS_FUNCTION Bisectors<Number> convert(const Bisectors<Source>& bisectors) {
  return {convert<Number>(bisectors.inner), convert<Number>(bisectors.outer)};
}

// Float pairs have cheaper ways to these six, in fit/paired_slopes.hpp.

template <class Number>
PS_FUNCTION Pairs<Number> outer_cosines(const Vector<Number>& normal, const Vector<Number>& bisector) {
  return cosines(normal, bisector);
}
template <class Number>
PS_FUNCTION Number one_less_square(Number value) {
  return multiply_add(-value, value, Number(1.0));
}
template <class Number>
PS_FUNCTION Number twice_less(Number doubled, Number smaller) {
  return multiply_add(Number(2.0), doubled, -smaller);
}
template <class Number>
PS_FUNCTION Number term_product(Number a, Number b) {
  return a * b;
}
template <class Number>
PS_FUNCTION Number one_plus_product(Number a, Number b) {
  return multiply_add(a, b, Number(1.0));
}
/// a·b ± c·d
template <class Number>
PS_FUNCTION BothSigns<Number> both_sums_of_products(Number a, Number b, Number c, Number d) {
  return add_both_signs(c, d, a * b);
}

/// What t is multiplied by: the weight's size. The CPU's `quotients` leave t with σ's sign, as the weight
/// has.
template <class Number>
PS_FUNCTION Number weight_for_ratio(Number weight) {
  return magnitude(weight);
}

/// How an octant facet's pairs stand to the bisectors.
template <class Number>
struct Slant {
  Pairs<Number> sum;    ///< σ
  Pairs<Number> ratio;  ///< t, which is always finite.

  Slant() = default;
  PS_FUNCTION Slant(const Vector<Number>& normal, const Bisectors<Number>& bisectors)
      : sum(each_renormalised(cosines(normal, bisectors.inner))),
        ratio(quotients(outer_cosines(normal, bisectors.outer), sum)) {}
};

/// The sums over facets from which the derivatives by the global parameters follow.
template <class Number>
struct Gradients {
  Vector<SumOf<Number>> by_inner{};  ///< Of B, by the inner bisector.
  Vector<SumOf<Number>> by_outer{};  ///< By the outer one, over -2.
  Number by_lambert{};               ///< ∂B/∂c
};

enum class Lambert : bool { held, maybe_free };

template <class Number>
PS_FUNCTION auto is_lit(Number seeliger) {
  return exceeds(seeliger, slope_excess * least_cosine);
}

/// An unlit pair gets 0, which silences it only because the rest is finite.
template <class Entry, class Number>
PS_FUNCTION Number lit_area(const FacetAreas<Entry>& areas, int pair, Number cosine, Number seeliger) {
  return only_if(is_lit(seeliger), facing_area(areas, pair, cosine));
}

/// The factors of a pair's term and of its slopes.
template <class Number>
struct PairFactors {
  Number area;    ///< It has the sign of the side that faces the observer.
  Number weight;  ///< The area times 1 + c·|σ|.
  Number seeliger;
  Number by_sum;  ///< To go with the area.
  Number ratio;
};

template <Lambert lambert_use, class Number, class Areas>
PS_FUNCTION PairFactors<Number> factors_of_pair(Number& by_lambert, const Slant<Number>& slant,
                                                const Areas& areas, int pair, Number lambert) {
  const Number size = magnitude(slant.sum.of[pair]);
  const Number ratio = slant.ratio.of[pair];
  const Number openness = one_less_square(ratio);
  const Number seeliger = openness * size;
  const Number area = lit_area(areas, pair, slant.sum.of[pair], seeliger);
  const Number lambert_factor = lambert_use == Lambert::held ? one_plus_product(lambert, size)
                                                             : multiply_add(lambert, size, Number(1.0));
  if constexpr (lambert_use == Lambert::maybe_free)
    by_lambert = multiply_add(magnitude(area), seeliger * size, by_lambert);
  return {area, area * lambert_factor, seeliger, twice_less(lambert_factor, openness), ratio};
}

/// Adds an octant facet to the gradients, and returns its terms of B, negated where the back is seen. Once
/// they are folded, ∂B/∂g_j is the sum over the octant of Y_j times the term of Y_j's symmetry.
template <Lambert lambert_use, class Number, class Areas>
PS_FUNCTION auto differentiate_facet(Gradients<Number>& gradients, const Vector<FactorOf<Number>>& normal,
                                     const Slant<Number>& slant, const Areas& areas, Number lambert) {
  using Term = decltype(term_product(lambert, lambert));
  Pairs<Term> terms;
  BothSigns<Term> by_sum[2];
  BothSigns<Term> by_difference[2];
  PS_UNROLL
  for (int pair = 0; pair < pair_count; pair += 2) {
    const auto one = factors_of_pair<lambert_use>(gradients.by_lambert, slant, areas, pair, lambert);
    terms.of[pair] = term_product(one.weight, one.seeliger);
    const auto other = factors_of_pair<lambert_use>(gradients.by_lambert, slant, areas, pair + 1, lambert);
    terms.of[pair + 1] = term_product(other.weight, other.seeliger);
    by_sum[pair / 2] = both_sums_of_products(one.area, one.by_sum, other.area, other.by_sum);
    by_difference[pair / 2] = both_sums_of_products(weight_for_ratio(one.weight), one.ratio,
                                                    weight_for_ratio(other.weight), other.ratio);
  }
  add_weighted_normals(gradients.by_inner, normal, butterfly(by_sum[0], by_sum[1]));
  add_weighted_normals(gradients.by_outer, normal, butterfly(by_difference[0], by_difference[1]));
  return terms;
}

template <class Real>
PS_FUNCTION Vector<Real> cross_product(const Vector<Real>& a, const Vector<Real>& b) {
  return {multiply_add(a.y, b.z, -a.z * b.y), multiply_add(a.z, b.x, -a.x * b.z),
          multiply_add(a.x, b.y, -a.y * b.x)};
}

/// How B changes as the body turns about each of its axes: each gradient × its bisector. The inner two are
/// nearly parallel, so this cancels, and is done in the full precision of `Real`.
template <class Real, class Number>
PS_FUNCTION Vector<Real> torque(const Gradients<Number>& gradients, const Bisectors<Number>& bisectors) {
  const Vector<Real> inner = cross_product(convert<Real>(gradients.by_inner), convert<Real>(bisectors.inner));
  const Vector<Real> outer = cross_product(convert<Real>(gradients.by_outer), convert<Real>(bisectors.outer));
  return {multiply_add(outer.x, Real(-2.0), inner.x), multiply_add(outer.y, Real(-2.0), inner.y),
          multiply_add(outer.z, Real(-2.0), inner.z)};
}

}  // namespace period_search
