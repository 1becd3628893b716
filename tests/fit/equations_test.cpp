// χ² and the normal equations at given parameters, on every back end, against the oracle.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/backends.hpp"
#include "fit/cases.hpp"
#include "formats/scratch.hpp"
#include "formats/workunit_file.hpp"

namespace period_search {
namespace {

class NormalEquations : public OnEveryBackend {
 protected:
  void expect_equations(const Workunit& workunit, const std::vector<double>& parameters, double convexity = 1,
                        TraceDepth depth = TraceDepth::equations) {
    const Oracle oracle(workunit);
    const Problem problem(workunit);
    ASSERT_EQ(problem.free_parameters(), oracle.free_parameters());
    const double weight = convexity * std::sqrt(workunit.curves[0].weight) / oracle.squared_scale();
    const Evaluation found = processor_->make_backend(problem, 400)->trace(parameters, weight, depth).back();
    EXPECT_EQ(found.parameters == parameters, depth == TraceDepth::equations);
    const Oracle::Model model = oracle.model(found.parameters, weight, true);
    const Oracle::Equations expected = Oracle::equations(model);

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
};

TEST_P(NormalEquations, MatchTheOracleOnEveryHeaderOption) {
  for (const char* name : {"calibrated", "fixed_period", "high_degree", "low_degree", "mixed"}) {
    SCOPED_TRACE(name);
    expect_equations(read_workunit(sample(std::string(name) + ".in")));
  }
}

TEST_P(NormalEquations, MatchTheOracleFromTheLeastDegreeToTheGreatest) {
  for (const char* recipe :
       {",degree=1,rows=1", ",degree=2,rows=3", ",degree=5,rows=7", ",degree=7", ",degree=10,rows=12"}) {
    SCOPED_TRACE(recipe);
    Workunit workunit = with_curves({40, -30}, recipe);
    workunit.settings.lambert.free = true;
    expect_equations(workunit);
  }
}

// Vectors hold 2, 4 or 8 points, warps 16, tiles 32, 64 or 128, chunks 256 and segments 1024.
TEST_P(NormalEquations, MatchTheOracleOnBothSidesOfEveryTileBoundary) {
  for (const int boundary : {8, 16, 32, 64, 128, 256, 1024}) {
    for (const int points : {boundary - 1, boundary, boundary + 1}) {
      SCOPED_TRACE(points);
      expect_equations(with_curves({points}, ",degree=2,rows=2"));
      expect_equations(with_curves({points, 5, -3}, ",degree=2,rows=2"));
    }
  }
}

TEST_P(NormalEquations, MatchTheOracleOnCurvesThatSpanSegments) {
  expect_equations(with_curves({700, 1, -300, 2100, 9}, ",degree=3,rows=3"));
}

// These sums begin with an estimate of each curve's scale.
TEST_P(NormalEquations, MatchTheOracleAfterAnAcceptedStep) {
  std::vector many_deferred(130, 65);
  many_deferred.push_back(9000);
  for (const std::vector<int>& lengths : {{700, 1, -300, 2100, 9, 80},
                                          {193},
                                          many_deferred,
                                          {20},
                                          {33, -30},
                                          {128},
                                          {129},
                                          {100, 60, 9, -8, 7, 1},
                                          {190, 180, 142}}) {
    const Workunit workunit = with_curves(lengths, ",degree=2,rows=2");
    expect_equations(workunit, generic_parameters(workunit, Oracle(workunit)), 1, TraceDepth::two_iterations);
  }
}

// With tensor cores, only a fine mesh gets estimates. Its long curves' segments then end within a tile.
TEST_P(NormalEquations, MatchTheOracleAfterAnAcceptedStepOnAFineMesh) {
  const Workunit workunit = with_curves({230, -201, 40, 7}, ",degree=2,rows=7");
  expect_equations(workunit, generic_parameters(workunit, Oracle(workunit)), 1, TraceDepth::two_iterations);
}

// 36 facets fill a chunk and a shelf, or nearly two, and few rows share them among lanes.
TEST_P(NormalEquations, MatchTheOracleOnEveryMesh) {
  for (const int rows : {5, 6, 7, 8}) {
    for (const int points : {30, 60, 100})
      expect_equations(with_curves({points}, ",degree=2,rows=" + std::to_string(rows)));
  }
}

TEST_P(NormalEquations, MatchTheOracleOnManyShortCurves) {
  std::vector<int> lengths(40);
  std::iota(lengths.begin(), lengths.end(), -4);
  std::ranges::replace(lengths, 0, 70);
  expect_equations(with_curves(lengths, ",degree=4,rows=4"));
}

// No such curve lies within a tile, and a GPU's wave takes 128 of them.
TEST_P(NormalEquations, MatchTheOracleOnMoreLongCurvesThanOneWaveTakes) {
  for (const int curves : {128, 129, 259}) {
    SCOPED_TRACE(curves);
    expect_equations(with_curves(std::vector(curves, 65), ",degree=1,rows=2"));
  }
}

TEST_P(NormalEquations, CountRepeatedRowsAndCurvesWithoutWeight) {
  Workunit workunit = with_curves({50, -20, 10});
  for (Lightcurve& curve : workunit.curves) {
    for (const int row : {0, 0, 3, 7}) curve.points.push_back(curve.points[row]);
  }
  workunit.curves[2].weight = 0;
  expect_equations(workunit);
}

TEST_P(NormalEquations, MatchTheOracleAtOpposition) {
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
TEST_P(NormalEquations, MatchTheOracleWithFacetsOnTheLimb) {
  Workunit workunit = with_curves({-30});
  workunit.settings.epoch = workunit.curves[0].points[0].julian_date;
  workunit.curves[0].points[0].earth = workunit.curves[0].points[0].sun = {0, 1, 1};
  std::vector<double> parameters = generic_parameters(workunit, Oracle(workunit));
  const std::span<double> globals = std::span(parameters).last(global_count);
  globals[pole_colatitude] = std::numbers::pi / 2;
  globals[pole_longitude] = 0;
  expect_equations(workunit, parameters);
}

TEST_P(NormalEquations, TakeBrightnessAndWeightsInAnyUnit) {
  for (const double unit : {1e-60, 1e60}) {
    Workunit workunit = with_curves({40, -30});
    for (Lightcurve& curve : workunit.curves) {
      for (Observation& point : curve.points) point.brightness *= unit;
      curve.weight /= unit;
    }
    expect_equations(workunit);
  }
}

TEST_P(NormalEquations, KeepColumnsThatAFloatCouldNotHold) {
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
TEST_P(NormalEquations, MatchTheOracleWhenCurvesOutweighEachOther) {
  for (const double factor : {30.0, 1e12, 1e-12}) {
    SCOPED_TRACE(factor);
    Workunit workunit = with_curves({70, 50, 90, 40}, ",degree=3,rows=3");
    for (double weight = 1; Lightcurve& curve : workunit.curves) curve.weight = weight *= factor;
    expect_equations(workunit);
  }
}

// Float pairs have short ways that hold only up to a limit.
TEST_P(NormalEquations, MatchTheOracleAtAnyHeldLambertCoefficient) {
  for (const double lambert : {0.0, 3.0, 1e6, 1e9}) {
    SCOPED_TRACE(lambert);
    Workunit workunit = with_curves({40, -30}, ",degree=2,rows=3");
    workunit.settings.lambert.value = lambert;
    expect_equations(workunit);
  }
}

// A point's brightness then says nothing of its terms, and the derivatives by the phase function remain.
TEST_P(NormalEquations, MatchTheOracleWhereThePhaseFunctionIsZero) {
  Workunit workunit = with_curves({-40}, ",degree=2,rows=3");
  workunit.curves[0].points[0].earth = workunit.curves[0].points[0].sun = {1, 0, 0};
  workunit.settings.opposition_amplitude.value = -1;
  expect_equations(workunit);
}

// No fixed unit may follow the whole surface, since next to none of it shines.
TEST_P(NormalEquations, MatchTheOracleBesideAHugeSideThatIsNeverSeen) {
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
TEST_P(NormalEquations, MatchTheOracleOnAShapeThatIsNearlyOneFace) {
  const Workunit workunit = with_curves({40, -30}, ",degree=2,rows=2");
  std::vector<double> parameters = generic_parameters(workunit, Oracle(workunit));
  parameters[1] = parameters[3] = 9;
  expect_equations(workunit, parameters, 0);
}

TEST_P(NormalEquations, GiveWildParametersTheChiSquareOfDoubles) {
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

INSTANTIATE_TEST_SUITE_P(All, NormalEquations, testing::ValuesIn(every_backend()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace period_search
