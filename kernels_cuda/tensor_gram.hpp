#pragma once

// A segment's Gram matrix on the FP64 tensor cores.

#include "gpu/kernels/relative_curves.hpp"
#include "kernels_cuda/tensor_rows.hpp"

namespace period_search::gpu {

/// A lane's part of eight columns of the tile, as an operand: every fourth row of one column.
struct Operand {
  static constexpr int steps = tensor_tile.points / warp_points;
  double rows[steps][4];

  PS_FUNCTION void load(const TensorTile& tile, int first_column) {
    const double* own = tile.column(first_column + quad()) + place_in_quad();
    PS_UNROLL
    for (int index = 0; index < 4 * steps; ++index) rows[index / 4][index % 4] = own[index * tensor_facets];
  }
};

/// Each change between the tensor cores and plain FP64 idles their common pipe, so one long instruction beats
/// four short ones.
PS_FUNCTION void multiply_add_16_rows(double (&sums)[4], const double (&upper)[4], const double (&lower)[4],
                                      const double (&right)[4]) {
#ifdef PS_HAS_16X8X16
  vendor::multiply_add_16x8x16(sums, upper, lower, right);
#else
  PS_UNROLL
  for (int step = 0; step < 4; ++step)
    vendor::multiply_add_16x8x4(sums, upper[step], lower[step], right[step]);
#endif
}

/// A lane's four entries of a block of the Gram matrix. They stay in global memory between tiles, to spare
/// the registers.
class BlockEntries {
 public:
  PS_FUNCTION void fetch(const GramPlace& place, double* gram, bool first_tile) {
    first_ = first_entry(place, gram);
    PS_UNROLL
    for (int entry = 0; entry < 4; ++entry) {
      sums[entry] = !first_tile && is_stored(place, entry) ? first_[offset_in(place, entry)] : 0;
    }
  }

  PS_FUNCTION void store(const GramPlace& place) const {
    PS_UNROLL
    for (int entry = 0; entry < 4; ++entry) {
      if (is_stored(place, entry)) first_[offset_in(place, entry)] = sums[entry];
    }
  }

  double sums[4];

 private:
  double* first_;
};

/// The blocks that a warp works on at a time.
class BlockRun {
 public:
  PS_FUNCTION BlockRun(const GramPlace* places, double* gram, bool first_tile) {
    PS_UNROLL
    for (int index = 0; index < blocks_at_once; ++index) {
      places_[index] = places[index];
      blocks_[index].fetch(places_[index], gram, first_tile);
    }
  }

  /// Shared memory's bandwidth is the limit here, so neighbours in the same rows share their left operand.
  PS_FUNCTION void add(const TensorTile& tile, int rows) {
    Operand upper;
    Operand lower;
    PS_UNROLL
    for (int index = 0; index < blocks_at_once; ++index) {
      const GramPlace& place = places_[index];
      if (index == 0 || place.column == 0) {
        upper.load(tile, greater(place.lower_row - padding, 0));
        lower.load(tile, greater(place.lower_row, 0));
      }
      Operand right;
      right.load(tile, place.column);
      PS_UNROLL
      for (int step = 0; step < Operand::steps; ++step) {
        if (step == 0 || step * warp_points < rows) {
          multiply_add_16_rows(blocks_[index].sums, upper.rows[step], lower.rows[step], right.rows[step]);
        }
      }
    }
    PS_UNROLL
    for (int index = 0; index < blocks_at_once; ++index) blocks_[index].store(places_[index]);
  }

 private:
  GramPlace places_[blocks_at_once];
  BlockEntries blocks_[blocks_at_once];
};

template <Capacity capacity>
PS_FUNCTION void add_tile(const KernelArguments& arguments, const Segment& segment, const TensorTile& tile,
                          RelativeCurves<double, tensor_tile, capacity>& curves, int first_point) {
  const bool first_tile = first_point == segment.begin;
  const int rows = segment.end - first_point;
  int place = segment.wave * blocks_at_once;
  BlockRun run(arguments.gram_places + place, segment.gram, first_tile);
  vendor::sync_block();
  curves.treat(tile, first_point);
  run.add(tile, rows);
  PS_UNROLL_BY(1)
  while (capacity.columns > compact_columns && (place += blocks_a_round) < arguments.gram_place_count) {
    BlockRun(arguments.gram_places + place, segment.gram, first_tile).add(tile, rows);
  }
}

inline constexpr int half_tile = tensor_tile.points / 2;

PS_FUNCTION void add_halves(const TensorTile& tile) {
  static_assert(half_tile == Wave::width);
  vendor::sync_block();
  PS_UNROLL_BY(4)
  for (int column = vendor::thread_index() / Wave::width; column <= tile.column_count() + 1;
       column += gram_threads / Wave::width) {
    double* entry = tile.column(column) + lane();
    if (tile.column(column) != tile.root_multiplicities()) *entry += entry[half_tile];
  }
}

/// Where the last points fill half a tile at most, the warps of the other half take half of their facets. In
/// a first tile they could not yet see those points.
template <Capacity capacity>
PS_FUNCTION void fill_tile(const KernelArguments& arguments, const FacetAreas<double>* areas,
                           const Segment& segment, const TensorTile& tile, int first_point) {
  const int groups = facet_groups(arguments.problem);
  const int first_row = segment.wave * warp_points;
  const bool halved = segment.end - first_point <= half_tile && first_point != segment.begin && groups > 1;
  const bool helps = halved && first_row >= half_tile;
  const WarpShare share{.first_point = first_point + first_row - (helps ? half_tile : 0),
                        .first_group = helps ? groups / 2 : 0,
                        .end_group = halved && !helps ? groups / 2 : groups};
  if (share.first_point < segment.end) fill_rows<capacity>(arguments, areas, tile, share, first_row);
  if (halved) add_halves(tile);
}

template <class Number, Capacity capacity>
PS_FUNCTION void accumulate_gram(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  const Segment segment = segment_of_block(arguments, block);
  if (segment.fit.state->stage != Stage::equations) return;
  const int first_row = segment.wave * warp_points;
  const WeightedPoint<double> first_point = fetch_point(problem, segment.fit, segment.begin + first_row);
  const FacetAreas<double>* areas = share_areas<double, gram_threads>(problem, segment.fit);
  const TensorTile tile(arguments, *segment.fit.pose);
  tile.clear_padding();
  RelativeCurves<double, tensor_tile, capacity> curves(problem, segment);
  vendor::sync_block();
  start_rows(problem, tile, first_point, first_row);

  PS_UNROLL_BY(1)
  for (int first = segment.begin; first < segment.end; first += tensor_tile.points) {
    fill_tile<capacity>(arguments, areas, segment, tile, first);
    // Global memory takes long enough to answer for the Gram matrix to be summed in the meantime.
    const int next = first + tensor_tile.points;
    const bool starts_more = next % (2 * tensor_tile.points) == 0 && next < segment.end;
    WeightedPoint<double> point{};
    if (starts_more) point = fetch_point(problem, segment.fit, next + first_row);
    add_tile(arguments, segment, tile, curves, first);
    if (starts_more) start_rows(problem, tile, point, first_row);
    vendor::sync_block();
  }
}

}  // namespace period_search::gpu
