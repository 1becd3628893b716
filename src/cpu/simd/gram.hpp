#pragma once

// The Gram matrix of the Jacobian's rows, curve by curve.
//
// A relative curve's rows need its scale, which is known only after the last of them. So they are made with
// the estimate's scale, and the curve's sums are corrected at its end. That spares a pass over the points.

#include "cpu/fitter.hpp"
#include "cpu/simd/outer_products.hpp"
#include "fit/curve2.hpp"
#include "fit/screen.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

class GramSums {
 public:
  explicit GramSums(const Workbench& bench)
      : problem_(*bench.problem),
        fit_(bench.fit),
        triangle_{problem_.padded_column_count},
        total_(bench.fit.grams),
        curve_gram_(bench.curve_gram),
        row_sum_(curve_gram_ + triangle_.entry_count()) {}

  void add(const double* rows, Points points) const {
    for (int index = problem_.points.curve[points.begin]; index <= problem_.points.curve[points.end - 1];
         ++index) {
      const Curve& curve = problem_.curves[index];
      const Points part{greater(curve.begin, points.begin), lesser(curve.end, points.end)};
      const double* first_row = rows + (part.begin - points.begin) * triangle_.size;
      if (part.begin == curve.begin) {
        add_part<false>(first_row, part);
      } else {
        add_part<true>(first_row, part);
      }
      if (part.end == curve.end) end_curve(curve);
    }
  }

 private:
  static constexpr int block_columns = greater(Lanes::width, 4);

  template <bool Continues>
  [[gnu::noinline]] void add_part(const double* rows, Points part) const {
    const int size = triangle_.size;
    const int count = part.end - part.begin;
    for (int left = 0; left <= problem_.residual_column; left += block_columns) {
      const OuterProducts products{.rows = rows,
                                   .row_size = size,
                                   .count = count,
                                   .factors = rows + left,
                                   .factor_spacing = size,
                                   .sums = curve_gram_ + triangle_.start(left),
                                   .sum_spacing = triangle_.stride(left)};
      products.add<Continues, block_columns>(left);
    }
    const OuterProducts products{.rows = rows,
                                 .row_size = size,
                                 .count = count,
                                 .factors = problem_.points.root_multiplicity + part.begin,
                                 .factor_spacing = 1,
                                 .sums = row_sum_,
                                 .sum_spacing = 0};
    products.add<Continues, 1>(0);
  }

  [[gnu::noinline]] void end_curve(const Curve& curve) const {
    const double ratio = curve.relative ? correct_scale() : 1;
    const Lanes squared_ratio(ratio * ratio);
    const double* curve_gram = curve_gram_;
    double* total = total_;
    const bool is_first = curve.begin == 0;
    for (int index = 0, count = triangle_.entry_count(); index < count; index += Lanes::width) {
      multiply_add(squared_ratio, Lanes::load(curve_gram + index),
                   is_first ? Lanes{} : Lanes::load(total + index))
          .store(total + index);
    }
    if (!curve.relative) return;
    double* sums = curve_sums(problem_, fit_, curve.deferred_index, 0);
    for (int first = 0; first < triangle_.size; first += Lanes::width) {
      (Lanes(ratio) * Lanes::load(row_sum_ + first)).store(sums + first);
      (squared_ratio * Lanes::load(curve_gram + first)).store(sums + triangle_.size + first);
    }
  }

  /// Returns the true scale over the estimated one.
  [[nodiscard]] double correct_scale() const {
    const double excess = row_sum_[problem_.residual_column] / row_sum_[0];
    correct_residuals<Solo>(problem_, curve_gram_, excess);
    return 1 + excess;
  }

  const ProblemView& problem_;
  const Fit& fit_;
  Triangle triangle_;
  double* total_;
  double* curve_gram_;
  double* row_sum_;  ///< Σ sqrt(multiplicity)·row over the curve.
};

}  // namespace period_search::cpu::HWY_NAMESPACE
