#pragma once

// Signs and exponents by integer operations, for which a GPU needs no library call and no FP64 unit.

#include "model/portable.hpp"

namespace period_search {

/// The value, negated if the other is negative.
PS_FUNCTION float negated_with(float value, float other) {
  const unsigned sign = __builtin_bit_cast(unsigned, other) & 0x80000000U;
  return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, value) ^ sign);
}

/// That of infinity and NaN.
inline constexpr int exponent_beyond_floats = 128;

/// Of the power of two at or below the value's size. It is -127 for 0 and for subnormal numbers.
PS_FUNCTION int exponent_of(float value) {
  return static_cast<int>(__builtin_bit_cast(unsigned, value) >> 23U & 0xffU) - 127;
}

PS_FUNCTION int exponent_of(double value) {
  return static_cast<int>(__builtin_bit_cast(unsigned long long, value) >> 52U & 0x7ffU) - 1023;
}

/// It must be a normal number.
template <class Real>
PS_FUNCTION Real power_of_two(int exponent) {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return __builtin_bit_cast(float, static_cast<unsigned>(exponent + 127) << 23U);
  } else {
    return __builtin_bit_cast(double, static_cast<unsigned long long>(exponent + 1023) << 52U);
  }
}

}  // namespace period_search
