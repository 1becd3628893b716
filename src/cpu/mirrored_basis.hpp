#pragma once

// Exchanging x and y maps the octant's mesh onto itself. A harmonic of even order at most changes its sign
// under that, so one product serves a facet and its image: with the sum of their terms, or the difference.
// One of odd order turns into its twin, the sine for the cosine, so one value serves both.

#include <array>
#include <vector>

#include "model/basis.hpp"

namespace period_search {
struct ProblemTables;
}

namespace period_search::cpu {

/// Those of the cosines.
inline constexpr std::array odd_order_symmetries{1, 5};
inline constexpr std::array even_order_symmetries{0, 7, 3, 4};

constexpr int twin_symmetry(int symmetry) { return symmetry ^ 3; }

// The slots of one pass, by kind. Degree 6 fills them exactly. The constant function gets none, since its
// product is the plain sum of the terms, which is known already.
/// A kind for each of `odd_order_symmetries`.
inline constexpr SlotCounts odd_order_slots{6, 6};
/// Two kinds for each of `even_order_symmetries`: those that keep their sign, and those that change it.
inline constexpr SlotCounts even_order_slots{5, 4, 2, 1, 4, 2, 4, 2};

constexpr int first_slot(const SlotCounts& slots, int kind) {
  int slot = 0;
  for (int earlier = 0; earlier < kind; ++earlier) slot += slots.at(earlier);
  return slot;
}

struct FacetAndImage {
  int facet = 0;
  int image = 0;  ///< On the diagonal, the facet itself.
};

/// At a facet's image it has the value that the slot's function has at the facet, times `sign`.
struct Twin {
  int column = -1;
  double sign = 0;
};

struct CoupledBasis {
  std::vector<FacetAndImage> couples;
  SlottedBasis slotted;     ///< Over the couples.
  std::vector<Twin> twins;  ///< [pass][slot], for the odd orders.
};

struct MirroredBasis {
  CoupledBasis odd_orders;   ///< With a couple for every facet.
  CoupledBasis even_orders;  ///< With one for a facet and its image together.
};

[[nodiscard]] MirroredBasis mirrored_basis(const ProblemTables& tables);

}  // namespace period_search::cpu
