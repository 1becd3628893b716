// Single precision may reject a trial that is safely worse, and must change nothing else.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "cpu/model_values.hpp"
#include "cpu/worker.hpp"
#include "fit/cases.hpp"
#include "fit/screen.hpp"
#include "formats/scratch.hpp"
#include "formats/workunit_file.hpp"

namespace period_search::cpu {
namespace {

struct Audit {
  int trials = 0;
  int rejected = 0;
  int screened_out = 0;
  double margin_used = 0;
};

Audit& audit() {
  static Audit tally;
  return tally;
}

/// Holds each estimate against the doubles. The points must be one piece.
void audited_estimate(const Workbench& bench, Points points) {
  const Fitter fitter = fastest_fitter();
  fitter.compute_brightness(bench, points);
  const double misfit = fitter.misfit(bench);
  fitter.estimate_brightness(bench, points);
  const Estimate estimate = estimate_of<Solo>(*bench.problem, bench.fit, fitter.misfit(bench));

  const FitState& state = *bench.fit.state;
  const auto [x, y, z] = bench.fit.pose->closure;
  const double convexity = std::pow(state.convexity_weight, 2) * (x * x + y * y + z * z);
  const bool accepted = state.stage == Stage::first_brightness || misfit + convexity < state.chi_square;
  const bool screened_out = outlook_of(bench.fit, estimate) == Outlook::worse;
  EXPECT_FALSE(accepted && screened_out);
  ++audit().trials;
  audit().rejected += accepted ? 0 : 1;
  audit().screened_out += screened_out ? 1 : 0;
  const double error = std::abs(estimate.length - std::sqrt(misfit));
  audit().margin_used = std::max(audit().margin_used, error / estimate.margin);
}

FitState fit_with(BrightnessStage estimate, const Problem& problem, const FitTask& task) {
  Fitter fitter = fastest_fitter();
  fitter.estimate_brightness = estimate;
  return Worker(problem, fitter).run(task, [] { return true; })->state;
}

TEST(Screen, SettlesMostRejectionsWithMuchOfItsMarginToSpare) {
  for (const char* name : {"few_points.in", "mixed.in", "weak_convexity.in"}) {
    SCOPED_TRACE(name);
    const Problem problem(read_workunit(sample(name)));
    audit() = {};
    for (int pole = 0; pole < 4; ++pole) {
      fit_with(audited_estimate, problem,
               {pole, pole, problem.settings().first_convexity_weight / problem.squared_scale()});
    }
    EXPECT_GT(audit().rejected, 20);
    EXPECT_GT(audit().screened_out, 0.9 * audit().rejected);
    EXPECT_LT(audit().margin_used, 0.1);
  }
}

// A few facets then hold nearly all the surface, and often stand at the limb or in the dark.
TEST(Screen, KeepsItsMarginOnWildShapesInAnyUnit) {
  Workunit workunit = with_curves({25, -20, 3});
  workunit.settings.lambert.free = true;
  workunit.settings.stop_condition = 2;
  std::mt19937 random(3);
  const auto draw = [&] { return (random() % 2001 - 1000.0) / 1000; };
  audit() = {};
  for (int round = 0; round < 60; ++round) {
    const double unit = std::pow(10, 3 * draw());
    for (Lightcurve& curve : workunit.curves) {
      for (Observation& point : curve.points) point.brightness *= unit;
    }
    const Problem problem(workunit);
    std::vector<double> parameters = problem.start_parameters(round % 40, round % 10);
    for (double& coefficient : std::span(parameters).subspan(1, 10)) coefficient += 0.2 * round * draw();
    const std::span<double> globals = std::span(parameters).last(global_count);
    globals[log_lambert] = 8 * draw();
    globals[opposition_amplitude] = 30 * draw();
    fit_with(audited_estimate, problem, {.convexity_weight = 0, .parameters = parameters.data()});
  }
  EXPECT_GE(audit().trials, 60);
  EXPECT_LT(audit().margin_used, 1);
}

TEST(Screen, BoundsThePhaseFunctionClosely) {
  std::mt19937 random(4);
  const auto draw = [&] { return (random() % 2001 - 1000.0) / 1000; };
  ProblemView problem;
  problem.least_phase_angle = 0.02;
  problem.greatest_phase_angle = 0.5;
  int turns = 0;
  for (int round = 0; round < 2000; ++round) {
    const Pose pose{.opposition_amplitude = 3 * draw(),
                    .inverse_opposition_width = 12 * draw(),
                    .phase_slope = 6 * draw()};
    std::vector<double> sizes;
    for (int step = 1; step <= 25; ++step) sizes.push_back(std::abs(phase_at(pose, 0.02 * step).function));
    const double greatest = std::ranges::max(sizes);
    turns += greatest > std::max(sizes.front(), sizes.back()) ? 1 : 0;
    EXPECT_GE(greatest_phase(problem, pose), greatest * (1 - 1e-12));
    EXPECT_LE(greatest_phase(problem, pose), greatest + 0.5 * std::abs(pose.phase_slope) + 0.01);
  }
  EXPECT_GT(turns, 20);
}

TEST(Screen, LeavesAFitBeyondSinglePrecisionToTheDoubles) {
  Workunit workunit = with_curves({60, -40}, ",degree=2,rows=3");
  const std::vector<double> truth = generic_parameters(workunit, Oracle(workunit));
  workunit.curves = model_lightcurves(workunit, truth);
  std::vector<double> start = truth;
  start[1] += 1e-4;
  audit() = {};
  EXPECT_LT(fit_with(audited_estimate, Problem(workunit), {.parameters = start.data()}).rms, 1e-12);
  EXPECT_LT(audit().trials, 25) << "a settled fit should make no more estimates";
}

/// Halves every residual, and so gets each curve's scale wrong too.
void flattering_estimate(const Workbench& bench, Points points) {
  const Fitter fitter = fastest_fitter();
  fitter.estimate_brightness(bench, points);
  fitter.misfit(bench);
  const PointArrays& given = bench.problem->points;
  for (int point = points.begin; point < points.end; ++point) {
    const double scale = bench.fit.curve_scales[given.curve[point]];
    double& brightness = bench.fit.brightness[point];
    brightness = 0.501 * (brightness + given.observed[point] / given.root_weight[point] / scale);
  }
}

TEST(Screen, LosesNothingByAWrongGuess) {
  Workunit workunit = with_curves({70, -30, 5}, ",degree=3,rows=4");
  workunit.settings.first_damping = 1e-5;
  workunit.settings.stop_condition = 14;
  const Oracle oracle(workunit);
  const double weight = workunit.settings.first_convexity_weight / oracle.squared_scale();
  audit() = {};
  fit_with(audited_estimate, Problem(workunit), {2, 4, weight});
  EXPECT_GT(audit().rejected, 2);
  EXPECT_NEAR(
      fit_with(flattering_estimate, Problem(workunit), {2, 4, weight}).rms / oracle.fit(2, 4, weight).rms, 1,
      1e-8);
}

}  // namespace
}  // namespace period_search::cpu
