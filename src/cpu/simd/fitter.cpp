// The mathematics for one instruction set, which the build names in PS_FITTER and Highway's static target.
// Only the code between the two HWY_ marks may use its instructions, so the libraries' headers come first.

#include "cpu/fitter.hpp"

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <cmath>

HWY_BEFORE_NAMESPACE();

#include "cpu/simd/tile.hpp"
#include "fit/damping_step.hpp"

namespace period_search::cpu::HWY_NAMESPACE {
namespace {

void compute_brightness(const Workbench& bench, int segment) {
  const ProblemView& problem = *bench.problem;
  const Pose pose = *bench.fit.pose;
  const Lanes lambert(pose.lambert);
  const int end = segment_end(problem, segment);
  for (int index = 0; index < areas_size(problem); ++index)
    bench.scratch[index] = std::abs(bench.fit.areas[index]);
  const auto* areas = reinterpret_cast<const FacetAreas<double>*>(bench.scratch);
  // Posing is one long chain of operations. Done for several vectors in a row, the chains overlap.
  constexpr int batch = 4;
  for (int first = segment * problem.segment_size; first < end; first += batch * Team::width) {
    PosedPoint<Lanes> posed[batch];
    for (int step = 0; step < batch; ++step) {
      posed[step] = pose_point(problem, pose, load_point<Lanes>(problem.points, first + step * Team::width));
    }
    for (int step = 0; step < batch && first + step * Team::width < end; ++step) {
      Pairs<Lanes> sums{};
      for (int facet = 0; facet < problem.facet_count; ++facet) {
        add_brightness(sums, facet_normal(problem, facet), areas[facet], posed[step].sightlines, lambert);
      }
      brightness(pose, posed[step].phase.function, sums)
          .store(&bench.fit.brightness[first + step * Team::width]);
    }
  }
}

void accumulate_gram(const Workbench& bench, int segment) {
  const ProblemView& problem = *bench.problem;
  const int begin = segment * problem.segment_size;
  const int end = segment_end(problem, segment);
  const int entry_count = Triangle{problem.padded_column_count}.entry_count();
  double* gram = &bench.fit.grams[segment * entry_count];
  std::fill_n(gram, entry_count, 0.0);

  std::fill(&bench.scratch[(problem.residual_column + 1) * tile_spacing], &bench.scratch[tile_size(problem)],
            0.0);

  for (int first = begin; first < end; first += tile_points) {
    Tile tile(bench, first, lesser(first + tile_points, end));
    if (problem.global_column[log_lambert] < 0) {
      tile.fill<Lambert::held>();
    } else {
      tile.fill<Lambert::maybe_free>();
    }
    tile.add_gram(gram);
    tile.add_curve_sums(segment);
  }
}

void start(const Workbench& bench, const double* parameters, const FitStart& start) {
  start_fit<Team>(*bench.problem, bench.fit, parameters, start, bench.scratch);
}

void judge(const Workbench& bench) { judge_trial<Team>(*bench.problem, bench.fit, bench.scratch); }

void propose(const Workbench& bench) { propose_trial<Team>(*bench.problem, bench.fit, bench.scratch); }

}  // namespace
}  // namespace period_search::cpu::HWY_NAMESPACE

HWY_AFTER_NAMESPACE();

namespace period_search::cpu {

Fitter PS_FITTER() {
  using namespace HWY_NAMESPACE;
  return {.start_fit = start,
          .compute_brightness = compute_brightness,
          .judge_trial = judge,
          .accumulate_gram = accumulate_gram,
          .propose_trial = propose};
}

}  // namespace period_search::cpu
