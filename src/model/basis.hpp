#pragma once

#include <array>
#include <vector>

#include "model/mesh.hpp"

namespace period_search {

/// One spherical harmonic, on the facets of the first octant.
struct BasisFunction {
  int symmetry = 0;
  std::vector<double> values;
};

/// In the order of the shape coefficients.
[[nodiscard]] std::vector<BasisFunction> make_basis(int degree, int order, const std::vector<Facet>& facets);

/// How many functions of each symmetry one pass over the facets can sum.
using SlotCounts = std::array<int, symmetry_count>;

/// The basis dealt into slots, symmetry after symmetry, so that a kernel knows each slot's symmetry when it
/// is compiled. A basis with more functions than slots takes several passes.
struct SlottedBasis {
  int pass_count = 0;
  std::vector<double> values;  ///< [pass][facet][slot]; 0 in an unused slot.
  std::vector<int> columns;    ///< [pass][slot]: the coefficient, or -1.
};

/// `facet_count` may add facets, and `slot_count` slots, that stay unused.
[[nodiscard]] SlottedBasis deal_into_slots(const std::vector<BasisFunction>& basis, const SlotCounts& slots,
                                           int facet_count, int slot_count);

}  // namespace period_search
