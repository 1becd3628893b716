#pragma once

// A tile of float pairs in fixed point, for the Gram matrix. A column's unit follows its greatest entry so
// far.

#include "fit/fixed_point.hpp"
#include "gpu/kernels/tile.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

/// Every entry is under 2²⁸ units.
inline constexpr int entry_bits = 28;

/// The unit of a ColumnScale is 2 to this power.
PS_FUNCTION int unit_exponent(ColumnScale scale) { return scale.exponent + 1 - entry_bits; }

/// Turns the tile's columns and its root multiplicities into Fixed ones. On return it is ready for every
/// thread to read.
PS_FUNCTION void fix_columns(const Tile<Paired, plain_tile>& tile, int rows) {
  // Two lanes share a column. They lie apart, so that neighbours read different banks.
  constexpr int share = plain_tile.points / 2;
  const int thread = vendor::thread_index();
  const int first_row = thread & share;
  PS_UNROLL_BY(1)
  for (int first = 0; first <= tile.column_count(); first += gram_threads / 2) {
    const int column = first + thread % share + thread / (2 * share) * share;
    const bool exists = column <= tile.column_count();
    Paired* entries = tile.column(exists ? column : 0) + first_row;
    const int count = exists ? rows - first_row : 0;

    Paired values[share];
    ColumnScale scale = exists ? tile.scale(column) : ColumnScale{};
    int greatest = scale.exponent;
    PS_UNROLL
    for (int row = 0; row < share; ++row) {
      values[row] = row < count ? entries[row] : Paired{};
      greatest = greater(greatest, exponent_of(values[row].high));
    }
    greatest =
        greater(greatest, shuffle(ColumnScale{greatest}, (thread % vendor::wave_width) ^ share).exponent);
    scale = {.exponent = greatest, .growth = greatest - scale.exponent};
    if (!exists) continue;

    if (first_row == 0) tile.scale(column) = scale;
    PS_UNROLL
    for (int row = 0; row < share; ++row) {
      const Fixed entry = to_fixed(values[row], power_of_two<float>(-unit_exponent(scale)));
      entries[row] = __builtin_bit_cast(Paired, entry);
    }
  }
  vendor::sync_block();
}

/// An entry as products take it. A tile of float pairs must have been fixed.
template <TileShape shape>
PS_FUNCTION double factor_at(const Tile<double, shape>& tile, int column, int row) {
  return tile.column(column)[row];
}
PS_FUNCTION FixedFactor factor_at(const Tile<Paired, plain_tile>& tile, int column, int row) {
  return FixedFactor(__builtin_bit_cast(Fixed, tile.column(column)[row]));
}

/// A sum of products of two columns' factors, in the tile's units.
template <TileShape shape>
PS_FUNCTION double value_of(double sum, const Tile<double, shape>& /*tile*/, int /*one*/, int /*other*/) {
  return sum;
}
PS_FUNCTION double value_of(FixedSum sum, const Tile<Paired, plain_tile>& tile, int one, int other) {
  return static_cast<double>(sum) *
         power_of_two<double>(unit_exponent(tile.scale(one)) + unit_exponent(tile.scale(other)));
}

/// An entry of the Gram matrix, over a segment's tiles.
class FixedTotal {
 public:
  /// So that the longest segment cannot overflow.
  static constexpr int dropped_bits = 5;
  static_assert(longest_segment <= 1 << (63 + dropped_bits - 2 * entry_bits));

  PS_FUNCTION static long long shortened(FixedSum sum) {
    return (sum.whole >> dropped_bits) + nearest_integer(sum.rest * power_of_two<float>(-dropped_bits));
  }

  /// The tile's sum is without the dropped bits.
  PS_FUNCTION void add(long long tile_sum, ColumnScale row, ColumnScale column) {
    total_ = (total_ >> lesser(row.growth + column.growth, 63)) + tile_sum;
  }

  [[nodiscard]] PS_FUNCTION double value(const Tile<Paired, plain_tile>& tile, int row, int column) const {
    return static_cast<double>(total_) * unit(tile, row, dropped_bits) * unit(tile, column, 0);
  }

 private:
  /// No integer can say that a column was not finite, so its unit does.
  PS_FUNCTION static double unit(const Tile<Paired, plain_tile>& tile, int column, int more_bits) {
    const ColumnScale scale = tile.scale(column);
    if (scale.exponent == exponent_beyond_floats) return not_a_number();
    return tile.unit(column) * power_of_two<double>(unit_exponent(scale) + more_bits);
  }

  long long total_ = 0;
};

}  // namespace period_search::gpu
