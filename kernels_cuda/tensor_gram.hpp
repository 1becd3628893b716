#pragma once

// A segment's Gram matrix on the FP64 tensor cores, which also form the shape derivatives.
//
// A warp takes 16 points. In the layout of mma.m16n8k4, the four lanes of a quad share two points and take
// every fourth facet, so their folded terms are the left operand just as they leave the butterfly. The basis
// is the right operand, at one load a lane for 32 of its values.

#include "gpu/kernels/tile.hpp"

namespace period_search::gpu {

using TensorTile = Tile<double, tensor_tile>;

inline constexpr int quad_count = vendor::wave_width / tensor_facets;
inline constexpr int warp_points = 2 * quad_count;

PS_FUNCTION int lane() { return vendor::thread_index() % vendor::wave_width; }
PS_FUNCTION int quad() { return lane() / tensor_facets; }
PS_FUNCTION int place_in_quad() { return lane() % tensor_facets; }

PS_FUNCTION double from_quad(double value, int place) {
  return vendor::shuffle(value, quad() * tensor_facets + place);
}

PS_FUNCTION Vector<double> from_quad(const Vector<double>& vector, int place) {
  return {from_quad(vector.x, place), from_quad(vector.y, place), from_quad(vector.z, place)};
}

/// Sums a value of each of the quad's two points over the quad. Even lanes get the first point's sum.
PS_FUNCTION double sum_for_own_point(double first, double second) {
  const bool odd = lane() % 2 != 0;
  const double half = select(odd, second, first) + vendor::shuffle(select(odd, first, second), lane() ^ 1);
  return half + vendor::shuffle(half, lane() ^ 2);
}

/// One pass over the facets, for a quad's two points.
struct FacetPass {
  Gradients<double> gradients[2];
  double shape[tensor_products][4] = {};  ///< Two slots of the first point, then of the second.
};

template <Lambert lambert_use>
PS_FUNCTION FacetPass pass_over_facets(const KernelArguments& arguments, const FacetAreas<double>* areas,
                                       const Sightlines<double> (&sightlines)[2], double lambert, int pass) {
  const int groups = divide_up(arguments.problem.facet_count, tensor_facets);
  constexpr int group_size = tensor_products * vendor::wave_width;
  const double* basis = &static_cast<const double*>(arguments.basis)[pass * groups * group_size + lane()];
  FacetPass sums;
  PS_UNROLL_BY(1)
  for (int group = 0; group < groups; ++group, basis += group_size) {
    const int facet = group * tensor_facets + place_in_quad();
    const Vector<double> normal = facet_normal<double>(arguments, facet);
    const FacetAreas<double> facet_areas = areas[facet];
    const Folded<double> first =
        differentiate_facet<lambert_use>(sums.gradients[0], normal, facet_areas, sightlines[0], lambert);
    const Folded<double> second =
        differentiate_facet<lambert_use>(sums.gradients[1], normal, facet_areas, sightlines[1], lambert);
    PS_UNROLL
    for (int product = 0; product < tensor_products; ++product) {
      const int symmetry = greater(product - 1, 0);
      vendor::multiply_add_16x8x4(sums.shape[product], first.of[symmetry], second.of[symmetry],
                                  basis[product * vendor::wave_width]);
    }
  }
  return sums;
}

PS_FUNCTION FacetSums<double> sums_for_own_point(const FacetPass& sums,
                                                 const Sightlines<double> (&sightlines)[2]) {
  const Vector<double> first = torque(sums.gradients[0], sightlines[0]);
  const Vector<double> second = torque(sums.gradients[1], sightlines[1]);
  // Y_0 is 1, so the first slot's sum is B.
  return {
      .brightness = select(lane() % 2 != 0, from_quad(sums.shape[0][2], 0), from_quad(sums.shape[0][0], 0)),
      .by_lambert = sum_for_own_point(sums.gradients[0].by_lambert, sums.gradients[1].by_lambert),
      .torque = {sum_for_own_point(first.x, second.x), sum_for_own_point(first.y, second.y),
                 sum_for_own_point(first.z, second.z)}};
}

PS_FUNCTION void store_shape(const TensorTile& tile, const FacetPass& sums, const int* columns, int row,
                             double own_factor) {
  const double first_factor = from_quad(own_factor, 0);
  const double second_factor = from_quad(own_factor, 1);
  PS_UNROLL
  for (int product = 0; product < tensor_products; ++product) {
    PS_UNROLL
    for (int slot = 0; slot < 2; ++slot) {
      const int column = columns[product * tensor_slots + 2 * place_in_quad() + slot];
      if (column < 0) continue;
      tile.column(column)[row] = sums.shape[product][slot] * first_factor;
      tile.column(column)[row + quad_count] = sums.shape[product][2 + slot] * second_factor;
    }
  }
}

template <Capacity capacity>
PS_FUNCTION void fill_rows(const KernelArguments& arguments, const Fit& fit, const FacetAreas<double>* areas,
                           const TensorTile& tile, int first_point) {
  const ProblemView& problem = arguments.problem;
  const int point = first_point + quad() + lane() % 2 * quad_count;
  const PosedPoint<double> posed = pose_point<double>(problem, *fit.pose, point);
  const Sightlines<double>& own = posed.sightlines;
  const Sightlines<double> sightlines[2] = {{from_quad(own.earth, 0), from_quad(own.sun, 0)},
                                            {from_quad(own.earth, 1), from_quad(own.sun, 1)}};
  double factor = 0;
  PS_UNROLL_BY(1)
  for (int pass = 0; pass < (capacity.passes == 1 ? 1 : arguments.pass_count); ++pass) {
    const FacetPass sums =
        pass_over_facets<capacity.lambert>(arguments, areas, sightlines, fit.pose->lambert, pass);
    if (pass == 0) {
      const RowEnd<double> end = row_end(problem, *fit.pose, point, posed, curve_scale(problem, fit, point),
                                         sums_for_own_point(sums, sightlines));
      if (place_in_quad() < 2) tile.store_row_end(point % tensor_tile.points, point, end);
      factor = end.shape_factor;
    }
    store_shape(tile, sums, &arguments.slot_columns[pass * tensor_products * tensor_slots],
                first_point % tensor_tile.points + quad(), factor);
  }
}

/// A warp's share of the Gram matrix, in blocks of 16 rows and 8 columns that start on the diagonal.
template <Capacity capacity>
class TensorGram {
 public:
  PS_FUNCTION explicit TensorGram(const ProblemView& problem) : size_(problem.padded_column_count) {
    PS_UNROLL
    for (int index = 0; index < most_blocks; ++index) {
      Block& block = blocks_[index];
      block = {.sums = {}, .row = 0, .column = 0};
      for (int skipped = index * warps + vendor::thread_index() / vendor::wave_width; skipped > 0;
           --skipped) {
        block.row += 2 * padding;
        if (block.row >= size_) block.row = block.column += padding;
      }
    }
  }

  PS_FUNCTION void add(const TensorTile& tile, int rows) {
    const double* own = tile.column(quad()) + place_in_quad();
    for (int first = 0; first < rows; first += warp_points) {
      PS_UNROLL
      for (int step = first; step < first + warp_points; step += tensor_facets) {
        PS_UNROLL
        for (Block& block : blocks_) {
          if (block.column >= size_) continue;
          const int lower = lesser(block.row + padding, size_ - padding);
          vendor::multiply_add_16x8x4(block.sums, own[block.row * tensor_tile.spacing + step],
                                      own[lower * tensor_tile.spacing + step],
                                      own[block.column * tensor_tile.spacing + step]);
        }
      }
    }
  }

  PS_FUNCTION void store(double* gram) const {
    PS_UNROLL
    for (const Block& block : blocks_) {
      PS_UNROLL
      for (int entry = 0; entry < 4; ++entry) {
        const int row = block.row + entry / 2 * padding + quad();
        const int column = block.column + 2 * place_in_quad() + entry % 2;
        if (row < size_) gram[Triangle{size_}.start(column) + row] = block.sums[entry];
      }
    }
  }

 private:
  static constexpr int warps = gram_threads / vendor::wave_width;
  static constexpr int most_panels = capacity.columns / padding;
  static constexpr int most_blocks = divide_up((most_panels + 1) * (most_panels + 1) / 4, warps);

  struct Block {
    double sums[4];
    int row;
    int column;
  };

  int size_;
  Block blocks_[most_blocks];
};

template <class Number, Capacity capacity>
PS_FUNCTION void accumulate_gram(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  const Segment segment = segment_of_block(arguments, block);
  if (segment.fit.state->stage != Stage::equations) return;
  const FacetAreas<double>* areas = share_areas<double>(problem, segment.fit, gram_threads);
  const TensorTile tile(problem, *segment.fit.pose);
  CurveSummer<double, tensor_tile, capacity> curves(problem, segment);
  TensorGram<capacity> gram(problem);

  for (int first = segment.begin; first < segment.end; first += tensor_tile.points) {
    vendor::sync_block();
    const int warp_start = first + segment.wave * warp_points;
    if (warp_start < segment.end) fill_rows<capacity>(arguments, segment.fit, areas, tile, warp_start);
    vendor::sync_block();
    gram.add(tile, lesser(tensor_tile.points, segment.end - first));
    curves.add(tile, first);
  }
  gram.store(segment.gram);
}

}  // namespace period_search::gpu
