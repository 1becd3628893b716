// The real kernel source and launch code, behind both vendors' loaders, against the stock app's results.

#ifdef STAND_IN_FOLDER

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "cpu/cpu_backend.hpp"
#include "devices/processor.hpp"
#include "formats/result_file.hpp"
#include "formats/workunit_file.hpp"
#include "gpu/images.hpp"
#include "regression/comparison.hpp"
#include "search/runner.hpp"
#include "simulation/simulation.hpp"

namespace period_search {
namespace {

struct Build {
  std::string card;
  std::string variant;
  std::vector<std::string> cases;  ///< Besides few_points. Emulation is slow, so the builds share them out.
};

void PrintTo(const Build& build, std::ostream* stream) { *stream << build.card << '_' << build.variant; }

void fit_stand_in(const std::string& card) {
  if (std::ranges::count(gpu::embedded_images(), card, &gpu::Image::target) == 0) {
    GTEST_SKIP() << "this build holds no code for " << card;
  }
  // A library that is loaded already answers to its name.
  ASSERT_NE(dlopen(STAND_IN_FOLDER "/libcuda.so.1", RTLD_NOW), nullptr) << dlerror();
  ASSERT_NE(dlopen(STAND_IN_FOLDER "/libamdhip64.so.7", RTLD_NOW), nullptr) << dlerror();
  setenv("STAND_IN_DEVICES", card.c_str(), 1);
}

class Emulated : public testing::TestWithParam<Build> {
 protected:
  void SetUp() override { fit_stand_in(GetParam().card); }

  static std::unique_ptr<Processor> open_card() {
    ProcessorRequest request;
    request.variant = GetParam().variant;
    return open_processor(request);
  }

  /// The first weight is the final one in these cases, which spares the hundred fits of its search.
  static void expect_agreement(const std::string& name, int lines) {
    SCOPED_TRACE(name);
    const std::string stem = PROJECT_ROOT "/data/" + name;
    const Problem problem(read_workunit(stem + ".in"));
    ProcessorRequest request;
    request.variant = GetParam().variant;
    const double weight = problem.settings().first_convexity_weight / problem.squared_scale();
    Runner runner(request);
    const Result result = runner.search({problem, {0, lines}, {weight, {}}});

    EXPECT_EQ(runner.devices().front().info().architecture, GetParam().card);
    EXPECT_EQ(runner.faults(), 0);
    const Comparison comparison = compare(result, read_result(stem + ".out"), Extent::prefix);
    EXPECT_TRUE(comparison.agrees()) << describe(comparison);
    EXPECT_EQ(comparison.same_fit, lines) << describe(comparison);
  }

  static Problem with_rejections(const std::string& recipe) {
    Workunit workunit = simulate_workunit(recipe);
    workunit.settings.first_damping = 1e-5;
    workunit.settings.stop_condition = 14;
    return Problem(workunit);
  }

  /// The fault must send the fit another way.
  static void expect_the_same_end(const char* fault, const Problem& problem) {
    const auto fit = [&] {
      const std::unique_ptr<Processor> processor = open_card();
      const std::unique_ptr<Backend> card = processor->make_backend(problem, 1);
      card->submit(std::array{FitTask{0, 4, 0.1 / problem.squared_scale()}});
      std::span<const FitResult> results;
      while (results.empty()) results = card->advance();
      return std::pair(results.front().rms, results.front().trial_checksum);
    };
    const auto [rms, checksum] = fit();
    setenv("STAND_IN_FAULT", fault, 1);
    const auto [other_rms, other_checksum] = fit();
    unsetenv("STAND_IN_FAULT");
    EXPECT_NE(other_checksum, checksum);
    EXPECT_NEAR(other_rms / rms, 1, 1e-8);
  }
};

TEST_P(Emulated, AgreesWithTheStockApp) {
  expect_agreement("few_points", 3);
  for (const std::string& name : GetParam().cases) expect_agreement(name, 1);
}

// The limb magnifies a cosine's error in these columns, and chaotic fits follow them closely. With 2.5
// times the error that float pairs have here, a real task fails `regress`.
TEST_P(Emulated, KeepsTheSpinColumnsPrecise) {
  const Problem problem(read_workunit(PROJECT_ROOT "/data/sparse.in"));
  const std::unique_ptr<Processor> processor = open_card();
  const std::unique_ptr<Backend> card = processor->make_backend(problem, 1);
  const std::unique_ptr<Backend> cpu = make_cpu_backend(problem, 1, cpu_instruction_sets().front());
  const std::vector<int> free = problem.free_parameters();
  std::vector<double> parameters = problem.start_parameters(0, 4);
  constexpr int poses = 40;
  double mean_square = 0;
  for (int pose = 0; pose < poses; ++pose) {
    parameters[problem.coefficient_count() + pole_longitude] += 0.15;
    const Evaluation found = card->evaluate(parameters, 0, Derivatives::compute);
    const Evaluation expected = cpu->evaluate(parameters, 0, Derivatives::compute);
    for (const int global : {pole_colatitude, pole_longitude, rotation_rate}) {
      const std::size_t column = std::ranges::find(free, problem.coefficient_count() + global) - free.begin();
      const double squared_length = expected.normal_matrix[column * (free.size() + 1)];
      mean_square += std::pow(found.gradient.at(column) - expected.gradient[column], 2) / squared_length /
                     expected.chi_square / (3 * poses);
    }
  }
  EXPECT_LT(std::log2(mean_square) / 2, -47.5);
}

class Estimating : public Emulated {};

TEST_P(Estimating, KeepsItsEstimatesWithinTheMargin) {
  const Problem problem(simulate_workunit("points=300,curves=1,degree=3"));
  const std::unique_ptr<Processor> processor = open_card();
  const std::unique_ptr<Backend> card = processor->make_backend(problem, 1);
  const std::unique_ptr<Backend> cpu = make_cpu_backend(problem, 1, cpu_instruction_sets().front());
  std::mt19937 random(3);
  const auto draw = [&] { return (random() % 2001 - 1000.0) / 1000; };
  int estimates = 0;
  // In the later rounds a few facets hold nearly all the surface.
  for (int round = 0; round < 20; ++round) {
    std::vector<double> parameters = problem.start_parameters(0, round % 10);
    for (double& coefficient : std::span(parameters).subspan(1, 10))
      coefficient += 0.02 * round * round * draw();
    parameters[problem.coefficient_count() + opposition_amplitude] = round * draw();
    const std::vector<Evaluation> fit = card->trace(parameters, 0, TraceDepth::two_iterations);
    const Estimate estimate = fit.back().estimate;
    if (!is_usable(estimate)) continue;
    ++estimates;
    const double length = std::sqrt(cpu->evaluate(fit.at(1).trial, 0, Derivatives::skip).chi_square);
    EXPECT_NEAR(estimate.length, length, 0.1 * estimate.margin) << round;
  }
  EXPECT_GE(estimates, 15);
}

TEST_P(Estimating, LosesNothingByAWrongGuess) {
  expect_the_same_end("flattering_estimate", with_rejections("points=300,curves=1,degree=2,rows=2"));
}

class InFloatPairs : public Emulated {};

TEST_P(InFloatPairs, LosesNothingByAWrongGuessInASmallTask) {
  expect_the_same_end("flattering_estimate", with_rejections("points=300,curves=2,degree=2,rows=2"));
}

TEST_P(InFloatPairs, LeavesAFailedSolveToTheDoubles) {
  expect_the_same_end("nan_roots", with_rejections("points=60,curves=2,degree=2,rows=2"));
}

INSTANTIATE_TEST_SUITE_P(
    Builds, Emulated,
    testing::Values(Build{"sm_90", "tensor", {"mixed"}}, Build{"sm_90", "fp64", {"calibrated"}},
                    Build{"sm_90", "paired", {"early_stop"}}, Build{"sm_90", "sliced", {"low_degree"}},
                    Build{"gfx1030", "fp64", {"fixed_period"}}, Build{"gfx1030", "paired", {"low_degree"}},
                    Build{"gfx906", "fp64", {"dense", "high_degree"}}, Build{"gfx906", "paired", {"mixed"}}),
    testing::PrintToStringParamName());

INSTANTIATE_TEST_SUITE_P(Builds, Estimating,
                         testing::Values(Build{"sm_90", "fp64", {}}, Build{"sm_90", "sliced", {}},
                                         Build{"gfx906", "paired", {}}),
                         testing::PrintToStringParamName());

INSTANTIATE_TEST_SUITE_P(Builds, InFloatPairs,
                         testing::Values(Build{"sm_90", "sliced", {}}, Build{"gfx906", "paired", {}}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace period_search

#endif
