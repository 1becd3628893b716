#pragma once

// Include it between HWY_BEFORE_NAMESPACE and HWY_AFTER_NAMESPACE.

#include <algorithm>

#include "cpu/fitter.hpp"
#include "cpu/simd/lanes.hpp"
#include "fit/curve1.hpp"
#include "fit/curve2.hpp"
#include "fit/jacobian_row.hpp"
#include "fit/shape_slots.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

inline constexpr int vector_registers = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 16 : 32;

PS_FUNCTION Vector<Lanes> facet_normal(const ProblemView& problem, int facet) {
  const Vector<const double*>& normal = problem.mesh.normal;
  return {Lanes(normal.x[facet]), Lanes(normal.y[facet]), Lanes(normal.z[facet])};
}

/// Up to `tile_points` rows of the Jacobian, column by column.
class Tile {
 public:
  static constexpr int spacing = tile_spacing / Team::width;

  Tile(const Workbench& bench, int begin, int end)
      : problem_(*bench.problem),
        fit_(bench.fit),
        basis_(*bench.basis),
        entries_(reinterpret_cast<Lanes*>(bench.scratch)),
        terms_(reinterpret_cast<Folded<Lanes>*>(bench.scratch + tile_size(problem_))),
        begin_(begin),
        end_(end),
        length_(divide_up(end - begin, Team::width)) {}

  template <Lambert lambert_use>
  void fill() {
    const Pose pose = *fit_.pose;
    RowStart<Lanes> starts[tile_points / Team::width];
    for (int row = 0; row < length_; ++row) {
      const int point = begin_ + row * Team::width;
      starts[row] =
          row_start(problem_, pose, load_weighted_point(problem_.points, point, curve_scales(point)));
    }
    for (int row = 0; row < length_; ++row) fill_row<lambert_use>(pose, starts[row], row);
  }

  void add_gram(double* gram) const {
    constexpr int rows = 4;
    constexpr int columns = vector_registers > 16 ? 4 : 3;
    const Triangle triangle{problem_.padded_column_count};
    for (int left = 0; left <= problem_.residual_column; left += columns) {
      for (int top = left / rows * rows; top <= problem_.residual_column; top += rows) {
        GramBlock<Lanes, columns, rows> block;
        add_products(block, column(left), column(top), spacing, length_);
        double sums[columns * rows];
        Team::sum_each(reinterpret_cast<const Lanes(&)[columns * rows]>(block), sums);
        // A block's last columns may lie beyond the rows that the triangle keeps for them.
        for (int index = 0; index < columns && left + index < round_up(top + 1, padding); ++index) {
          double* entries = gram + triangle.start(left + index) + top;
          for (int row = 0; row < rows; ++row) entries[row] += sums[index * rows + row];
        }
      }
    }
  }

  void add_curve_sums(int segment) const {
    for (int curve = problem_.points.curve[begin_]; curve <= problem_.points.curve[end_ - 1]; ++curve) {
      const Curve& extent = problem_.curves[curve];
      if (!extent.relative) continue;
      double* sums = curve_sums(problem_, fit_, extent.deferred_index, segment);
      if (extent.begin >= begin_ || begin_ == segment * problem_.segment_size) {
        std::fill_n(sums, 2 * problem_.padded_column_count, 0.0);
      }
      add_sums_of(curve, sums);
    }
  }

 private:
  [[nodiscard]] Lanes* column(int index) const { return &entries_[index * spacing]; }

  [[nodiscard]] Lanes curve_scales(int point) const {
    double scales[Team::width];
    for (int lane = 0; lane < Team::width; ++lane) {
      scales[lane] = fit_.curve_scales[problem_.points.curve[point + lane]];
    }
    return Lanes::load(scales);
  }

  template <Lambert lambert_use>
  void fill_row(const Pose& pose, const RowStart<Lanes>& start, int row) {
    const Sightlines<Lanes> sightlines = start.sightlines;
    const RowFactors<Lanes>& factors = start.factors;
    const Lanes lambert(pose.lambert);
    Gradients<Lanes> gradients;
    Lanes total{};
    Folded<Lanes>* terms = terms_;
    const auto* areas = reinterpret_cast<const FacetAreas<double>*>(fit_.areas);
    for (int facet = 0, count = problem_.facet_count; facet < count; ++facet) {
      terms[facet] = differentiate_facet<lambert_use>(gradients, facet_normal(problem_, facet), areas[facet],
                                                      sightlines, lambert);
      total = total + terms[facet].of[0];
    }

    const RowEnd<Lanes> end =
        row_end(pose, factors, {total, gradients.by_lambert, torque<Lanes>(gradients, sightlines)});
    for (int global = 0; global < global_count; ++global) {
      if (problem_.global_column[global] >= 0)
        column(problem_.global_column[global])[row] = end.by_global[global];
    }
    column(problem_.residual_column)[row] = end.residual;

    // As many symmetries at a time as have room for their sums in registers.
    for (int pass = 0; pass < basis_.pass_count; ++pass) {
      if constexpr (vector_registers > 16) {
        fill_shape<0, 4>(pass, row, factors.shape);
        fill_shape<4, 8>(pass, row, factors.shape);
      } else {
        fill_shape<0, 1>(pass, row, factors.shape);
        fill_shape<1, 3>(pass, row, factors.shape);
        fill_shape<3, 5>(pass, row, factors.shape);
        fill_shape<5, 6>(pass, row, factors.shape);
        fill_shape<6, 8>(pass, row, factors.shape);
      }
    }
  }

  template <int First, int End>
  void fill_shape(int pass, int row, Lanes factor) {
    constexpr int first_slot = first_shape_slot(First);
    constexpr int end_slot = first_shape_slot(End);
    const int* columns = &basis_.columns[pass * shape_slot_stride];
    const double* values = &basis_.values[pass * problem_.facet_count * shape_slot_stride];
    Lanes sums[shape_slot_count];
#pragma GCC unroll 32
    for (int slot = first_slot; slot < end_slot; ++slot) sums[slot] = Lanes{};
    for (int facet = 0; facet < problem_.facet_count; ++facet) {
      add_shape_derivatives<First, End>(sums, terms_[facet], &values[facet * shape_slot_stride]);
    }
#pragma GCC unroll 32
    for (int slot = first_slot; slot < end_slot; ++slot) {
      if (columns[slot] >= 0) column(columns[slot])[row] = sums[slot] * factor;
    }
  }

  void add_sums_of(int curve, double* sums) const {
    const int begin = greater(problem_.curves[curve].begin, begin_) - begin_;
    const int end = lesser(problem_.curves[curve].end, end_) - begin_;
    const int columns = problem_.padded_column_count;
    constexpr int group = greater(Team::width, 4);
    for (int first = 0; first < columns; first += group) {
      Lanes plain[group] = {};
      Lanes by_brightness[group] = {};
      for (int row = begin / Team::width; row * Team::width < end; ++row) {
        const int point = row * Team::width;
        const auto outside = simd::Or(simd::FirstN(Tag{}, greater(begin - point, 0)),
                                      simd::Not(simd::FirstN(Tag{}, lesser(end - point, Team::width))));
        const Lanes root =
            select(outside, Lanes{}, load<Lanes>(problem_.points.root_multiplicity, begin_ + point));
        const Lanes model = select(outside, Lanes{}, column(0)[row]);
        for (int index = 0; index < group; ++index) {
          plain[index] = multiply_add(root, column(first + index)[row], plain[index]);
          by_brightness[index] = multiply_add(model, column(first + index)[row], by_brightness[index]);
        }
      }
      double totals[2][group];
      Team::sum_each(plain, totals[0]);
      Team::sum_each(by_brightness, totals[1]);
      for (int index = 0; index < group; ++index) {
        sums[first + index] += totals[0][index];
        sums[columns + first + index] += totals[1][index];
      }
    }
  }

  const ProblemView& problem_;
  const Fit& fit_;
  const SlottedBasis& basis_;
  Lanes* entries_;
  Folded<Lanes>* terms_;
  int begin_;
  int end_;
  int length_;  ///< In vectors.
};

}  // namespace period_search::cpu::HWY_NAMESPACE
