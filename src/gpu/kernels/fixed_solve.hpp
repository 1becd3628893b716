#pragma once

// The damping step's solve for the variants with float pairs. In doubles it would be most of a small task on
// a GeForce.
//
// Damped normal equations are positive definite. With a diagonal between 1 and 4, no entry of their Cholesky
// factor reaches 2, so fixed point holds them all. The doubles take over wherever that proves untrue.

#include "fit/damping_step.hpp"
#include "fit/fixed_point.hpp"
#include "gpu/kernels/wave_solve.hpp"

namespace period_search::gpu {

/// A lane's row of eight columns, on its way from the equations to their factor. That takes their place.
class FixedPanel {
 public:
  PS_FUNCTION FixedPanel(double* matrix, Triangle triangle, const int* exponents, int first_column,
                         int first_row)
      : lanes_(triangle, first_column, first_row),
        diagonal_block_(reinterpret_cast<Fixed*>(matrix + triangle.start(first_column) + first_column)),
        stride_(triangle.stride(first_column)),
        row_(lanes_.row() - first_column),
        has_own_row_(first_row + lane() < triangle.size) {
    const double* entries = matrix + triangle.start(first_column) + lanes_.row();
    // Of the lanes that share a row, the later ones scale its entries to nothing.
    const int by_row = lane() < lanes_.span() ? 2 * factor_bits - exponents[lanes_.row()] : -4096;
    const Run<int, padding> by_column = run_at<padding>(exponents + first_column);
    PS_UNROLL
    for (int column = 0; column < padding; ++column)
      sums_[column] = {.whole = scaled_integer(entries[column * stride_], by_row - by_column.of[column])};

    lanes_.for_each_earlier_column(reinterpret_cast<const Fixed*>(matrix),
                                   [&](int /*column*/, const Fixed* earlier) {
                                     subtract(earlier[lanes_.row()], earlier + first_column);
                                   });
    lanes_.add_up([&](int other) {
      PS_UNROLL
      for (FixedSum& sum : sums_)
        sum = {sum.whole + shuffle(sum.whole, other), sum.rest + vendor::shuffle(sum.rest, other)};
    });
    Wave::sync();
  }

  /// As `finish_panel`. Returns false if the lane has an entry that no Cholesky factor would.
  template <bool OnDiagonal>
  PS_FUNCTION bool finish(int unknowns_left, Paired* inverse_pivots) {
    constexpr float limit = 2.05F * (1 << factor_bits) / upper_word_unit;
    bool sound = true;
    PS_UNROLL
    for (int column = 0; column < padding; ++column) {
      const auto remainder = static_cast<Paired>(upper_word(sums_[column]));
      const Paired inverse =
          OnDiagonal ? inverse_of_pivot(shuffle(remainder, column)) : inverse_pivots[column];
      if (OnDiagonal && lane() == 0) inverse_pivots[column] = inverse;
      const Paired value = remainder * inverse;
      sound &= fabsf(value.high) < limit || (OnDiagonal && (row_ < column || column >= unknowns_left));
      const Fixed entry = to_fixed(value, upper_word_unit);
      Fixed* entries = diagonal_block_ + column * stride_;
      if (has_own_row_) entries[row_] = entry;
      if (OnDiagonal) Wave::sync();
      subtract(entry, entries, column + 1);
    }
    Wave::sync();
    return sound;
  }

 private:
  /// The factor's unit is 2 to minus this power.
  static constexpr int factor_bits = 28;
  static constexpr float upper_word_unit = 1LL << upper_word_bits;

  PS_FUNCTION static Paired inverse_of_pivot(Paired remainder) {
    const Paired square =
        renormalised(Paired{remainder.high * upper_word_unit, remainder.low * upper_word_unit});
    return refine_inverse_root(square, vendor::rough_inverse_root(square.high));
  }

  PS_FUNCTION void subtract(Fixed by_row, const Fixed* by_column, int first = 0) {
    const Run<Fixed, padding> factors = run_at<padding>(by_column);
    PS_UNROLL
    for (int column = 0; column < padding; ++column) {
      if (column >= first)
        sums_[column] = multiply_add(FixedFactor(-by_row), FixedFactor(factors.of[column]), sums_[column]);
    }
  }

  PanelLanes lanes_;
  Fixed* diagonal_block_;
  int stride_;
  int row_;  ///< From the top of the diagonal block.
  bool has_own_row_;
  FixedSum sums_[padding];  ///< The equations' entries, less the products of the factor's.
};

class FixedElimination {
 public:
  PS_FUNCTION static bool solve(const ProblemView& problem, const Fit& fit, Stage stage, double* matrix,
                                double* vectors) {
    const double damping = fit.state->damping;
    StoredEquations<Wave> equations(problem, matrix);
    PS_UNROLL_BY(1)
    for (bool fixed = damping > least_damping;; fixed = false, stage = Stage::next_trial) {
      fetch_damped_equations<Wave>(problem, fit, stage, equations, vectors);
      if (!fixed) return equations.solve(vectors);
      if (solve_in_fixed_point(problem, damping, matrix, vectors)) return true;
    }
  }

 private:
  /// Below this, the errors of 44 bits would be magnified too far.
  static constexpr double least_damping = 1e-9;
  /// Beyond this, doubles may overflow or lose digits. The fit must then go as it does with them.
  static constexpr int most_exponent = 450;

  PS_FUNCTION static bool solve_in_fixed_point(const ProblemView& problem, double damping, double* matrix,
                                               double* vectors) {
    const Triangle triangle{problem.padded_column_count};
    const int unknowns = problem.residual_column;
    auto* inverse_pivots = reinterpret_cast<Paired*>(vectors);
    double* step = vectors + triangle.size;
    auto* exponents = reinterpret_cast<int*>(step + triangle.size);
    if (!find_exponents(matrix, triangle, unknowns, damping, exponents) ||
        !factorise(matrix, triangle, unknowns, exponents, inverse_pivots)) {
      return false;
    }
    substitute_by_columns(reinterpret_cast<const Fixed*>(matrix), triangle, unknowns, inverse_pivots,
                          reinterpret_cast<Paired*>(step));
    for (int column = lane(); column < unknowns; column += Wave::width) {
      step[column] = static_cast<double>(__builtin_bit_cast(Paired, step[column])) *
                     power_of_two<double>(exponents[unknowns] - exponents[column]);
    }
    Wave::sync();
    return true;
  }

  /// Of the diagonal's roots. Returns false if one is extreme.
  PS_FUNCTION static bool find_exponents(const double* matrix, Triangle triangle, int unknowns,
                                         double damping, int* exponents) {
    bool ordinary = true;
    int gradient = -most_exponent;
    for (int column = lane(); column < triangle.size; column += Wave::width) {
      const double* entries = matrix + triangle.start(column);
      const int exponent = column > unknowns ? 0 : exponent_of(entries[column]) >> 1;
      ordinary &= exponent >= -most_exponent && exponent <= most_exponent;
      if (column < unknowns) gradient = greater(gradient, exponent_of(entries[unknowns]) - exponent);
      exponents[column] = exponent;
    }
    // χ² bounds the right-hand side's row of the factor. Near a minimum or with much damping, the gradient
    // bounds it closer, since no eigenvalue is under Λ/(1 + Λ).
    const int bound = static_cast<int>(Wave::greatest(static_cast<float>(gradient))) + 5 +
                      greater(0, (1 - exponent_of(damping)) / 2);
    Wave::sync();
    if (lane() == 0) exponents[unknowns] = lesser(exponents[unknowns], bound);
    Wave::sync();
    return vendor::in_all_lanes(ordinary);
  }

  PS_FUNCTION static bool factorise(double* matrix, Triangle triangle, int unknowns, const int* exponents,
                                    Paired* inverse_pivots) {
    const bool sound = finish_panels<Wave>(triangle, unknowns, [&](int first, int row, bool on_diagonal) {
      FixedPanel panel(matrix, triangle, exponents, first, row);
      return on_diagonal ? panel.finish<true>(unknowns - first, inverse_pivots + first)
                         : panel.finish<false>(unknowns - first, inverse_pivots + first);
    });
    return vendor::in_all_lanes(sound);
  }
};

}  // namespace period_search::gpu
