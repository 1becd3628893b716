#pragma once

// Two of fit/gauss.hpp's loops, arranged so that a wave's lanes neither idle nor repeat each other.

#include "fit/gauss.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

/// Down the triangle a panel has ever fewer rows and ever more columns to its left. The lanes that would idle
/// take a share of those.
template <class Number>
PS_FUNCTION void eliminate_earlier_columns(Panel<WaveOf<Number>>& panel, const Number* matrix,
                                           Triangle triangle, const Number* inverse_pivots, int first_column,
                                           int first_row) {
  if (first_column == 0) return;
  const int rows = triangle.size - first_row;
  const int doublings = 4 * rows <= Wave::width ? 2 : 2 * rows <= Wave::width ? 1 : 0;
  const int span = Wave::width >> doublings;
  const int share = (Wave::member() << doublings) / Wave::width;
  const int row = first_row + lesser(Wave::member() & (span - 1), rows - 1);
  if (doublings > 0) panel.change([&](Number entry) { return WaveOf<Number>::keep(entry, span); });

  constexpr int at_once = 2;
  PS_UNROLL_BY(2)
  for (int first = 0; first < first_column; first += at_once << doublings) {
    const int column = first + at_once * share;
    const Number* earlier = matrix + triangle.start(column);
    const Run<Number, at_once> inverses = run_at<at_once>(inverse_pivots + column);
    PS_UNROLL
    for (const Number inverse : inverses.of) {
      panel.subtract(earlier[row] * inverse, earlier + first_column);
      earlier += triangle.stride(column);
    }
  }
  PS_UNROLL_BY(1)
  for (int distance = span; distance < Wave::width; distance *= 2)
    panel.change([&](Number entry) { return entry + shuffle(entry, Wave::member() ^ distance); });
}

/// A lane takes a column, and adds each unknown's product as soon as that is found.
template <class Number>
PS_FUNCTION void substitute_back(WaveOf<Number> /*team*/, const Number* matrix, Triangle triangle,
                                 int unknowns, const Number* inverse_pivots, Number* solution) {
  for (int first = (unknowns - 1) & -Wave::width; first >= 0; first -= Wave::width) {
    const int end = lesser(first + Wave::width, unknowns);
    const int column = lesser(first + Wave::member(), end - 1);
    const Number* entries = matrix + triangle.start(column);
    const Number inverse_pivot = inverse_pivots[column];
    Number rest = entries[unknowns];
    PS_UNROLL_BY(4)
    for (int row = unknowns - 1; row >= end; --row) rest = multiply_add(-entries[row], solution[row], rest);
    PS_UNROLL_BY(4)
    for (int row = end - 1; row >= first; --row) {
      // Above the diagonal an entry means nothing, but by then the lane's own unknown has been found.
      const Number entry = entries[row];
      const Number value = shuffle(renormalised(rest) * inverse_pivot, row - first);
      if (Wave::member() == 0) solution[row] = value;
      rest = multiply_add(-entry, value, rest);
    }
    Wave::sync();
  }
}

}  // namespace period_search::gpu
