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
    for_each_entry([&](double& entry, int place) { entry = matrix[place]; });
  }
  PS_FUNCTION void add(const double* matrix) {
    for_each_entry([&](double& entry, int place) { entry += matrix[place]; });
  }
  PS_FUNCTION void store(double* matrix) {
    for_each_entry([&](double entry, int place) { matrix[place] = entry; });
  }

  PS_FUNCTION void subtract_products(const double* vectors, int count, int partner, double factor) {
    const auto entry = [&](int vector, int block) {
      return place_in_quad() < count ? vectors[vector * compact_columns + block * padding + quad()] : 0;
    };
    double by_row[side];
    PS_UNROLL
    for (int row = 0; row < side; ++row) by_row[row] = entry(place_in_quad(), row) * -factor;
    PS_UNROLL
    for (int column = 0; column < side; ++column) {
      const double by_column = entry(place_in_quad() ^ partner, column);
      add_to_column(column, [&](int row) { return by_row[row]; }, by_column);
    }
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

  /// With its place in a Triangle.
  template <class Action>
  PS_FUNCTION void for_each_entry(Action action) {
    constexpr Triangle triangle{compact_columns};
    PS_UNROLL
    for (int column = 0; column < side; ++column) {
      const int first = column * padding;
      PS_UNROLL
      for (int entry = 0; entry < 2; ++entry) {
        const int top = triangle.start(first) + column_of(entry) * triangle.stride(first) + quad();
        PS_UNROLL
        for (int row = column; row < side; ++row) action(blocks_[row][column].of[entry], top + row * padding);
      }
    }
  }

  /// Adds `left_of(row)` times the right operand to each of a column's blocks.
  template <class Left>
  PS_FUNCTION void add_to_column(int column, Left left_of, double right) {
    PS_UNROLL
    for (int row = column; row < side; ++row)
      vendor::multiply_add_8x8x4(blocks_[row][column].of, left_of(row), right);
  }

  /// Makes a column of blocks that of L·D, and returns false if a pivot is exactly 0. The same steps take an
  /// identity to L⁻ᵀ, and that over the pivots replaces the diagonal block.
  template <int Panel>
  PS_FUNCTION bool finish_panel(Block& inverse_pivots) {
    Block& diagonal = blocks_[Panel][Panel];
    Block inverse{{quad() == column_of(0) ? 1.0 : 0.0, quad() == column_of(1) ? 1.0 : 0.0}};
    bool regular = true;
    PS_UNROLL
    for (int column = 0; column < padding; ++column) {
      if (Panel == side - 1 && column == last_unknowns_) break;
      const int entry = column % 2;
      const double pivot = vendor::shuffle(diagonal.of[entry], column * quad_size + column / 2);
      regular &= pivot != 0;
      const bool holds_column = place_in_quad() == column / 2;
      const double inverse_pivot = reciprocal(pivot);
      if (holds_column) inverse_pivots.of[entry] = inverse_pivot;
      if (column == padding - 1) break;

      const double factor = holds_column && quad() > column ? -diagonal.of[entry] * inverse_pivot : 0;
      add_to_column(Panel, [&](int row) { return blocks_[row][Panel].of[entry]; }, factor);
      vendor::multiply_add_8x8x4(inverse.of, inverse.of[entry], factor);
    }
    // The right-hand side's row has no pivot. Its column of L⁻ᵀ is the last block of the solution, negated.
    PS_UNROLL
    for (int entry = 0; entry < 2; ++entry) {
      const double last = column_of(entry) == last_unknowns_ ? inverse.of[entry] : 0;
      diagonal.of[entry] = Panel == side - 1 ? last : inverse.of[entry] * inverse_pivots.of[entry];
    }
    return regular;
  }

  template <int Panel>
  PS_FUNCTION bool factorise() {
    Block inverse_pivots{};
    const bool regular = finish_panel<Panel>(inverse_pivots);
    PS_UNROLL
    for (int column = Panel + 1; column < side; ++column) {
      PS_UNROLL
      for (int entry = 0; entry < 2; ++entry) {
        const double factor = -blocks_[column][Panel].of[entry] * inverse_pivots.of[entry];
        add_to_column(column, [&](int row) { return blocks_[row][Panel].of[entry]; }, factor);
      }
    }
    if constexpr (Panel + 1 < side) return factorise<Panel + 1>() && regular;
    return regular;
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
