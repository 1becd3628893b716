#pragma once

#include "fit/arithmetic.hpp"

namespace period_search {

template <class Real>
struct SineCosine {
  Real sine, cosine;
};

/// Beyond this many radians a double no longer holds a place on the circle.
inline constexpr double largest_angle = 0x1p50;

/// 1 - x²/(n(n+1))·(1 - x²/((n+2)(n+3))·(...)), multiplied out: Taylor's series for the cosine if n = 1, and
/// for sin(x)/x if n = 2. Its last term is below 2⁻⁵³ for |x| ≤ π/2.
template <int N, class Real>
PS_FUNCTION Real taylor_series(Real square, double coefficient = 1) {
  if constexpr (N > 20) {
    return Real(coefficient);
  } else {
    return multiply_add(taylor_series<N + 2>(square, -coefficient / (N * (N + 1))), square,
                        Real(coefficient));
  }
}

/// The angle's remainder after whole turns, a turn being the double nearest 2π.
template <class Real>
PS_FUNCTION Real within_turn(Real angle) {
  // The turn is cut in two so that both products are exact, even where they are not fused.
  constexpr double turn = 0x1.921fb54442d18p2;
  constexpr double turn_high = 0x1.921fb54p2;
  constexpr double rounder = 0x1.8p52;
  const Real turns = multiply_add(angle, Real(1 / turn), Real(rounder)) - Real(rounder);
  return multiply_add(turns, Real(turn_high - turn), multiply_add(turns, Real(-turn_high), angle));
}

template <class Real>
PS_FUNCTION SineCosine<Real> sine_cosine_within_turn(Real rest) {
  const Real half = rest * Real(0.5);
  const Real square = half * half;
  const Real half_sine_ratio = taylor_series<2>(square);
  const Real half_sine = half * half_sine_ratio;
  const Real half_cosine = taylor_series<1>(square);
  return {(half_sine + half_sine) * half_cosine, (half_cosine - half_sine) * (half_cosine + half_sine)};
}

/// Every back end has this one routine: it has no branch and no table, and needs only a fraction of a
/// library's registers.
template <class Real>
PS_FUNCTION SineCosine<Real> sine_cosine(Real angle) {
  return sine_cosine_within_turn(within_turn(angle));
}

}  // namespace period_search
