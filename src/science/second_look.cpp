#include "science/second_look.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <set>
#include <utility>

#include "formats/log.hpp"
#include "model/problem.hpp"
#include "science/minima.hpp"
#include "science/pole_search.hpp"

namespace period_search {
namespace {

constexpr int simple_degree = 2;
/// In a header's unit. An open shape could have one maximum a turn, and so fit half the period.
constexpr double closing_weight = 10;
/// The lowest minima are all refitted, even above the threshold, since a winner must beat some rivals.
constexpr std::size_t refitted_minima = 10;
constexpr std::size_t most_periods = 150;

/// Around each contender, since the simple shape's minimum may lie a step beside the search's.
std::vector<double> periods_to_refit(const Contest& contest) {
  const double step = contest.resolution / 2.5;  // That of the default grid.
  std::set<long long> lines;
  const auto surround = [&](double period) {
    const long long line = std::llround(1 / period / step);
    lines.insert({std::max(line - 1, 1LL), std::max(line, 1LL), line + 1});
  };
  const auto lowest = contest.minima | std::views::take(refitted_minima);
  for (const ResultLine& minimum : lowest) {
    surround(minimum.period);
    // It may mimic the true period at twice its length, even where the range has missed that.
    if (minimum.chi_square <= contest.threshold) surround(minimum.period / 2);
  }
  for (const ResultLine& fit : contest.fits) {
    if (fit.chi_square <= contest.threshold) surround(fit.period);
  }
  std::vector<double> periods;
  periods.reserve(lines.size());
  for (const long long line : lines) periods.push_back(1 / (static_cast<double>(line) * step));
  return periods;
}

std::vector<ResultLine> fit_at(const Problem& problem, std::span<const double> periods, int threads) {
  Runner runner(ProcessorRequest{BackendKind::cpu, {}, threads, {}});
  std::vector<ResultLine> fits;
  for (const Solution& best :
       scan_periods(runner, problem, periods, closing_weight / problem.squared_scale())) {
    if (const ResultLine fit = result_line(problem, best); has_fit(fit)) fits.push_back(fit);
  }
  std::ranges::sort(fits, {}, &ResultLine::period);
  return fits;
}

std::optional<ResultLine> lowest_near(std::span<const ResultLine> fits, const ResultLine& centre,
                                      double reach) {
  const auto offset = [&](const ResultLine& fit) { return 1 / centre.period - 1 / fit.period; };
  const std::ranges::subrange near(std::ranges::lower_bound(fits, -reach, {}, offset),
                                   std::ranges::upper_bound(fits, reach, {}, offset));
  if (near.empty()) return std::nullopt;
  return std::ranges::min(near, {}, &ResultLine::chi_square);
}

/// Each χ² times the search's excess at that period, so that both shapes have their say.
std::vector<ResultLine> joined_with_search(std::vector<ResultLine> simple_fits, const Contest& contest) {
  const ResultLine& lowest = contest.minima.front();
  for (ResultLine& fit : simple_fits) {
    fit.chi_square *= lowest_near(contest.fits, fit, contest.resolution / 2).value_or(lowest).chi_square /
                      lowest.chi_square;
  }
  return simple_fits;
}

std::optional<ResultLine> winner_of(const std::vector<ResultLine>& simple_fits, double freedom,
                                    const Contest& contest) {
  const std::vector<ResultLine> joint = joined_with_search(simple_fits, contest);
  const std::vector<ResultLine> minima = distinct_minima(joint, contest.resolution);
  if (minima.empty()) return std::nullopt;
  const ResultLine& best = minima.front();
  // A shape that misses much of what the data show has no say.
  constexpr double most_variance_ratio = 1.5;
  const double search_variance = contest.minima.front().chi_square / contest.degrees_of_freedom;
  if (!(best.chi_square / freedom <= most_variance_ratio * search_variance)) return std::nullopt;

  const double threshold = threshold_over(best.chi_square, freedom, contest.k);
  if (count_under(minima, threshold) > 1 || is_broad(joint, best, threshold, contest.resolution))
    return std::nullopt;
  const std::optional<ResultLine> winner = lowest_near(contest.fits, best, contest.resolution / 2);
  return winner && winner->chi_square <= contest.threshold ? winner : std::nullopt;
}

Problem simple_problem_of(Workunit workunit) {
  workunit.settings.degree = simple_degree;
  workunit.settings.order = std::min(workunit.settings.order, simple_degree);
  workunit.settings.period_free = true;
  return Problem(workunit);
}

}  // namespace

double SecondLook::chi_square_near(const ResultLine& fit, double reach) const {
  const std::optional<ResultLine> lowest = lowest_near(fits, fit, reach);
  return lowest ? lowest->chi_square : std::numeric_limits<double>::quiet_NaN();
}

SecondLook take_second_look(Workunit workunit, const Contest& contest, int threads) {
  if (workunit.settings.degree <= simple_degree) return {};
  const std::vector<double> periods = periods_to_refit(contest);
  if (periods.size() > most_periods) return {};
  log_line("Taking a second look at {} periods, on the CPU", periods.size());
  const Problem simple_problem = simple_problem_of(std::move(workunit));
  SecondLook look{.fits = fit_at(simple_problem, periods, threads), .winner = {}};
  const auto parameters = static_cast<int>(simple_problem.free_parameters().size());
  look.winner = winner_of(look.fits, contest.sampling.degrees_of_freedom(parameters), contest);
  return look;
}

}  // namespace period_search
