#pragma once

// The brightness of the points, without its derivatives.

#include "cpu/fitter.hpp"
#include "cpu/simd/aspects.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

template <class Entry>
class Surface {
 public:
  using Number = LanesOf<Entry>;

  Surface(const ProblemView& problem, const Fit& fit)
      : normals_(problem),
        facet_count_(problem.facet_count),
        lambert_(static_cast<Entry>(fit.pose->lambert)) {
    // Subnormal floats are slow, and so small a share of the surface changes no estimate.
    constexpr double least_area = sizeof(Entry) == sizeof(float) ? 1e-20 : 0;
    auto* entries = reinterpret_cast<Entry*>(areas_);
    const double* signed_areas = fit.areas;
    for (int index = 0, count = areas_size(problem); index < count; ++index) {
      entries[index] = static_cast<Entry>(std::abs(signed_areas[index]) + least_area);
    }
  }

  /// Of as many vectors of points as fill one `Number`.
  [[nodiscard]] PS_FUNCTION Pairs<Number> sums(const Sightlines<Lanes>& lower,
                                               const Sightlines<Lanes>& upper) const {
    const Sightlines<Number> sightlines{join(lower.earth, upper.earth), join(lower.sun, upper.sun)};
    // This chain is short, and only AVX-512 gains by working ahead.
    FacetViews<Aspect<Number>, Entry, Sightlines<Number>, Lanes::width == padding> aspects(normals_,
                                                                                           sightlines);
    Pairs<Number> sums{};
    for (int facet = 0; facet < facet_count_; ++facet) {
      add_brightness(sums, aspects.take(facet), areas_[facet], Number(lambert_));
    }
    return sums;
  }

 private:
  PS_FUNCTION static Vector<Number> join(const Vector<Lanes>& lower, const Vector<Lanes>& upper) {
    return {joined<Number>(lower.x, upper.x), joined<Number>(lower.y, upper.y),
            joined<Number>(lower.z, upper.z)};
  }

  Normals<Entry> normals_;
  FacetAreas<Entry> areas_[most_facets];  ///< Without their signs.
  int facet_count_;
  Entry lambert_;
};

/// Does the work on the facets in `Entry`, and the rest in doubles.
template <class Entry>
void store_brightness(const Workbench& bench, Points points) {
  const ProblemView& problem = *bench.problem;
  const Pose pose = *bench.fit.pose;
  const Surface<Entry> surface(problem, bench.fit);
  // Posing is one long chain of operations. Done for several vectors in a row, the chains overlap.
  constexpr int batch = 4;
  constexpr int parts = LanesOf<Entry>::width / Lanes::width;
  for (int first = points.begin; first < points.end; first += batch * Lanes::width) {
    PosedPoint<Lanes> posed[batch];
    for (int step = 0; step < batch; ++step) {
      posed[step] = pose_point(problem, pose, load_point<Lanes>(problem.points, first + step * Lanes::width));
    }
    for (int step = 0; step < batch && first + step * Lanes::width < points.end; step += parts) {
      const auto [sums] = surface.sums(posed[step].sightlines, posed[step + parts - 1].sightlines);
      for (int part = 0; part < parts; ++part) {
        const Pairs<Lanes> share{
            {part_of(sums[0], part), part_of(sums[1], part), part_of(sums[2], part), part_of(sums[3], part)}};
        brightness(pose, posed[step + part].phase.function, share)
            .store(&bench.fit.brightness[first + (step + part) * Lanes::width]);
      }
    }
  }
}

}  // namespace period_search::cpu::HWY_NAMESPACE
