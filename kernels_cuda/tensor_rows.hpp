#pragma once

// A tile's rows of the Jacobian, with the shape derivatives formed on the FP64 tensor cores.
//
// The terms come first, and then their products with the basis. Neither step needs the other's registers,
// which leaves room for three blocks on a multiprocessor. For the products, a warp takes half of the points
// and either the even symmetries or the odd ones.

#include "kernels_cuda/quads.hpp"
#include "kernels_cuda/tensor_terms.hpp"

namespace period_search::gpu {

static_assert(tensor_facets == quad_size);

enum class Parity : bool { even, odd };

/// The shape derivatives of a quad's two points, for the slots of one pass that have one parity.
template <Parity parity, Capacity capacity>
class ShapeProducts {
 public:
  /// The basis starts at the chunk's first group. The quad's second point is eight rows further.
  PS_FUNCTION ShapeProducts(const TensorRoom& room, const double* basis, int groups, int row) {
    // A wide basis does not fit the cache, but its kernel has the registers to fetch ahead.
    constexpr bool ahead = capacity.passes > 1;
    [[maybe_unused]] constexpr int unrolled = ahead ? 2 : 1;
    TwoGroups next(basis, 0);
    int group = 0;
    PS_UNROLL_BY(unrolled)
    for (; group + 2 <= groups; group += 2) {
      const TwoGroups right = ahead ? next : TwoGroups(basis, group);
      next = TwoGroups(basis, group + 2);
      add_groups<2>(room, right, group, row);
    }
    if (group < groups) add_groups<1>(room, ahead ? next : TwoGroups(basis, group), group, row);
  }

  /// Of the first point in even lanes, and of the second in odd ones. Y_0 is 1, so it is the first slot's
  /// sum.
  [[nodiscard]] PS_FUNCTION double brightness() const {
    const int first_of_quad = quad() * quad_size;
    return select(lane() % 2 != 0, vendor::shuffle(sums_[0][2], first_of_quad),
                  vendor::shuffle(sums_[0][0], first_of_quad));
  }

  /// `entries` and `factors` are the first point's. All loads come first, since none may pass a store.
  template <bool Adds>
  PS_FUNCTION void store(double* entries, const RowFactors<double>* factors, const int* slot_offsets) const {
    const int* own = slot_offsets + 2 * place_in_quad();
    int offsets[count][2];
    double values[count][4];
    PS_UNROLL
    for (int index = 0; index < 4 * count; ++index) {
      const int product = index / 4;
      const int row = index / 2 % 2 * quad_count;
      const int offset = offsets[product][index % 2] =
          own[(first_product + product) * tensor_slots + index % 2];
      const double sum = sums_[product][index % 4];
      values[product][index % 4] =
          Adds ? multiply_add(sum, factors[row].shape, offset < 0 ? 0 : (entries + offset)[row])
               : sum * factors[row].shape;
    }
    PS_UNROLL
    for (int index = 0; index < 4 * count; ++index) {
      const int offset = offsets[index / 4][index % 2];
      if (offset >= 0) (entries + offset)[index / 2 % 2 * quad_count] = values[index / 4][index % 4];
    }
  }

 private:
  static constexpr int even_count = tensor_products - pair_count;
  static constexpr int count = parity == Parity::even ? even_count : pair_count;
  static constexpr int first_product = parity == Parity::even ? 0 : even_count;

  /// A lane's part of their basis.
  struct TwoGroups {
    double of[count][2];

    PS_FUNCTION TwoGroups(const double* basis, int first_group) {
      const double* own = basis + lane() + first_group * tensor_group_size;
      PS_UNROLL
      for (int index = 0; index < 2 * count; ++index)
        of[index / 2][index % 2] =
            own[index % 2 * tensor_group_size + (first_product + index / 2) * Wave::width];
    }
  };

  template <int Groups>
  PS_FUNCTION void add_groups(const TensorRoom& room, const TwoGroups& right, int first_group, int row) {
    // The compiler would otherwise put off loading the basis until its products.
    vendor::sync_wave();
    double left[pair_count][2][Groups];
    PS_UNROLL
    for (int index = 0; index < 2 * Groups; ++index) {
      const Folded<double> folded =
          fold(room.terms(first_group + index / 2).load(place_in_quad(), row + index % 2 * quad_count));
      PS_UNROLL
      for (int symmetry = 0; symmetry < pair_count; ++symmetry)
        left[symmetry][index % 2][index / 2] = folded.of[symmetry + (parity == Parity::odd ? pair_count : 0)];
    }
    PS_UNROLL
    for (int product = 0; product < count; ++product) {
      const int symmetry = greater(product - (count - pair_count), 0);
      vendor::multiply_add_16x8(sums_[product], left[symmetry][0], left[symmetry][1], right.of[product]);
    }
  }

  double sums_[count][4] = {};  ///< Two slots of the first point, then of the second.
};

/// The lane's point of a tile. Beyond the segment it is one of the padding, whose row is 0.
PS_FUNCTION int own_point(const ProblemView& problem, const Segment& segment, int first_point) {
  return first_point + lane() < segment.end ? first_point + lane() : problem.point_count;
}

/// One warp's part in filling a tile.
template <Capacity capacity>
class TensorRows {
 public:
  /// Some parts are longer than others, so the warps take them in turn.
  PS_FUNCTION TensorRows(const KernelArguments& arguments, const Segment& segment, const TensorTile& tile,
                         int first_point, int warp)
      : arguments_(arguments),
        segment_(segment),
        tile_(tile),
        room_(TensorRoom::of(tile)),
        first_point_(first_point),
        part_((warp + first_point / tensor_tile.points * 2) % tensor_facets),
        row_(part_ % 2 * 2 * quad_count + quad()) {}

  /// Its rows must have been started, and it starts the next. The block must then synchronise.
  PS_FUNCTION void fill(const FacetAreas<double>* areas, int groups) const {
    double brightness = 0;
    PS_UNROLL_BY(1)
    for (int first = 0; first < groups; first += chunk_groups) {
      const FacetChunk chunk{first, lesser(chunk_groups, groups - first)};
      if (first > 0) vendor::sync_block();
      add_facets(areas, chunk, first + chunk_groups >= groups);
      PS_UNROLL_BY(1)
      for (int pass = 0; pass < pass_count<capacity>(arguments_); ++pass) {
        if (takes_even()) {
          const double share = add_products<Parity::even>(chunk, pass, groups).brightness();
          if (pass == 0) brightness += share;
        } else {
          add_products<Parity::odd>(chunk, pass, groups);
        }
      }
    }
    if (takes_even() && place_in_quad() < 2) end_row(row_ + place_in_quad() * quad_count, brightness);
  }

 private:
  static constexpr int starting_part = 2;
  static constexpr int multiplicities_part = 3;

  [[nodiscard]] PS_FUNCTION bool takes_even() const { return part_ < 2; }

  /// Global memory takes long enough to answer for the facets to be summed in the meantime.
  PS_FUNCTION void add_facets(const FacetAreas<double>* areas, FacetChunk chunk, bool is_last) const {
    const ProblemView& problem = arguments_.problem;
    const int next = first_point_ + tensor_tile.points;
    const bool starts = part_ == starting_part && is_last && next < segment_.end;
    const double root_multiplicity =
        problem.points.root_multiplicity[own_point(problem, segment_, first_point_)];
    WeightedPoint<double> point{};
    unsigned curve = 0;
    if (starts) {
      point = load_weighted_point(problem.points, own_point(problem, segment_, next), 0.0);
      curve = problem.points.curve[own_point(problem, segment_, next)];
    }
    room_.add_facets<capacity.lambert>(
        arguments_, areas, lambert_of<double, capacity.lambert>(arguments_, tile_.pose()), chunk, part_);
    if (starts) point.curve_scale = segment_.fit.curve_scales[curve];
    vendor::sync_block();
    if (starts) room_.start(next, row_start(problem, tile_.pose(), point));
    if (part_ == multiplicities_part) tile_.root_multiplicities()[lane()] = root_multiplicity;
  }

  template <Parity parity>
  PS_FUNCTION ShapeProducts<parity, capacity> add_products(FacetChunk chunk, int pass, int groups) const {
    const double* basis = static_cast<const double*>(arguments_.basis) +
                          (pass * groups + chunk.first_group) * tensor_group_size;
    const ShapeProducts<parity, capacity> products(room_, basis, chunk.groups, row_);
    const RowFactors<double>* factors = room_.factors(first_point_) + row_;
    const int* offsets = arguments_.slot_offsets + pass * tensor_products * tensor_slots;
    chunk.first_group == 0 ? products.template store<false>(tile_.column(0) + row_, factors, offsets)
                           : products.template store<true>(tile_.column(0) + row_, factors, offsets);
    return products;
  }

  PS_FUNCTION void end_row(int row, double brightness) const {
    tile_.store_row_end(row, row_end(tile_.pose(), room_.factors(first_point_)[row],
                                     room_.sums<capacity.lambert>(row, brightness)));
  }

  const KernelArguments& arguments_;
  const Segment& segment_;
  const TensorTile& tile_;
  TensorRoom& room_;
  int first_point_;
  int part_;
  int row_;  ///< The quad's first.
};

}  // namespace period_search::gpu
