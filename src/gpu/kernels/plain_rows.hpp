#pragma once

// Rows of the Jacobian without tensor cores. Each thread builds one point's row in its registers.

#include "gpu/kernels/shape_sums.hpp"
#include "gpu/kernels/sharing.hpp"
#include "gpu/kernels/shelf.hpp"
#include "gpu/kernels/term_scale.hpp"
#include "gpu/kernels/tile.hpp"

namespace period_search::gpu {

template <class Number, Capacity capacity>
struct Row {
  /// Totals over the facets. They await `shape_factor`, which gpu/kernels/first_round.hpp may change.
  typename TermScale<Number>::Total shape[capacity.passes][shape_slot_count];
  double shape_factor = 0;
  RowEnd<double> end{};
};

/// A tile's entries replace the totals, since a wide row lies in memory.
PS_FUNCTION void make_entries(double (&totals)[shape_slot_count], double factor) {
  PS_UNROLL
  for (double& total : totals) total *= factor;
}

PS_FUNCTION void make_entries(Fixed (&totals)[shape_slot_count], double factor) {
  const Paired scaled(factor * power_of_two<double>(upper_word_bits));
  PS_UNROLL
  for (Fixed& total : totals)
    total = __builtin_bit_cast(Fixed, renormalised(static_cast<Paired>(total) * scaled));
}

/// What the facet loop has no registers for. It waits in the tile, which is idle while rows are built.
template <class Number>
struct WaitingRow {
  Bisectors<Number> bisectors;
  RowFactors<double> factors;
  float boost;
};
static_assert(sizeof(WaitingRow<Paired>) * gram_threads == waiting_rows_size * sizeof(double));

/// Builds the rows of a segment, a round at a time.
template <class Number, Capacity capacity>
class RowBuilder {
 public:
  PS_FUNCTION RowBuilder(const KernelArguments& arguments, const Fit& fit,
                         const Tile<Number, plain_tile>& tile)
      : arguments_(arguments),
        fit_(fit),
        tile_(tile),
        scale_(arguments.problem, fit),
        areas_(share_areas<Number, gram_threads>(arguments.problem, fit, scale_.area_scale())) {}

  /// Where there is a shelf, every thread of the block must take part.
  PS_FUNCTION void build(Row<Number, capacity>& row, int point, Sharing sharing) const {
    start_row(point);
    const Sums sums = sum_facets(0, sharing);
    keep_totals(row.shape[0], sums, sharing);
    row.end = end_row(sums, sharing);
    // Nothing reads these passes' gradients, so they are not computed.
    PS_UNROLL_BY(1)
    for (int pass = 1; pass < pass_count<capacity>(arguments_); ++pass)
      keep_totals(row.shape[pass], sum_facets(pass, sharing), sharing);
    row.shape_factor = waiting_row().factors.shape;
  }

 private:
  using Scale = TermScale<Number>;

  struct Sums {
    Gradients<Number> gradients;
    SumOf<Number> shape[shape_slot_count] = {};
  };

  [[nodiscard]] PS_FUNCTION WaitingRow<Number>& waiting_row() const {
    return reinterpret_cast<WaitingRow<Number>*>(tile_.column(0))[vendor::thread_index()];
  }

  PS_FUNCTION void start_row(int point) const {
    const ProblemView& problem = arguments_.problem;
    RowStart<double> start = row_start(problem, tile_.pose(), load_weighted_point(problem, fit_, point));
    const float boost = Scale::boost(arguments_, areas_, tile_.pose(), start, fit_.brightness[point]);
    start.factors.shape *= scale_.sum_unit(boost);
    start.factors.weight *= scale_.sum_unit(boost);
    waiting_row() = {convert<Number>(start.bisectors), start.factors, boost};
  }

  [[nodiscard]] PS_FUNCTION Sums sum_facets(int pass, Sharing sharing) const {
    const int facets = arguments_.problem.facet_count;
    Sums sums;
    const FacetBasis<FactorOf<Number>>* basis = nullptr;
    int shelf_end = 0;
    // With a loop over the shelves around this one, the compiler would copy every sum for each facet.
    PS_UNROLL_BY(1)
    for (int facet = 0; facet < facets; facet += sharing.lanes(), basis += sharing.lanes()) {
      if (vendor::has_scalar_loads() ? facet == 0 : facet == shelf_end) {
        shelf_end = lesser(facet + arguments_.shelf_facets, facets);
        basis =
            sharing.share() + shelve_basis<FactorOf<Number>>(arguments_, tile_.column(0) + waiting_rows_size,
                                                             pass * facets + facet, shelf_end - facet);
      }
      add_facet(sums, facet + sharing.share(), *basis);
    }
    return sums;
  }

  PS_FUNCTION void add_facet(Sums& sums, int facet, const FacetBasis<FactorOf<Number>>& basis) const {
    const WaitingRow<Number>& start = waiting_row();
    const Vector<Number> normal = facet_normal<Number>(arguments_, facet);
    const auto terms = differentiate_facet<capacity.lambert>(
        sums.gradients, Scale::normal_factors(normal, basis), {normal, start.bisectors},
        Scale::boosted(areas_[facet], start.boost),
        lambert_of<Number, capacity.lambert>(arguments_, tile_.pose()));
    add_shape_derivatives(sums.shape, fold(each_renormalised(terms)), basis);
  }

  PS_FUNCTION static void keep_totals(typename Scale::Total (&kept)[shape_slot_count], const Sums& sums,
                                      Sharing sharing) {
    typename Scale::Total totals[shape_slot_count];
    PS_UNROLL
    for (int slot = 0; slot < shape_slot_count; ++slot) totals[slot] = Scale::total(sums.shape[slot]);
    sharing.add_up(totals);
    PS_UNROLL
    for (int slot = 0; slot < shape_slot_count; ++slot) kept[slot] = totals[slot];
  }

  [[nodiscard]] PS_FUNCTION RowEnd<double> end_row(const Sums& sums, Sharing sharing) const {
    const Vector<double> turning = torque<double>(sums.gradients, waiting_row().bisectors);
    // Y_0 is 1, so the first slot's sum is B.
    double totals[] = {static_cast<double>(sums.shape[0]),
                       static_cast<double>(sums.gradients.by_lambert) * Scale::factor_scale, turning.x,
                       turning.y, turning.z};
    sharing.add_up(totals);
    const auto [brightness, by_lambert, x, y, z] = totals;
    return row_end(tile_.pose(), waiting_row().factors, {brightness, by_lambert, {x, y, z}});
  }

  const KernelArguments& arguments_;
  const Fit& fit_;
  const Tile<Number, plain_tile>& tile_;
  Scale scale_;
  const FacetAreas<Number>* areas_;
};

/// A row in the tile's units, so that little is left to do in its turn, while the other waves wait.
template <class Number, Capacity capacity>
class TileRow {
 public:
  PS_FUNCTION TileRow(const KernelArguments& arguments, const Tile<Number, plain_tile>& tile,
                      Row<Number, capacity>& row, double root_multiplicity)
      : row_(row), end_(tile.in_units(row.end)), root_multiplicity_(root_multiplicity) {
    PS_UNROLL_BY(1)
    for (int pass = 0; pass < pass_count<capacity>(arguments); ++pass)
      make_entries(row.shape[pass], tile.in_unit(0, row.shape_factor));
  }

  PS_FUNCTION void store(const KernelArguments& arguments, const Tile<Number, plain_tile>& tile,
                         int place) const {
    Number* first_entry = tile.column(0) + place;
    PS_UNROLL_BY(1)
    for (int pass = 0; pass < pass_count<capacity>(arguments); ++pass) {
      const auto offsets =
          run_at<slot_offset_stride>(vendor::unchanging(arguments.slot_offsets) + pass * slot_offset_stride);
      PS_UNROLL
      for (int slot = 0; slot < shape_slot_count; ++slot)
        first_entry[offsets.of[slot]] = __builtin_bit_cast(Number, row_.shape[pass][slot]);
    }
    tile.store_row_end(place, end_);
    tile.root_multiplicities()[place] = root_multiplicity_;
  }

 private:
  const Row<Number, capacity>& row_;
  RowEnd<Number> end_;
  Number root_multiplicity_;
};

}  // namespace period_search::gpu
