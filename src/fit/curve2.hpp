#pragma once

// curve2: the normal equations. They are the Gram matrix of the Jacobian's rows, with the residual as one
// more column. It is summed tile by tile, and the quotient rule of the relative curves is applied afterwards.

#include "fit/stored_equations.hpp"

namespace period_search {

/// For a DeferredCurve: Σ sqrt(multiplicity)·row, followed by Σ row[0]·row.
PS_FUNCTION double* curve_sums(const ProblemView& problem, const Fit& fit, int curve, int segment) {
  return &fit.curve_sums[2 * (curve + segment) * problem.padded_column_count];
}

struct ColumnSums {
  double plain = 0;
  double by_brightness = 0;
};

PS_FUNCTION ColumnSums column_sums(const ProblemView& problem, const Fit& fit, int curve, int first_segment,
                                   int last_segment, int column) {
  ColumnSums total;
  for (int segment = first_segment; segment <= last_segment; ++segment) {
    const double* sums = curve_sums(problem, fit, curve, segment);
    total.plain += sums[column];
    total.by_brightness += sums[problem.padded_column_count + column];
  }
  return total;
}

/// Rescaling a curve to its mean turns each row J into J - y·m, with m = ΣJ/Σy. So the Gram matrix loses
/// m·vᵀ + v·mᵀ, with v = ΣyJ - m·Σy²/2. This writes m, and then v.
template <class Team>
PS_FUNCTION void quotient_vectors(const ProblemView& problem, const Fit& fit, int curve, double* vectors) {
  const auto [first, last] = problem.deferred_curves[curve];
  const ColumnSums brightness = column_sums(problem, fit, curve, first, last, 0);
  const double inverse_sum = 1 / brightness.plain;
  for (int column = Team::member(); column < problem.padded_column_count; column += Team::members) {
    const ColumnSums sums = column_sums(problem, fit, curve, first, last, column);
    const double mean = column < problem.residual_column ? sums.plain * inverse_sum : 0;
    vectors[column] = mean;
    vectors[problem.padded_column_count + column] =
        multiply_add(-0.5 * brightness.by_brightness, mean, sums.by_brightness);
  }
}

/// Applies it for one share of the deferred curves. Any segment's matrix will do, since all are added up.
template <class Team, class Equations>
PS_FUNCTION void apply_quotient_rule(const ProblemView& problem, const Fit& fit, int share,
                                     Equations& equations, double* vectors) {
  const Triangle triangle{problem.padded_column_count};
  const int curves_a_sweep = Equations::products_a_sweep(problem) / 2;
  const int end = lesser((share + 1) * problem.deferred_share, problem.deferred_count);
  for (int first = share * problem.deferred_share; first < end; first += curves_a_sweep) {
    const int count = lesser(curves_a_sweep, end - first);
    for (int curve = 0; curve < count; ++curve) {
      quotient_vectors<Team>(problem, fit, first + curve, &vectors[2 * curve * triangle.size]);
    }
    Team::sync();
    equations.subtract_products(vectors, 2 * count, 1, 1);
  }
}

/// Builds the normal equations at the accepted trial. They hold the first segment's sums.
template <class Team, class Equations>
PS_FUNCTION void assemble_equations(const ProblemView& problem, const Fit& fit, Equations& equations,
                                    double* vectors) {
  const Triangle triangle{problem.padded_column_count};
  transfer<Team, false>(vectors, fit.closure_rows, 3 * triangle.size);
  PS_UNROLL_BY(1)
  for (int segment = 1; segment < problem.segment_count; ++segment)
    equations.add(&fit.grams[segment * triangle.entry_count()]);
  equations.subtract_products(vectors, 3, 0, -1);
  apply_quotient_rule<Team>(problem, fit, 0, equations, vectors);
  if (problem.size_held) equations.hold_size();
}

}  // namespace period_search
