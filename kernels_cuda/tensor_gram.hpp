#pragma once

// A segment's Gram matrix on the FP64 tensor cores.

#include "gpu/kernels/relative_curves.hpp"
#include "kernels_cuda/tensor_rows.hpp"

namespace period_search::gpu {

/// A lane's part of a block of the Gram matrix. Its sums stay in global memory between tiles, to spare the
/// registers.
class TensorBlock {
 public:
  PS_FUNCTION void begin(const TensorTile& tile, const GramPlace& place, double* gram, bool first_tile) {
    const double* own = tile.column(quad()) + place_in_quad();
    upper_ = own + place.upper_offset;
    lower_ = own + place.lower_offset;
    right_ = own + place.right_offset;
    entries_ = gram + (place.corner + 2 * place_in_quad() * place.stride + quad());
    stride_ = place.stride;
    rows_ = place.rows;
    PS_UNROLL
    for (int entry = 0; entry < 4; ++entry) {
      sums_[entry] = 0;
      earlier_[entry] = !first_tile && exists(entry) ? entries_[offset(entry)] : 0;
    }
  }

  /// Adds 16 rows of the tile. Each change between the tensor cores and plain FP64 idles their common pipe,
  /// so one long instruction beats four short ones.
  PS_FUNCTION void add(int row) {
#ifdef PS_HAS_16X8X16
    vendor::multiply_add_16x8x16(sums_, {upper_[row], upper_[row + 4], upper_[row + 8], upper_[row + 12]},
                                 {lower_[row], lower_[row + 4], lower_[row + 8], lower_[row + 12]},
                                 {right_[row], right_[row + 4], right_[row + 8], right_[row + 12]});
#else
    PS_UNROLL
    for (int step = row; step < row + warp_points; step += tensor_facets) {
      vendor::multiply_add_16x8x4(sums_, upper_[step], lower_[step], right_[step]);
    }
#endif
  }

  PS_FUNCTION void end() const {
    PS_UNROLL
    for (int entry = 0; entry < 4; ++entry) {
      if (exists(entry)) entries_[offset(entry)] = earlier_[entry] + sums_[entry];
    }
  }

 private:
  [[nodiscard]] PS_FUNCTION bool exists(int entry) const { return entry / 2 * padding < rows_; }
  [[nodiscard]] PS_FUNCTION int offset(int entry) const { return entry % 2 * stride_ + entry / 2 * padding; }

  double sums_[4];
  double earlier_[4];
  const double* upper_;
  const double* lower_;
  const double* right_;
  double* entries_;
  int stride_;
  int rows_;
};

PS_FUNCTION void add_tile(const KernelArguments& arguments, const TensorTile& tile, const Segment& segment,
                          int first_point) {
  constexpr int warps = gram_threads / vendor::wave_width;
  const int rows = lesser(tensor_tile.points, segment.end - first_point);
  PS_UNROLL_BY(1)
  for (int first = segment.wave * blocks_at_once; first < arguments.gram_place_count;
       first += warps * blocks_at_once) {
    TensorBlock blocks[blocks_at_once];
    PS_UNROLL
    for (int index = 0; index < blocks_at_once; ++index) {
      blocks[index].begin(tile, GramPlace(arguments.gram_places[first + index]), segment.gram,
                          first_point == segment.begin);
    }
    PS_UNROLL
    for (int first_row = 0; first_row < tensor_tile.points; first_row += warp_points) {
      if (first_row >= rows) break;
      PS_UNROLL
      for (TensorBlock& block : blocks) block.add(first_row);
    }
    PS_UNROLL
    for (const TensorBlock& block : blocks) block.end();
  }
}

template <class Number, Capacity capacity>
PS_FUNCTION void accumulate_gram(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  const Segment segment = segment_of_block(arguments, block);
  if (segment.fit.state->stage != Stage::equations) return;
  const int first_row = segment.wave * warp_points;
  FetchedPoint point = fetch_point(problem, segment.fit, segment.begin + first_row);
  const FacetAreas<double>* areas = share_areas<double, gram_threads>(problem, segment.fit);
  const TensorTile tile(problem, *segment.fit.pose);
  RelativeCurves<double, tensor_tile, capacity> curves(problem, segment);

  PS_UNROLL_BY(1)
  for (int first = segment.begin; first < segment.end; first += tensor_tile.points) {
    vendor::sync_block();
    if (first + first_row < segment.end) fill_rows<capacity>(arguments, areas, tile, point, first_row);
    point = fetch_point(problem, segment.fit, first + tensor_tile.points + first_row);
    vendor::sync_block();
    curves.treat(tile, first);
 add_tile(arguments, tile, segment, first);
    
  }
}

}  // namespace period_search::gpu
