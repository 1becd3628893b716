// Every back end on this machine against the oracle. Under the stand-in drivers, that is the emulated GPUs.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cpu/cpu_backend.hpp"
#include "devices/processor.hpp"
#include "fit/cases.hpp"
#include "formats/errors.hpp"
#include "formats/scratch.hpp"
#include "formats/workunit_file.hpp"

namespace period_search {

void PrintTo(const ProcessorRequest& request, std::ostream* stream) {
  const char* kind = request.backend == BackendKind::cpu    ? "cpu"
                     : request.backend == BackendKind::cuda ? "cuda"
                                                            : "hip";
  *stream << kind << request.device.value_or(0) << '_' << request.variant;
}

namespace {

std::vector<ProcessorRequest> every_backend() {
  std::vector<ProcessorRequest> requests;
  for (const std::string& set : cpu_instruction_sets()) requests.push_back({BackendKind::cpu, {}, 2, set});
  for (ProcessorRequest request : matching_processors({})) {
    if (request.backend == BackendKind::cpu) continue;
    for (const std::string variant : {"tensor", "fp64", "paired", "sliced"}) {
      if (request.backend == BackendKind::hip && (variant == "tensor" || variant == "sliced")) continue;
      request.variant = variant;
      requests.push_back(request);
    }
  }
  return requests;
}

class Backends : public testing::TestWithParam<ProcessorRequest> {
 protected:
  void SetUp() override {
    try {
      processor_ = open_processor(GetParam());
    } catch (const InputError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  /// Against the product of two columns' lengths. A float pair has 44 bits, and the quotient rule cancels
  /// some.
  static double tolerance() {
    return GetParam().variant == "paired" || GetParam().variant == "sliced" ? 2e-11 : 2e-12;
  }

  void expect_equations(const Workunit& workunit, const std::vector<double>& parameters,
                        double convexity = 1) {
    const Oracle oracle(workunit);
    const Problem problem(workunit);
    ASSERT_EQ(problem.free_parameters(), oracle.free_parameters());
    const double weight = convexity * std::sqrt(workunit.curves[0].weight) / oracle.squared_scale();
    const Oracle::Model model = oracle.model(parameters, weight, true);
    const Oracle::Equations expected = Oracle::equations(model);
    const Evaluation found =
        processor_->make_backend(problem, 400)->evaluate(parameters, weight, Derivatives::compute);

    EXPECT_NEAR(found.chi_square / model.chi_square, 1, tolerance());
    EXPECT_NEAR(found.rms / std::sqrt(model.misfit / problem.point_count()), 1, tolerance());
    const std::size_t count = expected.gradient.size();
    const auto length = [&](std::size_t column) {
      return std::sqrt(expected.matrix[column * count + column]);
    };
    for (std::size_t i = 0; i < count; ++i) {
      ASSERT_NEAR(found.gradient.at(i), expected.gradient[i],
                  tolerance() * length(i) * std::sqrt(model.chi_square))
          << i;
      for (std::size_t j = 0; j < count; ++j) {
        ASSERT_NEAR(found.normal_matrix.at(i * count + j), expected.matrix[i * count + j],
                    tolerance() * length(i) * length(j))
            << i << ", " << j;
      }
    }
  }

  void expect_equations(const Workunit& workunit) {
    expect_equations(workunit, generic_parameters(workunit, Oracle(workunit)));
  }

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

  std::unique_ptr<Processor> processor_;
};

TEST_P(Backends, MatchTheOracleOnEveryHeaderOption) {
  for (const char* name : {"calibrated", "fixed_period", "high_degree", "low_degree", "mixed"}) {
    SCOPED_TRACE(name);
    expect_equations(read_workunit(sample(std::string(name) + ".in")));
  }
}

TEST_P(Backends, MatchTheOracleFromTheLeastDegreeToTheGreatest) {
  for (const char* recipe :
       {",degree=1,rows=1", ",degree=2,rows=3", ",degree=5,rows=7", ",degree=7", ",degree=10,rows=12"}) {
    SCOPED_TRACE(recipe);
    Workunit workunit = with_curves({40, -30}, recipe);
    workunit.settings.lambert.free = true;
    expect_equations(workunit);
  }
}

// Vectors hold 2, 4 or 8 points, warps 16, tiles 32, 64 or 128, chunks 256 and segments 1024.
TEST_P(Backends, MatchTheOracleOnBothSidesOfEveryTileBoundary) {
  for (const int boundary : {8, 16, 32, 64, 128, 256, 1024}) {
    for (const int points : {boundary - 1, boundary, boundary + 1}) {
      SCOPED_TRACE(points);
      expect_equations(with_curves({points}, ",degree=2,rows=2"));
      expect_equations(with_curves({points, 5, -3}, ",degree=2,rows=2"));
    }
  }
}

TEST_P(Backends, MatchTheOracleOnCurvesThatSpanSegments) {
  expect_equations(with_curves({700, 1, -300, 2100, 9}, ",degree=3,rows=3"));
}

TEST_P(Backends, MatchTheOracleOnManyShortCurves) {
  std::vector<int> lengths(40);
  std::iota(lengths.begin(), lengths.end(), -4);
  std::ranges::replace(lengths, 0, 70);
  expect_equations(with_curves(lengths, ",degree=4,rows=4"));
}

// No such curve lies within a tile, and a GPU's wave takes 128 of them.
TEST_P(Backends, MatchTheOracleOnMoreLongCurvesThanOneWaveTakes) {
  for (const int curves : {128, 129, 259}) {
    SCOPED_TRACE(curves);
    expect_equations(with_curves(std::vector(curves, 65), ",degree=1,rows=2"));
  }
}

TEST_P(Backends, CountRepeatedRowsAndCurvesWithoutWeight) {
  Workunit workunit = with_curves({50, -20, 10});
  for (Lightcurve& curve : workunit.curves) {
    for (const int row : {0, 0, 3, 7}) curve.points.push_back(curve.points[row]);
  }
  workunit.curves[2].weight = 0;
  expect_equations(workunit);
}

TEST_P(Backends, MatchTheOracleAtOpposition) {
  Workunit workunit = with_curves({-60});
  int above_one = 0;
  for (Observation& point : std::span(workunit.curves[0].points).first(40)) {
    point.earth = point.sun;
    const auto [x, y, z] = point.sun;
    const double length = std::sqrt(x * x + y * y + z * z);
    above_one +=
        x / length * (x / length) + y / length * (y / length) + z / length * (z / length) > 1 ? 1 : 0;
  }
  ASSERT_GT(above_one, 0) << "e·s should round above 1";
  expect_equations(workunit);
}

// The start poles put the sightlines exactly in the plane of some facets, where μ + μ0 is 0.
TEST_P(Backends, MatchTheOracleWithFacetsOnTheLimb) {
  Workunit workunit = with_curves({-30});
  workunit.settings.epoch = workunit.curves[0].points[0].julian_date;
  workunit.curves[0].points[0].earth = workunit.curves[0].points[0].sun = {0, 1, 1};
  std::vector<double> parameters = generic_parameters(workunit, Oracle(workunit));
  const std::span<double> globals = std::span(parameters).last(global_count);
  globals[pole_colatitude] = std::numbers::pi / 2;
  globals[pole_longitude] = 0;
  expect_equations(workunit, parameters);
}

TEST_P(Backends, TakeBrightnessAndWeightsInAnyUnit) {
  for (const double unit : {1e-60, 1e60}) {
    Workunit workunit = with_curves({40, -30});
    for (Lightcurve& curve : workunit.curves) {
      for (Observation& point : curve.points) point.brightness *= unit;
      curve.weight /= unit;
    }
    expect_equations(workunit);
  }
}

TEST_P(Backends, KeepColumnsThatAFloatCouldNotHold) {
  Workunit workunit = with_curves({40, -30}, ",degree=2,rows=3");
  workunit.settings.lambert.free = true;
  for (const auto& [width, log_c] : {std::pair{0.0003, -90.0}, std::pair{-0.004, 0.0}}) {
    SCOPED_TRACE(width);
    std::vector<double> parameters = generic_parameters(workunit, Oracle(workunit));
    const std::span<double> globals = std::span(parameters).last(global_count);
    globals[opposition_width] = width;
    globals[opposition_amplitude] = width < 0 ? 1e-42 : 0.5;
    globals[log_lambert] = log_c;
    expect_equations(workunit, parameters);
  }
}

// In fixed point, the columns' units then grow from tile to tile, or stay far above the later entries.
TEST_P(Backends, MatchTheOracleWhenCurvesOutweighEachOther) {
  for (const double factor : {30.0, 1e12, 1e-12}) {
    SCOPED_TRACE(factor);
    Workunit workunit = with_curves({70, 50, 90, 40}, ",degree=3,rows=3");
    for (double weight = 1; Lightcurve& curve : workunit.curves) curve.weight = weight *= factor;
    expect_equations(workunit);
  }
}

// Float pairs have short ways that hold only up to a limit.
TEST_P(Backends, MatchTheOracleAtAnyHeldLambertCoefficient) {
  for (const double lambert : {0.0, 3.0, 1e6, 1e9}) {
    SCOPED_TRACE(lambert);
    Workunit workunit = with_curves({40, -30}, ",degree=2,rows=3");
    workunit.settings.lambert.value = lambert;
    expect_equations(workunit);
  }
}

// A point's brightness then says nothing of its terms, and the derivatives by the phase function remain.
TEST_P(Backends, MatchTheOracleWhereThePhaseFunctionIsZero) {
  Workunit workunit = with_curves({-40}, ",degree=2,rows=3");
  workunit.curves[0].points[0].earth = workunit.curves[0].points[0].sun = {1, 0, 0};
  workunit.settings.opposition_amplitude.value = -1;
  expect_equations(workunit);
}

// No fixed unit may follow the whole surface, since next to none of it shines.
TEST_P(Backends, MatchTheOracleBesideAHugeSideThatIsNeverSeen) {
  Workunit workunit = with_curves({-40}, ",degree=2,rows=6");
  for (Observation& point : workunit.curves[0].points) {
    point.earth[2] = 5 * std::hypot(point.earth[0], point.earth[1]);
    point.sun[2] = 5 * std::hypot(point.sun[0], point.sun[1]);
  }
  std::vector<double> parameters = generic_parameters(workunit, Oracle(workunit));
  parameters[1] = -8;
  std::span(parameters).last(global_count)[pole_colatitude] = 0.05;
  expect_equations(workunit, parameters, 0);
}

// Its slopes are then nearly all of the surface's, and must not overflow in fixed point.
TEST_P(Backends, MatchTheOracleOnAShapeThatIsNearlyOneFace) {
  const Workunit workunit = with_curves({40, -30}, ",degree=2,rows=2");
  std::vector<double> parameters = generic_parameters(workunit, Oracle(workunit));
  parameters[1] = parameters[3] = 9;
  expect_equations(workunit, parameters, 0);
}

TEST_P(Backends, GiveWildParametersTheChiSquareOfDoubles) {
  const Workunit workunit = with_curves({40, -30});
  const Oracle oracle(workunit);
  const Problem problem(workunit);
  const std::unique_ptr<Backend> backend = processor_->make_backend(problem, 400);
  const int globals = problem.coefficient_count();
  const std::vector<std::pair<int, double>> changes{{0, 200},
                                                    {1, 150},
                                                    {2, -300},
                                                    {0, 800},
                                                    {1, 800},
                                                    {3, NAN},
                                                    {globals + opposition_width, -1e-4},
                                                    {globals + opposition_width, -0.003},
                                                    {globals + log_lambert, 200},
                                                    {globals + log_lambert, 800}};
  Workunit with_free_c = workunit;
  with_free_c.settings.lambert.free = true;
  const std::unique_ptr<Backend> other = processor_->make_backend(Problem(with_free_c), 400);
  for (const auto& [index, value] : changes) {
    SCOPED_TRACE(testing::Message() << index << " = " << value);
    std::vector<double> parameters = generic_parameters(workunit, oracle);
    parameters[index] = value;
    const double expected = oracle.model(parameters, 0.1, false).chi_square;
    const double found = (index == globals + log_lambert ? other : backend)
                             ->evaluate(parameters, 0.1, Derivatives::skip)
                             .chi_square;
    if (std::isfinite(expected)) {
      EXPECT_NEAR(found / expected, 1, 1e-9);
    } else {
      EXPECT_FALSE(std::isfinite(found)) << found;
    }
  }
}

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
  Workunit workunit = with_curves({-40}, ",degree=2,rows=3");
  workunit.settings.opposition_amplitude = {1e-100, false};
  workunit.settings.first_damping = 20;
  workunit.settings.stop_condition = workunit.settings.least_iterations = 1;
  const Oracle oracle(workunit);
  const Oracle::Equations equations = Oracle::equations(oracle.model(oracle.start(2, 4), 0, true));
  const std::size_t width = equations.gradient.size() - 2;
  const double diagonal = equations.matrix[width * (equations.gradient.size() + 1)];
  workunit.settings.opposition_amplitude.value *= std::sqrt(1.5e-308 / (21 * diagonal));
  const auto [found, expected] = expect_same_fit(workunit);
  EXPECT_NE(expected.parameters, Oracle(workunit).start(2, 4));
  EXPECT_EQ(found.wild_trials, 0);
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
