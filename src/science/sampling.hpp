#pragma once

#include <cmath>
#include <vector>

#include "formats/workunit.hpp"

namespace period_search {

/// How much a set of lightcurves can tell about a period.
struct Sampling {
  /// Points at separate moments, less the scales of relative curves. Those of little weight count in part.
  double moments = 0;
  /// By how much the errors that neighbouring moments share raise the variance of a difference in χ².
  double inflation = 1;
  double span = 0;         ///< Hours.
  double time_spread = 0;  ///< The weighted standard deviation of the dates, in hours.
  /// The χ² of an asteroid that does not vary with its rotation.
  double variation = 0;

  [[nodiscard]] double degrees_of_freedom(int parameters) const {
    return std::round((moments - parameters) / inflation);
  }
};

/// `period` is in hours, and sets what counts as a moment and as a neighbour.
[[nodiscard]] Sampling sampling_of(const std::vector<Lightcurve>& curves, double period);

/// A guess for where the lightcurves are not at hand: points that lie evenly over `span` hours.
[[nodiscard]] Sampling even_sampling(int points, double span, double period);

}  // namespace period_search
