#pragma once

#include <vector>

#include "formats/workunit.hpp"
#include "model/problem_view.hpp"

namespace period_search {

/// No back end takes more points than this at a time. The arrays are padded to a multiple of it.
inline constexpr int largest_tile = 128;

/// The storage behind PointArrays.
struct PointTables {
  std::vector<double> time;
  Vector<std::vector<double>> earth;
  Vector<std::vector<double>> sun;
  std::vector<double> phase_angle;
  std::vector<double> multiplicity;
  std::vector<double> root_multiplicity;
  std::vector<double> root_weight;
  std::vector<double> observed;
  std::vector<int> curve;

  std::vector<Curve> curves;  ///< The longest first.
  int long_curve_count = 0;
  /// For each row of each of the workunit's curves, its distinct point. A curve of weight 0 has none.
  std::vector<std::vector<int>> points_of_rows;
};

[[nodiscard]] double phase_angle(const Observation& point);
[[nodiscard]] double mean_brightness(const Lightcurve& curve);

/// Merges a curve's repeated rows, and leaves out curves of weight 0.
[[nodiscard]] PointTables tabulate_points(const Workunit& workunit);

}  // namespace period_search
