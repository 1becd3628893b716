#pragma once

// curve2: the normal equations. They are the Gram matrix of the Jacobian's rows, with the residual as one
// more column. It is summed tile by tile, and the quotient rule of the relative curves is applied afterwards.

#include "fit/areas.hpp"
#include "fit/gauss.hpp"

namespace period_search {

template <class Number, int Rows, int Columns>
struct GramBlock {
  Number of[Rows][Columns];
};

/// The dot products of some of a tile's columns with some others. A column holds `length` numbers, and
/// neighbours within either set lie `spacing` apart.
template <int Rows, int Columns, class Number>
PS_FUNCTION GramBlock<Number, Rows, Columns> gram_block(const Number* rows, const Number* columns,
                                                        int spacing, int length) {
  GramBlock<Number, Rows, Columns> block{};
#ifdef PS_ON_GPU
  PS_UNROLL_BY(2)
#endif
  for (int point = 0; point < length; ++point) {
    Number right[Columns];
    PS_UNROLL
    for (int column = 0; column < Columns; ++column) right[column] = columns[column * spacing + point];
    PS_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const Number left = rows[row * spacing + point];
      PS_UNROLL
      for (int column = 0; column < Columns; ++column) {
        block.of[row][column] = multiply_add(left, right[column], block.of[row][column]);
      }
    }
  }
  return block;
}

/// For a DeferredCurve: Σ sqrt(multiplicity)·row, followed by Σ row[0]·row.
PS_FUNCTION double* curve_sums(const ProblemView& problem, const Fit& fit, int curve, int segment) {
  return &fit.curve_sums[2 * (curve + segment) * problem.padded_column_count];
}

/// Copies a Triangle, or adds it to another.
template <class Team, bool Adds>
PS_FUNCTION void transfer(double* to, const double* from, Triangle triangle) {
  using Piece = Run<double, Team::members == 1 ? padding : 2>;
  constexpr int piece_size = sizeof(Piece) / sizeof(double);
  // A GPU waits long for memory, so each lane asks for many values before it uses the first.
  constexpr int batch = Team::members == 1 ? 1 : 28;
  const int count = triangle.entry_count() / piece_size;
  PS_UNROLL_BY(1)
  for (int first = Team::member(); first < count; first += batch * Team::members) {
    const Piece* source = reinterpret_cast<const Piece*>(from) + first;
    Piece* target = reinterpret_cast<Piece*>(to) + first;
    Piece pieces[batch];
    PS_UNROLL
    for (int step = 0; step < batch; ++step) {
      pieces[step] = source[lesser(step * Team::members, count - first - 1)];
    }
    PS_UNROLL
    for (int step = 0; step < batch; ++step) {
      if (step * Team::members >= count - first) continue;
      if constexpr (Adds) {
        const Piece earlier = target[step * Team::members];
        PS_UNROLL
        for (int index = 0; index < piece_size; ++index) pieces[step].of[index] += earlier.of[index];
      }
      target[step * Team::members] = pieces[step];
    }
  }
  Team::sync();
}

/// Subtracts factor · vector[k] · vector[k ^ partner]ᵀ for each of `count` vectors.
template <class Team>
PS_FUNCTION void subtract_products(double* matrix, Triangle triangle, const double* vectors, int count,
                                   int partner, double factor) {
  using Real = typename Team::Real;
  for (int first = 0; first < triangle.size; first += Panel<Team>::columns) {
    for (int row = first; row < triangle.size; row += Team::width) {
      Panel<Team> panel(matrix, triangle, first, row);
      for (int vector = 0; vector < count; ++vector) {
        panel.subtract(panel.load(&vectors[vector * triangle.size + row]) * Real(factor),
                       &vectors[(vector ^ partner) * triangle.size + first]);
      }
      Team::sync();
      PS_UNROLL
      for (int column = 0; column < Panel<Team>::columns; ++column) panel.store(column);
    }
  }
  Team::sync();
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

template <class Team>
PS_FUNCTION void apply_quotient_rule(const ProblemView& problem, const Fit& fit, double* matrix,
                                     double* vectors) {
  const Triangle triangle{problem.padded_column_count};
  constexpr int curves_a_sweep = products_a_sweep / 2;
  for (int first = 0; first < problem.deferred_count; first += curves_a_sweep) {
    const int count = lesser(curves_a_sweep, problem.deferred_count - first);
    for (int curve = 0; curve < count; ++curve) {
      quotient_vectors<Team>(problem, fit, first + curve, &vectors[2 * curve * triangle.size]);
    }
    Team::sync();
    subtract_products<Team>(matrix, triangle, vectors, 2 * count, 1, 1);
  }
}

/// Builds the normal equations at the accepted trial from its segments' sums.
template <class Team>
PS_FUNCTION void assemble_equations(const ProblemView& problem, const Fit& fit, double* matrix,
                                    double* vectors) {
  const Triangle triangle{problem.padded_column_count};
  closure_rows<Team>(problem, fit, vectors, matrix);
  transfer<Team, false>(matrix, fit.grams, triangle);
  for (int segment = 1; segment < problem.segment_count; ++segment) {
    transfer<Team, true>(matrix, &fit.grams[segment * triangle.entry_count()], triangle);
  }
  subtract_products<Team>(matrix, triangle, vectors, 3, 0, -1);
  apply_quotient_rule<Team>(problem, fit, matrix, vectors);
  if (problem.size_held) {
    for (int row = Team::member(); row < triangle.size; row += Team::members) matrix[row] = row == 0 ? 1 : 0;
    Team::sync();
  }
}

}  // namespace period_search
