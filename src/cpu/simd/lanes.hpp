#pragma once

// Highway's vectors as number types. This folder's headers belong between HWY_BEFORE_NAMESPACE and
// HWY_AFTER_NAMESPACE.

#include <hwy/highway.h>

#include <numbers>

#include "fit/symmetry.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;
using Tag = simd::CappedTag<double, padding>;

inline constexpr int vector_registers = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 16 : 32;

template <class Entry>
struct LanesOf {
  using EntryTag = simd::Repartition<Entry, Tag>;
  using Values = simd::Vec<EntryTag>;
  static constexpr int width = HWY_MAX_LANES_D(EntryTag);  // GCC 13 cannot call MaxLanes here.

  /// The compiler's own type. On Arm, Highway's wrapper of it would leave `Lanes{}` uninitialised.
  decltype(Values::raw) raw;

  LanesOf() = default;
  PS_FUNCTION explicit LanesOf(Values vector) : raw(vector.raw) {}
  PS_FUNCTION explicit LanesOf(Entry value) : LanesOf(simd::Set(EntryTag{}, value)) {}
  [[nodiscard]] PS_FUNCTION Values values() const { return Values{raw}; }
  PS_FUNCTION static LanesOf load(const Entry* at) { return LanesOf(simd::LoadU(EntryTag{}, at)); }
  PS_FUNCTION void store(Entry* at) const { simd::StoreU(values(), EntryTag{}, at); }
};

using Lanes = LanesOf<double>;
/// Twice as many, for an estimate. Nothing that a fit keeps may come from them.
using RoughLanes = LanesOf<float>;

/// A negation waits for the operation that it can melt into.
template <class Number>
struct Negated {
  Number number;
};

template <class Entry>
PS_FUNCTION LanesOf<Entry> operator+(LanesOf<Entry> a, LanesOf<Entry> b) {
  return LanesOf<Entry>(simd::Add(a.values(), b.values()));
}
template <class Entry>
PS_FUNCTION LanesOf<Entry> operator-(LanesOf<Entry> a, LanesOf<Entry> b) {
  return LanesOf<Entry>(simd::Sub(a.values(), b.values()));
}
template <class Entry>
PS_FUNCTION LanesOf<Entry> operator*(LanesOf<Entry> a, LanesOf<Entry> b) {
  return LanesOf<Entry>(simd::Mul(a.values(), b.values()));
}
template <class Entry>
PS_FUNCTION Negated<LanesOf<Entry>> operator-(LanesOf<Entry> a) {
  return {a};
}
PS_FUNCTION Negated<Lanes> operator*(Negated<Lanes> a, Lanes b) { return {a.number * b}; }

template <class Entry>
PS_FUNCTION LanesOf<Entry> multiply_add(LanesOf<Entry> a, LanesOf<Entry> b, LanesOf<Entry> c) {
  return LanesOf<Entry>(simd::MulAdd(a.values(), b.values(), c.values()));
}
template <class Entry>
PS_FUNCTION LanesOf<Entry> multiply_add(Negated<LanesOf<Entry>> a, LanesOf<Entry> b, LanesOf<Entry> c) {
  return LanesOf<Entry>(simd::NegMulAdd(a.number.values(), b.values(), c.values()));
}
PS_FUNCTION Lanes multiply_add(Lanes a, Lanes b, Negated<Lanes> c) {
  return Lanes(simd::MulSub(a.values(), b.values(), c.number.values()));
}

/// Before AVX-512 the multipliers are the bottleneck, and many CPUs have adders beside them.
inline constexpr bool fuses_both_signs = vector_registers > 16;

template <class Entry>
PS_FUNCTION BothSigns<LanesOf<Entry>> add_both_signs(LanesOf<Entry> a, LanesOf<Entry> b, LanesOf<Entry> c) {
  if constexpr (fuses_both_signs) {
    return {multiply_add(a, b, c), multiply_add(-a, b, c)};
  } else {
    const LanesOf<Entry> product = a * b;
    return {c + product, c - product};
  }
}

template <class Entry>
PS_FUNCTION LanesOf<Entry> magnitude(LanesOf<Entry> a) {
  return LanesOf<Entry>(simd::Abs(a.values()));
}
/// NaN gives the floor, on x86 because it is the first operand.
template <class Entry>
PS_FUNCTION LanesOf<Entry> at_least(LanesOf<Entry> a, double floor) {
  return LanesOf<Entry>(simd::Max(a.values(), LanesOf<Entry>(static_cast<Entry>(floor)).values()));
}
template <class Entry>
PS_FUNCTION LanesOf<Entry> positive_part(LanesOf<Entry> a) {
  return at_least(a, 0);
}
template <class Entry>
PS_FUNCTION LanesOf<Entry> reciprocal(LanesOf<Entry> a) {
  return LanesOf<Entry>(simd::Div(LanesOf<Entry>(1).values(), a.values()));
}
template <class Entry>
PS_FUNCTION LanesOf<Entry> select_by_sign(LanesOf<Entry> sign, LanesOf<Entry> if_negative,
                                          LanesOf<Entry> otherwise) {
  return LanesOf<Entry>(simd::IfNegativeThenElse(sign.values(), if_negative.values(), otherwise.values()));
}

PS_FUNCTION simd::Mask<Tag> exceeds(Lanes a, double threshold) {
  return simd::Gt(a.values(), Lanes(threshold).values());
}
PS_FUNCTION Lanes select(simd::Mask<Tag> condition, Lanes if_true, Lanes if_false) {
  return Lanes(simd::IfThenElse(condition, if_true.values(), if_false.values()));
}
PS_FUNCTION Lanes only_if(simd::Mask<Tag> condition, Lanes a) {
  return Lanes(simd::IfThenElseZero(condition, a.values()));
}

/// Taylor's series for cosh(x) if N = 0, and for sinh(x)/x if N = 1. It omits under 2⁻⁵⁷ for |x| ≤ ln(2)/2.
template <int N>
PS_FUNCTION Lanes hyperbolic_series(Lanes square, double coefficient = 1) {
  if constexpr (N >= 12) {
    return Lanes(coefficient);
  } else {
    return multiply_add(hyperbolic_series<N + 2>(square, coefficient / ((N + 1) * (N + 2))), square,
                        Lanes(coefficient));
  }
}

/// Highway's is slower, and gives neither infinity nor NaN, which a wild trial needs.
PS_FUNCTION Lanes exponential(Lanes a) {
  // Cut in two so that the first product is exact, even where it is not fused.
  constexpr double log_two_high = 0x1.62e42feep-1;
  constexpr double log_two_low = 0x1.a39ef35793c76p-33;
  // It rounds to a whole number, and leaves the exponent of that power of two in the lowest bits.
  constexpr double rounder = 0x1.8p52 + 1023;
  const Lanes rounded = multiply_add(a, Lanes(std::numbers::log2e), Lanes(rounder));
  const Lanes doublings = rounded - Lanes(rounder);
  const Lanes rest =
      multiply_add(doublings, Lanes(-log_two_low), multiply_add(doublings, Lanes(-log_two_high), a));
  const Lanes square = rest * rest;
  const Lanes series = multiply_add(hyperbolic_series<1>(square), rest, hyperbolic_series<0>(square));
  const auto bits = simd::BitCast(simd::RebindToUnsigned<Tag>{}, rounded.values());
  const Lanes power(simd::BitCast(Tag{}, simd::ShiftLeft<52>(bits)));

  constexpr double largest_argument = 708;
  const Lanes extreme = select(simd::Lt(a.values(), simd::Zero(Tag{})), Lanes{}, a + Lanes(HUGE_VAL));
  return select(simd::Le(magnitude(a).values(), Lanes(largest_argument).values()), series * power, extreme);
}

/// From as many vectors of doubles as fill it.
template <class Number>
PS_FUNCTION Number joined(Lanes lower, Lanes upper) {
  if constexpr (Number::width == Lanes::width) {
    return lower;
  } else {
    const simd::Rebind<float, Tag> half;
    return Number(simd::Combine(typename Number::EntryTag{}, simd::DemoteTo(half, upper.values()),
                                simd::DemoteTo(half, lower.values())));
  }
}

PS_FUNCTION Lanes part_of(Lanes lanes, int /*part*/) { return lanes; }
PS_FUNCTION Lanes part_of(RoughLanes lanes, int part) {
  return Lanes(part == 0 ? simd::PromoteLowerTo(Tag{}, lanes.values())
                         : simd::PromoteUpperTo(Tag{}, lanes.values()));
}

}  // namespace period_search::cpu::HWY_NAMESPACE
