#include "search/self_test.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "formats/errors.hpp"

namespace period_search {
namespace {

constexpr double true_period = 7.3;  // Hours.
constexpr int grid_lines = 3;

std::array<double, 3> direction(double longitude, double latitude) {
  return {std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
          std::sin(latitude)};
}

/// An ellipsoid that spins about the x axis. Near opposition it is as bright as its outline is large.
Observation observe(double day, double longitude, double latitude, double phase_angle) {
  const auto [x, y, z] = direction(longitude, latitude);
  const double angle = 2 * std::numbers::pi * 24 * day / true_period;
  const double along_longest_axis = y * std::cos(angle) + z * std::sin(angle);
  const double along_middle_axis = z * std::cos(angle) - y * std::sin(angle);
  return {.julian_date = 2'460'000 + day,
          .brightness = std::hypot(along_longest_axis / 1.4, along_middle_axis / 1.1, x),
          .sun = direction(longitude, latitude + phase_angle / 2),
          .earth = direction(longitude, latitude - phase_angle / 2)};
}

/// One night's dense curve and a sparse one, at the production settings.
Workunit simulated_workunit() {
  Workunit workunit{.settings = {}, .curves = {2, Lightcurve{}}};
  for (int point = 0; point < 37; ++point) {
    workunit.curves[0].points.push_back(observe(0.008 * point, 1.3, 0.1, 0.1));
  }
  for (int point = 0; point < 140; ++point) {
    workunit.curves[1].points.push_back(observe(2.71 * point + 0.2 * std::sin(point), 0.045 * point,
                                                0.3 * std::sin(0.1 * point),
                                                0.15 + 0.1 * std::cos(0.3 * point)));
  }
  Settings& settings = workunit.settings;
  settings.first_period = true_period - 0.001;
  settings.last_period = true_period + 0.003;
  return workunit;
}

}  // namespace

CheckTally self_test(Processor& processor) try {
  const Problem problem(simulated_workunit());
  LineStream stream(problem, processor, Scrutiny::full, 0);
  // The same lines over and over, so that every part of a large GPU has its turn.
  const int lines = std::clamp(static_cast<int>(stream.appetite_in_lines() / 2), grid_lines, 200);
  for (int line = 0; line < lines; ++line) stream.add(line % grid_lines, 1 / problem.squared_scale());

  ResultLine best{.rms = failed_rms};
  while (stream.open_lines() > 0) {
    for (const ResultLine& line : stream.advance()) best = line.rms < best.rms ? line : best;
  }
  if (std::abs(best.period - true_period) > 1e-4 || best.rms > 0.005) {
    throw CheckError(fmt::format("it finds a period of {:.5f} h with rms {:.3g} for an asteroid with {} h",
                                 best.period, best.rms, true_period));
  }
  return stream.tally();
} catch (const CheckError& error) {
  throw wrong_results(processor.info(), error);
}

}  // namespace period_search
