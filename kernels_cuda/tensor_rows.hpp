#pragma once

// Rows of the Jacobian, with the shape derivatives formed on the FP64 tensor cores.
//
// A warp takes 16 points. In the layout of mma.m16n8k4, the four lanes of a quad share two points and take
// every fourth facet, so their folded terms are the left operand just as they leave the butterfly. The basis
// is the right operand, at one load a lane for 32 of its values.
//
// The loop over the facets needs every register to interleave its chains of operations. So all else that
// belongs to a point waits in shared memory.

#include "gpu/kernels/tile.hpp"
#include "kernels_cuda/quads.hpp"

namespace period_search::gpu {

using TensorTile = Tile<double, tensor_tile>;

static_assert(tensor_facets == quad_size);
inline constexpr int quad_count = vendor::wave_width / quad_size;
inline constexpr int warp_points = 2 * quad_count;

/// Of the warp's points, the one whose row this lane begins and ends.
PS_FUNCTION int own_point() { return quad() + lane() % 2 * quad_count; }

using WaitingPoint = RowStart<double>;
static_assert(2 * sizeof(WaitingPoint) == tensor_tile.waiting_size * sizeof(double));

/// Sums a value of each of the quad's two points over the quad. A lane gets its own point's sum.
PS_FUNCTION double sum_for_own_point(double first, double second) {
  const bool odd = lane() % 2 != 0;
  const double half = select(odd, second, first) + vendor::shuffle(select(odd, first, second), lane() ^ 1);
  return half + vendor::shuffle(half, lane() ^ 2);
}

PS_FUNCTION int facet_groups(const ProblemView& problem) {
  return divide_up(problem.facet_count, tensor_facets);
}

/// The points whose rows a warp fills, and the groups of facets that it sums for them.
struct WarpShare {
  int first_point;
  int first_group;
  int end_group;
};

/// One pass over the facets, for a quad's two points.
struct FacetPass {
  Gradients<double> gradients[2];
  double shape[tensor_products][4] = {};  ///< Two slots of the first point, then of the second.
};

template <Lambert lambert_use>
PS_FUNCTION FacetPass pass_over_facets(const KernelArguments& arguments, const FacetAreas<double>* areas,
                                       const WaitingPoint* points, double lambert, int pass,
                                       WarpShare share) {
  const int first_group = pass * facet_groups(arguments.problem) + share.first_group;
  constexpr int group_size = tensor_products * vendor::wave_width;
  const double* basis = &static_cast<const double*>(arguments.basis)[first_group * group_size + lane()];
  const int first_facet = share.first_group * tensor_facets + place_in_quad();
  const StoredNormal* normals = arguments.normals + first_facet;
  areas += first_facet;

  FacetPass sums;
  Vector<double> next_normal = StoredNormal(*normals).vector;
  int groups_left = share.end_group - share.first_group;
  PS_UNROLL_BY(1)
  do {
    const Vector<double> normal = next_normal;
    normals += tensor_facets;
    next_normal = StoredNormal(*normals).vector;
    double right[tensor_products];
    PS_UNROLL
    for (int product = 0; product < tensor_products; ++product)
      right[product] = basis[product * vendor::wave_width];
    // Reloaded each time, since 24 more registers would cost more than the loads.
    const Bisectors<double> bisectors[2] = {points[quad()].bisectors, points[quad() + quad_count].bisectors};
    const FacetAreas<double>& facet_areas = *areas;
    const Folded<double> first = fold(differentiate_facet<lambert_use>(
        sums.gradients[0], normal, {normal, bisectors[0]}, facet_areas, lambert));
    // The compiler would otherwise put off loading the basis until its products.
    vendor::sync_wave();
    const Folded<double> second = fold(differentiate_facet<lambert_use>(
        sums.gradients[1], normal, {normal, bisectors[1]}, facet_areas, lambert));
    PS_UNROLL
    for (int product = 0; product < tensor_products; ++product) {
      const int symmetry = greater(product - 1, 0);
      vendor::multiply_add_16x8x4(sums.shape[product], first.of[symmetry], second.of[symmetry],
                                  right[product]);
    }
    basis += group_size;
    areas += tensor_facets;
  } while (--groups_left > 0);
  return sums;
}

PS_FUNCTION FacetSums<double> sums_for_own_point(const FacetPass& sums, const WaitingPoint* points) {
  const Vector<double> first = torque<double>(sums.gradients[0], points[quad()].bisectors);
  const Vector<double> second = torque<double>(sums.gradients[1], points[quad() + quad_count].bisectors);
  // Y_0 is 1, so the first slot's sum is B.
  const int first_of_quad = quad() * tensor_facets;
  return {.brightness = select(lane() % 2 != 0, vendor::shuffle(sums.shape[0][2], first_of_quad),
                               vendor::shuffle(sums.shape[0][0], first_of_quad)),
          .by_lambert = sum_for_own_point(sums.gradients[0].by_lambert, sums.gradients[1].by_lambert),
          .torque = {sum_for_own_point(first.x, second.x), sum_for_own_point(first.y, second.y),
                     sum_for_own_point(first.z, second.z)}};
}

PS_FUNCTION void store_shape(const FacetPass& sums, const WaitingPoint* points, const int* slot_offsets,
                             double* first_row) {
  const double first_factor = points[quad()].factors.shape;
  const double second_factor = points[quad() + quad_count].factors.shape;
  const int* offsets = slot_offsets + 2 * place_in_quad();
  PS_UNROLL
  for (int product = 0; product < tensor_products; ++product) {
    PS_UNROLL
    for (int slot = 0; slot < 2; ++slot) {
      const int offset = offsets[product * tensor_slots + slot];
      if (offset < 0) continue;
      first_row[offset + quad()] = sums.shape[product][slot] * first_factor;
      first_row[offset + quad() + quad_count] = sums.shape[product][2 + slot] * second_factor;
    }
  }
}

/// A warp has twice as many lanes as points, so it starts the rows of two tiles at once.
PS_FUNCTION int started_row(int first_row) {
  return first_row + own_point() + place_in_quad() / 2 * tensor_tile.points;
}

PS_FUNCTION WeightedPoint<double> fetch_point(const ProblemView& problem, const Fit& fit, int first_point) {
  return load_weighted_point(problem, fit, lesser(started_row(first_point), problem.point_count));
}

PS_FUNCTION WaitingPoint* waiting_points(const TensorTile& tile) {
  return static_cast<WaitingPoint*>(tile.waiting_room());
}

PS_FUNCTION void start_rows(const ProblemView& problem, const TensorTile& tile,
                            const WeightedPoint<double>& point, int first_row) {
  waiting_points(tile)[started_row(first_row)] = row_start(problem, tile.pose(), point);
  vendor::sync_wave();
}

/// Segments begin at even tiles, so a point's number tells where it waits.
template <Capacity capacity>
PS_FUNCTION void fill_rows(const KernelArguments& arguments, const FacetAreas<double>* areas,
                           const TensorTile& tile, WarpShare share, int first_row) {
  const Pose& pose = tile.pose();
  const int first_point = share.first_point;
  const WaitingPoint* points = waiting_points(tile) + first_point % (2 * tensor_tile.points);

  PS_UNROLL_BY(1)
  for (int pass = 0; pass < pass_count<capacity>(arguments); ++pass) {
    const FacetPass sums = pass_over_facets<capacity.lambert>(
        arguments, areas, points, lambert_of<double, capacity.lambert>(arguments, pose), pass, share);
    vendor::sync_wave();
    if (pass == 0) {
      const double root_multiplicity = arguments.problem.points.root_multiplicity[first_point + own_point()];
      RowEnd<double> end = row_end(pose, points[own_point()].factors, sums_for_own_point(sums, points));
      // The observation counts once.
      if (share.first_group > 0) end.residual = -end.brightness;
      if (place_in_quad() < 2) tile.store_row_end(first_row + own_point(), end, root_multiplicity);
    }
    store_shape(sums, points, &arguments.slot_offsets[pass * tensor_products * tensor_slots],
                tile.column(0) + first_row);
  }
}

}  // namespace period_search::gpu
