#pragma once

// The mathematics is generic in its number type: a double in a GPU thread, a pair of floats
// (fit/paired.hpp), or the CPU's SIMD lanes (cpu/simd/lanes.hpp). Each has + - * and the functions below.

#include "model/portable.hpp"
#include "model/problem_view.hpp"

#ifndef PS_ON_GPU
#include <cmath>
#endif

namespace period_search {

PS_FUNCTION double magnitude(double value) { return fabs(value); }
PS_FUNCTION double exponential(double value) { return exp(value); }
PS_FUNCTION double select(bool condition, double if_true, double if_false) {
  return condition ? if_true : if_false;
}
/// Restores the form that a float pair loses in a sum that cancels.
template <class Number>
PS_FUNCTION Number renormalised(Number value) {
  return value;
}

#ifndef PS_ON_GPU

// A CPU without the fused instruction would call a slow library routine for it.
PS_FUNCTION double multiply_add(double a, double b, double c) { return a * b + c; }
PS_FUNCTION double reciprocal(double value) { return 1 / value; }

#else

PS_FUNCTION double multiply_add(double a, double b, double c) { return fma(a, b, c); }

/// The sign, the exponent and 20 bits of the mantissa. Read as floats they keep their order and NaN stays
/// NaN, so that a comparison need not take a turn in the scarce FP64 units.
PS_FUNCTION float upper_half(double value) {
  return __builtin_bit_cast(float,
                            static_cast<unsigned>(__builtin_bit_cast(unsigned long long, value) >> 32U));
}

PS_FUNCTION double with_upper_half(double value, float half) {
  const unsigned long long upper = __builtin_bit_cast(unsigned, half);
  return __builtin_bit_cast(double,
                            upper << 32U | (__builtin_bit_cast(unsigned long long, value) & 0xffffffffU));
}

PS_FUNCTION bool exceeds(double value, double threshold) { return upper_half(value) > upper_half(threshold); }
PS_FUNCTION unsigned sign_bit(double value) { return __builtin_bit_cast(unsigned, upper_half(value)) >> 31U; }

// For 0, these two clear just the upper half, which leaves less than 10⁻³¹³. NaN has no positive part.
PS_FUNCTION double only_if(bool condition, double value) {
  return with_upper_half(value, condition ? upper_half(value) : 0);
}
PS_FUNCTION double positive_part(double value) { return with_upper_half(value, fmaxf(upper_half(value), 0)); }

/// What a rough reciprocal must be multiplied by: 1 + e + e² for the error e, in two operations.
PS_FUNCTION double reciprocal_correction(double value, double rough) {
  const double half_plus_error = fma(-value, rough, 1.5);
  return fma(half_plus_error, half_plus_error, 0.75);
}

PS_FUNCTION double reciprocal(double value) {
  constexpr double least_normal = 0x1p-1022;
  double rough = vendor::rough_reciprocal(value);
  // The hardware takes a subnormal number for 0, but the largest of them have a finite reciprocal.
  if (fabsf(upper_half(value)) < upper_half(least_normal)) rough = 4 * vendor::rough_reciprocal(4 * value);
  return rough * reciprocal_correction(value, rough);
}

/// 1/|value| + addend. A value of 0 gives no finite result.
PS_FUNCTION double reciprocal_plus(double value, double addend) {
  const double rough = vendor::rough_reciprocal(value);
  return fma(fabs(rough), reciprocal_correction(value, rough), addend);
}

/// Numerator/|value|, or for a value below `floor` something under 3/floor times the numerator.
PS_FUNCTION double bounded_quotient(double numerator, double value, double floor) {
  const double rough =
      vendor::rough_reciprocal(with_upper_half(value, fmaxf(fabsf(upper_half(value)), upper_half(floor))));
  return numerator * rough * reciprocal_correction(fabs(value), rough);
}

// What an estimate needs.
PS_FUNCTION float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
PS_FUNCTION float positive_part(float value) { return fmaxf(value, 0); }
PS_FUNCTION float reciprocal_plus(float value, float addend) {
  return vendor::rough_reciprocal(fabsf(value)) + addend;
}

#endif

/// How a matrix product holds the numbers that it multiplies, and their sums.
template <class Number>
struct Products {
  using Factor = Number;
  using Sum = Number;
};
template <class Number>
using FactorOf = typename Products<Number>::Factor;
template <class Number>
using SumOf = typename Products<Number>::Sum;

PS_FUNCTION double not_a_number() { return __builtin_bit_cast(double, 0x7ff8000000000000ULL); }

/// The power of two at or below the value's size: dividing by it is exact. 1 for a value with no such power.
PS_FUNCTION double binary_unit(double value) {
  constexpr unsigned long long exponent_bits = 0x7ff0000000000000ULL;
  const unsigned long long exponent = __builtin_bit_cast(unsigned long long, value) & exponent_bits;
  return exponent == 0 || exponent == exponent_bits ? 1 : __builtin_bit_cast(double, exponent);
}

/// Values from an address that is a multiple of 16 bytes, so that a GPU fetches two with one instruction.
template <class Entry, int Count>
struct alignas(16) Run {
  Entry of[Count];
};

template <int Count, class Entry>
PS_FUNCTION const Run<Entry, Count>& run_at(const Entry* first) {
  return *reinterpret_cast<const Run<Entry, Count>*>(first);
}

/// How to hold a Run. Only a copy is fetched in wide pieces on a GPU, while a CPU would really make the copy.
template <class Entry, int Count>
#ifdef PS_ON_GPU
using HeldRun = const Run<Entry, Count>;
#else
using HeldRun = const Run<Entry, Count>&;
#endif

}  // namespace period_search
