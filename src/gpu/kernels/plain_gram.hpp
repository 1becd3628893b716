#pragma once

// A segment's Gram matrix without tensor cores. A round's rows pass through a small tile in turns, and each
// thread sums a 4 × 4 block of the matrix. A tile for all the rows at once would leave room for too few waves
// on a multiprocessor.

#include "gpu/kernels/block_sums.hpp"
#include "gpu/kernels/first_round.hpp"
#include "gpu/kernels/relative_curves.hpp"

namespace period_search::gpu {

/// A thread's share of the Gram matrix, for one round of rows. Between rounds the sums wait in the segment's
/// matrix, in an order of their own, since building a row needs every register.
template <class Number, Capacity capacity>
class PlainGram {
  static constexpr int most_groups = capacity.columns / block_side;
  static constexpr int most_blocks = divide_up(most_groups * (most_groups + 1) / 2, gram_threads);

 public:
  PS_FUNCTION PlainGram(const KernelArguments& arguments, double* gram, bool first_round)
      : groups_(arguments.problem.padded_column_count / block_side), gram_(gram) {
    PS_UNROLL_BY(1)
    for (int index = 0; index < most_blocks; ++index) {
      Block& block = blocks_[index];
      block = {.sums = {}, .row_group = 0, .column_group = index * gram_threads + vendor::thread_index()};
      while (block.column_group > block.row_group) block.column_group -= ++block.row_group;
      if (!first_round && block.row_group < groups_) block.sums = waiting_sums(index);
    }
  }

  PS_FUNCTION void set_aside() const {
    PS_UNROLL_BY(1)
    for (int index = 0; index < most_blocks && blocks_[index].row_group < groups_; ++index) {
      waiting_sums(index) = blocks_[index].sums;
    }
  }

  /// On return the tile may take the next rows.
  PS_FUNCTION void add(const Tile<Number, plain_tile>& tile, int rows) {
    PS_UNROLL_BY(1)
    for (int index = 0; index < most_blocks && blocks_[index].row_group < groups_; ++index) {
      BlockSums<Number> sums = blocks_[index].sums;
      sums.add(place(index), tile, rows);
      blocks_[index].sums = sums;
    }
    vendor::sync_block();
  }

  PS_FUNCTION void store(const Tile<Number, plain_tile>& tile) const {
    const Triangle triangle{groups_ * block_side};
    PS_UNROLL_BY(1)
    for (int index = 0; index < most_blocks && blocks_[index].row_group < groups_; ++index) {
      const BlockPlace block = place(index);
      PS_UNROLL
      for (int entry = 0; entry < block_side * block_side; ++entry) {
        const int row = block.row(entry);
        const int column = block.column(entry);
        if (row < column && block.row_group == block.column_group) continue;
        gram_[triangle.start(lesser(row, column)) + greater(row, column)] =
            blocks_[index].sums.value(block, tile, entry);
      }
    }
  }

 private:
  struct Block {
    BlockSums<Number> sums;
    int row_group;
    int column_group;
  };

  [[nodiscard]] PS_FUNCTION BlockPlace place(int index) const {
    return {blocks_[index].row_group, blocks_[index].column_group, groups_};
  }

  [[nodiscard]] PS_FUNCTION BlockSums<Number>& waiting_sums(int index) const {
    return reinterpret_cast<BlockSums<Number>*>(gram_)[index * gram_threads + vendor::thread_index()];
  }

  int groups_;
  double* gram_;
  Block blocks_[most_blocks];
};

template <class Number, Capacity capacity>
#ifdef PS_VARIANT_SLICED
using Gram = SlicedGram<capacity>;
#else
using Gram = PlainGram<Number, capacity>;
#endif

template <class Number, Capacity capacity>
PS_FUNCTION void accumulate_gram(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  const Segment segment = segment_of_block(arguments, block);
  const Stage stage = segment.fit.state->stage;
  if (!needs_gram(stage)) return;
  constexpr bool can_weigh = screens_small_tasks(compiled_variant, capacity.passes == 1);
  const bool weighs = can_weigh && stage == Stage::promising_equations && problem.separate_curve_count == 0;
  const Tile<Number, plain_tile> tile(arguments, *segment.fit.pose);
  const RowBuilder<Number, capacity> builder(arguments, segment.fit, tile);
  RelativeCurves<Number, plain_tile, capacity> curves(problem, segment);
  vendor::sync_block();

  for (int first = segment.begin; first < segment.end; first += gram_threads) {
    const Sharing sharing(problem, segment.end - first);
    const int wave_start = first + sharing.row_of(segment.wave * vendor::wave_width);
    const int point = wave_start + sharing.row_of(lane());
    Row<Number, capacity> row;
    if (!vendor::has_scalar_loads() || wave_start < segment.end) {
      builder.build(row, lesser(point, segment.end - 1), sharing);
    } else {
      row = {};  // Were it undefined, the compiler would spill.
    }
    const double root_multiplicity = problem.points.root_multiplicity[lesser(point, segment.end - 1)];
    if (weighs && first == 0 && !weigh_first_round(problem, segment.fit, tile, row, point)) return;
    const TileRow<Number, capacity> entries(arguments, tile, row, root_multiplicity);
    vendor::sync_block();
    tile.clear_padding();

    Gram<Number, capacity> gram(arguments, segment.gram, first == segment.begin);
    PS_UNROLL_BY(1)
    for (int turn = first; turn < lesser(first + gram_threads, segment.end); turn += plain_tile.points) {
      if (point >= turn && point < lesser(turn + plain_tile.points, segment.end) && sharing.share() == 0)
        entries.store(arguments, tile, point - turn);
      vendor::sync_block();
      curves.treat(tile, turn);
      gram.add(tile, lesser(plain_tile.points, segment.end - turn));
    }
    vendor::sync_block();
    if (first + gram_threads < segment.end) {
      gram.set_aside();
    } else {
      gram.store(tile);
    }
  }
}

}  // namespace period_search::gpu
