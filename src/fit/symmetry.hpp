#pragma once

#include "fit/arithmetic.hpp"

namespace period_search {

/// One value for each of an octant facet's four antipodal pairs.
template <class Number>
struct Pairs {
  Number of[pair_count];
};

template <class Number>
PS_FUNCTION Pairs<Number> operator+(const Pairs<Number>& a, const Pairs<Number>& b) {
  return {{a.of[0] + b.of[0], a.of[1] + b.of[1], a.of[2] + b.of[2], a.of[3] + b.of[3]}};
}

template <class Term>
PS_FUNCTION auto each_renormalised(const Pairs<Term>& terms) {
  return Pairs<decltype(renormalised(terms.of[0]))>{{renormalised(terms.of[0]), renormalised(terms.of[1]),
                                                     renormalised(terms.of[2]), renormalised(terms.of[3])}};
}

/// No pair that is lit and seen has a smaller μ + μ0.
inline constexpr double least_divisor = 1e-9;

/// 1/|value| for each pair.
template <class Number>
class Reciprocals {
 public:
  PS_FUNCTION explicit Reciprocals(const Pairs<Number>& values) : values_(values) {}

  /// For a value of 0 it may be infinite or NaN.
  [[nodiscard]] PS_FUNCTION Number plus(int pair, Number addend) const {
    return reciprocal_plus(values_.of[pair], addend);
  }

 private:
  Pairs<Number> values_;
};

/// Numerator/|value| for each pair, exact from `least_divisor` up, and finite below it. The CPU's
/// lanes have one of their own, which keeps the value's sign.
template <class Number>
PS_FUNCTION Pairs<Number> quotients(const Pairs<Number>& numerators, const Pairs<Number>& values) {
  Pairs<Number> results;
  PS_UNROLL
  for (int pair = 0; pair < pair_count; ++pair)
    results.of[pair] = bounded_quotient(numerators.of[pair], values.of[pair], least_divisor);
  return results;
}

/// One sum over an octant facet's eight images for each symmetry, with that symmetry's signs.
template <class Number>
struct Folded {
  Number of[symmetry_count];
};

template <class Number>
struct BothSigns {
  Number plus, minus;
};

/// The second half of the butterfly.
template <class Number>
PS_FUNCTION Pairs<Number> butterfly(const BothSigns<Number>& upper, const BothSigns<Number>& lower) {
  return {{upper.plus + lower.plus, upper.minus + lower.minus, upper.plus - lower.plus,
           upper.minus - lower.minus}};
}

/// The Walsh-Hadamard butterfly. It takes values by pair to sums by symmetry, and back again.
template <class Number>
PS_FUNCTION Pairs<Number> butterfly(const Pairs<Number>& values) {
  return butterfly<Number>({values.of[0] + values.of[1], values.of[0] - values.of[1]},
                           {values.of[2] + values.of[3], values.of[2] - values.of[3]});
}

/// From each pair's front plus its back, and its front minus its back. The front is the one with n_z > 0.
template <class Number>
PS_FUNCTION Folded<Number> fold(const Pairs<Number>& even, const Pairs<Number>& odd) {
  const Pairs<Number> low = butterfly(even);
  const Pairs<Number> high = butterfly(odd);
  return {{low.of[0], low.of[1], low.of[2], low.of[3], high.of[0], high.of[1], high.of[2], high.of[3]}};
}

/// The same for terms of which each pair has one, which is positive for its front and negative for its back.
template <class Number>
PS_FUNCTION Folded<Number> fold(const Pairs<Number>& terms) {
  return fold(
      {{magnitude(terms.of[0]), magnitude(terms.of[1]), magnitude(terms.of[2]), magnitude(terms.of[3])}},
      terms);
}

/// The symmetries of the normal's own components.
inline constexpr int x_symmetry = 5;
inline constexpr int y_symmetry = 6;
inline constexpr int z_symmetry = 4;

/// c ± a·b
template <class Number>
PS_FUNCTION BothSigns<Number> add_both_signs(Number a, Number b, Number c) {
  return {multiply_add(a, b, c), multiply_add(-a, b, c)};
}

/// n·direction for the front of each pair.
template <class Number>
PS_FUNCTION Pairs<Number> cosines(const Vector<Number>& normal, const Vector<Number>& direction) {
  const Number upward = normal.z * direction.z;
  const Number along = multiply_add(normal.y, direction.y, upward);
  const Number against = multiply_add(-normal.y, direction.y, upward);
  const BothSigns<Number> upper = add_both_signs(normal.x, direction.x, along);
  const BothSigns<Number> lower = add_both_signs(normal.x, direction.x, against);
  return {{upper.plus, upper.minus, lower.plus, lower.minus}};
}

/// Adds Σ weight·n over the fronts of the four pairs, given the weights' butterfly.
template <class Sum, class Factor, class Weight>
PS_FUNCTION void add_weighted_normals(Vector<Sum>& sum, const Vector<Factor>& normal,
                                      const Pairs<Weight>& sums) {
  sum.x = multiply_add(normal.x, Factor(sums.of[x_symmetry % pair_count]), sum.x);
  sum.y = multiply_add(normal.y, Factor(sums.of[y_symmetry % pair_count]), sum.y);
  sum.z = multiply_add(normal.z, Factor(sums.of[z_symmetry % pair_count]), sum.z);
}

}  // namespace period_search
