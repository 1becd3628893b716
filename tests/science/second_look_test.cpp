#include "science/second_look.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "pages/report_page.hpp"
#include "science/input.hpp"
#include "science/pole_search.hpp"
#include "science/user_files.hpp"
#include "science/verdict.hpp"

namespace period_search {
namespace {

/// A scan that has fitted only the lines around some periods. All its other lines are four times as bad.
class Rivals {
 public:
  Rivals(const std::string& name, const std::vector<double>& periods, double reach = 2.5) {
    InputRequest request;
    request.file = user_files::path_of(name);
    workunit_ = read_input(request).workunit;
    set_period_range(workunit_, periods.front() / reach, 2.5 * periods.back());
    const Problem problem(workunit_);
    const double step = 0.25 / (24 * time_span(workunit_.curves));
    std::vector<double> starts;
    for (const double period : periods) {
      for (const int line : {-1, 0, 1}) starts.push_back(1 / (1 / period + line * step));
    }
    Runner runner(ProcessorRequest{BackendKind::cpu, {}, 0, {}});
    Result result;
    std::vector<ResultLine> fits;
    for (const Solution& fit : scan_periods(runner, problem, starts, 0.1 / problem.squared_scale())) {
      fits.push_back(result_line(problem, fit));
    }
    for (int number = 0; number < problem.line_count(); ++number) {
      const double frequency = 1 / workunit_.settings.first_period - number * step;
      ResultLine line = fits.front();
      line = {1 / frequency, 2 * line.rms, 4 * line.chi_square, 0, 0, 0};
      for (std::size_t index = 0; index < starts.size(); ++index) {
        if (std::abs(1 / starts[index] - frequency) < step / 2) line = fits[index];
      }
      result.lines.push_back(line);
    }
    periodogram_ = join_results({{result, name}});
  }

  [[nodiscard]] const Periodogram& periodogram() const { return periodogram_; }
  [[nodiscard]] Criterion criterion(std::optional<double> k = {}) const {
    return criterion_for(workunit_, k);
  }

 private:
  Workunit workunit_;
  Periodogram periodogram_;
};

// The asteroids are seeds 139, 1240, 2098 and 2304 of scripts/simulated_asteroids.py.
constexpr double survey_period = 70.561082;
constexpr double dense_period = 6.248248;

TEST(SecondLook, FindsTheTruePeriodWhereHalfOfItFitsBetter) {
  const Rivals rivals("half_fits_best", {survey_period / 2, survey_period});
  Criterion criterion = rivals.criterion();
  const Verdict verdict = judge(rivals.periodogram(), criterion);
  EXPECT_EQ(verdict.word(), "unique");
  EXPECT_EQ(verdict.minima_under_threshold, 2);
  EXPECT_NEAR(verdict.best().period, survey_period, verdict.uncertainty);
  EXPECT_EQ(verdict.candidates[1].to_best, Relation::half);
  EXPECT_LT(verdict.candidates[1].fit.chi_square, verdict.best().chi_square);
  EXPECT_THAT(describe(verdict), testing::HasSubstr("a second look"));
  EXPECT_THAT(report_page("", rivals.periodogram(), verdict), testing::HasSubstr("singles out the first"));

  EXPECT_EQ(judge(rivals.periodogram(), rivals.criterion(20)).word(), "ambiguous") << "k holds there too";
  criterion.settings.reset();
  EXPECT_EQ(judge(rivals.periodogram(), criterion).word(), "ambiguous");
}

TEST(SecondLook, LeavesARivalThatTheSimpleShapeFitsToo) {
  const Rivals rivals("half_fits_as_well", {dense_period / 2, dense_period});
  const Verdict verdict = judge(rivals.periodogram(), rivals.criterion());
  EXPECT_EQ(verdict.word(), "ambiguous");
  EXPECT_NEAR(verdict.candidates[1].simple_chi_square / verdict.candidates[0].simple_chi_square, 1, 0.1);
  EXPECT_THAT(report_page("", rivals.periodogram(), verdict), testing::HasSubstr("does not settle"));
}

TEST(SecondLook, RulesOutARivalThatBothShapesFitALittleWorse) {
  constexpr double period = 8.723602;
  const Rivals rivals("half_fits_nearly", {period / 2, period});
  const Verdict verdict = judge(rivals.periodogram(), rivals.criterion());
  EXPECT_EQ(verdict.word(), "unique");
  EXPECT_EQ(verdict.minima_under_threshold, 2);
  EXPECT_LT(verdict.candidates[1].simple_chi_square / verdict.candidates[0].simple_chi_square, 1.15)
      << "within the threshold by itself";
  EXPECT_NEAR(verdict.best().period, period, verdict.uncertainty);
}

TEST(SecondLook, DoesNotChooseAnAliasOfAPeriodBelowTheRange) {
  constexpr double period = 13.904681;
  const Rivals rivals("daily_alias", {2 * period, 33.16488174}, 1.9);
  const Verdict verdict = judge(rivals.periodogram(), rivals.criterion());
  EXPECT_EQ(verdict.minima_under_threshold, 2);
  EXPECT_EQ(verdict.word(), "ambiguous");
}

TEST(SecondLook, HasNoSayWhereTheSimpleShapeFitsFarWorse) {
  const Rivals rivals("half_fits_best", {survey_period / 2, survey_period});
  Periodogram closer = rivals.periodogram();
  for (ResultLine& fit : closer.fits) fit.chi_square /= 2;
  const Verdict verdict = judge(closer, rivals.criterion());
  EXPECT_EQ(verdict.word(), "ambiguous");
  EXPECT_FALSE(std::isnan(verdict.candidates[1].simple_chi_square));
}

}  // namespace
}  // namespace period_search
