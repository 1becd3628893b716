#pragma once

// The CPU's ways to 1/|μ + μ0|. Both divide as early as they can, since a division takes long to arrive.

#include "cpu/simd/lanes.hpp"

namespace period_search {

#if HWY_ARCH_ARM || HWY_TARGET <= HWY_AVX3

/// The divider is the bottleneck of Arm's smaller cores, and of Intel's with 512 bits. So two pairs share a
/// division: 1/a = b/(ab).
template <class Entry>
class Reciprocals<cpu::HWY_NAMESPACE::LanesOf<Entry>> {
  using Lanes = cpu::HWY_NAMESPACE::LanesOf<Entry>;

 public:
  Reciprocals() = default;
  PS_FUNCTION explicit Reciprocals(const Pairs<Lanes>& values) {
    PS_UNROLL
    for (int pair = 0; pair < pair_count; ++pair) sizes_[pair] = bounded_size(values.of[pair]);
    PS_UNROLL
    for (int pair = 0; pair < pair_count; pair += 2) {
      shared_[pair / 2] = Lanes(1) / (sizes_[pair] * sizes_[pair + 1]);
    }
  }

  [[nodiscard]] PS_FUNCTION Lanes plus(int pair, Lanes addend) const {
    return multiply_add(shared_[pair / 2], sizes_[pair ^ 1], addend);
  }
  [[nodiscard]] PS_FUNCTION Lanes times(int pair, Lanes factor) const {
    return factor * sizes_[pair ^ 1] * shared_[pair / 2];
  }

 private:
  PS_FUNCTION static Lanes bounded_size(Lanes value) {
#if HWY_ARCH_ARM
    return at_least(magnitude(value), least_divisor);
#else
    // One instruction, for which Highway has no name.
    constexpr int greater_size_without_sign = 0b1011;
    const Lanes floor(static_cast<Entry>(least_divisor));
    if constexpr (sizeof(Entry) == sizeof(double)) {
      value.raw = _mm512_range_pd(value.raw, floor.raw, greater_size_without_sign);
    } else {
      value.raw = _mm512_range_ps(value.raw, floor.raw, greater_size_without_sign);
    }
    return value;
#endif
  }

  Lanes sizes_[pair_count];
  Lanes shared_[pair_count / 2];
};

namespace cpu::HWY_NAMESPACE {

PS_FUNCTION Pairs<Lanes> quotients(const Pairs<Lanes>& numerators, const Pairs<Lanes>& values) {
  const Reciprocals<Lanes> reciprocals(values);
  Pairs<Lanes> results;
  PS_UNROLL
  for (int pair = 0; pair < pair_count; ++pair)
    results.of[pair] = reciprocals.times(pair, numerators.of[pair]);
  return results;
}

}  // namespace cpu::HWY_NAMESPACE

#else

template <class Entry>
class Reciprocals<cpu::HWY_NAMESPACE::LanesOf<Entry>> {
  using Lanes = cpu::HWY_NAMESPACE::LanesOf<Entry>;

 public:
  Reciprocals() = default;
  PS_FUNCTION explicit Reciprocals(const Pairs<Lanes>& values) {
    PS_UNROLL
    for (int pair = 0; pair < pair_count; ++pair) reciprocals_[pair] = Lanes(1) / magnitude(values.of[pair]);
  }

  [[nodiscard]] PS_FUNCTION Lanes plus(int pair, Lanes addend) const { return reciprocals_[pair] + addend; }

 private:
  Lanes reciprocals_[pair_count];
};

namespace cpu::HWY_NAMESPACE {

PS_FUNCTION Lanes bounded_quotient(Lanes numerator, Lanes value, double floor) {
  return numerator / at_least(magnitude(value), floor);
}

}  // namespace cpu::HWY_NAMESPACE

#endif

}  // namespace period_search
