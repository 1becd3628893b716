#pragma once

// The elimination of fit/gauss.hpp on the FP64 tensor cores, for a matrix that fits a warp's registers.
//
// A quad holds a row of a block. A product's sums come out just as its next operands must go in, so only the
// pivots travel between lanes.

#include "fit/damping_step.hpp"
#include "gpu/kernels/wave_solve.hpp"
#include "kernels_cuda/quads.hpp"

namespace period_search::gpu {

/// As StoredEquations, for `compact_columns`.
class TensorEquations {
 public:
  /// The last of them may lie where the matrix would.
  PS_FUNCTION static int products_a_sweep(const ProblemView& /*problem*/) { return quad_size; }

  PS_FUNCTION TensorEquations(const ProblemView& problem, double* /*matrix*/)
      : last_unknowns_(problem.residual_column - (side - 1) * padding) {}

  PS_FUNCTION void load(const double* matrix) {
    for_each_entry(matrix, [](double& entry, double stored) { entry = stored; });
  }
  PS_FUNCTION void add(const double* matrix) {
    for_each_entry(matrix, [](double& entry, double stored) { entry += stored; });
  }
  PS_FUNCTION void store(double* matrix) {
    for_each_entry(matrix, [](double entry, double& stored) { stored = entry; });
  }

  PS_FUNCTION void subtract_products(const double* vectors, int count, int partner, double factor) {
    const auto entry = [&](int vector, int block) {
      return place_in_quad() < count ? vectors[vector * compact_columns + block * padding + quad()] : 0;
    };
    double by_column[side][1];
    PS_UNROLL
    for (int column = 0; column < side; ++column)
      by_column[column][0] = entry(place_in_quad() ^ partner, column);
    for_each_pair_of_rows(0, [&](int row) {
      const double upper[] = {row > 0 ? entry(place_in_quad(), row - 1) * -factor : 0};
      const double lower[] = {entry(place_in_quad(), row) * -factor};
      PS_UNROLL
      for (int column = 0; column <= row; ++column) add_product(row, column, upper, lower, by_column[column]);
    });
    Wave::sync();
  }

  PS_FUNCTION void hold_size() {
    PS_UNROLL
    for (int row = 0; row < side; ++row) {
      if (place_in_quad() == 0) blocks_[row][0].of[0] = row == 0 && quad() == 0 ? 1 : 0;
    }
  }

  /// It also clears what lies above the diagonal, which could overflow in the solve.
  PS_FUNCTION void multiply_diagonal(double factor) {
    PS_UNROLL
    for (int block = 0; block < side; ++block) {
      PS_UNROLL
      for (int entry = 0; entry < 2; ++entry) {
        double& value = blocks_[block][block].of[entry];
        value = quad() < column_of(entry) ? 0 : value * (quad() == column_of(entry) ? factor : 1);
      }
    }
  }

  PS_FUNCTION bool solve(double* vectors) {
    if (!factorise<0>()) return false;
    substitute_back(vectors + compact_columns);
    return true;
  }

 private:
  static constexpr int side = compact_columns / padding;

  /// A lane's two neighbouring entries of 8 × 8.
  struct Block {
    double of[2];
  };

  PS_FUNCTION static int column_of(int entry) { return 2 * place_in_quad() + entry; }

  /// With its place in a Triangle. That lies a constant away from a pointer for each column of blocks.
  template <class Stored, class Action>
  PS_FUNCTION void for_each_entry(Stored* matrix, Action action) {
    constexpr Triangle triangle{compact_columns};
    PS_UNROLL
    for (int column = 0; column < side; ++column) {
      const int first = column * padding;
      Stored* own = matrix + (column_of(0) * triangle.stride(first) + quad());
      PS_UNROLL
      for (int entry = 0; entry < 2; ++entry) {
        PS_UNROLL
        for (int row = column; row < side; ++row)
          action(blocks_[row][column].of[entry], own[triangle.start(first + entry) + row * padding]);
      }
    }
  }

  /// The tensor cores take no longer for 16 rows than for 8. So each even row of blocks goes with the one
  /// above.
  template <class Action>
  PS_FUNCTION static void for_each_pair_of_rows(int first_row, Action action) {
    static_assert(side % 2 == 1);
    PS_UNROLL
    for (int row = round_up(first_row, 2); row < side; row += 2) action(row);
  }

  /// To an even row's block, and to the one above it unless that lies outside the triangle.
  template <int Steps>
  PS_FUNCTION void add_product(int row, int column, const double (&upper)[Steps],
                               const double (&lower)[Steps], const double (&right)[Steps]) {
    Block& below = blocks_[row][column];
    if (row == column) return add_product(below, lower, right);
    Block& above = blocks_[row - 1][column];
    double sums[] = {above.of[0], above.of[1], below.of[0], below.of[1]};
    vendor::multiply_add_16x8(sums, upper, lower, right);
    above = {{sums[0], sums[1]}};
    below = {{sums[2], sums[3]}};
  }

  /// As an operand on the right, a block counts as transposed.
  template <int Steps>
  PS_FUNCTION static void add_product(Block& sums, const double (&left)[Steps],
                                      const double (&right)[Steps]) {
    PS_UNROLL
    for (int step = 0; step < Steps; ++step) vendor::multiply_add_8x8x4(sums.of, left[step], right[step]);
  }

  PS_FUNCTION static Block identity() {
    return {{quad() == column_of(0) ? 1.0 : 0.0, quad() == column_of(1) ? 1.0 : 0.0}};
  }

  /// What eliminating within a diagonal block gives.
  struct Factors {
    Block inverse = identity();  ///< L⁻ᵀ
    Block inverse_pivots{};      ///< By column.
    bool regular = true;         ///< No pivot is exactly 0.
  };

  /// The steps that eliminate also take an identity to L⁻ᵀ.
  template <int Panel>
  [[nodiscard]] PS_FUNCTION Factors eliminate() const {
    Block block = blocks_[Panel][Panel];
    Factors factors;
    PS_UNROLL
    for (int column = 0; column < padding; ++column) {
      if (Panel == side - 1 && column >= last_unknowns_) continue;
      const int entry = column % 2;
      const double pivot = vendor::shuffle(block.of[entry], column * quad_size + column / 2);
      factors.regular &= pivot != 0;
      const bool holds_column = place_in_quad() == column / 2;
      const double inverse_pivot = reciprocal(pivot);
      if (holds_column) factors.inverse_pivots.of[entry] = inverse_pivot;
      if (column == padding - 1) continue;

      const double factor = holds_column && quad() > column ? -block.of[entry] * inverse_pivot : 0;
      vendor::multiply_add_8x8x4(block.of, block.of[entry], factor);
      vendor::multiply_add_8x8x4(factors.inverse.of, factors.inverse.of[entry], factor);
    }
    return factors;
  }

  PS_FUNCTION static Block times(const Block& block, const Block& factors) {
    return {{block.of[0] * factors.of[0], block.of[1] * factors.of[1]}};
  }

  /// Makes the blocks below the diagonal those of L·D, and takes their products from the later columns. L⁻ᵀ
  /// over the pivots replaces the diagonal block.
  template <int Panel>
  PS_FUNCTION void finish_panel(const Factors& factors) {
    Block transposed{};
    add_product(transposed, identity().of, factors.inverse.of);
    const Block negated{{-factors.inverse_pivots.of[0], -factors.inverse_pivots.of[1]}};
    for_each_pair_of_rows(Panel + 1, [&](int row) {
      const Block above = blocks_[row - 1][Panel];
      const Block below = blocks_[row][Panel];
      blocks_[row - 1][Panel] = blocks_[row][Panel] = {};
      add_product(row, Panel, above.of, below.of, transposed.of);
      const Block upper = times(blocks_[row - 1][Panel], negated);
      const Block lower = times(blocks_[row][Panel], negated);
      PS_UNROLL
      for (int column = Panel + 1; column <= row; ++column)
        add_product(row, column, upper.of, lower.of, blocks_[column][Panel].of);
    });
    blocks_[Panel][Panel] = times(factors.inverse, factors.inverse_pivots);
  }

  /// Returns false if a pivot is exactly 0.
  template <int Panel>
  PS_FUNCTION bool factorise() {
    const Factors factors = eliminate<Panel>();
    if constexpr (Panel + 1 < side) {
      finish_panel<Panel>(factors);
      return factorise<Panel + 1>() && factors.regular;
    } else {
      // The right-hand side's row has no pivot. Its column of L⁻ᵀ is the last block of the solution, negated.
      PS_UNROLL
      for (int entry = 0; entry < 2; ++entry)
        blocks_[Panel][Panel].of[entry] = column_of(entry) == last_unknowns_ ? factors.inverse.of[entry] : 0;
      return factors.regular;
    }
  }

  PS_FUNCTION static double sum_over_quads(double value) {
    PS_UNROLL
    for (int distance = quad_size; distance < Wave::width; distance *= 2)
      value += vendor::shuffle(value, lane() ^ distance);
    return value;
  }

  PS_FUNCTION void substitute_back(double* solution) const {
    double known[side];
    PS_UNROLL
    for (int column = side - 1; column >= 0; --column) {
      double share = 0;
      PS_UNROLL
      for (int entry = 0; entry < 2; ++entry) {
        double products = 0;
        PS_UNROLL
        for (int row = side - 1; row > column; --row)
          products = multiply_add(blocks_[row][column].of[entry], known[row], products);
        share = multiply_add(blocks_[column][column].of[entry],
                             column == side - 1 ? 1 : sum_over_quads(products), share);
      }
      known[column] = -Wave::sum(share, quad_size);
      if (place_in_quad() == 0) solution[column * padding + quad()] = known[column];
    }
    Wave::sync();
  }

  Block blocks_[side][side];  ///< By row, and only the lower triangle.
  int last_unknowns_;         ///< In the last block.
};

}  // namespace period_search::gpu
