#include "science/pole_search.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <span>
#include <utility>

#include "formats/errors.hpp"
#include "science/spin_state.hpp"

namespace period_search {
namespace {

/// The shape has many shallow minima of its own, which scatter one solution's pole by some degrees.
constexpr double same_pole_reach = 15;
/// Before convergence, fits closer than this would most likely end as one.
constexpr double same_start_reach = 4;

class PoleSearcher {
 public:
  PoleSearcher(Runner& runner, const Workunit& workunit, const Supervisor& supervisor)
      : runner_(runner),
        problem_(workunit),
        period_(workunit.settings.first_period),
        spacing_(period_spacing(workunit, period_)),
        weight_(runner.settle_weight(problem_, supervisor)) {}

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] double weight() const { return weight_; }

  /// Periods that are rounded, or that come from a coarse grid, lie beside their minimum.
  [[nodiscard]] std::vector<double> neighbouring_periods() const {
    std::vector<double> periods{period_};
    if (!problem_.settings().period_free) return periods;
    for (const double minima : {0.5, 1.0, 1.5, 2.0}) {
      periods.insert(periods.end(), {period_ - minima * spacing_, period_ + minima * spacing_});
    }
    return periods;
  }

  /// Near enough to fit each single night as well, but with the nights out of step.
  [[nodiscard]] std::vector<double> control_periods() const {
    constexpr int each_side = 8;
    const double ratio = 1 + std::clamp(4.6 * spacing_ / period_, 0.0037, 0.06);
    std::vector<double> periods;
    for (int step = 1; step <= each_side; ++step) {
      periods.insert(periods.end(), {period_ / std::pow(ratio, step), period_ * std::pow(ratio, step)});
    }
    return periods;
  }

  std::vector<Solution> scan(std::span<const double> periods, const Supervisor& supervisor) {
    return scan_periods(runner_, problem_, periods, weight_, supervisor);
  }

  std::vector<Solution> fit_cells(std::span<const SkyCell> cells, double period,
                                  const Supervisor& supervisor) {
    std::vector<std::vector<double>> starts;
    for (const SkyCell& cell : cells) starts.push_back(start_at(problem_, cell.centre(), period));
    return runner_.solve(problem_, starts, weight_, supervisor);
  }

  /// The fits that have no better one within `reach` degrees at the same period, best first.
  [[nodiscard]] std::vector<Solution> distinct(std::vector<Solution> fits, double reach) const {
    std::erase_if(fits, [](const Solution& fit) { return !fit.exists() || period_of(fit) <= 0; });
    std::ranges::stable_sort(fits, {}, &Solution::rms);
    std::vector<Solution> kept;
    for (Solution& fit : fits) {
      const auto is_the_same = [&](const Solution& better) {
        return separation(pole_of(fit), pole_of(better)) < reach &&
               std::abs(period_of(fit) - period_of(better)) < spacing_ / 2;
      };
      if (std::ranges::none_of(kept, is_the_same)) kept.push_back(std::move(fit));
    }
    return kept;
  }

  /// Those of the distinct fits that may yet turn out acceptable, with no region of the sky taking every
  /// place.
  [[nodiscard]] std::vector<Solution> leaders(const std::vector<Solution>& fits, double margin) const {
    constexpr std::size_t most_of_a_kind = 16;
    std::vector<Solution> chosen;
    for (const double reach : {same_pole_reach, same_start_reach}) {
      std::vector<Solution> kind = distinct(fits, reach);
      kind.resize(std::min(kind.size(), most_of_a_kind));
      std::ranges::move(kind, std::back_inserter(chosen));
    }
    if (chosen.empty()) throw CheckError("no fit succeeded at this period");
    const double highest_rms = chosen.front().rms * std::sqrt(2 * margin);
    std::erase_if(chosen, [&](const Solution& fit) { return fit.rms > highest_rms; });
    return distinct(std::move(chosen), same_start_reach);
  }

  /// Goes on with each fit until a further round changes χ² by less than a tenth of one point's share.
  std::vector<Solution> converge(std::vector<Solution> moving, double weight, const Supervisor& supervisor) {
    constexpr int most_rounds = 20;
    std::vector<Solution> settled;
    for (int round = 0; round < most_rounds && !moving.empty(); ++round) {
      std::vector<std::vector<double>> starts(moving.size());
      std::ranges::transform(moving, starts.begin(), &Solution::parameters);
      std::vector<Solution> ends =
          runner_.solve(problem_, starts, weight,
                        part_of(supervisor, 1.0 * round / most_rounds, (round + 1.0) / most_rounds));
      const std::vector<Solution> before = std::exchange(moving, {});
      for (Solution& end : ends) {
        const double change = end.chi_square(problem_) - before[end.start.line].chi_square(problem_);
        (std::abs(change) > 0.1 * end.rms * end.rms ? moving : settled).push_back(std::move(end));
      }
    }
    std::ranges::move(moving, std::back_inserter(settled));
    return distinct(std::move(settled), same_pole_reach);
  }

 private:
  Runner& runner_;
  Problem problem_;
  double period_;
  double spacing_;
  double weight_;
};

/// A scan's weight leaves up to 1% of the surface open, and closing that spoils the polyhedron's lightcurves.
/// So the weight rises as the minima converge. A stronger one from the start would hinder the fits.
void refine(PoleSearcher& searcher, PoleSearch& search, const Supervisor& supervisor) {
  constexpr int most_passes = 3;
  constexpr double most_factor = 4;
  search.final_weight = search.map_weight;
  for (int pass = 0; pass < most_passes; ++pass) {
    // The dark area falls with the square of the weight. This aims at half of what is harmless.
    const double factor = std::sqrt(2 * search.minima.front().dark_area / harmless_dark_area);
    if (factor > 1) search.final_weight *= std::min(factor, most_factor);
    search.minima =
        searcher.converge(std::move(search.minima), search.final_weight,
                          part_of(supervisor, 1 - std::pow(0.25, pass), 1 - std::pow(0.25, pass + 1)));
    if (search.minima.empty()) throw CheckError("no fit converged at this period");
    if (search.minima.front().dark_area < harmless_dark_area) return;
  }
}

}  // namespace

Supervisor part_of(Supervisor whole, double from, double to) {
  whole.show_progress = [show = std::move(whole.show_progress), from, to](double done) {
    show(std::lerp(from, to, done));
  };
  return whole;
}

std::vector<Solution> scan_periods(Runner& runner, const Problem& problem, std::span<const double> periods,
                                   double convexity_weight, const Supervisor& supervisor) {
  std::vector<std::vector<double>> starts;
  for (const double period : periods) {
    for (const Pole& pole : start_poles) starts.push_back(start_at(problem, pole, period));
  }
  std::vector<Solution> winners(periods.size());
  for (Solution& fit : runner.solve(problem, starts, convexity_weight, supervisor)) {
    Solution& winner = winners[fit.start.line / start_pole_count];
    if (beats(fit.rms, winner.rms)) winner = std::move(fit);
  }
  return winners;
}

PoleSearch search_poles(Runner& runner, const Workunit& workunit, int poles, double margin,
                        const Supervisor& supervisor) {
  PoleSearcher searcher(runner, workunit, part_of(supervisor, 0, 0.02));
  const Problem& problem = searcher.problem();
  PoleSearch search;
  search.map_weight = searcher.weight();

  for (const Solution& control : searcher.scan(searcher.control_periods(), part_of(supervisor, 0.02, 0.18))) {
    if (control.exists()) search.control_chi_squares.push_back(control.chi_square(problem));
  }
  const std::vector<Solution> near =
      searcher.scan(searcher.neighbouring_periods(), part_of(supervisor, 0.18, 0.27));
  const Solution& lowest = *std::ranges::min_element(near, {}, &Solution::rms);
  const Solution& centre = lowest.rms * std::sqrt(margin) < near.front().rms ? lowest : near.front();
  if (!centre.exists()) throw CheckError("no fit succeeded at this period");

  const std::vector<SkyCell> cells = sky_cells(poles);
  std::vector<Solution> fits = searcher.fit_cells(cells, period_of(centre), part_of(supervisor, 0.27, 0.8));
  for (const Solution& fit : fits) {
    const SkyCell& cell = cells[fit.start.line];
    search.map.push_back(fit.exists()
                             ? PoleTrial{cell, pole_of(fit), fit.chi_square(problem)}
                             : PoleTrial{cell, cell.centre(), std::numeric_limits<double>::infinity()});
  }
  fits.push_back(centre);
  search.minima = searcher.leaders(fits, margin);
  refine(searcher, search, part_of(supervisor, 0.8, 1));
  return search;
}

}  // namespace period_search
