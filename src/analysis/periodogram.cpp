#include "analysis/periodogram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "analysis/quantile.hpp"
#include "formats/errors.hpp"
#include "formats/workunit.hpp"

namespace period_search {
namespace {

/// Fits drift a step or two from where they start, so a narrower seam cannot be told from a perfect one.
constexpr double seam_steps = 3;
/// For the same reason, a shorter result says little about its step.
constexpr std::size_t lines_for_own_step = 50;

ResultLine with_pole_on_sphere(ResultLine line) {
  line.latitude = std::remainder(line.latitude, 360);
  if (std::abs(line.latitude) > 90) {
    line.latitude = std::copysign(180, line.latitude) - line.latitude;
    line.longitude += 180;
  }
  line.longitude -= 360 * std::floor(line.longitude / 360);
  // Adding 0 turns -0 into 0.
  line.longitude += 0.0;
  line.latitude += 0.0;
  return line;
}

/// The frequency steps that lines half a result apart imply.
std::vector<double> step_estimates(const std::vector<ResultLine>& lines) {
  const std::size_t lag = (lines.size() + 1) / 2;
  std::vector<double> steps;
  for (std::size_t line = 0; line + lag < lines.size(); ++line) {
    if (!has_fit(lines[line]) || !has_fit(lines[line + lag])) continue;
    const double step = (1 / lines[line].period - 1 / lines[line + lag].period) / static_cast<double>(lag);
    if (step > 0) steps.push_back(step);
  }
  return steps;
}

double common_step(const std::vector<NamedResult>& results, const std::vector<ResultLine>& fits) {
  std::vector<double> steps;
  for (const NamedResult& result : results) {
    const std::vector<double> more = step_estimates(result.lines);
    steps.insert(steps.end(), more.begin(), more.end());
  }
  if (!steps.empty()) return median(std::move(steps));
  return (1 / fits.front().period - 1 / fits.back().period) / static_cast<double>(fits.size());
}

struct Coverage {
  const NamedResult* result = nullptr;
  double highest = 0;  ///< The frequencies of its first line and its last.
  double lowest = 0;
  double step = 0;
};

/// Empty for a result without any fit, which could lie anywhere.
std::optional<Coverage> coverage_of(const NamedResult& result, double step, double lowest_fitted) {
  if (std::vector<double> steps = step_estimates(result.lines); 2 * steps.size() >= lines_for_own_step) {
    step = median(std::move(steps));
  }
  std::vector<double> starts;
  for (std::size_t line = 0; line < result.lines.size(); ++line) {
    const ResultLine& fit = result.lines[line];
    if (has_fit(fit)) starts.push_back(1 / fit.period + static_cast<double>(line) * step);
  }
  if (starts.empty()) return std::nullopt;
  const double highest = median(std::move(starts));
  const double lowest = highest - static_cast<double>(result.lines.size() - 1) * step;
  return Coverage{&result, highest, std::max(lowest, lowest_fitted), step};
}

void find_seams(const std::vector<Coverage>& coverages, Periodogram& periodogram) {
  const Coverage* farthest = nullptr;
  for (const Coverage& next : coverages) {
    if (farthest != nullptr) {
      const double step = std::max(farthest->step, next.step);
      const double missing = farthest->lowest - next.highest - step;
      const std::string& before = farthest->result->name;
      if (missing > seam_steps * step) {
        periodogram.gaps.push_back({{1 / farthest->lowest, 1 / next.highest}, before, next.result->name});
      } else if (missing < -seam_steps * step || next.result->lines == farthest->result->lines) {
        const PeriodRange both{1 / next.highest, 1 / std::max(farthest->lowest, next.lowest)};
        periodogram.overlaps.push_back({both, before, next.result->name});
      }
    }
    if (farthest == nullptr || next.lowest < farthest->lowest) farthest = &next;
  }
}

/// N, from χ² = rms²·N.
double point_count(const NamedResult& result) {
  std::vector<double> counts;
  for (const ResultLine& line : result.lines) {
    if (has_fit(line) && line.rms > 0) counts.push_back(line.chi_square / (line.rms * line.rms));
  }
  return counts.empty() ? 0 : std::min<double>(std::round(median(std::move(counts))), limits::points);
}

int common_point_count(const std::vector<Coverage>& coverages) {
  const NamedResult& first = *coverages.front().result;
  const double points = point_count(first);
  for (const Coverage& coverage : coverages) {
    // The allowance is for the six printed decimals of a small rms.
    if (const double other = point_count(*coverage.result); std::abs(other - points) > 0.005 * points) {
      throw InputError(
          fmt::format("{} is a fit to {} points and {} to {}: results of different lightcurves "
                      "cannot be joined",
                      first.name, points, coverage.result->name, other));
    }
  }
  return static_cast<int>(points);
}

}  // namespace

bool has_fit(const ResultLine& line) {
  constexpr double rms_of_failure = 1e40;
  return line.period > 0 && std::isfinite(1 / line.period) && line.rms < rms_of_failure &&
         line.chi_square >= 0;
}

Periodogram join_results(const std::vector<NamedResult>& results) {
  Periodogram periodogram;
  std::vector<ResultLine>& fits = periodogram.fits;
  for (const NamedResult& result : results) {
    for (const ResultLine& line : result.lines) {
      if (!has_fit(line)) {
        ++periodogram.failed_lines;
        continue;
      }
      fits.push_back(with_pole_on_sphere(line));
      if (&line == &result.lines.front()) fits.back().dark_area = std::numeric_limits<double>::quiet_NaN();
    }
  }
  if (fits.empty()) throw InputError("no line of the results holds a fit");
  std::ranges::stable_sort(fits, {}, &ResultLine::period);
  periodogram.frequency_step = common_step(results, fits);

  std::vector<Coverage> coverages;
  for (const NamedResult& result : results) {
    if (const auto coverage = coverage_of(result, periodogram.frequency_step, 1 / fits.back().period)) {
      coverages.push_back(*coverage);
    }
  }
  std::ranges::stable_sort(coverages, std::greater{}, &Coverage::highest);
  for (const auto& [result, highest, lowest, step] : coverages) {
    periodogram.pieces.push_back(
        {result->name, result->lines.size(), {1 / highest, 1 / lowest}, result->lines.front().dark_area});
  }
  find_seams(coverages, periodogram);
  periodogram.points = common_point_count(coverages);
  return periodogram;
}

}  // namespace period_search
