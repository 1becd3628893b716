#pragma once

// What float pairs become in a matrix product: an integer, and a float for the rest. The integers' products
// and their sums are exact, so a term takes three operations instead of ten, and is the more precise.
//
// The caller chooses a unit in which no integer overflows.

#include "fit/paired.hpp"

namespace period_search {

#ifdef PS_ON_GPU
using vendor::nearest_integer;
#else
PS_FUNCTION int nearest_integer(float value) { return static_cast<int>(std::lrint(value)); }
#endif

struct alignas(8) Fixed {
  int whole;
  float rest;

  PS_FUNCTION explicit operator Paired() const {
    const auto high = static_cast<float>(whole);
    return {high, static_cast<float>(whole - nearest_integer(high)) + rest};
  }
};

// These wrap around. Where AMD's compiler can prove a factor positive, it takes two instructions for its
// product.
PS_FUNCTION Fixed operator+(Fixed a, Fixed b) {
  return {static_cast<int>(static_cast<unsigned>(a.whole) + static_cast<unsigned>(b.whole)), a.rest + b.rest};
}
PS_FUNCTION Fixed operator-(Fixed a) { return {static_cast<int>(-static_cast<unsigned>(a.whole)), -a.rest}; }
PS_FUNCTION Fixed operator-(Fixed a, Fixed b) { return a + -b; }

PS_FUNCTION Fixed magnitude(Fixed a) {
  const float value = static_cast<float>(a.whole) + a.rest;
  return {a.whole < 0 ? (-a).whole : a.whole, negated_with(a.rest, value)};
}

struct FixedFactor {
  int whole;
  float rough;  ///< The same, as a float.
  float rest;

  FixedFactor() = default;
  PS_FUNCTION explicit FixedFactor(Fixed a)
      : whole(a.whole), rough(static_cast<float>(a.whole)), rest(a.rest) {}
};

struct FixedSum {
  long long whole = 0;
  float rest = 0;

  PS_FUNCTION explicit operator double() const { return static_cast<double>(whole) + rest; }
};

template <>
struct Products<Paired> {
  using Factor = FixedFactor;
  using Sum = FixedSum;
};

PS_FUNCTION FixedSum multiply_add(FixedFactor a, FixedFactor b, FixedSum c) {
  return {c.whole + static_cast<long long>(a.whole) * b.whole,
          fmaf(a.rest, b.rough, fmaf(a.rough, b.rest, c.rest))};
}

/// With a rest of half a unit at most, though a pair's low part can hold several.
PS_FUNCTION Fixed renormalised(Fixed value) {
  const int carry = nearest_integer(value.rest);
  return value + Fixed{carry, -static_cast<float>(carry)};
}

/// The value times a power of two.
PS_FUNCTION Fixed to_fixed(Paired value, float scale) {
  const float high = value.high * scale;
  const int whole = nearest_integer(high);
  return renormalised(Fixed{whole, fmaf(value.low, scale, high - static_cast<float>(whole))});
}

/// The value times 2 to that power, within a unit and without a turn in the scarce FP64 units. What would
/// reach 2⁶¹, or is not finite, stays between that and 2⁶².
PS_FUNCTION long long scaled_integer(double value, int exponent) {
  constexpr int highest_bit = 61;
  constexpr long long leading_one = 1LL << 52;
  const auto bits = __builtin_bit_cast(long long, value);
  const long long size = ((bits & (leading_one - 1)) | leading_one) << (highest_bit - 52);
  return size >> greater(0, lesser(highest_bit - exponent - exponent_of(value), 63)) ^ bits >> 63;
}

inline constexpr int upper_word_bits = 32;

/// The sum over 2³², without a turn in the scarce FP64 units.
PS_FUNCTION Fixed upper_word(FixedSum sum) {
  const float lower = static_cast<float>(static_cast<unsigned>(sum.whole)) + sum.rest;
  return {static_cast<int>(sum.whole >> upper_word_bits), lower * power_of_two<float>(-upper_word_bits)};
}

}  // namespace period_search
