// How every back end runs a fit: its steps, its end, and its place in a batch.

#include <gtest/gtest.h>

#include <cmath>

#include "fit/backends.hpp"
#include "fit/cases.hpp"
#include "formats/scratch.hpp"
#include "formats/workunit_file.hpp"

namespace period_search {
namespace {

class Backends : public OnEveryBackend {
 protected:
  /// The results keep no parameters.
  static std::vector<FitResult> run(Backend& backend, const std::vector<FitTask>& tasks) {
    backend.submit(tasks);
    std::vector<FitResult> results;
    while (results.size() < tasks.size()) {
      for (FitResult result : backend.advance()) {
        result.parameters = {};
        results.push_back(result);
      }
    }
    return results;
  }

  std::pair<FitResult, Oracle::Fit> expect_same_fit(const Workunit& workunit, int pole = 4) {
    const Oracle oracle(workunit);
    const double weight = workunit.settings.first_convexity_weight / oracle.squared_scale();
    const Oracle::Fit expected = oracle.fit(2, pole, weight);
    const FitResult found =
        run(*processor_->make_backend(Problem(workunit), 400), {{2, pole, weight}}).front();
    EXPECT_NEAR(found.rms / expected.rms, 1, 1e-8);
    if (std::isnan(expected.dark_area)) {
      EXPECT_TRUE(std::isnan(found.dark_area)) << found.dark_area;
    } else {
      EXPECT_NEAR(found.dark_area, expected.dark_area, 1e-5 * expected.dark_area + 1e-9);
    }
    return {found, expected};
  }
};

TEST_P(Backends, CanRestInTheMiddleOfAnEvaluation) {
  const Problem problem(with_curves({40}));
  const std::unique_ptr<Backend> backend = processor_->make_backend(problem, 400);
  int rests = 0;
  backend->set_pause_point([&] { ++rests; });
  backend->evaluate(problem.start_parameters(0, 0), 0.1, Derivatives::compute);
  EXPECT_GT(rests, 0);
}

TEST_P(Backends, RejectOverflowingTrialsAndCarryOn) {
  // The faint curve sets the first size and the bright one the weight, so the first steps are enormous.
  Workunit workunit = with_curves({-20, -40}, ",degree=2,rows=3");
  workunit.curves[0].points[0].earth = workunit.curves[0].points[0].sun;
  for (Observation& point : workunit.curves[0].points) point.brightness *= 1e-5;
  workunit.curves[0].weight = 1e-14;
  workunit.settings.first_convexity_weight = 1e-9;
  workunit.settings.stop_condition = 12;
  const auto [found, expected] = expect_same_fit(workunit);
  EXPECT_GT(expected.wild_trials, 0);
  EXPECT_EQ(found.wild_trials, expected.wild_trials);
  EXPECT_NE(expected.parameters, Oracle(workunit).start(2, 4));
}

TEST_P(Backends, ChangeNothingIfTheSystemIsSingular) {
  Workunit workunit = with_curves({40});
  workunit.settings.opposition_amplitude = {0, false};  // Then nothing depends on d.
  workunit.settings.stop_condition = 3;
  const auto [found, expected] = expect_same_fit(workunit);
  EXPECT_EQ(expected.parameters, Oracle(workunit).start(2, 4));
  EXPECT_EQ(found.wild_trials, 0);
}

// A phase function that hardly depends on d gives such a pivot, whose reciprocal a double still holds.
TEST_P(Backends, SolveThroughASubnormalPivot) {
  for (const char* recipe : {",degree=2,rows=3", ""}) {
    Workunit workunit = with_curves({-40}, recipe);
    workunit.settings.opposition_amplitude = {1e-100, false};
    workunit.settings.first_damping = 2000;
    workunit.settings.stop_condition = workunit.settings.least_iterations = 1;
    const Oracle oracle(workunit);
    const Oracle::Equations equations = Oracle::equations(oracle.model(oracle.start(2, 4), 0, true));
    const std::size_t width = equations.gradient.size() - 2;
    const double diagonal = equations.matrix[width * (equations.gradient.size() + 1)];
    workunit.settings.opposition_amplitude.value *= std::sqrt(1.5e-308 / (2001 * diagonal));
    const auto [found, expected] = expect_same_fit(workunit);
    EXPECT_NE(expected.parameters, Oracle(workunit).start(2, 4));
    EXPECT_EQ(found.wild_trials, 0);
  }
}

// The unknowns then end at every place in the last block of the matrix.
TEST_P(Backends, SolveWithAnyParametersHeld) {
  Workunit workunit = with_curves({70});
  Settings& settings = workunit.settings;
  settings.stop_condition = 4;
  settings.first_damping = 10;
  for (bool* free : {&settings.period_free, &settings.opposition_amplitude.free,
                     &settings.opposition_width.free, &settings.phase_slope.free}) {
    *free = false;
    EXPECT_NE(expect_same_fit(workunit).second.parameters, Oracle(workunit).start(2, 4));
  }
}

TEST_P(Backends, StepWithMoreParametersThanColumns) {
  Workunit workunit = with_curves({70}, ",degree=5");
  Settings& settings = workunit.settings;
  settings.stop_condition = 4;
  settings.first_damping = 10;
  settings.opposition_amplitude.free = settings.opposition_width.free = settings.phase_slope.free = false;
  settings.period_free = false;
  expect_same_fit(workunit);
}

// In fixed point, the right-hand side's unit must follow the damping. The least is left to doubles.
TEST_P(Backends, SolveAtAnyDamping) {
  Workunit workunit = with_curves({-90}, ",degree=2,rows=3");
  workunit.settings.stop_condition = 3;
  for (const double damping : {1e-12, 1e-8, 1e-3, 1e3, 1e9, 1e200}) {
    SCOPED_TRACE(damping);
    workunit.settings.first_damping = damping;
    expect_same_fit(workunit);
  }
}

// Long curves, and small tasks of one round of rows and of more. With so little damping some trials are
// rejected.
TEST_P(Backends, FollowTheOracleWhereAGpuMakesEstimates) {
  for (const std::vector<int>& lengths :
       {std::vector{40, 300, -200, 7, 250}, {257}, {30, -29}, {94, 33, -29, 9, 8}, {150, 140}}) {
    Workunit workunit = with_curves(lengths, ",degree=3,rows=4");
    workunit.settings.first_damping = 1e-5;
    workunit.settings.stop_condition = 14;
    expect_same_fit(workunit);
  }
}

// With so little damping the first trials are rejected, and the dark area's denominator is theirs, but for
// the very first.
TEST_P(Backends, DivideTheDarkAreaByTheLastTrialsArea) {
  Workunit workunit = with_curves({70});
  workunit.settings.first_damping = 1e-5;
  workunit.settings.stop_condition = 1;
  for (const int iterations : {1, 2, 5, 6, 7, 8, 9, 10}) {
    SCOPED_TRACE(iterations);
    workunit.settings.least_iterations = iterations;
    EXPECT_EQ(expect_same_fit(workunit).second.iterations, iterations);
  }
}

TEST_P(Backends, FollowEveryStopCondition) {
  Workunit workunit = with_curves({40}, ",degree=2,rows=3");
  const auto iterations = [&](double stop_condition, int least) {
    workunit.settings.stop_condition = stop_condition;
    workunit.settings.least_iterations = least;
    return expect_same_fit(workunit).second.iterations;
  };
  EXPECT_EQ(iterations(3.9, 10), 3);
  EXPECT_EQ(iterations(1, 4), 4);
  EXPECT_EQ(iterations(1, 0), 0);
  const int early = iterations(0.01, 0);
  EXPECT_GT(early, 1);
  EXPECT_EQ(iterations(0.01, early + 3), early + 3);
  EXPECT_EQ(iterations(0, 0), 100);
}

TEST_P(Backends, GiveTheSameBytesOnBothSidesOfEveryBatchBoundary) {
  Workunit workunit = with_curves({20}, ",degree=1,rows=1");
  workunit.settings.stop_condition = 3;
  const std::unique_ptr<Backend> backend = processor_->make_backend(Problem(workunit), 400);
  std::vector<FitTask> kinds;
  std::vector<FitResult> alone;
  for (int kind = 0; kind < 7; ++kind) {
    kinds.push_back({kind, kind, 0.1 * (kind + 1)});
    alone.push_back(run(*backend, {kinds.back()}).front());
  }
  // A GPU's wanted_backlog is six batches for each of three queues.
  const std::size_t batch = backend->wanted_backlog() / 18;
  for (const std::size_t count : {std::size_t{2}, std::size_t{3}, std::size_t{4}, 3 * batch - 1, 3 * batch,
                                  3 * batch + 1, 18 * batch + 1}) {
    std::vector<FitTask> tasks(count);
    for (std::size_t index = 0; index < count; ++index) tasks[index] = kinds[index % kinds.size()];
    const std::vector<FitResult> results = run(*backend, tasks);
    ASSERT_EQ(results.size(), count);
    for (std::size_t index = 0; index < count; ++index) {
      const FitResult& expected = alone[index % kinds.size()];
      ASSERT_EQ(results[index].task.line, expected.task.line);
      ASSERT_EQ(results[index].rms, expected.rms) << index << " of " << count;
      ASSERT_EQ(results[index].trial_checksum, expected.trial_checksum);
    }
  }
}

TEST_P(Backends, StartFromAnyParametersBesideFitsOfTheGrid) {
  Workunit workunit = with_curves({30}, ",degree=2,rows=3");
  workunit.settings.stop_condition = 3;
  const Problem problem(workunit);
  const std::vector<double> usual = problem.start_parameters(2, 4);
  const std::vector<double> other = generic_parameters(workunit, Oracle(workunit));
  const std::vector<FitResult> fits =
      run(*processor_->make_backend(problem, 400),
          {{2, 4, 0.1}, {0, 0, 0.1, other.data()}, {0, 0, 0.1, usual.data()}, {2, 4, 0.1}, {}, {}});
  EXPECT_EQ(fits[2].trial_checksum, fits[0].trial_checksum);
  EXPECT_EQ(fits[3].trial_checksum, fits[0].trial_checksum);
  EXPECT_NE(fits[1].trial_checksum, fits[0].trial_checksum);

  workunit.settings.stop_condition = 1;
  workunit.settings.least_iterations = 0;
  const FitResult unmoved =
      run(*processor_->make_backend(Problem(workunit), 1), {{0, 0, 0.1, other.data()}}).front();
  EXPECT_NEAR(unmoved.rms / std::sqrt(Oracle(workunit).model(other, 0.1, false).misfit / 30), 1, tolerance());
}

TEST_P(Backends, TraceARejectedAndThenAnAcceptedStep) {
  for (const char* name : {"few_points.in", "mixed.in"}) {
    const Workunit workunit = read_workunit(sample(name));
    const std::vector<double> start = generic_parameters(workunit, Oracle(workunit));
    const std::vector<Evaluation> fit =
        processor_->make_backend(Problem(workunit), 1)->trace(start, 1, TraceDepth::two_iterations);
    EXPECT_EQ(fit.at(1).parameters, start);
    EXPECT_EQ(fit.at(2).parameters, fit[1].trial);
    EXPECT_LT(fit[2].chi_square, fit[0].chi_square);
  }
}

INSTANTIATE_TEST_SUITE_P(All, Backends, testing::ValuesIn(every_backend()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace period_search
