#pragma once

// The CPU's ways to divide by μ + μ0. All divide as early as they can, since a division takes long to
// arrive.

#include "cpu/simd/lanes.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

/// Two pairs share a division: 1/a = b/(ab).
template <class Entry>
class SharedReciprocals {
  using Number = LanesOf<Entry>;

 public:
  SharedReciprocals() = default;
  PS_FUNCTION explicit SharedReciprocals(const Pairs<Number>& values) {
    PS_UNROLL
    for (int pair = 0; pair < pair_count; ++pair) sizes_[pair] = bounded_size(values.of[pair]);
    PS_UNROLL
    for (int pair = 0; pair < pair_count; pair += 2) {
      shared_[pair / 2] = reciprocal(sizes_[pair] * sizes_[pair + 1]);
    }
  }

  [[nodiscard]] PS_FUNCTION Number plus(int pair, Number addend) const {
    return multiply_add(shared_[pair / 2], sizes_[pair ^ 1], addend);
  }

 private:
  PS_FUNCTION static Number bounded_size(Number value) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    // One instruction, for which Highway has no name.
    constexpr int greater_size_without_sign = 0b1011;
    const Number floor(static_cast<Entry>(least_divisor));
    if constexpr (sizeof(Entry) == sizeof(double)) {
      value.raw = _mm512_range_pd(value.raw, floor.raw, greater_size_without_sign);
    } else {
      value.raw = _mm512_range_ps(value.raw, floor.raw, greater_size_without_sign);
    }
    return value;
#else
    return at_least(magnitude(value), least_divisor);
#endif
  }

  Number sizes_[pair_count];
  Number shared_[pair_count / 2];
};

/// Only for the brightness, which can do without a bound.
template <class Entry>
class SeparateReciprocals {
  using Number = LanesOf<Entry>;

 public:
  SeparateReciprocals() = default;
  PS_FUNCTION explicit SeparateReciprocals(const Pairs<Number>& values) {
    PS_UNROLL
    for (int pair = 0; pair < pair_count; ++pair) reciprocals_[pair] = reciprocal(magnitude(values.of[pair]));
  }

  [[nodiscard]] PS_FUNCTION Number plus(int pair, Number addend) const { return reciprocals_[pair] + addend; }

 private:
  Number reciprocals_[pair_count];
};

/// It changes no value that counts, and keeps a quotient finite for 0.
PS_FUNCTION Lanes nudged(Lanes value) { return value + Lanes(1e-40); }

/// Sets the last bit of x. Its product with a normal's then has more bits than a double, so that no fused sum
/// cancels to 0, and no cosine needs a nudge of its own.
PS_FUNCTION Vector<Lanes> off_the_limb(const Vector<Lanes>& direction) {
  if constexpr (fuses_both_signs) {
    const auto last_bit = simd::BitCast(Tag{}, simd::Set(simd::RebindToUnsigned<Tag>{}, 1));
    return {Lanes(simd::Or(nudged(direction.x).values(), last_bit)), direction.y, direction.z};
  } else {
    return direction;
  }
}

/// These keep the values' signs, which spares two operations a pair. Two pairs share a division. The values
/// must be cosines to a direction that is `off_the_limb`.
PS_FUNCTION Pairs<Lanes> quotients(const Pairs<Lanes>& numerators, const Pairs<Lanes>& values) {
  Pairs<Lanes> results;
  PS_UNROLL
  for (int pair = 0; pair < pair_count; pair += 2) {
    const Lanes first = fuses_both_signs ? values.of[pair] : nudged(values.of[pair]);
    const Lanes second = fuses_both_signs ? values.of[pair + 1] : nudged(values.of[pair + 1]);
    const Lanes shared = reciprocal(first * second);
    results.of[pair] = numerators.of[pair] * second * shared;
    results.of[pair + 1] = numerators.of[pair + 1] * first * shared;
  }
  return results;
}

PS_FUNCTION Lanes weight_for_ratio(Lanes weight) { return weight; }

/// The divider is the bottleneck of Arm's smaller cores, and of Intel's with 512 bits.
template <class Entry>
using BrightnessReciprocals =
    std::conditional_t<(vector_registers > 16), SharedReciprocals<Entry>, SeparateReciprocals<Entry>>;

}  // namespace period_search::cpu::HWY_NAMESPACE

namespace period_search {

template <class Entry>
class Reciprocals<cpu::HWY_NAMESPACE::LanesOf<Entry>>
    : public cpu::HWY_NAMESPACE::BrightnessReciprocals<Entry> {
  using Base = cpu::HWY_NAMESPACE::BrightnessReciprocals<Entry>;

 public:
  Reciprocals() = default;
  PS_FUNCTION explicit Reciprocals(const Pairs<cpu::HWY_NAMESPACE::LanesOf<Entry>>& values) : Base(values) {}
};

}  // namespace period_search
