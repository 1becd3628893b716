#pragma once

// The derivatives of the closure vector. Its three components take the place of a vector's points.

#include "cpu/fitter.hpp"
#include "cpu/simd/shape_columns.hpp"
#include "cpu/simd/team.hpp"
#include "fit/areas.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

/// The lanes beyond the third read on into the next terms, and are never looked at.
struct ClosureTerms {
  const double* first;
  PS_FUNCTION Lanes operator()(std::ptrdiff_t facet, int symmetry) const {
    return Lanes::load(first + 3 * (facet * symmetry_count + symmetry));
  }
};

/// With only two lanes, the third component has columns of its own, `spacing` further on.
struct ClosureColumns {
  const Lanes* columns;
  int spacing;
  const Pose& pose;

  PS_FUNCTION Vector<double> operator()(int column) const {
    // g_0 scales all areas alike.
    if (column == 0) {
      const auto& [x, y, z] = pose.closure;
      return {x / pose.area_unit, y / pose.area_unit, z / pose.area_unit};
    }
    return {entry(column, 0), entry(column, 1), entry(column, 2)};
  }
  [[nodiscard]] PS_FUNCTION double entry(int column, int component) const {
    const Lanes* lanes = columns + component / Lanes::width * spacing + column;
    return reinterpret_cast<const double*>(lanes)[component % Lanes::width];
  }
};

inline void store_closure_rows(const Workbench& bench) {
  const ProblemView& problem = *bench.problem;
  const auto* terms =
      reinterpret_cast<const double*>(store_closure_terms<Team>(problem, bench.fit, bench.scratch));
  Lanes* columns = reinterpret_cast<Lanes*>(bench.scratch + judging_scratch_size(problem)) + 1;
  const int spacing = problem.coefficient_count + 1;
  for (int component = 0; component < 3; component += Lanes::width) {
    const ShapeColumns<ClosureTerms> shape{.basis = *bench.basis,
                                           .terms = {terms + component},
                                           .factor = Lanes(1.0),
                                           .columns = columns + component / Lanes::width * spacing};
    shape.fill();
  }
  weigh_closure_rows<Team>(problem, bench.fit, ClosureColumns{columns, spacing, *bench.fit.pose});
}

}  // namespace period_search::cpu::HWY_NAMESPACE
