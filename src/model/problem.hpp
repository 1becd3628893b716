#pragma once

#include <memory>
#include <vector>

#include "formats/period_grid.hpp"
#include "formats/workunit.hpp"
#include "model/parameters.hpp"

namespace period_search {

struct ProblemTables;

/// All that the fits of one workunit share. It never changes, and is cheap to copy.
class Problem {
 public:
  /// Throws InputError if the mesh is too coarse for the degree.
  explicit Problem(const Workunit& workunit);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const PeriodGrid& grid() const { return grid_; }
  [[nodiscard]] int line_count() const { return static_cast<int>(grid_.line_count); }
  /// N, with every repeated row counted.
  [[nodiscard]] int point_count() const;
  [[nodiscard]] int coefficient_count() const;
  [[nodiscard]] int parameter_count() const { return coefficient_count() + global_count; }
  /// The indices of the parameters that a fit changes, in rising order.
  [[nodiscard]] std::vector<int> free_parameters() const;
  /// K², which relates the header's convexity weight to the one that the fits use.
  [[nodiscard]] double squared_scale() const { return squared_scale_; }
  [[nodiscard]] std::vector<double> start_parameters(int line, int pole) const;

  /// The arrays that a back end computes from.
  [[nodiscard]] const ProblemTables& tables() const { return *tables_; }

 private:
  Settings settings_;
  PeriodGrid grid_;
  double squared_scale_ = 0;
  std::shared_ptr<const ProblemTables> tables_;
};

}  // namespace period_search
