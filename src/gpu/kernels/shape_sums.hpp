#pragma once

// A point's derivatives by the shape: the product of its folded terms and the basis.

#include "fit/paired_slopes.hpp"
#include "fit/slopes.hpp"
#include "gpu/kernel_arguments.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

/// The units of the sums over the facets. Doubles need none.
template <class Number>
struct TermScale {
  static constexpr double factor_scale = 1;

  PS_FUNCTION TermScale(const ProblemView& /*problem*/, const Fit& /*fit*/) {}
  PS_FUNCTION static double area_scale() { return 1; }
  PS_FUNCTION static double sum_unit() { return 1; }
  PS_FUNCTION static double row_factor(double factor) { return factor; }
  PS_FUNCTION static double entry(double sum, double factor) { return sum * factor; }
  PS_FUNCTION static Vector<double> normal_factors(const Vector<double>& normal,
                                                   const FacetBasis<double>& /*basis*/) {
    return normal;
  }
};

/// No term or slope of a facet exceeds 2·(1 + 2c) times its area. The areas are scaled until any four such
/// just fit an int, or the whole surface's fit a sum.
template <>
class TermScale<Paired> {
 public:
  static constexpr double factor_scale = 1 << basis_bits;

  /// Every lane of the wave must take part.
  PS_FUNCTION TermScale(const ProblemView& problem, const Fit& fit) {
    // The surface is under 2, and a basis function under 2 of its units.
    constexpr double sum_range = 1 << (63 - 31 - (basis_bits + 1));
    const int lane = vendor::thread_index() % Wave::width;
    float greatest = upper_half(2 / sum_range / pair_count);
    for (int index = lane; index < areas_size(problem); index += Wave::width)
      greatest = fmaxf(greatest, fabsf(upper_half(fit.areas[index])));
    PS_UNROLL
    for (int distance = Wave::width / 2; distance > 0; distance /= 2)
      greatest = fmaxf(greatest, upper_half(shuffle(with_upper_half(0, greatest), lane ^ distance)));
    constexpr double int_range = 0x1.ffp30;
    sum_unit_ = with_upper_half(0, greatest) * multiply_add(fit.pose->lambert, 2, 1) *
                (2 * pair_count / int_range / factor_scale);
  }

  [[nodiscard]] PS_FUNCTION double area_scale() const { return reciprocal(sum_unit_ * factor_scale); }
  [[nodiscard]] PS_FUNCTION double sum_unit() const { return sum_unit_; }
  PS_FUNCTION static Paired row_factor(double factor) {
    return Paired(factor * power_of_two<double>(upper_word_bits));
  }
  PS_FUNCTION static Paired entry(FixedSum sum, Paired factor) {
    return renormalised(to_paired(sum) * factor);
  }
  PS_FUNCTION static Vector<FixedFactor> normal_factors(const Vector<Paired>& /*normal*/,
                                                        const FacetBasis<FixedFactor>& basis) {
    const auto last = basis.runs[shape_slot_count / FacetBasis<FixedFactor>::run_length];
    return {last.of[1], last.of[2], last.of[3]};
  }

 private:
  double sum_unit_;
};

PS_FUNCTION constexpr int symmetry_of_slot(int slot) {
  int symmetry = 0;
  while (slot >= first_shape_slot(symmetry + 1)) ++symmetry;
  return symmetry;
}

/// Adds an octant facet to the slots from `Slot` on.
template <int Slot = 0, class Sum, class Term, class Factor>
PS_FUNCTION void add_shape_derivatives(Sum (&sums)[shape_slot_count], const Folded<Term>& terms,
                                       const FacetBasis<Factor>& basis,
                                       Run<Factor, FacetBasis<Factor>::run_length> run = {}) {
  if constexpr (Slot < shape_slot_count) {
    constexpr int length = FacetBasis<Factor>::run_length;
    constexpr int symmetry = symmetry_of_slot(Slot);
    // The first run's loads may start during the work on the facet, and then four runs at a time.
    if constexpr (Slot % 16 == 4) vendor::keep_order();
    if constexpr (Slot % length == 0) run = basis.runs[Slot / length];
    sums[Slot] = multiply_add(run.of[Slot % length], Factor(terms.of[symmetry]), sums[Slot]);
    add_shape_derivatives<Slot + 1>(sums, terms, basis, run);
  }
}

}  // namespace period_search::gpu
