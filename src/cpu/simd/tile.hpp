#pragma once

// The Jacobian's rows, for a tile of points.

#include "cpu/fitter.hpp"
#include "cpu/simd/aspects.hpp"
#include "cpu/simd/facing_area.hpp"
#include "cpu/simd/shape_columns.hpp"
#include "fit/jacobian_row.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

/// Exchanges the bit `Bit` of a vector's number with that of a lane's, and then the higher bits.
template <int Bit = 1>
PS_FUNCTION void transpose(Lanes (&square)[Lanes::width]) {
  if constexpr (Bit < Lanes::width) {
    PS_UNROLL
    for (int index = 0; index < Lanes::width; ++index) {
      if ((index & Bit) != 0) continue;
      const auto lower = square[index].values();
      const auto upper = square[index + Bit].values();
      if constexpr (Bit == 1) {
        square[index] = Lanes(simd::InterleaveLower(Tag{}, lower, upper));
        square[index + Bit] = Lanes(simd::InterleaveUpper(Tag{}, lower, upper));
      } else if constexpr (2 * Bit == Lanes::width) {
        square[index] = Lanes(simd::ConcatLowerLower(Tag{}, upper, lower));
        square[index + Bit] = Lanes(simd::ConcatUpperUpper(Tag{}, upper, lower));
      } else {
        square[index] = Lanes(simd::InterleaveEvenBlocks(Tag{}, lower, upper));
        square[index + Bit] = Lanes(simd::InterleaveOddBlocks(Tag{}, lower, upper));
      }
    }
    transpose<2 * Bit>(square);
  }
}

/// Works on a vector of points at a time, column by column, and then turns those columns into rows.
class Tile {
 public:
  explicit Tile(const Workbench& bench)
      : problem_(*bench.problem),
        fit_(bench.fit),
        basis_(*bench.basis),
        normals_(problem_),
        rows_(bench.scratch),
        terms_(reinterpret_cast<Folded<Lanes>*>(rows_ + tile_size(problem_))),
        columns_(reinterpret_cast<Lanes*>(terms_ + problem_.facet_count) + 1) {
    std::fill(columns_ + problem_.residual_column, columns_ + problem_.padded_column_count, Lanes{});
  }

  /// Returns the rows, each of `padded_column_count` entries.
  template <Lambert lambert_use>
  const double* fill(Points points) {
    const Pose pose = *fit_.pose;
    const int vectors = divide_up(points.end - points.begin, Lanes::width);
    RowStart<Lanes> starts[tile_points / Lanes::width];
    for (int vector = 0; vector < vectors; ++vector) {
      const int point = points.begin + vector * Lanes::width;
      starts[vector] =
          row_start(problem_, pose, load_weighted_point(problem_.points, point, curve_scales(point)));
    }
    for (int vector = 0; vector < vectors; ++vector) {
      sum_over_facets<lambert_use>(pose, starts[vector]);
      const ShapeColumns<FacetTerms> shape{
          .basis = basis_, .terms = {terms_}, .factor = starts[vector].factors.shape, .columns = columns_};
      shape.fill();
      store_rows(vector * Lanes::width);
    }
    return rows_;
  }

 private:
  struct FacetTerms {
    const Folded<Lanes>* terms;
    PS_FUNCTION Lanes operator()(std::ptrdiff_t facet, int symmetry) const {
      return terms[facet].of[symmetry];
    }
  };

  [[nodiscard]] Lanes curve_scales(int point) const {
    const int* curves = problem_.points.curve + point;
    if (curves[0] == curves[Lanes::width - 1]) return Lanes(fit_.curve_scales[curves[0]]);
    double scales[Lanes::width];
    for (int lane = 0; lane < Lanes::width; ++lane) scales[lane] = fit_.curve_scales[curves[lane]];
    return Lanes::load(scales);
  }

  [[nodiscard]] PS_FUNCTION auto slants_to(const Bisectors<Lanes>& bisectors, Folded<Lanes>* terms) const {
    if constexpr (vector_registers > 16) {
      return FacetViews<Slant<Lanes>, double, Bisectors<Lanes>, true>(normals_, bisectors);
    } else {
      return StoredSlants(normals_, bisectors, problem_.facet_count, terms);
    }
  }

  /// Leaves each facet's terms, and fills the columns that are not the shape's.
  template <Lambert lambert_use>
  [[gnu::noinline]] void sum_over_facets(const Pose& pose, const RowStart<Lanes>& start) {
    const Bisectors<Lanes> bisectors{off_the_limb(start.bisectors.inner), start.bisectors.outer};
    const Lanes lambert(pose.lambert);
    const auto* areas = reinterpret_cast<const FacetAreas<double>*>(fit_.areas);
    Folded<Lanes>* terms = terms_;
    auto slants = slants_to(bisectors, terms);
    Gradients<Lanes> gradients;
    Lanes total{};
    for (int facet = 0, count = problem_.facet_count; facet < count; ++facet, ++terms) {
      const Slant<Lanes>& slant = slants.take(facet);
      *terms =
          fold(differentiate_facet<lambert_use>(gradients, normals_[facet], slant, areas[facet], lambert));
      total = total + terms->of[0];
    }

    const RowEnd<Lanes> end =
        row_end(pose, start.factors, {total, gradients.by_lambert, torque<Lanes>(gradients, bisectors)});
    for (int global = 0; global < global_count; ++global) {
      columns_[problem_.global_column[global]] = end.by_global[global];
    }
    columns_[0] = end.brightness;
    columns_[problem_.residual_column] = end.residual;
  }

  void store_rows(int first_row) const {
    const Lanes* columns = columns_;
    const int count = problem_.padded_column_count;
    double* rows = rows_ + first_row * count;
    for (int first = 0; first < count; first += Lanes::width) {
      Lanes square[Lanes::width];
      PS_UNROLL
      for (int index = 0; index < Lanes::width; ++index) square[index] = columns[first + index];
      transpose(square);
      PS_UNROLL
      for (int index = 0; index < Lanes::width; ++index) square[index].store(&rows[index * count + first]);
    }
  }

  const ProblemView& problem_;
  const Fit& fit_;
  const MirroredBasis& basis_;
  Normals<double> normals_;
  double* rows_;
  Folded<Lanes>* terms_;
  Lanes* columns_;  ///< Column -1 takes what belongs to a held parameter or an unused slot.
};

}  // namespace period_search::cpu::HWY_NAMESPACE
