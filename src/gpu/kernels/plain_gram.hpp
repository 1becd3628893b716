#pragma once

// A segment's Gram matrix without tensor cores. Each thread builds one point's row in its registers. The rows
// then pass through a small tile in turns, and each thread sums a 4 × 4 block of the matrix. A tile for all
// the rows at once would leave room for too few waves on a multiprocessor.

#include "gpu/kernels/block_sums.hpp"
#include "gpu/kernels/relative_curves.hpp"
#include "gpu/kernels/shape_sums.hpp"
#include "gpu/kernels/sharing.hpp"
#include "gpu/kernels/term_scale.hpp"

namespace period_search::gpu {

template <class Number, Capacity capacity>
struct Row {
  Number shape[capacity.passes][shape_slot_count];
  RowEnd<double> end{};
};

/// What the facet loop has no registers for. It waits in the tile, which is idle while rows are built.
template <class Number>
struct WaitingRow {
  Bisectors<Number> bisectors;
  RowFactors<double> factors;
  float boost;
};
static_assert(sizeof(WaitingRow<Paired>) == waiting_row_size * sizeof(double));

template <class Number>
PS_FUNCTION const WaitingRow<Number>& start_row(const KernelArguments& arguments, const Fit& fit,
                                                const FacetAreas<Number>* areas,
                                                const TermScale<Number>& scale,
                                                const Tile<Number, plain_tile>& tile, int point) {
  const ProblemView& problem = arguments.problem;
  RowStart<double> start = row_start(problem, tile.pose(), load_weighted_point(problem, fit, point));
  const float boost = TermScale<Number>::boost(arguments, areas, tile.pose(), start, fit.brightness[point]);
  start.factors.shape *= scale.sum_unit(boost);
  start.factors.weight *= scale.sum_unit(boost);
  auto* waiting = reinterpret_cast<WaitingRow<Number>*>(tile.column(0));
  return waiting[vendor::thread_index()] = {convert<Number>(start.bisectors), start.factors, boost};
}

template <class Number, Capacity capacity>
PS_FUNCTION void build_row(Row<Number, capacity>& row, const KernelArguments& arguments,
                           const FacetAreas<Number>* areas, const Tile<Number, plain_tile>& tile,
                           const WaitingRow<Number>& start, Sharing sharing) {
  using Scale = TermScale<Number>;
  const auto lambert = lambert_of<Number, capacity.lambert>(arguments, tile.pose());
  const auto* basis = static_cast<const FacetBasis<FactorOf<Number>>*>(vendor::unchanging(arguments.basis)) + sharing.share();
  PS_UNROLL_BY(1)
  for (int pass = 0; pass < (capacity.passes == 1 ? 1 : arguments.pass_count); ++pass) {
    Gradients<Number> gradients;
    SumOf<Number> sums[shape_slot_count] = {};
    PS_UNROLL_BY(1)
    for (int first = 0; first < arguments.problem.facet_count; first += sharing.lanes(), basis += sharing.lanes()) {
 const int facet = first + sharing.share();
      const Vector<Number> normal = facet_normal<Number>(arguments, facet);
      const auto terms = differentiate_facet<capacity.lambert>(
          gradients, Scale::normal_factors(normal, *basis), {normal, start.bisectors},
          Scale::boosted(areas[facet], start.boost), lambert);
      add_shape_derivatives(sums, fold(each_renormalised(terms)), *basis);
    }
    if (pass == 0) {
      // Y_0 is 1, so the first slot's sum is B.
      const Vector<double> turning = torque<double>(gradients, start.bisectors);
      double whole[] = {static_cast<double>(sums[0]), static_cast<double>(gradients.by_lambert) * Scale::factor_scale,
                        turning.x, turning.y, turning.z};
      sharing.add_up(whole);
      row.end = row_end(tile.pose(), start.factors, {whole[0], whole[1], {whole[2], whole[3], whole[4]}});
    }
    const Number factor = Scale::row_factor(tile.in_unit(0, start.factors.shape));
    PS_UNROLL
    for (int slot = 0; slot < shape_slot_count; ++slot)
      row.shape[pass][slot] = Scale::entry(sums[slot], factor);
    sharing.add_up(row.shape[pass]);
  }
}

template <class Number, Capacity capacity>
PS_FUNCTION void store_row(const Row<Number, capacity>& row, const KernelArguments& arguments,
                           const Tile<Number, plain_tile>& tile, int point, int place) {
  Number* first_entry = tile.column(0) + place;
  PS_UNROLL_BY(1)
  for (int pass = 0; pass < (capacity.passes == 1 ? 1 : arguments.pass_count); ++pass) {
    PS_UNROLL
    for (int slot = 0; slot < shape_slot_count; ++slot) {
      const int offset = arguments.slot_offsets[pass * shape_slot_stride + slot];
      if (offset >= 0) first_entry[offset] = row.shape[pass][slot];
    }
  }
  tile.store_row_end(place, row.end, arguments.problem.points.root_multiplicity[point]);
}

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

  PS_FUNCTION void add(const Tile<Number, plain_tile>& tile, int rows) {
    PS_UNROLL_BY(1)
    for (int index = 0; index < most_blocks && blocks_[index].row_group < groups_; ++index) {
      BlockSums<Number> sums = blocks_[index].sums;
      sums.add(place(index), tile, rows);
      blocks_[index].sums = sums;
    }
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
  if (!needs_gram(segment.fit.state->stage)) return;
  const TermScale<Number> scale(problem, segment.fit);
  const FacetAreas<Number>* areas =
      share_areas<Number, gram_threads>(problem, segment.fit, scale.area_scale());
  const Tile<Number, plain_tile> tile(arguments, *segment.fit.pose);
  RelativeCurves<Number, plain_tile, capacity> curves(problem, segment);
  vendor::sync_block();

  for (int first = segment.begin; first < segment.end; first += gram_threads) {
    const Sharing sharing(problem, segment.end - first);
    const int wave_start = first + sharing.row_of(segment.wave * vendor::wave_width);
    const int point = wave_start + sharing.row_of(lane());
    const int source = segment.point_or_padding(problem, point);
    Row<Number, capacity> row;
    if (wave_start < segment.end)
      build_row(row, arguments, areas, tile, start_row(arguments, segment.fit, areas, scale, tile, source), sharing);
    vendor::sync_block();
    tile.clear_padding();

    Gram<Number, capacity> gram(arguments, segment.gram, first == segment.begin);
    PS_UNROLL_BY(1)
    for (int turn = first; turn < lesser(first + gram_threads, segment.end); turn += plain_tile.points) {
      if (point >= turn && point < lesser(turn + plain_tile.points, segment.end) && sharing.share() == 0) store_row(row, arguments, tile, point, point - turn);
      vendor::sync_block();
      curves.treat(tile, turn);
      gram.add(tile, lesser(plain_tile.points, segment.end - turn));
      vendor::sync_block();
    }
    if (first + gram_threads < segment.end) {
      gram.set_aside();
    } else {
      gram.store(tile);
    }
  }
}

}  // namespace period_search::gpu
