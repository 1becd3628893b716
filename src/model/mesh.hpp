#pragma once

#include <vector>

#include "model/problem_view.hpp"

namespace period_search {

struct Facet {
  Vector<double> normal{};  ///< Outward, of length 1.
  double flat_area = 0;
};

/// The rows² facets of the first octant. The other seven octants are its mirror images.
[[nodiscard]] std::vector<Facet> octant_mesh(int rows);

}  // namespace period_search
