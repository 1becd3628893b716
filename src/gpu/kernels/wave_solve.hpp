#pragma once

// Two of fit/gauss.hpp's loops, arranged so that a wave's lanes neither idle nor repeat each other.

#include "fit/gauss.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

/// Down the triangle a panel has ever fewer rows and ever more columns to its left. The lanes that would idle
/// take a share of those.
class PanelLanes {
 public:
  PS_FUNCTION PanelLanes(Triangle triangle, int first_column, int first_row)
      : triangle_(triangle),
        first_column_(first_column),
        doublings_(first_column == 0 ? 0 : doublings_to_share(triangle.size - first_row, Wave::width)),
        row_(lesser(first_row + (lane() & (span() - 1)), triangle.size - 1)) {}

  /// The lanes of one share.
  [[nodiscard]] PS_FUNCTION int span() const { return Wave::width >> doublings_; }
  [[nodiscard]] PS_FUNCTION int row() const { return row_; }

  /// Each lane gets the numbers and the entries of its share of them.
  template <class Entry, class Action>
  PS_FUNCTION void for_each_earlier_column(const Entry* matrix, Action action) const {
    constexpr int at_once = 2;
    const int own = at_once * ((lane() << doublings_) / Wave::width);
    PS_UNROLL_BY(1)
    for (int block = 0; block < first_column_; block += padding) {
      const int stride = triangle_.stride(block);
      const Entry* entries = matrix + triangle_.start(block) + own * stride;
      // Doubles may lie in global memory, and need more loads under way.
      [[maybe_unused]] constexpr int unrolled = __is_same(Entry, double) ? 2 : 1;
      PS_UNROLL_BY(unrolled)
      for (int first = 0; first < padding;
           first += at_once << doublings_, entries += (at_once << doublings_) * stride) {
        PS_UNROLL
        for (int step = 0; step < at_once; ++step)
          action(block + own + first + step, entries + step * stride);
      }
    }
  }

  /// `add_from(lane)` must add that lane's sums to its own.
  template <class Addition>
  PS_FUNCTION void add_up(Addition add_from) const {
    PS_UNROLL_BY(1)
    for (int distance = span(); distance < Wave::width; distance *= 2) add_from(lane() ^ distance);
  }

 private:
  Triangle triangle_;
  int first_column_;
  int doublings_;
  int row_;
};

PS_FUNCTION void eliminate_earlier_columns(Panel<Wave>& panel, const double* matrix, Triangle triangle,
                                           const double* inverse_pivots, int first_column, int first_row) {
  const PanelLanes lanes(triangle, first_column, first_row);
  if (lanes.span() < Wave::width) panel.change([&](double entry) { return Wave::keep(entry, lanes.span()); });
  lanes.for_each_earlier_column(matrix, [&](int column, const double* earlier) {
    panel.subtract(earlier[lanes.row()] * inverse_pivots[column], earlier + first_column);
  });
  lanes.add_up([&](int other) { panel.change([&](double entry) { return entry + shuffle(entry, other); }); });
}

/// A lane takes a column, and adds each unknown's product as soon as that is found.
template <class Entry, class Number>
PS_FUNCTION void substitute_by_columns(const Entry* matrix, Triangle triangle, int unknowns,
                                       const Number* inverse_pivots, Number* solution) {
  for (int first = (unknowns - 1) & -Wave::width; first >= 0; first -= Wave::width) {
    const int end = lesser(first + Wave::width, unknowns);
    const int column = lesser(first + Wave::member(), end - 1);
    const Entry* entries = matrix + triangle.start(column);
    const Number inverse_pivot = inverse_pivots[column];
    auto rest = static_cast<Number>(entries[unknowns]);
    PS_UNROLL_BY(4)
    for (int row = unknowns - 1; row >= end; --row)
      rest = multiply_add(-static_cast<Number>(entries[row]), solution[row], rest);
    rest = renormalised(rest) * inverse_pivot;
    // Were it stored within the loop, each entry's load would wait for that.
    Number own = rest;
    PS_UNROLL_BY(4)
    for (int row = end - 1; row >= first; --row) {
      // Above the diagonal an entry means nothing, but by then the lane's own unknown has been found.
      const Number entry = static_cast<Number>(entries[row]) * inverse_pivot;
      const Number value = shuffle(rest, row - first);
      own = select(row == column, value, own);
      rest = multiply_add(-entry, value, rest);
    }
    if (first + Wave::member() < end) solution[column] = own;
    Wave::sync();
  }
}

PS_FUNCTION void substitute_back(Wave /*team*/, const double* matrix, Triangle triangle, int unknowns,
                                 const double* inverse_pivots, double* solution) {
  substitute_by_columns(matrix, triangle, unknowns, inverse_pivots, solution);
}

}  // namespace period_search::gpu
