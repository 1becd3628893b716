#include "science/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>
#include <utility>

#include "formats/period_grid.hpp"
#include "model/problem.hpp"
#include "science/minima.hpp"
#include "science/quantile.hpp"
#include "science/sampling.hpp"
#include "science/second_look.hpp"

namespace period_search {
namespace {

constexpr std::size_t listed_candidates = 10;
constexpr std::size_t listed_seams = 10;
/// Hours. Only bodies smaller than some 200 m spin faster, so a search need not go lower.
constexpr double spin_barrier = 2;

Relation relation(double period, double best, double resolution) {
  const auto near = [&](double target) {
    // The orbital motion that the lightcurves fold into the rotation does not double with it.
    constexpr double orbital_share = 1e-3;
    constexpr double widest_share = 0.1;
    const double share = std::clamp(2 * resolution * target, orbital_share, widest_share);
    return std::abs(target / period - 1) <= share;
  };
  if (near(best / 2)) return Relation::half;
  return near(2 * best) ? Relation::twice : Relation::none;
}

std::vector<Candidate> candidates_among(const std::vector<ResultLine>& minima, const Verdict& verdict) {
  std::vector<Candidate> candidates;
  for (const ResultLine& fit : minima) {
    const Relation to_best = relation(fit.period, minima.front().period, verdict.resolution);
    if (candidates.size() < listed_candidates ||
        (to_best != Relation::none && std::ranges::count(candidates, to_best, &Candidate::to_best) == 0)) {
      candidates.push_back({fit, fit.chi_square <= verdict.threshold, to_best});
    }
  }
  return candidates;
}

/// A result does not record its grid, and a few fits that ran into one minimum do not betray it.
bool hides_its_step(const Periodogram& periodogram) {
  constexpr std::size_t telling_lines = 8;
  return periodogram.fits.size() < telling_lines &&
         periodogram.periods().to < 1.01 * periodogram.periods().from;
}

double resolution_of(const Periodogram& periodogram, const Criterion& criterion) {
  // A step factor of 1 is the spacing of neighbouring minima: half a turn more over the span of the data.
  // The margin keeps a grid's own neighbours from lying right on the boundary.
  constexpr double margin = 1.25;
  if (!criterion.curves.empty()) {
    return margin * std::max(criterion.step_factor, 1.0) * 0.5 / (24 * time_span(criterion.curves));
  }
  if (hides_its_step(periodogram))
    return margin * (1 / periodogram.periods().from - 1 / periodogram.periods().to);
  return margin * periodogram.frequency_step / std::min(criterion.step_factor, 1.0);
}

Sampling sampling_behind(const Periodogram& periodogram, const Criterion& criterion, double period) {
  if (!criterion.curves.empty()) return sampling_of(criterion.curves, period);
  if (hides_its_step(periodogram)) {
    return {.moments = static_cast<double>(periodogram.points),
            .span = std::numeric_limits<double>::quiet_NaN()};
  }
  Sampling sampling =
      even_sampling(periodogram.points, 0.5 * criterion.step_factor / periodogram.frequency_step, period);
  // The rotation explains little at most trial periods.
  std::vector<double> chi_squares(periodogram.fits.size());
  std::ranges::transform(periodogram.fits, chi_squares.begin(), &ResultLine::chi_square);
  sampling.variation = median(std::move(chi_squares));
  return sampling;
}

/// All that a verdict is drawn from.
struct Evidence {
  const Periodogram* periodogram;
  const Criterion* criterion;
  Sampling sampling;

  /// Whether the range holds no more than one minimum and its neighbours.
  [[nodiscard]] bool is_narrow(const Verdict& verdict) const {
    constexpr double minima = 4;
    return 1 / periodogram->periods().from - 1 / periodogram->periods().to <= minima * verdict.resolution;
  }

  /// Whether the search came to this period, or within a step of it.
  [[nodiscard]] bool reaches(double period) const {
    const double step = periodogram->frequency_step;
    return std::ranges::any_of(periodogram->pieces, [&](const Piece& piece) {
      return 1 / period <= 1 / piece.periods.from + step && 1 / period >= 1 / piece.periods.to - step;
    });
  }
};

/// Noise alone gives far too small an uncertainty: other poles fit nearly as well, each at a period of its
/// own.
double period_uncertainty(const Evidence& evidence, const Verdict& verdict) {
  // Turns over the span of the data, for what the model lacks and the poles that no line shows.
  constexpr double least_turns = 0.025;
  const Sampling& sampling = evidence.sampling;
  const ResultLine& best = verdict.best();
  if (verdict.degrees_of_freedom <= 0) return std::numeric_limits<double>::quiet_NaN();
  // That of the frequency of a sine with two maxima a turn, which explains what the rotation does.
  const double variance = best.chi_square / verdict.degrees_of_freedom;
  const double signal = std::max(sampling.variation - best.chi_square, variance);
  const double standard_error = std::sqrt(variance / signal) / (4 * std::numbers::pi * sampling.time_spread);
  const double threshold = threshold_over(best.chi_square, verdict.degrees_of_freedom, verdict.k);
  const double other_fits = reach_under(evidence.periodogram->fits, best, threshold, verdict.resolution);
  const double grid = evidence.criterion->period_free ? 0 : evidence.periodogram->frequency_step / 2;
  return (2 * standard_error + other_fits + least_turns / sampling.span + grid) * best.period * best.period;
}

/// Why the data can single out no period at all. Empty if they can.
std::string find_lack(const Evidence& evidence, const Verdict& verdict) {
  constexpr double least_turns = 2;
  if (evidence.periodogram->points == 0)
    return "The results have too few digits of chi-square. Search again with `scan`.";
  if (verdict.degrees_of_freedom <= 0) {
    return fmt::format("{:.0f} independent points are too few for {} parameters.",
                       evidence.sampling.moments / evidence.sampling.inflation,
                       evidence.criterion->parameters);
  }
  if (const double turns = evidence.sampling.span / verdict.best().period; turns < least_turns) {
    return fmt::format("The data cannot fix a period: they span only {:.1f} turns of the best one.", turns);
  }
  return "";
}

/// What the search's own fits set against the lowest. Empty if nothing.
std::string find_rivalry(const Evidence& evidence, const Verdict& verdict) {
  if (verdict.minima_under_threshold > 1) {
    return fmt::format("{} distinct minima lie under the threshold.", verdict.minima_under_threshold);
  }
  if (is_broad(evidence.periodogram->fits, verdict.best(), verdict.threshold, verdict.resolution)) {
    return "The best minimum is so broad that the data do not fix the number of turns.";
  }
  return "";
}

bool is_flat(const Evidence& evidence, const Verdict& verdict) {
  const std::vector<ResultLine>& fits = evidence.periodogram->fits;
  return !evidence.is_narrow(verdict) && 2 * count_under(fits, verdict.threshold) > fits.size();
}

/// Why no minimum stands out. Empty if one does.
std::string find_ambiguity(const Evidence& evidence, const Verdict& verdict) {
  if (std::string lack = find_lack(evidence, verdict); !lack.empty()) return lack;
  if (verdict.settled_by_second_look) return "";
  if (std::string rivalry = find_rivalry(evidence, verdict); !rivalry.empty()) return rivalry;
  return is_flat(evidence, verdict) ? "Most of the trial periods lie under the threshold, so none stands out."
                                    : "";
}

/// Refits the rivals with a simple shape. If one of them then stands out, it becomes the best.
void look_again(const Evidence& evidence, std::vector<ResultLine> minima, Verdict& verdict) {
  const Criterion& criterion = *evidence.criterion;
  if (!criterion.settings || criterion.curves.empty()) return;
  if (!find_lack(evidence, verdict).empty() || is_flat(evidence, verdict) ||
      find_rivalry(evidence, verdict).empty())
    return;
  const SecondLook look = take_second_look({*criterion.settings, criterion.curves},
                                           {.fits = evidence.periodogram->fits,
                                            .minima = minima,
                                            .resolution = verdict.resolution,
                                            .threshold = verdict.threshold,
                                            .degrees_of_freedom = verdict.degrees_of_freedom,
                                            .sampling = evidence.sampling,
                                            .k = criterion.k},
                                           criterion.threads);
  if (look.winner) {
    std::erase_if(minima, [&](const ResultLine& minimum) {
      return distance_between(minimum, *look.winner) <= verdict.resolution;
    });
    minima.insert(minima.begin(), *look.winner);
    verdict.candidates = candidates_among(minima, verdict);
    verdict.settled_by_second_look = true;
  }
  for (Candidate& candidate : verdict.candidates) {
    candidate.simple_chi_square = look.chi_square_near(candidate.fit, verdict.resolution / 2);
  }
}

/// What a search must cover to show a period's rivals. A lightcurve has two maxima a turn, so half and double
/// the true period stand out too. So do its daily aliases, with half a turn more or less each day. From 24 h
/// up, those lie beyond the others.
PeriodRange range_of_rivals(double period) {
  constexpr double alias_distance = 1.0 / 48;
  // Hours. Hardly any asteroid is slower, and an alias of 48 h would be endless.
  constexpr double slowest_spin = 1000;
  const double shortest = std::min(period / 2, 1 / (1 / period + alias_distance));
  const double slow_alias = std::min(1 / std::abs(1 / period - alias_distance), slowest_spin);
  return {period > spin_barrier ? std::max(shortest, spin_barrier) : shortest,
          std::max(2 * period, slow_alias)};
}

/// Why the one minimum that stands out may still be the wrong one. Empty if it is unique.
std::string find_reservation(const Evidence& evidence, const Verdict& verdict) {
  constexpr double least_turns = 4;
  const double best = verdict.best().period;
  const auto [shortest, longest] = range_of_rivals(best);
  const std::string remedy =
      fmt::format("Search at least from {:.3g} to {:.4g} h.",
                  shortest == spin_barrier ? shortest : 0.95 * shortest, 1.05 * longest);
  if (evidence.is_narrow(verdict))
    return "There is one minimum, but the range is too narrow to judge it. " + remedy;
  if (evidence.sampling.span < least_turns * best) {
    return "One minimum stands out, but the data are too short to rule out double its period.";
  }
  if (!evidence.reaches(std::max(best / 2, shortest)) || !evidence.reaches(2 * best)) {
    return "One minimum stands out, but the range does not reach from half to double its period. " + remedy;
  }
  if (!evidence.reaches(shortest) || !evidence.reaches(longest)) {
    return "One minimum stands out, but it may be a daily alias of a period outside the range. " + remedy;
  }
  if (1 / evidence.periodogram->periods().from - 1 / best <= verdict.resolution) {
    return "One minimum stands out, but a better one may lie below the range.";
  }
  if (!evidence.periodogram->gaps.empty())
    return "One minimum stands out, but a better one may lie in a gap.";
  const double widest_step_factor = evidence.criterion->period_free ? 1 : 0.1;
  if (evidence.criterion->step_factor > widest_step_factor) {
    return fmt::format("One minimum stands out, but a step factor above {} may pass over a better one.",
                       widest_step_factor);
  }
  return "";
}

void decide(const Evidence& evidence, Verdict& verdict) {
  verdict.standing = Standing::ambiguous;
  verdict.reason = find_ambiguity(evidence, verdict);
  if (!verdict.reason.empty()) return;
  verdict.standing = Standing::best_in_range;
  verdict.reason = find_reservation(evidence, verdict);
  if (!verdict.reason.empty()) return;
  verdict.standing = Standing::unique;
  verdict.reason = "One minimum stands out, in a range wide enough to show its rivals.";
}

void note_seams(std::vector<std::string>& notes, std::string_view kind, const std::vector<Seam>& seams) {
  for (const Seam& seam : std::span(seams).first(std::min(seams.size(), listed_seams))) {
    notes.push_back(fmt::format("There is {} from about {:.7g} to {:.7g} h, between {} and {}.", kind,
                                seam.periods.from, seam.periods.to, seam.before, seam.after));
  }
  if (seams.size() > listed_seams) {
    notes.push_back(fmt::format("There is {} in {} more places.", kind, seams.size() - listed_seams));
  }
}

std::vector<std::string> notes_on(const Evidence& evidence, const Verdict& verdict) {
  const Periodogram& periodogram = *evidence.periodogram;
  std::vector<std::string> notes;
  if (evidence.criterion->curves.empty()) {
    notes.push_back(fmt::format(
        "Without --lightcurves, this assumes {} distinct points of like weight, evenly spread in time, {} "
        "parameters and a step factor of {}. Dense curves or repeated rows make it too confident. Nor "
        "can it take a second look at close rivals.",
        periodogram.points, evidence.criterion->parameters, evidence.criterion->step_factor));
  }
  if (verdict.settled_by_second_look) {
    notes.emplace_back(
        "Other periods lie under the threshold too, but a second look with a nearly ellipsoidal shape rules "
        "them out.");
  }
  note_seams(notes, "a gap", periodogram.gaps);
  note_seams(notes, "an overlap", periodogram.overlaps);
  const double best = verdict.best().period;
  const auto [from, to] = periodogram.periods();
  if (!evidence.is_narrow(verdict) &&
      std::min(1 / from - 1 / best, 1 / best - 1 / to) <= periodogram.frequency_step) {
    notes.emplace_back("The best period is at an end of the range: a better one may lie beyond it.");
  } else if (verdict.standing == Standing::unique && !evidence.reaches(best / 2)) {
    notes.push_back(fmt::format(
        "Half the best period was not searched. It is under {} h, which only a body smaller than some "
        "200 m can have.",
        spin_barrier));
  }
  if (periodogram.failed_lines > 0) {
    notes.push_back(fmt::format("Lines left out because they hold no fit: {}.", periodogram.failed_lines));
  }
  const auto [weakest, strongest] = std::ranges::minmax(periodogram.pieces, {}, &Piece::convexity_weight);
  if (weakest.convexity_weight != strongest.convexity_weight) {
    notes.push_back(fmt::format("The results have convexity weights from {} to {}.", weakest.convexity_weight,
                                strongest.convexity_weight));
  }
  return notes;
}

/// Those that leave an uncertainty two digits if it starts with 1 or 2, and otherwise one.
int decimals_for(double uncertainty) {
  constexpr int most_decimals = 12;
  return std::min(most_decimals, -static_cast<int>(std::floor(std::log10(uncertainty / 3))));
}

std::string with_decimals(double value, int decimals) {
  if (decimals >= 0) return fmt::format("{:.{}f}", value, decimals);
  const double unit = std::pow(10, -decimals);
  return fmt::format("{:.0f}", std::round(value / unit) * unit);
}

}  // namespace

Criterion criterion_for(const Workunit& workunit, std::optional<double> k, int threads) {
  return {.k = k,
          .parameters = static_cast<int>(Problem(workunit).free_parameters().size()),
          .step_factor = workunit.settings.step_factor,
          .period_free = workunit.settings.period_free,
          .curves = workunit.curves,
          .settings = workunit.settings,
          .threads = threads};
}

Verdict judge(const Periodogram& periodogram, const Criterion& criterion) {
  Verdict verdict;
  verdict.resolution = resolution_of(periodogram, criterion);
  std::vector<ResultLine> minima = distinct_minima(periodogram.fits, verdict.resolution);
  const Evidence evidence{&periodogram, &criterion,
                          sampling_behind(periodogram, criterion, minima.front().period)};

  const double freedom = evidence.sampling.degrees_of_freedom(criterion.parameters);
  verdict.degrees_of_freedom = static_cast<int>(freedom);
  verdict.k = verdict.threshold = std::numeric_limits<double>::infinity();
  if (freedom > 0) {
    verdict.k = criterion.k.value_or(default_k(freedom));
    verdict.threshold = threshold_over(minima.front().chi_square, freedom, verdict.k);
  }
  verdict.minima_under_threshold = count_under(minima, verdict.threshold);
  verdict.candidates = candidates_among(minima, verdict);
  look_again(evidence, std::move(minima), verdict);
  verdict.uncertainty = period_uncertainty(evidence, verdict);
  decide(evidence, verdict);
  verdict.notes = notes_on(evidence, verdict);
  return verdict;
}

std::string_view Verdict::word() const {
  if (standing == Standing::unique) return "unique";
  return standing == Standing::best_in_range ? "best in range" : "ambiguous";
}

std::string Verdict::format_period(double period) const {
  if (!std::isnormal(uncertainty)) return fmt::format("{:.6g}", period);
  // The minima are evenly wide in frequency. A period keeps its first digit, however unsure.
  const double own_uncertainty = std::min(uncertainty * std::pow(period / best().period, 2), period);
  return with_decimals(period, decimals_for(own_uncertainty));
}

std::string Verdict::format_uncertainty() const {
  if (!std::isnormal(uncertainty)) return "";
  return with_decimals(uncertainty, decimals_for(uncertainty));
}

std::string_view name_of(Relation relation) {
  if (relation == Relation::none) return "";
  return relation == Relation::half ? "half" : "double";
}

std::string describe(const Verdict& verdict) {
  std::string text;
  for (const std::string& note : verdict.notes) text += fmt::format("Note: {}\n", note);
  text += fmt::format("Verdict: {}. {}\n", verdict.word(), verdict.reason);
  if (std::isfinite(verdict.threshold)) {
    text += fmt::format("Threshold: chi-square {:.6f} (k = {:.3g}, {} degrees of freedom)\n",
                        verdict.threshold, verdict.k, verdict.degrees_of_freedom);
  }
  const ResultLine& best = verdict.best();
  const std::string uncertainty = verdict.format_uncertainty();
  return text +
         fmt::format("Best period: {}{} h{}, pole ({:.0f}, {:.0f}), rms {:.6f}, chi-square {:.6f}\n",
                     verdict.format_period(best.period), uncertainty.empty() ? "" : " +/- " + uncertainty,
                     verdict.standing == Standing::ambiguous ? " if this minimum is the right one" : "",
                     best.longitude, best.latitude, best.rms, best.chi_square);
}

}  // namespace period_search
