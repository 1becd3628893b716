#include "model/first_shape.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "formats/errors.hpp"
#include "model/points.hpp"

namespace period_search {
namespace {

constexpr Vector<double> axis_ratios{1.05, 1, 0.95};

/// The logarithm of the ellipsoid's surface area for each unit of solid angle of its normals.
double log_curvature_function(double scale, const Vector<double>& normal) {
  const Vector<double> axes{scale * axis_ratios.x, scale * axis_ratios.y, scale * axis_ratios.z};
  const double squared_support =
      std::pow(axes.x * normal.x, 2) + std::pow(axes.y * normal.y, 2) + std::pow(axes.z * normal.z, 2);
  return 2 * std::log(axes.x / squared_support * axes.y * axes.z);
}

}  // namespace

double shape_scale(const std::vector<Lightcurve>& curves) {
  const bool any_calibrated = std::ranges::any_of(curves, &Lightcurve::calibrated);
  double least_angle = std::numeric_limits<double>::infinity();
  double brightness = 0;
  for (const Lightcurve& curve : curves) {
    const double angle = phase_angle(curve.points.front());
    if (curve.calibrated == any_calibrated && angle < least_angle) {
      least_angle = angle;
      brightness = mean_brightness(curve);
    }
  }
  const double radius = std::sqrt(4 * brightness / (std::numbers::pi * (1 + std::cos(least_angle))));
  const auto [x, y, z] = axis_ratios;
  return radius / std::sqrt((x * y + y * z + x * z) / 3) * (any_calibrated ? 0.8 : 1);
}

std::vector<double> first_shape(double scale, const std::vector<Facet>& facets,
                                const std::vector<BasisFunction>& basis) {
  // Over the whole mesh, functions of different symmetries are orthogonal, and an ellipsoid has only the
  // first symmetry. So one octant gives the least squares fit.
  const auto count = static_cast<Eigen::Index>(basis.size());
  const auto values = [&](Eigen::Index coefficient) {
    return Eigen::Map<const Eigen::VectorXd>(basis[coefficient].values.data(), std::ssize(facets));
  };
  Eigen::VectorXd target(facets.size());
  std::ranges::transform(facets, target.begin(),
                         [&](const Facet& facet) { return log_curvature_function(scale, facet.normal); });

  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(count, count);
  Eigen::VectorXd projection = Eigen::VectorXd::Zero(count);
  Eigen::VectorXd length(count);
  for (Eigen::Index row = 0; row < count; ++row) {
    length(row) = values(row).norm();
    if (basis[row].symmetry == 0) projection(row) = values(row).dot(target) / length(row);
    for (Eigen::Index column = 0; column <= row; ++column) {
      if (basis[row].symmetry != basis[column].symmetry) continue;
      gram(row, column) = values(row).dot(values(column)) / (length(row) * length(column));
    }
  }

  const Eigen::LDLT<Eigen::MatrixXd> factors(gram);
  constexpr double rounding_noise = 1e-12;
  if (length.minCoeff() < rounding_noise || factors.vectorD().minCoeff() < rounding_noise) {
    throw InputError("the mesh is too coarse for the degree of the harmonics");
  }
  const Eigen::VectorXd coefficients = factors.solve(projection).cwiseQuotient(length);
  return {coefficients.begin(), coefficients.end()};
}

}  // namespace period_search
