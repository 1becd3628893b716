#pragma once

// The damping step's solve in float pairs. In doubles it would be most of a small task on a GeForce.

#include "fit/damping_step.hpp"
#include "fit/paired.hpp"
#include "gpu/kernels/wave_solve.hpp"

namespace period_search::gpu {

/// Scales the equations by powers of two to a diagonal near 1, where floats hold them.
class PairedElimination {
 public:
  PS_FUNCTION static bool solve(const ProblemView& problem, double damping, double* matrix, double* vectors) {
    const Triangle triangle{problem.padded_column_count};
    auto* exponents = reinterpret_cast<int*>(&vectors[2 * triangle.size]);
    if (!(magnitude(damping) > least_damping) || !find_exponents(problem, matrix, exponents)) {
      return Elimination<Wave>::solve(problem, damping, matrix, vectors);
    }
    scale_into_pairs(matrix, triangle, exponents);
    if (!solve_equations<WaveOf<Paired>>(reinterpret_cast<Paired*>(matrix), triangle, problem.residual_column,
                                         reinterpret_cast<Paired*>(vectors))) {
      return false;
    }
    double* step = vectors + triangle.size;
    for (int column = Wave::member(); column < problem.residual_column; column += Wave::members) {
      step[column] = static_cast<double>(__builtin_bit_cast(Paired, step[column])) *
                     power_of_two<double>(exponents[problem.residual_column] - exponents[column]);
    }
    Wave::sync();
    return true;
  }

 private:
  /// Below this, the errors of float pairs would be magnified too far.
  static constexpr double least_damping = 1e-9;

  /// Of the diagonal's roots. Returns false if one is so extreme that doubles may overflow or lose digits:
  /// the fit must then go as it does in doubles.
  PS_FUNCTION static bool find_exponents(const ProblemView& problem, const double* matrix, int* exponents) {
    constexpr int most_exponent = 450;
    const Triangle triangle{problem.padded_column_count};
    double extremes = 0;
    for (int column = Wave::member(); column < triangle.size; column += Wave::members) {
      const int exponent =
          column > problem.residual_column ? 0 : exponent_of(matrix[triangle.start(column) + column]) >> 1;
      if (exponent < -most_exponent || exponent > most_exponent) extremes = 1;
      exponents[column] = exponent;
    }
    Wave::sync();
    return Wave::sum(extremes) == 0;
  }

  PS_FUNCTION static void scale_into_pairs(double* matrix, Triangle triangle, const int* exponents) {
    for (int first = 0; first < triangle.size; first += padding) {
      const Run<int, padding> by_column = run_at<padding>(exponents + first);
      for (int row = first + Wave::member(); row < triangle.size; row += Wave::members) {
        double* entries = &matrix[triangle.start(first) + row];
        const int by_row = exponents[row];
        PS_UNROLL
        for (int column = 0; column < padding; ++column) {
          double& entry = entries[column * triangle.stride(first)];
          entry = __builtin_bit_cast(double, scaled_pair(entry, -by_row - by_column.of[column]));
        }
      }
    }
    Wave::sync();
  }
};

}  // namespace period_search::gpu
