#pragma once

#include "fit/symmetry.hpp"

namespace period_search {

/// The slots of each symmetry in one pass over the facets (see SlottedBasis). Degree 6 fills them exactly.
PS_FUNCTION constexpr int shape_slots(int symmetry) {
  if (symmetry == 0) return 10;
  return symmetry == symmetry_count - 1 ? 3 : 6;
}

PS_FUNCTION constexpr int first_shape_slot(int symmetry) {
  int slot = 0;
  for (int earlier = 0; earlier < symmetry; ++earlier) slot += shape_slots(earlier);
  return slot;
}

inline constexpr int shape_slot_count = 49;
/// One more, so that every facet's values are aligned.
inline constexpr int shape_slot_stride = 50;

/// Adds an octant facet to the shape derivatives of the symmetries from `First` up to `End`.
template <int First, int End, class Number, class Entry>
PS_FUNCTION void add_shape_derivatives(Number (&sums)[shape_slot_count], const Folded<Number>& terms,
                                       const Entry* basis) {
  if constexpr (First < End) {
    constexpr int first = first_shape_slot(First);
    constexpr int end = first_shape_slot(First + 1);
    PS_UNROLL
    for (int slot = first; slot < end; ++slot) {
      sums[slot] = multiply_add(Number(basis[slot]), terms.of[First], sums[slot]);
    }
    add_shape_derivatives<First + 1, End>(sums, terms, basis);
  }
}

}  // namespace period_search
