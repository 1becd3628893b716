#pragma once

// A thread's 4 × 4 entries of the Gram matrix, summed tile by tile.

#include "gpu/kernels/fixed_columns.hpp"

namespace period_search::gpu {

inline constexpr int block_side = 4;

/// The columns are dealt into groups of 4 like cards, which puts neighbouring threads on different banks. A
/// block is the product of two groups.
struct BlockPlace {
  int row_group;
  int column_group;
  int groups;

  [[nodiscard]] PS_FUNCTION int row(int entry) const { return row_group + entry / block_side * groups; }
  [[nodiscard]] PS_FUNCTION int column(int entry) const { return column_group + entry % block_side * groups; }
};

/// Adds the dot products of the block's columns.
template <class Number>
PS_FUNCTION void add_products(SumOf<Number> (&sums)[block_side * block_side], const BlockPlace& place,
                              const Tile<Number, plain_tile>& tile, int rows) {
  using Factor = FactorOf<Number>;
  PS_UNROLL_BY(2)
  for (int point = 0; point < rows; ++point) {
    Factor right[block_side];
    PS_UNROLL
    for (int column = 0; column < block_side; ++column) {
      right[column] = factor_at(tile, place.column(column), point);
    }
    PS_UNROLL
    for (int first = 0; first < block_side * block_side; first += block_side) {
      const Factor left = factor_at(tile, place.row(first), point);
      PS_UNROLL
      for (int column = 0; column < block_side; ++column) {
        sums[first + column] = multiply_add(left, right[column], sums[first + column]);
      }
    }
  }
}

template <class Number>
class alignas(16) BlockSums {
 public:
  using PlainTile = Tile<double, plain_tile>;

  PS_FUNCTION void add(const BlockPlace& place, const PlainTile& tile, int rows) {
    add_products(sums_, place, tile, rows);
  }
  [[nodiscard]] PS_FUNCTION double value(const BlockPlace& /*place*/, const PlainTile& /*tile*/,
                                         int entry) const {
    return sums_[entry];
  }

 private:
  double sums_[block_side * block_side] = {};
};

template <>
class alignas(16) BlockSums<Paired> {
 public:
  using PlainTile = Tile<Paired, plain_tile>;

  PS_FUNCTION void add(const BlockPlace& place, const PlainTile& tile, int rows) {
    FixedSum sums[block_side * block_side];
    add_products(sums, place, tile, rows);
    PS_UNROLL
    for (int entry = 0; entry < block_side * block_side; ++entry) {
      totals_[entry].add(FixedTotal::shortened(sums[entry]), tile.scale(place.row(entry)),
                         tile.scale(place.column(entry)));
    }
  }
  [[nodiscard]] PS_FUNCTION double value(const BlockPlace& place, const PlainTile& tile, int entry) const {
    return totals_[entry].value(tile, place.row(entry), place.column(entry));
  }

 private:
  FixedTotal totals_[block_side * block_side];
};

}  // namespace period_search::gpu
