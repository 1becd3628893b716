#pragma once

// A tile's products on the INT8 tensor cores. Each entry is cut into seven signed bytes, and the bytes'
// products and their sums are exact.

#include "gpu/kernels/fixed_columns.hpp"
#include "kernels_cuda/quads.hpp"

namespace period_search::gpu {

/// With six, the gradient would lose a bit, and save only two products of 28.
inline constexpr int slice_count = 7;
/// Below an entry's unit. One bit is for the sign, and one for a carry into the highest byte.
inline constexpr int rest_bits = 8 * slice_count - entry_bits - 2;

/// Eight columns of a tile, as the tensor cores fetch them.
struct alignas(16) SlicedColumns {
  Run<unsigned, 4> of[slice_count][2][padding];  ///< For each half of a column, four rows to a word.
};
static_assert(sizeof(SlicedColumns) == padding * sliced_column_size * sizeof(double));

/// Each byte of these is 128 more than the signed one that it stands for, but for the highest.
PS_FUNCTION unsigned long long biased_bytes(Fixed entry) {
  constexpr long long bias = 0x8080'8080'8080;
  const int rest = nearest_integer(entry.rest * power_of_two<float>(rest_bits));
  return static_cast<unsigned long long>(entry.whole * (1LL << rest_bits) + (bias + rest));
}

/// The first `Count` bytes of four words, as `Count` words of four bytes.
template <int Count>
PS_FUNCTION void transpose_bytes(const unsigned (&words)[4], unsigned* bytes) {
  PS_UNROLL
  for (int first = 0; first < Count; first += 2) {
    const unsigned choice = first == 0 ? 0x5140 : 0x7362;
    const unsigned earlier = vendor::choose_bytes(words[0], words[1], choice);
    const unsigned later = vendor::choose_bytes(words[2], words[3], choice);
    bytes[first] = vendor::choose_bytes(earlier, later, 0x5410);
    if (first + 1 < Count) bytes[first + 1] = vendor::choose_bytes(earlier, later, 0x7632);
  }
}

PS_FUNCTION void slice_four(const Paired* entries, unsigned (&slices)[slice_count]) {
  unsigned lower[4];
  unsigned upper[4];
  PS_UNROLL
  for (int row = 0; row < 4; ++row) {
    const unsigned long long bytes = biased_bytes(__builtin_bit_cast(Fixed, entries[row]));
    lower[row] = static_cast<unsigned>(bytes);
    upper[row] = static_cast<unsigned>(bytes >> 32U);
  }
  transpose_bytes<4>(lower, slices);
  transpose_bytes<slice_count - 4>(upper, slices + 4);
  PS_UNROLL
  for (int slice = 0; slice < slice_count - 1; ++slice) slices[slice] ^= 0x8080'8080U;
}

/// The sums of a lane's four entries of a block, by the sum of the two slices' numbers.
class SliceProducts {
 public:
  PS_FUNCTION SliceProducts(const SlicedColumns& upper, const SlicedColumns& lower,
                            const SlicedColumns& right) {
    const int part = lane() / padding;
    const SlicedColumns& left = part % 2 == 0 ? upper : lower;
    unsigned rights[slice_count][2];
    PS_UNROLL
    for (int slice = 0; slice < slice_count; ++slice)
      vendor::fetch_operand(rights[slice], &right.of[slice][part % 2][lane() % padding]);
    PS_UNROLL
    for (int one = 0; one < slice_count; ++one) {
      unsigned lefts[4];
      vendor::fetch_operand(lefts, &left.of[one][part / 2][lane() % padding]);
      PS_UNROLL
      for (int other = 0; other < slice_count; ++other) {
        if (one + other >= least_level)
          vendor::multiply_add_16x8x32(sums_[one + other - least_level], lefts, rights[other]);
      }
    }
  }

  /// In the unit of a FixedTotal. Two levels fit an int, since each sums at most 7·32 products of bytes.
  [[nodiscard]] PS_FUNCTION long long total(int entry) const {
    const auto two_levels = [&](int level) {
      return sums_[level - least_level][entry] + 256 * sums_[level + 1 - least_level][entry];
    };
    constexpr int unit_bit = 2 * rest_bits + FixedTotal::dropped_bits;
    constexpr int shift = unit_bit - 8 * 7;
    const int lowest = (two_levels(7) + (sums_[0][entry] >> 8) + (1 << (shift - 1))) >> shift;
    return lowest + two_levels(9) * (1LL << (8 * 9 - unit_bit)) +
           two_levels(11) * (1LL << (8 * 11 - unit_bit));
  }

 private:
  /// The lower ones together come to less than a unit of a FixedTotal.
  static constexpr int least_level = 6;

  int sums_[2 * slice_count - 1 - least_level][4] = {};
};

/// A thread's share of the Gram matrix, for one round of rows. Between rounds each sum waits in its own place
/// in the segment's matrix.
template <Capacity capacity>
class SlicedGram {
  using PlainTile = Tile<Paired, plain_tile>;
  static constexpr int groups = capacity.columns / padding;
  static constexpr int most_runs = divide_up((groups + 1) * (groups + 1) / 4, blocks_a_round);

 public:
  PS_FUNCTION SlicedGram(const KernelArguments& arguments, double* gram, bool first_round)
      : places_(arguments.gram_places + vendor::thread_index() / vendor::wave_width * blocks_at_once),
        runs_(divide_up(arguments.gram_place_count, blocks_a_round)),
        gram_(gram) {
    for_each_entry([&](FixedTotal& total, double& stored, int /*row*/, int /*column*/) {
      total = first_round ? FixedTotal{} : __builtin_bit_cast(FixedTotal, stored);
    });
  }

  PS_FUNCTION void set_aside() {
    for_each_entry([&](const FixedTotal& total, double& stored, int /*row*/, int /*column*/) {
      stored = __builtin_bit_cast(double, total);
    });
  }

  PS_FUNCTION void store(const PlainTile& tile) {
    for_each_entry([&](const FixedTotal& total, double& stored, int row, int column) {
      stored = total.value(tile, row, column);
    });
  }

  /// On return the tile may take the next rows, since the products read only its slices.
  PS_FUNCTION void add(const PlainTile& tile, int /*rows*/) {
    slice(tile);
    PS_UNROLL_BY(1)
    for (int run = 0; run < most_runs && (run == 0 || run < runs_); ++run) {
      PS_UNROLL
      for (int block = 0; block < blocks_at_once; ++block) {
        add_block(tile, places_[run * blocks_a_round + block], totals_[run][block]);
      }
    }
  }

 private:
  /// Those that hold this column.
  PS_FUNCTION static SlicedColumns& slices_of(const PlainTile& tile, int column) {
    return reinterpret_cast<SlicedColumns*>(
        tile.column(tile.column_count() + 2))[static_cast<unsigned>(column) / padding];
  }

  /// A quad takes a column.
  PS_FUNCTION static void slice(const PlainTile& tile) {
    PS_UNROLL_BY(1)
    for (int column = vendor::thread_index() / quad_size; column < tile.column_count();
         column += gram_threads / quad_size) {
      const Paired* entries = tile.column(column) + 8 * place_in_quad();
      unsigned words[2][slice_count];
      slice_four(entries, words[0]);
      slice_four(entries + 4, words[1]);
      PS_UNROLL
      for (int slice = 0; slice < slice_count; ++slice) {
        auto& half = slices_of(tile, column).of[slice][place_in_quad() / 2][quad()];
        reinterpret_cast<unsigned long long*>(&half)[place_in_quad() % 2] =
            words[0][slice] | static_cast<unsigned long long>(words[1][slice]) << 32U;
      }
    }
    vendor::sync_block();
  }

  PS_FUNCTION static void add_block(const PlainTile& tile, const GramPlace place, FixedTotal (&totals)[4]) {
    const int upper_row = greater(place.lower_row - padding, 0);
    const int lower_row = greater(place.lower_row, 0);
    const SliceProducts products(slices_of(tile, upper_row), slices_of(tile, lower_row),
                                 slices_of(tile, place.column));
    PS_UNROLL
    for (int entry = 0; entry < 4; ++entry) {
      totals[entry].add(products.total(entry), tile.scale((entry < 2 ? upper_row : lower_row) + quad()),
                        tile.scale(column_in(place, entry)));
    }
  }

  template <class Action>
  PS_FUNCTION void for_each_entry(Action action) {
    PS_UNROLL_BY(1)
    for (int run = 0; run < most_runs && (run == 0 || run < runs_); ++run) {
      PS_UNROLL
      for (int block = 0; block < blocks_at_once; ++block) {
        const GramPlace place = places_[run * blocks_a_round + block];
        PS_UNROLL
        for (int entry = 0; entry < 4; ++entry) {
          if (!is_stored(place, entry)) continue;
          action(totals_[run][block][entry], first_entry(place, gram_)[offset_in(place, entry)],
                 row_in(place, entry), column_in(place, entry));
        }
      }
    }
  }

  const GramPlace* places_;
  int runs_;
  double* gram_;
  FixedTotal totals_[most_runs][blocks_at_once][4];
};

}  // namespace period_search::gpu
