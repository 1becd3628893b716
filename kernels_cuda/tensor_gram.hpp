#pragma once

// A segment's Gram matrix on the FP64 tensor cores.

#include "gpu/kernels/relative_curves.hpp"
#include "kernels_cuda/tensor_rows.hpp"

namespace period_search::gpu {

/// A lane's part of eight columns of the tile, as an operand: every fourth row of one column.
struct Operand {
  static constexpr int steps = tensor_tile.points / (4 * quad_size);
  double rows[steps][4];

  PS_FUNCTION void load(const TensorTile& tile, int first_column) {
    const double* own = tile.column(quad()) + place_in_quad() + first_column * tensor_tile.spacing;
    PS_UNROLL
    for (int index = 0; index < 4 * steps; ++index) rows[index / 4][index % 4] = own[index * quad_size];
  }
};

/// The blocks of the Gram matrix that a warp works on at a time.
class BlockRun {
 public:
  PS_FUNCTION explicit BlockRun(const GramPlace* places) : places_(places) {}

  PS_FUNCTION void load(double* gram) {
    for_each_entry(gram, [](double& sum, double stored) { sum = stored; });
  }
  PS_FUNCTION void store(double* gram) {
    for_each_entry(gram, [](double sum, double& stored) { stored = sum; });
  }

  /// Shared memory's bandwidth is the limit here, so neighbours in the same rows share their left operand.
  PS_FUNCTION void add(const TensorTile& tile) {
    GramPlace places[blocks_at_once];
    PS_UNROLL
    for (int block = 0; block < blocks_at_once; ++block) places[block] = places_[block];
    Operand upper;
    Operand lower;
    PS_UNROLL
    for (int block = 0; block < blocks_at_once; ++block) {
      const GramPlace& place = places[block];
      if (block == 0 || place.column == 0) {
        upper.load(tile, greater(place.lower_row - padding, 0));
        lower.load(tile, greater(place.lower_row, 0));
      }
      Operand right;
      right.load(tile, place.column);
      PS_UNROLL
      for (int step = 0; step < Operand::steps; ++step)
        vendor::multiply_add_16x8(sums_[block], upper.rows[step], lower.rows[step], right.rows[step]);
    }
  }

 private:
  template <class Action>
  PS_FUNCTION void for_each_entry(double* gram, Action action) {
    PS_UNROLL
    for (int block = 0; block < blocks_at_once; ++block) {
      const GramPlace place = places_[block];
      double* first = first_entry(place, gram);
      PS_UNROLL
      for (int entry = 0; entry < 4; ++entry) {
        if (is_stored(place, entry)) action(sums_[block][entry], first[offset_in(place, entry)]);
      }
    }
  }

  const GramPlace* places_;
  double sums_[blocks_at_once][4] = {};
};

/// The registers hold one run from tile to tile. A wide matrix's others wait in global memory.
PS_FUNCTION void add_further_runs(const KernelArguments& arguments, const Segment& segment,
                                  const TensorTile& tile, bool first_tile) {
  const auto fetch = [&](int place) {
    BlockRun run(arguments.gram_places + place);
    if (!first_tile && place < arguments.gram_place_count) run.load(segment.gram);
    return run;
  };
  int place = blocks_a_round + segment.wave * blocks_at_once;
  BlockRun next = fetch(place);
  PS_UNROLL_BY(1)
  for (; place < arguments.gram_place_count; place += blocks_a_round) {
    BlockRun run = next;
    next = fetch(place + blocks_a_round);
    run.add(tile);
    run.store(segment.gram);
  }
}

template <Capacity capacity>
PS_FUNCTION void accumulate_segment(const KernelArguments& arguments, const Segment& segment, int groups) {
  const ProblemView& problem = arguments.problem;
  const int warp = vendor::uniform(segment.wave);
  auto* areas = static_cast<FacetAreas<double>*>(vendor::shared_memory());
  start_fetching<gram_threads>(areas, segment.fit.areas, shared_areas_size(problem, tensor_tile));
  const WeightedPoint<double> point =
      load_weighted_point(problem, segment.fit, own_point(problem, segment, segment.begin));
  const TensorTile tile(arguments, *segment.fit.pose);
  // The tile's copy of the pose is not ready until the block has synchronised.
  if (warp == 0)
    TensorRoom::of(tile).start(segment.begin, row_start(problem, Pose(*segment.fit.pose), point));
  tile.clear_padding();
  RelativeCurves<double, tensor_tile, capacity> curves(problem, segment);
  vendor::await_copies();
  vendor::sync_block();

  BlockRun run(arguments.gram_places + warp * blocks_at_once);
  PS_UNROLL_BY(1)
  for (int first = segment.begin; first < segment.end; first += tensor_tile.points) {
    TensorRows<capacity>(arguments, segment, tile, first, warp).fill(areas, groups);
    vendor::sync_block();
    curves.treat(tile, first);
    run.add(tile);
    if (capacity.columns > compact_columns)
      add_further_runs(arguments, segment, tile, first == segment.begin);
  }
  run.store(segment.gram);
}

template <class Number, Capacity capacity>
PS_FUNCTION void accumulate_gram(const KernelArguments& arguments, int block) {
  const Segment segment = segment_of_block(arguments, block);
  if (!needs_gram(segment.fit.state->stage)) return;
  const int groups = divide_up(arguments.problem.facet_count, tensor_facets);
  // The production mesh is one whole chunk. Code that knows so has fewer loops, and gains 4%.
  if (capacity.passes == 1 && groups == chunk_groups) {
    accumulate_segment<capacity>(arguments, segment, chunk_groups);
  } else {
    accumulate_segment<capacity>(arguments, segment, groups);
  }
}

}  // namespace period_search::gpu
