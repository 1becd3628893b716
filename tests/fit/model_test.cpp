#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "cpu/model_values.hpp"
#include "fit/cases.hpp"
#include "formats/errors.hpp"
#include "formats/scratch.hpp"
#include "formats/workunit_file.hpp"
#include "model/mesh.hpp"
#include "model/points.hpp"

namespace period_search {
namespace {

TEST(Oracle, DerivativesMatchFiniteDifferences) {
  Workunit workunit = with_curves({12, -9, 6}, ",degree=3,rows=4");
  workunit.settings.lambert.free = true;
  workunit.settings.epoch = workunit.curves[0].points[0].julian_date;
  const Oracle oracle(workunit);
  const std::vector<double> parameters = generic_parameters(workunit, oracle);
  const Oracle::Model model = oracle.model(parameters, 0.7, true);
  for (std::size_t column = 0; column < oracle.free_parameters().size(); ++column) {
    double size = 0;
    for (const std::vector<double>& row : model.jacobian) size = std::max(size, std::abs(row[column]));
    std::vector<double> above = parameters;
    std::vector<double> below = parameters;
    const int index = oracle.free_parameters()[column];
    above[index] += 1e-6 / size;
    below[index] -= 1e-6 / size;
    const Oracle::Model high = oracle.model(above, 0.7, false);
    const Oracle::Model low = oracle.model(below, 0.7, false);
    for (std::size_t row = 0; row < model.jacobian.size(); ++row) {
      const double slope = (low.residuals[row] - high.residuals[row]) / (above[index] - below[index]);
      ASSERT_NEAR(model.jacobian[row][column], slope, 1e-5 * size) << "row " << row << ", column " << column;
    }
  }
}

TEST(ModelValues, GiveTheOraclesMisfitAndClosure) {
  Workunit workunit = with_curves({12, -9, 6}, ",degree=3,rows=4");
  workunit.curves[0].points.push_back(workunit.curves[0].points[3]);
  const Oracle oracle(workunit);
  const std::vector<double> parameters = generic_parameters(workunit, oracle);
  const Oracle::Model expected = oracle.model(parameters, 1, false);

  Workunit unweighted = workunit;
  unweighted.curves[2].weight = 0;
  double misfit = 0;
  for (auto curve = workunit.curves.begin();
       const Lightcurve& model : model_lightcurves(unweighted, parameters)) {
    for (auto row = curve->points.begin(); const Observation& point : model.points) {
      misfit +=
          curve->weight * std::pow(((row++)->brightness - point.brightness) / mean_brightness(*curve), 2);
    }
    ++curve;
  }
  EXPECT_NEAR(misfit / expected.misfit, 1, 1e-11);

  const std::vector<FacetArea> facets = facet_areas(Problem(workunit), parameters);
  Vector<double> closure{};
  for (const auto& [normal, area] : facets) {
    closure = {closure.x + area * normal.x, closure.y + area * normal.y, closure.z + area * normal.z};
  }
  EXPECT_EQ(facets.size(), 8 * 4 * 4);
  const auto closure_residuals = std::span(expected.residuals).last(3);
  EXPECT_NEAR(closure.x, -closure_residuals[0], 1e-12);
  EXPECT_NEAR(closure.y, -closure_residuals[1], 1e-12);
  EXPECT_NEAR(closure.z, -closure_residuals[2], 1e-12);
}

// The CPU's `off_the_limb` relies on it.
TEST(Mesh, HasNoNormalWhoseProductsAreAllExact) {
  for (int rows = 1; rows <= limits::mesh_rows; ++rows) {
    for (const Facet& facet : octant_mesh(rows)) {
      int exponent = 0;
      EXPECT_GT(std::frexp(facet.normal.x, &exponent), 0.5) << rows;
    }
  }
}

TEST(Problem, StartsWhereTheOracleDoes) {
  for (const char* name : {"dense.in", "high_degree.in", "mixed.in"}) {
    const Workunit workunit = read_workunit(sample(name));
    const Oracle oracle(workunit);
    const Problem problem(workunit);
    EXPECT_NEAR(problem.squared_scale() / oracle.squared_scale(), 1, 1e-14);
    for (int pole = 0; pole < start_pole_count; ++pole) {
      const std::vector<double> expected = oracle.start(pole, pole);
      const std::vector<double> found = problem.start_parameters(pole, pole);
      ASSERT_EQ(found.size(), expected.size());
      for (std::size_t index = 0; index < found.size(); ++index)
        EXPECT_NEAR(found[index], expected[index], 1e-12);
    }
  }
}

TEST(Problem, RefusesAMeshTooCoarseForItsDegree) {
  Workunit workunit = with_curves({20});
  workunit.settings.mesh_rows = 2;
  EXPECT_THROW(Problem{workunit}, InputError);
}

}  // namespace
}  // namespace period_search
