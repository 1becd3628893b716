#pragma once

// The search's shape has so many coefficients that it can mimic half or double the period, or make up for a
// slip of half a turn. A simple shape seldom can, so it tells such rivals apart.

#include <optional>
#include <span>
#include <vector>

#include "formats/result.hpp"
#include "formats/workunit.hpp"
#include "science/sampling.hpp"

namespace period_search {

/// What the search left open.
struct Contest {
  std::span<const ResultLine> fits;  ///< All of the search's, by rising period.
  std::span<const ResultLine> minima;
  double resolution = 0;
  double threshold = 0;
  int degrees_of_freedom = 0;
  Sampling sampling;
  std::optional<double> k;
};

struct SecondLook {
  std::vector<ResultLine> fits;  ///< Of the simple shape, by rising period. Empty if no look was taken.
  /// The search's own fit at the one period that stands out in these, if any does.
  std::optional<ResultLine> winner;

  /// The simple shape's lowest χ² within `reach` of the fit. NaN if none of its fits ended there.
  [[nodiscard]] double chi_square_near(const ResultLine& fit, double reach) const;
};

/// Refits the contenders with a shape of degree 2, which is nearly an ellipsoid, unless the workunit's own is
/// that simple. It runs on the CPU, so that the verdict does not depend on which device searched. 0 threads
/// are one a core.
[[nodiscard]] SecondLook take_second_look(Workunit workunit, const Contest& contest, int threads);

}  // namespace period_search
