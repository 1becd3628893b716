#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <span>
#include <vector>

#include "pages/html.hpp"
#include "pages/plot.hpp"
#include "pages/report_page.hpp"
#include "pages/sky_map.hpp"
#include "science/minima.hpp"

namespace period_search {
namespace {

/// However many results there are, the page stays small.
constexpr std::size_t most_pieces = 2000;

Point point_of(const ResultLine& fit) { return {fit.period, fit.chi_square}; }

std::string verdict_box(const Periodogram& periodogram, const Verdict& verdict) {
  const ResultLine& best = verdict.best();
  const std::string uncertainty = verdict.format_uncertainty();
  std::string notes = verdict.standing == Standing::unique || uncertainty.empty()
                          ? ""
                          : "<li>The uncertainty holds only if this minimum is the right one.</li>\n";
  for (const std::string& note : verdict.notes) notes += fmt::format("<li>{}</li>\n", html::escape(note));
  return fmt::format(
      "<div class='verdict{}'>\n<p><strong>The period is {}{}.</strong> {}</p>\n"
      "<p>The best fit has a period of <b>{}{}&nbsp;h</b> and its pole at <b>λ&nbsp;=&nbsp;{:.0f}°, "
      "β&nbsp;=&nbsp;{:.0f}°</b>, out of {} trial periods from {:.5g} to {:.5g} h.</p>\n{}</div>\n",
      verdict.standing == Standing::unique ? " good" : "",
      verdict.standing == Standing::best_in_range ? "the " : "", verdict.word(), html::escape(verdict.reason),
      verdict.format_period(best.period), uncertainty.empty() ? "" : "&nbsp;±&nbsp;" + uncertainty,
      best.longitude, best.latitude, periodogram.fits.size() + periodogram.failed_lines,
      periodogram.periods().from, periodogram.periods().to,
      notes.empty() ? "" : "<ul>\n" + notes + "</ul>\n");
}

Plot plot_of(const std::vector<Point>& points, const Verdict& verdict) {
  return {period_axis(points.front().x, points.back().x), chi_square_axis(points, verdict.threshold)};
}

std::string overview(const Periodogram& periodogram, const Verdict& verdict) {
  std::vector<Point> points(periodogram.fits.size());
  std::ranges::transform(periodogram.fits, points.begin(), point_of);
  Plot plot = plot_of(points, verdict);
  for (const Seam& gap : std::span(periodogram.gaps).first(std::min(periodogram.gaps.size(), most_pieces))) {
    plot.gap(gap.periods.from, gap.periods.to);
  }
  plot.scatter(points, "data");
  plot.threshold(verdict.threshold);
  plot.guide(verdict.best().period / 2, "P/2");
  plot.guide(verdict.best().period * 2, "2P");
  plot.guide(verdict.best().period, "P");
  plot.mark(point_of(verdict.best()), "");

  std::string caption = "There is no threshold, since the fit has no degrees of freedom.";
  if (std::isfinite(verdict.threshold)) {
    caption = fmt::format(
        "The threshold is χ²<sub>min</sub>·(1 + k·√(2/ν)) = {:.6f}, with k = {:.3g} and ν = {} degrees of "
        "freedom.",
        verdict.threshold, verdict.k, verdict.degrees_of_freedom);
  }
  if (!periodogram.gaps.empty()) caption += " No result covers the shaded periods.";
  return html::section("Periodogram", plot.markup(), caption);
}

std::string zoom(const Periodogram& periodogram, const Verdict& verdict) {
  constexpr std::ptrdiff_t neighbours = 40;
  const std::vector<ResultLine>& fits = periodogram.fits;
  const double best = verdict.best().period;
  const auto centre = std::ranges::lower_bound(fits, best, {}, &ResultLine::period);
  const auto end = centre + std::min(neighbours + 1, fits.end() - centre);
  std::vector<Point> points;
  for (auto fit = centre - std::min(neighbours, centre - fits.begin()); fit != end; ++fit) {
    // A neighbour in the list may lie across a gap.
    if (distance_between(*fit, verdict.best()) <= neighbours * verdict.resolution)
      points.push_back(point_of(*fit));
  }
  Plot plot = plot_of(points, verdict);
  plot.trace(points);
  plot.scatter(points, "data");
  plot.threshold(verdict.threshold);
  plot.guide(verdict.best().period, "P");
  plot.mark(point_of(verdict.best()), "");
  return html::section(
      "The best minimum", plot.markup(),
      "Each dot is the best of ten fits from one trial period, at the period that it ended on.");
}

std::string excess(double chi_square, double best) {
  return best > 0 ? fmt::format("{:.2f}%", 100 * (chi_square / best - 1)) : "–";
}

std::string candidates(const Verdict& verdict) {
  std::string rows;
  for (int rank = 1; const auto& [fit, under_threshold, to_best, simple_chi_square] : verdict.candidates) {
    rows +=
        html::table_row({fmt::format("{} {}", rank++, name_of(to_best)), verdict.format_period(fit.period),
                         fmt::format("{:.0f}°", fit.longitude), fmt::format("{:.0f}°", fit.latitude),
                         excess(fit.chi_square, verdict.best().chi_square),
                         fmt::format("{:.6f}", fit.chi_square), fmt::format("{:.6f}", fit.rms),
                         std::isnan(fit.dark_area) ? "–" : fmt::format("{:.1f}%", fit.dark_area)},
                        under_threshold ? "under" : "");
  }
  return html::section(
      "Candidates",
      html::table({"Minimum", "Period (h)", "λ", "β", "Excess", "χ²", "rms", "Dark area"}, rows),
      "The lowest distinct minima. Those under the threshold are bold, and those near half or double the "
      "best "
      "period say so.");
}

std::string second_look(const Verdict& verdict) {
  double lowest = std::numeric_limits<double>::infinity();
  for (const Candidate& candidate : verdict.candidates)
    lowest = std::fmin(lowest, candidate.simple_chi_square);
  if (std::isinf(lowest)) return "";
  std::string rows;
  for (const auto& [index, candidate] : std::views::enumerate(verdict.candidates)) {
    if (std::isnan(candidate.simple_chi_square)) continue;
    rows += html::table_row({fmt::format("{} {}", index + 1, name_of(candidate.to_best)),
                             verdict.format_period(candidate.fit.period),
                             excess(candidate.simple_chi_square, lowest),
                             fmt::format("{:.6f}", candidate.simple_chi_square)});
  }
  return html::section(
      "Second look", html::table({"Minimum", "Period (h)", "Excess", "χ²"}, rows),
      fmt::format("The candidates with a nearly ellipsoidal shape, which hardly mimics other periods. {} A "
                  "candidate is missing if that shape has no minimum at its period.",
                  verdict.settled_by_second_look ? "With the search, it singles out the first."
                                                 : "It does not settle the period."));
}

std::string pieces(const Periodogram& periodogram) {
  const std::size_t listed = std::min(periodogram.pieces.size(), most_pieces);
  std::string rows;
  for (const Piece& piece : std::span(periodogram.pieces).first(listed)) {
    rows += html::table_row(
        {piece.name, fmt::format("{}", piece.lines), fmt::format("{:.7g}", piece.periods.from),
         fmt::format("{:.7g}", piece.periods.to), fmt::format("{:.1f}", piece.convexity_weight)});
  }
  std::string caption = "The ranges are inferred from the fitted periods.";
  if (listed < periodogram.pieces.size()) {
    caption += fmt::format(" These are the first {} of {} results.", listed, periodogram.pieces.size());
  }
  const std::string table = html::table({"File", "Lines", "From (h)", "To (h)", "Convexity weight"}, rows);
  return html::section("Results", "<div class='named'>" + table + "</div>", caption);
}

}  // namespace

std::string report_page(std::string_view title, const Periodogram& periodogram, const Verdict& verdict) {
  const std::string poles =
      html::section("Poles", sky_map(periodogram, verdict),
                    "Ecliptic longitude λ across, and latitude β up. The large dot is the best pole, and × "
                    "its mirror at λ + 180°, which often fits as well. "
                    "Numbered rings are the other candidates under the threshold, blue dots the fits under "
                    "it, and grey dots the candidates above it.");
  return html::page(title, verdict_box(periodogram, verdict) + overview(periodogram, verdict) +
                               zoom(periodogram, verdict) + candidates(verdict) + second_look(verdict) +
                               poles + pieces(periodogram));
}

}  // namespace period_search
