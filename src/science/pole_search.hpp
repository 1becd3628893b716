#pragma once

#include <span>
#include <vector>

#include "science/sky.hpp"
#include "search/runner.hpp"

namespace period_search {

/// Percent. Closing this much changes the lightcurves by about 0.003 of their mean.
inline constexpr double harmless_dark_area = 0.3;

/// Where the fit from the centre of one cell ended.
struct PoleTrial {
  SkyCell start;
  Pole end;
  double chi_square = 0;  ///< Infinite if the fit failed.
};

struct PoleSearch {
  double map_weight = 0;  ///< The convexity weight W of a scan, for all fits from the first shape.
  double final_weight = 0;
  std::vector<PoleTrial> map;
  /// The lowest distinct minima, converged, best first. There is at least one.
  std::vector<Solution> minima;
  /// The lowest χ² at each of some unrelated periods.
  std::vector<double> control_chi_squares;
};

/// At each period, the best fit from a scan's ten poles.
[[nodiscard]] std::vector<Solution> scan_periods(Runner& runner, const Problem& problem,
                                                 std::span<const double> periods, double convexity_weight,
                                                 const Supervisor& supervisor = {});

/// Fits from about `poles` start poles at the workunit's first period. It moves to a period up to two
/// minima away if that divides χ² by more than `margin`. Throws CheckError if no fit succeeds.
[[nodiscard]] PoleSearch search_poles(Runner& runner, const Workunit& workunit, int poles, double margin,
                                      const Supervisor& supervisor);

/// The supervisor of the part of a job between two fractions of it.
[[nodiscard]] Supervisor part_of(Supervisor whole, double from, double to);

}  // namespace period_search
