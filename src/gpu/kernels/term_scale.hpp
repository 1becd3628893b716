#pragma once

// The units in which a point's terms and slopes are summed over the facets.

#include "fit/jacobian_row.hpp"
#include "fit/paired_slopes.hpp"
#include "gpu/kernels/brightness.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

/// A facet's areas times a power of two.
struct BoostedAreas {
  const FacetAreas<Paired>& areas;
  float boost;
};

PS_FUNCTION Paired lit_area(const BoostedAreas& boosted, int pair, Paired cosine, Paired seeliger) {
  const bool lit = is_lit(seeliger);
  const Paired area = facing_area(boosted.areas, pair, cosine);
  const float factor = lit ? boosted.boost : 0;
  return {area.high * factor, area.low * factor};
}

/// Doubles need none.
template <class Number>
struct TermScale {
  using Total = double;
  static constexpr double factor_scale = 1;

  PS_FUNCTION TermScale(const ProblemView& /*problem*/, const Fit& /*fit*/) {}
  PS_FUNCTION static double area_scale() { return 1; }
  PS_FUNCTION static float boost(const KernelArguments& /*arguments*/, const FacetAreas<double>* /*areas*/,
                                 const Pose& /*pose*/, const RowStart<double>& /*start*/,
                                 double /*brightness*/) {
    return 1;
  }
  PS_FUNCTION static const FacetAreas<double>& boosted(const FacetAreas<double>& areas, float /*boost*/) {
    return areas;  // NOLINT(bugprone-return-const-ref-from-parameter): they lie in shared memory.
  }
  PS_FUNCTION static double sum_unit(float /*boost*/) { return 1; }
  PS_FUNCTION static double total(double sum) { return sum; }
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
  using Total = Fixed;
  static constexpr double factor_scale = 1 << basis_bits;

  /// Every lane of the wave must take part.
  PS_FUNCTION TermScale(const ProblemView& problem, const Fit& fit) {
    // The surface is under 2, and a basis function under 2 of its units.
    constexpr double sum_range = 1 << (63 - 31 - (basis_bits + 1));
    float greatest = upper_half(2 / sum_range / pair_count);
    for_each_pair_of_areas<Wave::width>(problem, fit, lane(), [&](int /*index*/, double front, double back) {
      greatest = fmaxf(greatest, fmaxf(fabsf(upper_half(front)), fabsf(upper_half(back))));
    });
    sum_unit_ = with_upper_half(0, Wave::greatest(greatest)) * multiply_add(fit.pose->lambert, 2, 1) *
                (2 * pair_count / int_range / factor_scale);
  }

  [[nodiscard]] PS_FUNCTION double area_scale() const { return reciprocal(sum_unit_ * factor_scale); }

  /// Where next to none of the surface shines, a point's areas may be scaled further: until all that do shine
  /// fit an int. That takes a pass of its own, since a facet on the limb has a slope but no brightness.
  PS_FUNCTION static float boost(const KernelArguments& arguments, const FacetAreas<Paired>* areas,
                                 const Pose& pose, const RowStart<double>& start, double brightness) {
    constexpr double dark_share = 0x1p-6;
    const double lambert_factor = multiply_add(pose.lambert, 2, 1);
    const double phase = phase_function(pose, start.factors.opposition, start.factors.phase_angle);
    if (magnitude(brightness) > magnitude(phase * pose.brightness_unit) * lambert_factor * dark_share)
      return 1;
    const float most = shining_area(arguments, areas, convert<Paired>(start.bisectors)) *
                       static_cast<float>(2 / int_range * lambert_factor);
    constexpr int most_doublings = 60;
    return power_of_two<float>(greater(0, lesser(-1 - exponent_of(most), most_doublings)));
  }
  PS_FUNCTION static BoostedAreas boosted(const FacetAreas<Paired>& areas, float boost) {
    return {areas, boost};
  }
  [[nodiscard]] PS_FUNCTION double sum_unit(float boost) const {
    return sum_unit_ * power_of_two<double>(-exponent_of(boost));
  }

  PS_FUNCTION static Fixed total(FixedSum sum) { return upper_word(sum); }
  PS_FUNCTION static Vector<FixedFactor> normal_factors(const Vector<Paired>& /*normal*/,
                                                        const FacetBasis<FixedFactor>& basis) {
    const auto last = basis.runs[shape_slot_count / FacetBasis<FixedFactor>::run_length];
    return {last.of[1], last.of[2], last.of[3]};
  }

 private:
  static constexpr double int_range = 0x1.ffp30;

  PS_FUNCTION static float shining_area(const KernelArguments& arguments, const FacetAreas<Paired>* areas,
                                        const Bisectors<Paired>& bisectors) {
    constexpr float beyond_the_limb = 1.001F;
    float total = 0;
    PS_UNROLL_BY(1)
    for (int facet = 0; facet < arguments.problem.facet_count; ++facet) {
      const Slant<Paired> slant(facet_normal<Paired>(arguments, facet), bisectors);
      PS_UNROLL
      for (int pair = 0; pair < pair_count; ++pair) {
        if (fabsf(slant.ratio.of[pair].high) < beyond_the_limb)
          total += fabsf(facing_area(areas[facet], pair, slant.sum.of[pair]).high);
      }
    }
    return total;
  }

  double sum_unit_;
};

}  // namespace period_search::gpu
