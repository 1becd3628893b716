#include "science/modelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "cpu/model_values.hpp"
#include "formats/errors.hpp"
#include "science/minima.hpp"
#include "science/quantile.hpp"
#include "science/spin_state.hpp"

namespace period_search {
namespace {

/// Whether the best fit lies clearly under those at unrelated periods: by more than they differ among
/// themselves, and than the noise explains.
bool stands_out(double chi_square, const std::vector<double>& controls, int degrees_of_freedom) {
  if (degrees_of_freedom <= 0) return false;
  if (controls.empty()) return true;
  const double usual = median(controls);
  const double scatter = std::log(quantile(controls, 0.85) / quantile(controls, 0.15)) / 2;
  const double noise = std::sqrt(2.0 / degrees_of_freedom);
  const double depth = std::log(usual / chi_square);
  return depth > 2 * noise && depth > std::min(5 * scatter, std::log(5));
}

/// The threshold assumes independent errors. Those of a night go together, so a rival is also acceptable if
/// a few other nights could have put it ahead.
std::vector<Solution> acceptable(std::vector<Solution> minima, const Workunit& workunit, double margin) {
  constexpr double most_standard_errors = 2;
  const auto residuals = [&](const Solution& solution) {
    return residuals_of(workunit.curves, model_lightcurves(workunit, solution.parameters));
  };
  const std::vector<CurveResiduals> best = residuals(minima.front());
  const double highest_rms = minima.front().rms * std::sqrt(margin);
  std::erase_if(minima, [&](const Solution& rival) {
    return rival.rms > highest_rms &&
           excess_in_errors(workunit.curves, residuals(rival), best) > most_standard_errors;
  });
  return minima;
}

SpinModel model_of(const Problem& problem, const Input& input, const Solution& solution,
                   std::vector<ResampledSpin> samples) {
  SpinModel model;
  model.spin = spin_of(problem, solution);
  model.rms = solution.rms;
  model.chi_square = solution.chi_square(problem);
  model.dark_area = solution.dark_area;
  model.error = uncertainty_of(solution, samples, 0.683);
  model.error_95 = uncertainty_of(solution, samples, 0.95);
  model.samples = std::move(samples);
  model.facets = facets_of(problem, solution);
  model.shape = shape_of(model.facets);
  model.lightcurves = model_lightcurves({problem.settings(), input.given}, solution.parameters);
  return model;
}

/// A fit absorbs part of the scatter that is resampled, as much as its parameters are of the points. And
/// where the pole is not settled, the truth often lies between the minima; scripts/calibrate_fit.py measures
/// that.
void widen_errors(Modelling& modelling, int points) {
  constexpr double for_unsettled_pole = 1.5;
  const double factor = std::sqrt(1.0 * points / std::max(1, modelling.degrees_of_freedom)) *
                        (modelling.verdict.settled() ? 1 : for_unsettled_pole);
  for (SpinModel& model : modelling.models) {
    for (Uncertainty* error : {&model.error, &model.error_95}) {
      error->period *= factor;
      for (double* angle : {&error->longitude, &error->latitude, &error->pole}) {
        *angle = std::min(180.0, *angle * factor);
      }
    }
  }
}

void note_residuals(Modelling& modelling) {
  constexpr std::size_t most_named = 10;
  std::vector<std::size_t> bad;
  std::size_t outliers = 0;
  for (std::size_t number = 1; const CurveResiduals& curve : modelling.residuals) {
    if (curve.bad && bad.size() < most_named) bad.push_back(number);
    outliers += curve.outliers.size();
    ++number;
  }
  if (!bad.empty()) {
    modelling.notes.push_back(
        fmt::format("Curves that fit much worse than the rest, and may deserve less weight: {}{}.",
                    fmt::join(bad, ", "), bad.size() == most_named ? ", and perhaps more" : ""));
  }
  if (outliers > 0) {
    modelling.notes.push_back(fmt::format("Points far outside their curve's scatter: {}.", outliers));
  }
}

void note_models(Modelling& modelling, const Workunit& workunit) {
  constexpr double usual_tilt = 20;
  constexpr double tolerated_area_error = 0.01;
  const double given = workunit.settings.first_period;
  const SpinModel& best = modelling.models.front();
  if (std::abs(best.spin.period - given) > period_spacing(workunit, given) / 2) {
    modelling.notes.push_back(
        fmt::format("The best fit is in another minimum than the given {} h. A scan around it may find a "
                    "better one still.",
                    given));
  }
  if (best.shape.inertia_tilt > usual_tilt) {
    modelling.notes.push_back(
        fmt::format("The best shape spins {:.0f}° from the axis of its largest moment of inertia. The data "
                    "fix its proportions poorly.",
                    best.shape.inertia_tilt));
  }
  for (std::size_t number = 1; const SpinModel& model : modelling.models) {
    if (model.shape.area_error > tolerated_area_error) {
      modelling.notes.push_back(fmt::format("The polyhedron of solution {} misses its areas by {:.0f}%.",
                                            number, 100 * model.shape.area_error));
    }
    if (model.dark_area > 3 * harmless_dark_area) {
      modelling.notes.push_back(fmt::format(
          "Solution {} leaves {:.1f}% of its surface open, so its polyhedron fits worse than its rms says.",
          number, model.dark_area));
    }
    ++number;
  }
}

}  // namespace

void prepare_for_modelling(Workunit& workunit, double period) {
  set_period_range(workunit, period, std::nextafter(period, std::numeric_limits<double>::infinity()));
  // Samples and exported curves have other earliest dates.
  if (workunit.settings.epoch > 0) return;
  double earliest = std::numeric_limits<double>::infinity();
  for (const Lightcurve& curve : workunit.curves) {
    for (const Observation& point : curve.points) earliest = std::min(earliest, point.julian_date);
  }
  workunit.settings.epoch = std::max(1.0, std::trunc(earliest));
}

Modelling model_asteroid(Runner& runner, const Input& input, const ModellingRequest& request,
                         const Supervisor& supervisor) {
  constexpr double search_share = 0.8;
  const Workunit& workunit = input.workunit;
  const Problem problem(workunit);
  Modelling modelling;
  int points = 0;
  for (const Lightcurve& curve : distinct_rows(workunit.curves))
    points += static_cast<int>(curve.points.size());
  const int parameters = static_cast<int>(problem.free_parameters().size());
  const int freedom = modelling.degrees_of_freedom = points - parameters;
  const double margin =
      freedom > 0 ? threshold_over(1, freedom, request.k) : std::numeric_limits<double>::infinity();

  PoleSearch search =
      search_poles(runner, workunit, request.poles, margin, part_of(supervisor, 0, search_share));
  const Solution best = search.minima.front();
  modelling.period_stands_out = stands_out(best.chi_square(problem), search.control_chi_squares, freedom);
  if (!modelling.period_stands_out) {
    const std::string cause =
        freedom <= 0
            ? fmt::format("{} points cannot fix {} parameters", points, parameters)
            : fmt::format("its best rms is {:.3g}, and unrelated periods reach about {:.3g}", best.rms,
                          std::sqrt(median(search.control_chi_squares) / problem.point_count()));
    const double period = workunit.settings.first_period;
    if (!request.force) {
      throw CheckError(
          fmt::format("nothing fits at {} h better than at other periods: {}. Give the period with all the "
                      "digits that `scan` prints, or --force to get models all the same.",
                      period, cause));
    }
    modelling.notes.push_back(
        fmt::format("Nothing fits at {} h better than at other periods: {}.", period, cause));
  }

  std::vector<Solution> solutions = acceptable(std::move(search.minima), workunit, margin);
  std::vector<Pole> unmodelled;
  for (; solutions.size() > most_models; solutions.pop_back())
    unmodelled.push_back(pole_of(solutions.back()));
  if (!unmodelled.empty()) {
    modelling.notes.push_back(
        fmt::format("More solutions are acceptable than the {} that are given.", most_models));
  }
  std::vector<std::vector<ResampledSpin>> samples =
      resample(workunit, solutions, search.map_weight, request.resampling, request.cpu,
               part_of(supervisor, search_share, 0.99));
  for (std::size_t index = 0; index < solutions.size(); ++index) {
    modelling.models.push_back(model_of(problem, input, solutions[index], std::move(samples[index])));
  }
  pair_mirrors(modelling.models);

  modelling.verdict = judge_pole(modelling.models, unmodelled);
  widen_errors(modelling, points);
  modelling.threshold = freedom > 0 ? best.chi_square(problem) * margin : margin;
  modelling.convexity_weight = search.final_weight * problem.squared_scale();
  modelling.map = std::move(search.map);
  modelling.residuals = residuals_of(input.given, modelling.models.front().lightcurves);
  note_models(modelling, workunit);
  note_residuals(modelling);
  supervisor.show_progress(1);
  return modelling;
}

}  // namespace period_search
