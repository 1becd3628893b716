#pragma once

// The work that is not per point is written for a Team: a GPU's wave, or one CPU thread with its SIMD lanes.
//
//   Real, width          A value in each of `width` lanes.
//   load(at, count)      Lane i gets at[i]. Lanes from `count` on get anything: a CPU may read the padding.
//   loads_at_once        How many loads are worth having under way. If above 1, `count` may be 0 or less.
//   store(at, v, count)  The reverse of `load`. `count` is a multiple of `padding`.
//   keep(v, count)       0 in the lanes from `count` on.
//   sum(v)               Over the lanes, in a fixed order.
//   sum_each(vs, sums)   The same for several values at once. Only a CPU needs it.
//   member(), members    The threads, for scalar loops: a wave's lanes, or 0 and 1.
//   sum_over_members(x)  Over those threads.
//   greatest_over_members(x)  The greatest of their sizes, good to 20 bits. A CPU leaves it to `Solo`.
//   sync()               Lets each thread see what the others wrote.
//   try_to_fetch(to, from, count)  Copies and synchronises, if a wave can do so without its registers.
//   ForPanels            The team for the solve's panels: `padding` lanes or more, by `panel_columns`.
//   ForPanels::Entry     What one of its lanes is in memory.

#include "fit/arithmetic.hpp"

namespace period_search {

/// A team of one lane.
struct Solo {
  using Real = double;
  static constexpr int width = 1;
  static constexpr int members = 1;
  static constexpr int loads_at_once = 4;

  PS_FUNCTION static double load(const double* at, int count) { return at[lesser(0, count - 1)]; }
  PS_FUNCTION static double keep(double value, int count) { return count > 0 ? value : 0; }
  PS_FUNCTION static double sum(double value) { return value; }
  PS_FUNCTION static int member() { return 0; }
  PS_FUNCTION static void sync() {}
  PS_FUNCTION static double greatest_over_members(double size) { return size; }
};

}  // namespace period_search
