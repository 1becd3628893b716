#pragma once

// A point's derivatives by the shape: the product of its folded terms and the basis.

#include "fit/fixed_point.hpp"
#include "fit/symmetry.hpp"
#include "gpu/kernel_arguments.hpp"

namespace period_search::gpu {

/// How the terms go into the product, and how its sums come out. Doubles need nothing for that.
template <class Number>
struct TermScale {
  PS_FUNCTION TermScale(const Pose& /*pose*/, double /*brightness*/, double /*phase_function*/) {}

  PS_FUNCTION static Pairs<double> scaled(const Pairs<double>& terms) { return terms; }
  PS_FUNCTION static double unscaled(double sum) { return sum; }
  PS_FUNCTION static double row_factor(double factor) { return factor; }
  PS_FUNCTION static double entry(double sum, double factor) { return sum * factor; }
};

/// The terms' sizes add up to B, which is known from the trial's judgement. That gives each point a unit.
template <>
class TermScale<Paired> {
 public:
  PS_FUNCTION TermScale(const Pose& pose, double brightness, double phase_function) {
    const auto sum = static_cast<float>(brightness * reciprocal(pose.brightness_unit * phase_function));
    // The surface is under 2. That bound serves in the dark, and where the phase function is 0.
    const float most = 1 + 2 * static_cast<float>(pose.lambert);
    constexpr float least = 0x1p-60F;
    exponent_ = exponent_of(sum > least && sum < most ? sum : most) - term_bits;
  }

  [[nodiscard]] PS_FUNCTION Pairs<Fixed> scaled(const Pairs<Paired>& terms) const {
    Pairs<Fixed> fixed;
    PS_UNROLL
    for (int pair = 0; pair < pair_count; ++pair)
      fixed.of[pair] = to_fixed(terms.of[pair], power_of_two<float>(-exponent_));
    return fixed;
  }
  [[nodiscard]] PS_FUNCTION double unscaled(FixedSum sum) const {
    return static_cast<double>(sum) * power_of_two<double>(exponent_ - basis_bits);
  }
  [[nodiscard]] PS_FUNCTION Paired row_factor(double factor) const {
    return Paired(factor * power_of_two<double>(exponent_ - basis_bits + upper_word_bits));
  }
  PS_FUNCTION static Paired entry(FixedSum sum, Paired factor) {
    return renormalised(to_paired(sum) * factor);
  }

 private:
  /// B comes to less than 2³⁰ units, so its rounding cannot overflow an int.
  static constexpr int term_bits = 29;

  int exponent_;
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
