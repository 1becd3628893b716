#include "devices/step_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "formats/errors.hpp"

namespace period_search {
namespace {

/// Of the sizes of a row's terms. A solve in float pairs keeps within it too.
constexpr double step_tolerance = 1e-12;

/// Otherwise the system may be singular, or its solution overflow, on a healthy device.
bool has_ordinary_numbers(const Evaluation& fit) {
  constexpr double largest = 1e250;
  const std::size_t size = fit.gradient.size();
  for (std::size_t row = 0; row < size; ++row) {
    const double diagonal = std::abs(fit.normal_matrix[row * size + row]);
    if (!(diagonal > 1 / largest && diagonal < largest && std::abs(fit.gradient[row]) < largest))
      return false;
  }
  return true;
}

}  // namespace

void check_step(const Problem& problem, const Evaluation& fit, std::span<const double> scales) {
  if (!has_ordinary_numbers(fit)) return;
  if (fit.trial.empty()) throw CheckError("the solve gives no step");
  const std::vector<int> free = problem.free_parameters();
  for (int index = 0; index < problem.parameter_count(); ++index) {
    if (fit.trial[index] != fit.parameters[index] && !std::ranges::binary_search(free, index)) {
      throw CheckError("the solve moves a parameter that is held");
    }
  }

  for (std::size_t row = 0; row < free.size(); ++row) {
    double remainder = fit.gradient[row];
    double allowed = 0;
    for (std::size_t column = 0; column < free.size(); ++column) {
      const double entry =
          fit.normal_matrix[row * free.size() + column] * (row == column ? 1 + fit.damping : 1);
      const double trial = fit.trial[free[column]];
      const double step = trial - fit.parameters[free[column]];
      remainder -= entry * step;
      allowed += step_tolerance * std::abs(fit.damping * scales[row] * scales[column] * step);
      // The step is known only as far as adding it to the parameter has kept it.
      allowed += std::numeric_limits<double>::epsilon() * std::abs(entry * trial);
    }
    if (!(std::abs(remainder) <= allowed) || std::isinf(allowed))
      throw CheckError("a step does not solve its equations");
  }
}

}  // namespace period_search
