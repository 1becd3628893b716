#include "science/minima.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace period_search {

double distance_between(const ResultLine& one, const ResultLine& other) {
  return std::abs(1 / one.period - 1 / other.period);
}

std::vector<ResultLine> distinct_minima(std::span<const ResultLine> fits, double resolution) {
  const auto close = [&](std::size_t one, std::size_t other) {
    return distance_between(fits[one], fits[other]) <= resolution;
  };
  // In one pass: the stack holds the fits that nothing after them has beaten yet.
  std::vector<bool> beaten(fits.size());
  std::vector<std::size_t> stack;
  for (std::size_t next = 0; next < fits.size(); ++next) {
    for (; !stack.empty() && fits[next].chi_square < fits[stack.back()].chi_square; stack.pop_back()) {
      if (close(stack.back(), next)) beaten[stack.back()] = true;
    }
    beaten[next] = !stack.empty() && close(stack.back(), next);
    stack.push_back(next);
  }
  std::vector<ResultLine> minima;
  for (std::size_t index = 0; index < fits.size(); ++index) {
    if (!beaten[index]) minima.push_back(fits[index]);
  }
  std::ranges::sort(minima, {}, [](const ResultLine& fit) { return std::pair(fit.chi_square, fit.period); });
  return minima;
}

double default_k(double freedom) {
  // On noise, the second minimum is r times the first or more with a chance of about r^(-ν/2).
  constexpr double false_alarm = 1e-3;
  return std::max(1.0, (std::pow(false_alarm, -2 / freedom) - 1) / std::sqrt(2 / freedom));
}

double threshold_over(double chi_square, double freedom, std::optional<double> k) {
  return chi_square * (1 + k.value_or(default_k(freedom)) * std::sqrt(2 / freedom));
}

std::size_t count_under(std::span<const ResultLine> fits, double threshold) {
  return std::ranges::count_if(fits, [&](const ResultLine& fit) { return fit.chi_square <= threshold; });
}

double reach_under(std::span<const ResultLine> fits, const ResultLine& best, double chi_square,
                   double limit) {
  double reach = 0;
  for (const ResultLine& fit : fits) {
    const double distance = distance_between(fit, best);
    if (fit.chi_square <= chi_square && distance <= limit) reach = std::max(reach, distance);
  }
  return reach;
}

bool is_broad(std::span<const ResultLine> fits, const ResultLine& best, double threshold, double resolution) {
  const double halfway = std::sqrt(best.chi_square * threshold);
  return reach_under(fits, best, halfway, std::numeric_limits<double>::infinity()) > resolution;
}

}  // namespace period_search
