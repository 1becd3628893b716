#pragma once

// A point's derivatives by the shape: the product of its folded terms and the basis.

#include "fit/fixed_point.hpp"
#include "fit/symmetry.hpp"
#include "gpu/kernel_arguments.hpp"

namespace period_search::gpu {

PS_FUNCTION constexpr int symmetry_of_slot(int slot) {
  int symmetry = 0;
  while (slot >= first_shape_slot(symmetry + 1)) ++symmetry;
  return symmetry;
}

/// Adds an octant facet to the slots from `Slot` on.
template <int Slot = 0, class Sum, class Term, class Factor>
PS_FUNCTION void add_shape_derivatives(Sum (&sums)[shape_slot_count], const Folded<Term>& terms,
                                       const FacetBasis<Factor>& basis,
                                       Run<Factor, FacetBasis<Factor>::run_length> run = {}) {
  if constexpr (Slot < shape_slot_count) {
    constexpr int length = FacetBasis<Factor>::run_length;
    constexpr int symmetry = symmetry_of_slot(Slot);
    // The first loads may start during the work on the facet, and then four runs at a time.
    if constexpr (Slot % 16 == 8) vendor::keep_order();
    if constexpr (Slot % length == 0) run = basis.runs[Slot / length];
    sums[Slot] = multiply_add(run.of[Slot % length], Factor(terms.of[symmetry]), sums[Slot]);
    add_shape_derivatives<Slot + 1>(sums, terms, basis, run);
  }
}

}  // namespace period_search::gpu
