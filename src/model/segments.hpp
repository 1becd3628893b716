#pragma once

#include <vector>

#include "model/problem_view.hpp"

namespace period_search {

/// The tasks in which a back end first sums the facets in single precision.
enum class Estimates { none, with_long_curves, also_small_tasks };

/// How a back end sums the normal equations: the storage behind that part of a ProblemView.
struct Segments {
  std::vector<int> starts;  ///< The last is the end of the points.
  std::vector<Curve> curves;
  std::vector<DeferredCurve> deferred;
  int separate_curve_count = 0;
  int spared_point_count = 0;
};

/// For one thread, which sums all the points in their order. Every relative curve is deferred.
[[nodiscard]] Segments one_segment(std::vector<Curve> curves);

/// For a GPU, which deals with a curve on the spot if that lies within one tile.
[[nodiscard]] Segments cut_into_segments(std::vector<Curve> curves, int tile_size, Estimates estimates);

}  // namespace period_search
