#pragma once

#include <vector>

#include "fit/backend.hpp"
#include "formats/result_line.hpp"

namespace period_search {

/// The best of the fits that it is offered. It keeps its storage from line to line.
struct Winner {
  FitTask task;
  double rms = failed_rms;
  double dark_area = 0;
  std::vector<double> parameters;

  /// The lowest rms wins, the earliest on a tie, and NaN never.
  void offer(const FitResult& fit);
  void clear() { rms = failed_rms; }
  [[nodiscard]] bool exists() const { return rms < failed_rms; }
  [[nodiscard]] ResultLine result_line(int point_count) const;
};

}  // namespace period_search
