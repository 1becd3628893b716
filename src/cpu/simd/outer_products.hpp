#pragma once

#include "cpu/simd/abreast.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

/// Sums rows, once for each of some factors that every row has. No lane is ever added to another.
struct OuterProducts {
  const double* rows;
  int row_size;  ///< A multiple of `padding`.
  int count;
  const double* factors;
  int factor_spacing;  ///< From one row's factors to the next one's.
  double* sums;
  int sum_spacing;  ///< From one factor's sums to the next one's.

  /// Takes the rows' entries from `top` on. With `Continues` it adds to the sums that are there.
  template <bool Continues, int Factors, int Vectors = lesser(vector_registers * 3 / 4 / Factors, 8)>
  PS_FUNCTION void add(int top) const {
    constexpr int height = Vectors * Lanes::width;
    // A last block of one vector would wait on its own sums.
    for (; top + height <= row_size && (Vectors <= 2 || top + height + Lanes::width != row_size);
         top += height) {
      add_block<Continues, Factors, Vectors>(top);
    }
    if constexpr (Vectors > 1) add<Continues, Factors, Vectors - 1>(top);
  }

 private:
  /// The block stays in registers while the rows pass by.
  template <bool Continues, int Factors, int Vectors>
  PS_FUNCTION void add_block(int top) const {
    using Piece = Abreast<Vectors>;
    Piece block[Factors];
    const double* row = rows + top;
    const double* row_factors = factors;
    // From zeros, GCC would keep one of twelve sums in memory.
    PS_UNROLL
    for (int factor = 0; factor < Factors; ++factor) {
      const Piece entries = Piece::load(row);
      const Piece first(row_factors[factor]);
      block[factor] =
          Continues ? multiply_add(entries, first, Piece::load(place(factor, top))) : entries * first;
    }
    for (int left = count - 1; left > 0; --left) {
      row += row_size;
      row_factors += factor_spacing;
      const Piece entries = Piece::load(row);
      PS_UNROLL
      for (int factor = 0; factor < Factors; ++factor) {
        block[factor] = multiply_add(entries, Piece(row_factors[factor]), block[factor]);
      }
    }
    PS_UNROLL
    for (int factor = 0; factor < Factors; ++factor) block[factor].store(place(factor, top));
  }

  [[nodiscard]] PS_FUNCTION double* place(int factor, int entry) const {
    return sums + factor * sum_spacing + entry;
  }
};

}  // namespace period_search::cpu::HWY_NAMESPACE
