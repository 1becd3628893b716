#pragma once

// Highway's vectors as number types. This folder's headers belong between HWY_BEFORE_NAMESPACE and
// HWY_AFTER_NAMESPACE.

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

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

/// The multipliers are the bottleneck, and many CPUs have adders beside them.
template <class Entry>
PS_FUNCTION BothSigns<LanesOf<Entry>> add_both_signs(LanesOf<Entry> a, LanesOf<Entry> b, LanesOf<Entry> c) {
  const LanesOf<Entry> product = a * b;
  return {c + product, c - product};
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

/// Highway's gives neither infinity nor NaN, and a wild trial needs both.
PS_FUNCTION Lanes exponential(Lanes a) {
  constexpr double largest_argument = 706;
  return select(simd::Le(a.values(), Lanes(largest_argument).values()), Lanes(simd::Exp(Tag{}, a.values())),
                a * Lanes(HUGE_VAL));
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
