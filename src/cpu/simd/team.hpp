#pragma once

// One thread with its SIMD lanes, as the Team of fit/team.hpp.

#include "cpu/simd/abreast.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

/// Its panels fill eight vectors whatever their width. Fewer sums would not keep the CPU busy.
struct PanelTeam {
  using Entry = double;
  using Real = Abreast<padding / Lanes::width>;
  static constexpr int width = padding;
  static constexpr int panel_columns = Lanes::width;

  PS_FUNCTION static Real load(const double* at, int /*count*/) { return Real::load(at); }
  PS_FUNCTION static void store(double* at, const Real& values, int /*count*/) { values.store(at); }
  PS_FUNCTION static int member() { return 0; }
  PS_FUNCTION static void sync() {}
};

struct Team {
  using Real = Lanes;
  static constexpr int width = Lanes::width;
  static constexpr int members = 1;
  static constexpr int loads_at_once = 1;
  using ForPanels = PanelTeam;

  PS_FUNCTION static Lanes load(const double* at, int /*count*/) { return Lanes::load(at); }
  PS_FUNCTION static void store(double* at, Lanes lanes, int /*count*/) { lanes.store(at); }
  PS_FUNCTION static Lanes keep(Lanes lanes, int count) {
    return Lanes(simd::IfThenElseZero(simd::FirstN(Tag{}, lesser(count, width)), lanes.values()));
  }
  PS_FUNCTION static double sum(Lanes lanes) { return simd::ReduceSum(Tag{}, lanes.values()); }

  /// Each step halves the number of vectors, so that no lane adds in vain.
  template <int Count>
  PS_FUNCTION static void sum_each(const Lanes (&lanes)[Count], double (&sums)[Count]) {
    static_assert(Count % width == 0);
    PS_UNROLL
    for (int first = 0; first < Count; first += width) sums_of<width>(lanes + first).store(sums + first);
  }

  PS_FUNCTION static int member() { return 0; }
  PS_FUNCTION static double sum_over_members(double value) { return value; }
  PS_FUNCTION static void sync() {}

 private:
  /// `Count` runs of lanes, each with the partial sums of one vector.
  template <int Count>
  PS_FUNCTION static Lanes sums_of(const Lanes* lanes) {
    if constexpr (Count == 1) {
      return *lanes;
    } else {
      const auto lower = sums_of<Count / 2>(lanes).values();
      const auto upper = sums_of<Count / 2>(lanes + Count / 2).values();
      return Lanes(simd::Add(simd::ConcatEven(Tag{}, upper, lower), simd::ConcatOdd(Tag{}, upper, lower)));
    }
  }
};

}  // namespace period_search::cpu::HWY_NAMESPACE
