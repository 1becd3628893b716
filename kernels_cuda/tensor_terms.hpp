#pragma once

// A tile's work on the facets. A lane takes a point, and a warp every fourth facet. They leave the terms in
// shared memory, for kernels_cuda/tensor_rows.hpp.

#include "gpu/kernels/tile.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

using TensorTile = Tile<double, tensor_tile>;
static_assert(tensor_tile.points == Wave::width && tensor_facets * Wave::width == gram_threads);

/// The terms of a group of facets, for each of a tile's points.
class GroupTerms {
 public:
  PS_FUNCTION void store(int facet, int point, const Pairs<double>& terms) {
    halves_[facet][0][place(facet, point)] = {{terms.of[0], terms.of[1]}};
    halves_[facet][1][place(facet, point)] = {{terms.of[2], terms.of[3]}};
  }
  [[nodiscard]] PS_FUNCTION Pairs<double> load(int facet, int point) const {
    const Run<double, 2> first = halves_[facet][0][place(facet, point)];
    const Run<double, 2> second = halves_[facet][1][place(facet, point)];
    return {{first.of[0], first.of[1], second.of[0], second.of[1]}};
  }

 private:
  /// So that a point's facets lie in different banks.
  PS_FUNCTION static int place(int facet, int point) { return point ^ (2 * facet); }

  Run<double, 2> halves_[tensor_facets][2][tensor_tile.points];
};

/// The groups of facets whose terms are in shared memory at a time.
struct FacetChunk {
  int first_group;
  int groups;
};

/// What waits beside the tile.
class alignas(16) TensorRoom {
 public:
  PS_FUNCTION static TensorRoom& of(const TensorTile& tile) {
    return *static_cast<TensorRoom*>(tile.waiting_room());
  }

  /// Starts the next rows, with one warp. The present ones must have their terms, but need not have ended.
  PS_FUNCTION void start(int first_point, const RowStart<double>& start) {
    bisectors_[lane()] = start.bisectors;
    factors_[first_point / tensor_tile.points % 2][lane()] = start.factors;
  }

  /// Stores the terms of the facet that has the number `warp` in each group.
  template <Lambert lambert_use>
  PS_FUNCTION void add_facets(const KernelArguments& arguments, const FacetAreas<double>* areas,
                              double lambert, FacetChunk chunk, int warp) {
    const Bisectors<double> bisectors = bisectors_[lane()];
    Gradients<double> gradients;
    int facet = chunk.first_group * tensor_facets + warp;
    PS_UNROLL_BY(3)
    for (int group = 0; group < chunk.groups; ++group, facet += tensor_facets) {
      const Vector<double> normal = facet_normal<double>(arguments, facet);
      const Pairs<double> terms =
          differentiate_facet<lambert_use>(gradients, normal, {normal, bisectors}, areas[facet], lambert);
      terms_[group].store(warp, lane(), terms);
    }
    const Vector<double> turning = torque<double>(gradients, bisectors);
    const double shares[] = {turning.x, turning.y, turning.z, gradients.by_lambert};
    PS_UNROLL
    for (int index = 0; index < (lambert_use == Lambert::held ? 3 : 4); ++index) {
      double& share = shares_[index][warp][lane()];
      share = chunk.first_group == 0 ? shares[index] : share + shares[index];
    }
  }

  [[nodiscard]] PS_FUNCTION const GroupTerms& terms(int group) const { return terms_[group]; }
  [[nodiscard]] PS_FUNCTION const RowFactors<double>* factors(int first_point) const {
    return factors_[first_point / tensor_tile.points % 2];
  }

  template <Lambert lambert_use>
  [[nodiscard]] PS_FUNCTION FacetSums<double> sums(int row, double brightness) const {
    const auto total = [&](int index) {
      return (shares_[index][0][row] + shares_[index][1][row]) +
             (shares_[index][2][row] + shares_[index][3][row]);
    };
    return {brightness, lambert_use == Lambert::held ? 0 : total(3), {total(0), total(1), total(2)}};
  }

 private:
  Bisectors<double> bisectors_[tensor_tile.points];
  RowFactors<double> factors_[2][tensor_tile.points];
  GroupTerms terms_[chunk_groups];
  /// Each warp's, of the torque and of the derivative by c.
  double shares_[4][tensor_facets][tensor_tile.points];
};
static_assert(sizeof(TensorRoom) == tensor_tile.points * tensor_tile.waiting_size * sizeof(double));

}  // namespace period_search::gpu
