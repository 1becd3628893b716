#pragma once

// The facets' areas, and the closure vector z = Σ S·n that is 0 for a convex body.

#include "fit/curve1.hpp"
#include "fit/team.hpp"

namespace period_search {

/// Adds the slots of the symmetries from `Symmetry` on to the sums by symmetry.
template <class Team, int Symmetry = 0>
PS_FUNCTION void add_harmonics(Pairs<typename Team::Real> (&sums)[2], const double* coefficients,
                               const double* basis, int facets_left) {
  if constexpr (Symmetry < symmetry_count) {
    using Real = typename Team::Real;
    constexpr int first = first_shape_slot(Symmetry);
    constexpr int end = first_shape_slot(Symmetry + 1);
    Real& sum = sums[Symmetry / pair_count].of[Symmetry % pair_count];
    PS_UNROLL
    for (int slot = first; slot < end; ++slot) {
      sum = multiply_add(Real(run_at<shape_slot_stride>(coefficients).of[slot]),
                         Team::load(&basis[slot * most_facets], facets_left), sum);
    }
    add_harmonics<Team, Symmetry + 1>(sums, coefficients, basis, facets_left);
  }
}

/// Writes Σ g_j·Y_j as [pair][front, back][padded facet].
template <class Team>
PS_FUNCTION void sum_harmonics(const ProblemView& problem, const double* coefficients, double* logarithms) {
  using Real = typename Team::Real;
  const MeshArrays& mesh = problem.mesh;
  const int facets = problem.padded_facet_count;
  double* by_slot = logarithms + areas_size(problem);
  for (int slot = Team::member(); slot < mesh.pass_count * shape_slot_stride; slot += Team::members) {
    const int coefficient = mesh.slot_coefficients[slot];
    by_slot[slot] = coefficient < 0 ? 0 : coefficients[coefficient];
  }
  Team::sync();

  for (int facet = 0; facet < facets; facet += Team::width) {
    Pairs<Real> sums[2] = {};
    PS_UNROLL_BY(1)
    for (int slot = 0; slot < mesh.pass_count * shape_slot_stride; slot += shape_slot_stride) {
      add_harmonics<Team>(sums, by_slot + slot, &mesh.basis_by_slot[slot * most_facets + facet],
                          facets - facet);
    }
    const Pairs<Real> even = butterfly(sums[0]);
    const Pairs<Real> odd = butterfly(sums[1]);
    PS_UNROLL
    for (int pair = 0; pair < pair_count; ++pair) {
      Team::store(&logarithms[2 * pair * facets + facet], even.of[pair] + odd.of[pair], facets - facet);
      Team::store(&logarithms[(2 * pair + 1) * facets + facet], even.of[pair] - odd.of[pair], facets - facet);
    }
  }
  Team::sync();
}

template <class Team>
PS_FUNCTION void exponentiate(double* values, int count) {
  PS_UNROLL_BY(2)
  for (int first = 0; first < count; first += Team::width) {
    const auto logarithms = Team::keep(Team::load(values + first, count - first), count - first);
    Team::store(values + first, exponential(logarithms), count - first);
  }
  Team::sync();
}

struct AreaTotals {
  double area = 0;
  Vector<double> closure{};
};

template <class Team>
PS_FUNCTION AreaTotals total_areas(const ProblemView& problem, const double* densities) {
  using Real = typename Team::Real;
  const MeshArrays& mesh = problem.mesh;
  const int facets = problem.padded_facet_count;
  Real total{};
  Vector<Real> closure{};
  for (int facet = 0; facet < facets; facet += Team::width) {
    const int count = facets - facet;
    const Real flat_area = Team::keep(Team::load(mesh.flat_area + facet, count), count);
    Pairs<Real> excess;
    PS_UNROLL
    for (int pair = 0; pair < pair_count; ++pair) {
      const Real front = Team::load(&densities[2 * pair * facets + facet], count);
      const Real back = Team::load(&densities[(2 * pair + 1) * facets + facet], count);
      total = multiply_add(flat_area, front + back, total);
      excess.of[pair] = flat_area * (front - back);
    }
    add_weighted_normals(
        closure,
        Vector<Real>{Team::load(mesh.normal.x + facet, count), Team::load(mesh.normal.y + facet, count),
                     Team::load(mesh.normal.z + facet, count)},
        butterfly(excess));
  }
  return {Team::sum(total), {Team::sum(closure.x), Team::sum(closure.y), Team::sum(closure.z)}};
}

/// Turns the trial's parameters into its pose and its areas, and returns z.
template <class Team>
PS_FUNCTION Vector<double> prepare_trial(const ProblemView& problem, const Fit& fit, const double* trial,
                                         double* scratch) {
  const int facets = problem.padded_facet_count;
  sum_harmonics<Team>(problem, trial, scratch);
  exponentiate<Team>(scratch, areas_size(problem));
  const AreaTotals totals = total_areas<Team>(problem, scratch);
  const Pose pose = make_pose(problem, trial + problem.coefficient_count, totals.area, totals.closure);
  if (Team::member() == 0) *fit.pose = pose;

  const double inverse_unit = 1 / pose.area_unit;
  for (int facet = Team::member(); facet < facets; facet += Team::members) {
    const double flat_area = problem.mesh.flat_area[facet] * inverse_unit;
    FacetAreas<double> areas{};
    PS_UNROLL
    for (int pair = 0; pair < pair_count; ++pair) {
      areas.of[pair][0] = flat_area * scratch[2 * pair * facets + facet];
      areas.of[pair][1] = -flat_area * scratch[(2 * pair + 1) * facets + facet];
    }
    reinterpret_cast<FacetAreas<double>*>(fit.areas)[facet] = areas;
  }
  return totals.closure;
}

/// ∂z/∂g_j is the sum over the octant of Y_j times the term of Y_j's symmetry.
template <class Team>
PS_FUNCTION const Folded<Vector<double>>* store_closure_terms(const ProblemView& problem, const Fit& fit,
                                                              double* scratch) {
  auto* terms = reinterpret_cast<Folded<Vector<double>>*>(scratch);
  for (int facet = Team::member(); facet < problem.facet_count; facet += Team::members) {
    const FacetAreas<double> areas = reinterpret_cast<const FacetAreas<double>*>(fit.areas)[facet];
    Pairs<double> even{};
    Pairs<double> odd{};
    PS_UNROLL
    for (int pair = 0; pair < pair_count; ++pair) {
      even.of[pair] = areas.of[pair][0] - areas.of[pair][1];
      odd.of[pair] = areas.of[pair][0] + areas.of[pair][1];
    }
    const Folded<double> folded = fold(even, odd);
    // The symmetry of a product is the exclusive or of its factors' symmetries.
    const Vector<double> normal = load<double>(problem.mesh.normal, facet);
    PS_UNROLL
    for (int symmetry = 0; symmetry < symmetry_count; ++symmetry) {
      terms[facet].of[symmetry] = {normal.x * folded.of[symmetry ^ x_symmetry],
                                   normal.y * folded.of[symmetry ^ y_symmetry],
                                   normal.z * folded.of[symmetry ^ z_symmetry]};
    }
  }
  Team::sync();
  return terms;
}

/// `sum_of(column)` is that sum, for a shape column.
template <class Team, class Sum>
PS_FUNCTION void weigh_closure_rows(const ProblemView& problem, const Fit& fit, Sum sum_of) {
  double* rows = fit.closure_rows;
  const int columns = problem.padded_column_count;
  const double weight = fit.state->convexity_weight;
  for (int column = Team::member(); column < columns; column += Team::members) {
    Vector<double> entry{};
    double factor = weight * fit.pose->area_unit;
    if (column < problem.coefficient_count) {
      entry = sum_of(column);
    } else if (column == problem.residual_column) {
      entry = fit.pose->closure;
      factor = -weight;
    }
    rows[column] = factor * entry.x;
    rows[columns + column] = factor * entry.y;
    rows[2 * columns + column] = factor * entry.z;
  }
  Team::sync();
}

/// A lane for each column.
struct ClosureSum {
  const ProblemView& problem;
  const Folded<Vector<double>>* terms;

  PS_FUNCTION Vector<double> operator()(int column) const {
    Vector<double> entry{};
    const int symmetry = problem.mesh.symmetry[column];
    const double* value = problem.mesh.basis_by_facet + column;
    PS_UNROLL_BY(12)
    for (int facet = 0; facet < problem.facet_count; ++facet, value += problem.coefficient_count) {
      const Vector<double>& term = terms[facet].of[symmetry];
      entry = {multiply_add(*value, term.x, entry.x), multiply_add(*value, term.y, entry.y),
               multiply_add(*value, term.z, entry.z)};
    }
    return entry;
  }
};

}  // namespace period_search
