#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <random>
#include <sstream>

#include "analysis/pages.hpp"
#include "analysis/plot.hpp"
#include "formats/errors.hpp"
#include "formats/result_file.hpp"
#include "formats/scratch.hpp"

namespace period_search {
namespace {

using Lines = std::vector<ResultLine>;
using Rules = std::vector<std::string>;

constexpr int points = 2054;  // So that ν is 2000.
constexpr double step = 1e-6;

void set_chi_square(ResultLine& line, double chi_square, int point_count = points) {
  line.chi_square = chi_square;
  line.rms = std::sqrt(chi_square / point_count);
}

/// A rough floor of χ² from 20 to 21, from 2 h on, with periods that drift as fitted ones do.
Lines floor_of(int count, double frequency_step = step) {
  std::mt19937 engine(1);
  std::uniform_real_distribution<double> uniform;
  Lines lines(count);
  for (int line = 0; line < count; ++line) {
    lines[line] = {1 / (0.5 - (line + uniform(engine) - 0.5) * frequency_step), 0, 0, 0.4, 100, 30};
    set_chi_square(lines[line], 20 + uniform(engine));
  }
  return lines;
}

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

Rules broken_by(const std::function<void(Lines&)>& change, double chaotic_percent = usual_chaotic_percent) {
  Reference reference{as_printed(floor_of(100)), chaotic_percent};
  set_chi_square(reference.lines[50], 10);
  Lines result = reference.lines;
  change(result);
  return compare(result, reference).broken_rules;
}

std::function<void(Lines&)> other_poles(int count) {
  return [count](Lines& lines) {
    for (int line = 0; line < count; ++line) lines[line].longitude += 180;
  };
}

TEST(Comparison, EachRuleCanFailAlone) {
  EXPECT_EQ(broken_by([](Lines&) {}), Rules{});
  EXPECT_EQ(broken_by([](Lines& lines) { lines.pop_back(); }), Rules{"line count"});
  EXPECT_EQ(broken_by([](Lines& lines) { lines[9].latitude = NAN; }), Rules{"finite numbers"});
  EXPECT_EQ(broken_by([](Lines& lines) { lines[9].rms *= 1.51; }), Rules{"server rule"});
  EXPECT_EQ(broken_by([](Lines& lines) { lines[9].rms *= 1.49; }), Rules{});
  EXPECT_EQ(broken_by([](Lines& lines) { lines[0].dark_area += 0.1; }), Rules{"convexity weight"});
  EXPECT_EQ(broken_by([](Lines& lines) { lines[50].rms *= 1.002; }), Rules{"best line"});
  EXPECT_EQ(broken_by([](Lines& lines) {
              for (ResultLine& line : lines) line.rms *= 1.00005;
            }),
            Rules{"bias"});
}

TEST(Comparison, OneLineAndAPercentageMayBeAnotherFit) {
  EXPECT_EQ(broken_by(other_poles(3)), Rules{});
  EXPECT_EQ(broken_by(other_poles(4)), Rules{"same fit"});
  EXPECT_EQ(broken_by(other_poles(13), 12), Rules{});
  EXPECT_EQ(broken_by(other_poles(14), 12), Rules{"same fit"});
  EXPECT_EQ(read_reference(sample("early_stop.out")).chaotic_percent,
            std::stod(read_file(sample("early_stop.chaotic"))));
  EXPECT_EQ(read_reference(sample("dense.out")).chaotic_percent, 2);
}

TEST(Comparison, SameFitHasAToleranceForEachColumn) {
  const ResultLine reference{10, 0.1, 10, 0.5, 0, 20};
  EXPECT_TRUE(same_fit({10.0000009, 0.10001, 10.002, 0.6, 359, 21}, reference));
  for (const ResultLine& other : Lines{{10.0000011, 0.1, 10, 0.5, 0, 20},
                                       {10, 0.100012, 10, 0.5, 0, 20},
                                       {10, 0.1, 10.0021, 0.5, 0, 20},
                                       {10, 0.1, 10, 0.7, 0, 20},
                                       {10, 0.1, 10, 0.5, 2, 20},
                                       {10, 0.1, 10, 0.5, 358, 20},
                                       {10, 0.1, 10, 0.5, 0, 22}}) {
    EXPECT_FALSE(same_fit(other, reference)) << format_result({&other, 1});
  }
}

TEST(Comparison, APrefixAndTheWorstLines) {
  const Reference reference{floor_of(20)};
  Lines result = floor_of(10);
  EXPECT_TRUE(compare(result, reference, Extent::prefix).agrees());
  EXPECT_FALSE(compare({}, reference, Extent::prefix).agrees());
  result[2].rms *= 1.01;
  result[5].rms *= 0.9;
  result[7].rms = NAN;
  result[8].latitude = 0;
  EXPECT_EQ(worst_lines(result, reference.lines, 3), (std::vector<std::size_t>{7, 5, 2}));
  EXPECT_FALSE(compare(result, reference, Extent::prefix).server_accepts);
}

NamedResult part_of(const Lines& lines, int first, int end) {
  return {std::to_string(first), {lines.begin() + first, lines.begin() + end}};
}

TEST(Periodogram, PiecesInAnyOrderJoinWithoutASeam) {
  const Lines lines = floor_of(1000);
  const Periodogram joined = join_results({part_of(lines, 400, 1000), part_of(lines, 0, 390),
                                           part_of(lines, 399, 400), part_of(lines, 390, 399)});
  EXPECT_EQ(joined.fits.size(), 1000);
  EXPECT_EQ(joined.points, points);
  EXPECT_NEAR(joined.frequency_step, step, 0.01 * step);
  EXPECT_EQ(joined.pieces.front().name, "0");
  EXPECT_TRUE(joined.gaps.empty() && joined.overlaps.empty());
}

TEST(Periodogram, GapsAndOverlapsAreFound) {
  const Lines lines = floor_of(1000);
  const Periodogram joined = join_results({part_of(lines, 0, 300), part_of(lines, 100, 200),
                                           part_of(lines, 310, 700), part_of(lines, 690, 1000)});
  ASSERT_EQ(joined.gaps.size(), 1);
  EXPECT_EQ(joined.gaps[0].before, "0");
  EXPECT_NEAR(1 / joined.gaps[0].periods.from, 0.5 - 299 * step, step);
  EXPECT_NEAR(1 / joined.gaps[0].periods.to, 0.5 - 310 * step, step);
  EXPECT_EQ(joined.overlaps.size(), 2);
  EXPECT_TRUE(holds(describe(judge(joined)), "a gap"));
}

TEST(Periodogram, ResultsEndToEndInOneFileAreToldApart) {
  Lines lines = floor_of(2000);
  lines[1700].period = 3;
  Lines all;
  for (const int first : {1600, 0, 1200, 400}) {
    all.insert(all.end(), lines.begin() + first, lines.begin() + first + 400);
  }
  const Periodogram joined = join_results({{"all", all}});
  EXPECT_EQ(joined.pieces.size(), 4) << "one stray fit starts no piece";
  EXPECT_NEAR(joined.frequency_step, step, 0.01 * step);
  ASSERT_EQ(joined.gaps.size(), 1);
  EXPECT_NEAR(1 / joined.gaps[0].periods.to, 0.5 - 1200 * step, step);
  EXPECT_TRUE(joined.overlaps.empty());
}

TEST(Periodogram, ResultsOfOtherDataOrWithoutAFitAreRefused) {
  Lines other = floor_of(10);
  for (ResultLine& line : other) set_chi_square(line, 20, 500);
  EXPECT_THROW(std::ignore = join_results({{"a", floor_of(10)}, {"b", other}}), InputError);
  EXPECT_THROW(std::ignore = join_results({{"a", {{.rms = 1e40, .chi_square = 1e80}}}}), InputError);
}

TEST(Periodogram, PolesAreBroughtOntoTheSphereAndFailuresLeftOut) {
  const Periodogram joined = join_results(
      {{"", {{2, 0.1, 1, 0.8, 370, 100}, {.rms = 1e40, .chi_square = 1e80}, {3, 0.1, 1, 0.5, -0.0, -275}}}});
  ASSERT_EQ(joined.fits.size(), 2);
  EXPECT_EQ(joined.failed_lines, 1);
  EXPECT_TRUE(std::isnan(joined.fits[0].dark_area)) << "the first line holds the convexity weight there";
  EXPECT_EQ(std::pair(joined.fits[0].longitude, joined.fits[0].latitude), std::pair(190.0, 80.0));
  EXPECT_EQ(joined.fits[1], (ResultLine{3, 0.1, 1, 0.5, 0, 85}));
}

Verdict verdict_on(const std::vector<std::pair<int, double>>& dips, const Criterion& criterion = {}) {
  Lines lines = floor_of(4500, 1e-4);
  for (const auto& [line, chi_square] : dips) {
    lines[line].period = 1 / (0.5 - line * 1e-4);
    set_chi_square(lines[line], chi_square);
  }
  return judge(join_results({{"", lines}}), criterion);
}

TEST(Verdict, TheThresholdDecidesAndFollowsK) {
  const Verdict verdict = verdict_on({{1000, 10}, {2000, 10.33}});
  EXPECT_TRUE(verdict.unique);
  EXPECT_DOUBLE_EQ(verdict.threshold, 10 * (1 + std::sqrt(2.0 / 2000)));
  EXPECT_DOUBLE_EQ(verdict.best().period, 2.5);
  EXPECT_FALSE(verdict_on({{1000, 10}, {2000, 10.31}}).unique);
  EXPECT_TRUE(verdict_on({{1000, 10}, {2000, 10.31}}, {.k = 0.5}).unique);
  EXPECT_FALSE(verdict_on({{1000, 10}, {2000, 10.33}}, {.k = 3}).unique);
}

TEST(Verdict, TheWallsOfAMinimumAreNoRivals) {
  EXPECT_TRUE(verdict_on({{996, 10.2}, {998, 10.1}, {1000, 10}, {1001, 10}, {1003, 10.1}}).unique);
  EXPECT_EQ(verdict_on({{1000, 10}, {1004, 10.1}}).minima_under_threshold, 2);
  EXPECT_TRUE(verdict_on({{1000, 10}, {1004, 10.1}}, {.k = 1, .step_factor = 0.2}).unique);
}

TEST(Verdict, HalfAndDoublePeriodsAreMarked) {
  const Verdict verdict = verdict_on({{3000, 10}, {1000, 11}, {4000, 12}, {2000, 13}});
  EXPECT_EQ(verdict.candidates[1].to_best, Relation::half);
  EXPECT_EQ(verdict.candidates[2].to_best, Relation::twice);
  EXPECT_EQ(verdict.candidates[3].to_best, Relation::none);
}

TEST(Verdict, TooFewPointsOrLinesAreAmbiguous) {
  EXPECT_FALSE(verdict_on({{1000, 1}}, {.k = 1, .parameters = points}).unique);
  EXPECT_FALSE(verdict_on({{1000, 10}}, {.k = {}, .parameters = points - 5}).unique)
      << "half is luck, with ν = 5";
  EXPECT_FALSE(judge(join_results({{"", floor_of(1)}})).unique);
}

/// The dots of a page's first picture, in its own units: y grows downwards.
std::vector<Point> first_dots(const std::string& page) {
  const std::size_t start = page.find("d='", page.find("<path class='dots")) + 3;
  std::istringstream steps(page.substr(start, page.find('\'', start) - start));
  std::vector<Point> dots;
  for (Point dot; steps.ignore(1) >> dot.x >> dot.y; steps.ignore(2)) dots.push_back(dot);
  return dots;
}

TEST(Pages, HalfAMillionLinesStaySmallAndKeepEveryMinimum) {
  Lines lines = floor_of(500000, 0.998e-6);
  for (int dip = 1; dip <= 40; ++dip) set_chi_square(lines[12007 * dip], 10 + 0.01 * dip);
  const Periodogram periodogram = join_results({{"big", lines}});
  const std::string page = report_page("big", periodogram, judge(periodogram));
  EXPECT_LT(page.size(), 2'000'000);
  EXPECT_EQ(std::ranges::count_if(first_dots(page), [](Point dot) { return dot.y > 8000; }), 40);
  EXPECT_LT(comparison_page({"a", lines}, {"b", lines}, {.lines = lines.size(), .broken_rules = {}}).size(),
            2'000'000);
}

TEST(Pages, MarkupInNamesStaysText) {
  const std::string name = "<script>'&\"</script>";
  const Lines lines = floor_of(300);
  const NamedResult first{name, part_of(lines, 0, 100).lines};
  const NamedResult second{name, part_of(lines, 200, 300).lines};
  const Periodogram periodogram = join_results({first, second});
  for (const std::string& page : {report_page(name, periodogram, judge(periodogram)),
                                  comparison_page(first, second, compare(first.lines, {second.lines}))}) {
    EXPECT_FALSE(holds(page, "<script"));
    EXPECT_TRUE(holds(page, "&lt;script&gt;&#39;&amp;&quot;&lt;/script&gt;"));
  }
}

TEST(Pages, OddResultsDrawWithinThePicture) {
  const std::vector<Lines> results = {
      floor_of(1),
      Lines(5, {2, 0, 0, 0, 0, 0}),
      {{1e-8, 0.1, 1, 0, 0, 0}, {1e12, 1e30, 1e62, 0, 1e9, 1e9}, {-3, 0.1, 1, 0, 0, 0}}};
  for (const Lines& lines : results) {
    const Periodogram periodogram = join_results({{"odd", lines}});
    const std::string page = report_page("odd", periodogram, judge(periodogram));
    EXPECT_FALSE(holds(page, "nan") || holds(page, "inf%") || holds(page, "92233720368")) << page;
    EXPECT_EQ(first_dots(page).size(), periodogram.fits.size());
  }
}

}  // namespace
}  // namespace period_search
