#pragma once

// A number as the sum of two floats: 44 bits and more at a tenth of the FP32 rate, on cards whose FP64 rate
// is a 32nd or a 64th of it. Each line depends on its own rounding, so contraction must be off.
//
// The error stays small against the operands, which is all that sums need. After one that may cancel,
// `renormalised` comes before anything that looks at the high part alone.

#include "fit/arithmetic.hpp"
#include "fit/float_bits.hpp"

namespace period_search {

struct alignas(8) Paired {
  float high;
  float low;

  Paired() = default;
  PS_FUNCTION Paired(float high_part, float low_part) : high(high_part), low(low_part) {}
  PS_FUNCTION explicit Paired(double value)
      : high(static_cast<float>(value)), low(static_cast<float>(value - high)) {}
  PS_FUNCTION explicit operator double() const {
    return static_cast<double>(high) + static_cast<double>(low);
  }
};

PS_FUNCTION Paired operator-(Paired a) { return {-a.high, -a.low}; }

/// a + b - sum, exactly.
PS_FUNCTION float rounding_error(float a, float b, float sum) {
  const float b_share = sum - a;
  return (a - (sum - b_share)) + (b - b_share);
}

PS_FUNCTION Paired operator+(Paired a, Paired b) {
  const float sum = a.high + b.high;
  return {sum, rounding_error(a.high, b.high, sum) + (a.low + b.low)};
}

PS_FUNCTION Paired operator-(Paired a, Paired b) { return a + -b; }

/// a·b less a float that is near it.
PS_FUNCTION float product_beyond(Paired a, Paired b, float near_product) {
  return fmaf(a.low, b.high, fmaf(a.high, b.low, fmaf(a.high, b.high, -near_product)));
}

PS_FUNCTION Paired operator*(Paired a, Paired b) {
  const float product = a.high * b.high;
  return {product, product_beyond(a, b, product)};
}

/// The low parts join the product before it is added, so a long sum's low part does not grow.
PS_FUNCTION Paired multiply_add(Paired a, Paired b, Paired c) {
  const float lows = fmaf(a.low, b.high, fmaf(a.high, b.low, c.low));
  const float sum = c.high + fmaf(a.high, b.high, lows);
  const float product_share = sum - c.high;
  return {sum, (c.high - (sum - product_share)) + (fmaf(a.high, b.high, -product_share) + lows)};
}

PS_FUNCTION Paired renormalised(Paired a) {
  const float sum = a.high + a.low;
  return {sum, a.low - (sum - a.high)};
}

PS_FUNCTION bool exceeds(Paired a, double threshold) { return a.high > static_cast<float>(threshold); }
PS_FUNCTION unsigned sign_bit(Paired a) { return __builtin_bit_cast(unsigned, a.high) >> 31U; }

PS_FUNCTION Paired select(bool condition, Paired if_true, Paired if_false) {
  return {condition ? if_true.high : if_false.high, condition ? if_true.low : if_false.low};
}

PS_FUNCTION Paired only_if(bool condition, Paired a) { return select(condition, a, Paired{}); }
PS_FUNCTION Paired positive_part(Paired a) { return only_if(a.high > 0, a); }

PS_FUNCTION Paired magnitude(Paired a) { return {fabsf(a.high), negated_with(a.low, a.high)}; }

/// 1/|a|, from a reciprocal that is good to a float's last place.
PS_FUNCTION Paired refine_reciprocal(Paired a, float rough) {
  const Paired size = magnitude(a);
  const float error = fmaf(-size.low, rough, fmaf(-size.high, rough, 1));
  return {rough, rough * fmaf(error, error, error)};
}

/// 1/√a, from a value that is good to a float's last places.
PS_FUNCTION Paired refine_inverse_root(Paired a, float rough) {
  const float root = a.high * rough;
  const float root_low = fmaf(a.low, rough, fmaf(a.high, rough, -root));
  const float error = fmaf(-root_low, rough, fmaf(-root, rough, 1));
  return {rough, rough * error * fmaf(error, 0.375F, 0.5F)};
}

#ifdef PS_ON_GPU

PS_FUNCTION Paired reciprocal_plus(Paired a, Paired addend) {
  return refine_reciprocal(a, vendor::rough_reciprocal(fabsf(a.high))) + addend;
}

PS_FUNCTION Paired bounded_quotient(Paired numerator, Paired a, double floor) {
  const Paired size = magnitude(a);
  const float divisor = fmaxf(size.high, static_cast<float>(floor));
  const float first = vendor::rough_reciprocal(divisor);
  // The quotient's error goes with the square of this one's, and would have the same sign on every facet.
  const float rough = fmaf(first, fmaf(-divisor, first, 1), first);
  const float high = numerator.high * rough;
  return {high, rough * fmaf(-high, size.low, fmaf(-high, size.high, numerator.high) + numerator.low)};
}

#endif

}  // namespace period_search
