#include "formats/workunit_rules.hpp"

#include <fmt/format.h>

#include <cmath>

#include "formats/period_grid.hpp"

namespace period_search {
namespace {

/// Keeps the first rule that is broken.
class Rules {
 public:
  template <typename... Values>
  void require(HeaderLine line, bool holds, fmt::format_string<Values...> cause, Values&&... values) {
    if (!holds && !fault_) fault_ = {line, fmt::format(cause, std::forward<Values>(values)...)};
  }

  [[nodiscard]] const std::optional<SettingsFault>& fault() const { return fault_; }

 private:
  std::optional<SettingsFault> fault_;
};

void check_periods(Rules& rules, const Settings& settings) {
  const double first = settings.first_period;
  const double last = settings.last_period;
  constexpr HeaderLine line = HeaderLine::periods;
  rules.require(line, first > 0, "the first period must be positive, not {}", first);
  rules.require(line, last >= first, "the period range from {} to {} h is reversed", first, last);
  rules.require(line, last != first, "the period range from {} to {} h is empty", first, last);
  rules.require(line, settings.step_factor > 0, "the step factor must be positive, not {}",
                settings.step_factor);
}

void check_shape(Rules& rules, const Settings& settings) {
  const int degree = settings.degree;
  const int order = settings.order;
  const int rows = settings.mesh_rows;
  rules.require(HeaderLine::convexity_weight, settings.first_convexity_weight > 0,
                "the convexity weight must be positive, not {}", settings.first_convexity_weight);
  rules.require(HeaderLine::harmonics, degree >= 0 && degree <= limits::degree,
                "the degree must be from 0 to the limit of {}, not {}", limits::degree, degree);
  rules.require(HeaderLine::harmonics, order >= 0 && order <= degree,
                "the order must be from 0 to the degree {}, not {}", degree, order);
  rules.require(HeaderLine::mesh_rows, rows >= 1 && rows <= limits::mesh_rows,
                "the mesh rows must be from 1 to the limit of {}, not {}", limits::mesh_rows, rows);
  rules.require(HeaderLine::mesh_rows, rows >= least_mesh_rows(degree, order),
                "a mesh of {} rows is too coarse for degree {} and order {}, which need {} rows", rows,
                degree, order, least_mesh_rows(degree, order));
}

void check_scattering(Rules& rules, const Settings& settings) {
  const StartValue& width = settings.opposition_width;
  const StartValue& lambert = settings.lambert;
  rules.require(HeaderLine::opposition_width, width.value != 0 || !width.free,
                "the phase function's d cannot be fitted from 0");
  // The fit works on ln c.
  rules.require(HeaderLine::lambert, lambert.value > 0 || (lambert.value == 0 && !lambert.free),
                "the Lambert coefficient must be positive, or 0 and held, not {}", lambert.value);
}

void check_iteration(Rules& rules, const Settings& settings) {
  const int least = settings.least_iterations;
  rules.require(HeaderLine::stop_condition, std::trunc(settings.stop_condition) <= limits::iterations,
                "{} iterations are over the limit of {}", settings.stop_condition, limits::iterations);
  rules.require(HeaderLine::least_iterations, least <= limits::iterations,
                "{} iterations are over the limit of {}", least, limits::iterations);
  rules.require(HeaderLine::least_iterations, least > 0 || settings.stop_condition != 1,
                "with a stop condition of 1, the least iterations must be positive, not {}", least);
  rules.require(HeaderLine::damping_factor, settings.damping_factor > 0,
                "the damping factor must be positive, not {}", settings.damping_factor);
  rules.require(HeaderLine::first_damping, settings.first_damping >= 0,
                "the first damping must be 0 or more, not {}", settings.first_damping);
}

}  // namespace

// These bounds are where the basis loses rank, for every degree and order within the limits. The tests
// derive them anew.
int least_mesh_rows(int degree, int order) {
  if (degree <= 1) return 1;
  if (degree <= 3 || (degree <= 5 && order <= 1)) return 2;
  if (order <= 1 || (degree <= 7 && order <= 5)) return 3;
  if (degree <= 9 || order <= 5) return 4;
  return 5;
}

std::optional<SettingsFault> find_fault(const Settings& settings) {
  Rules rules;
  check_periods(rules, settings);
  check_shape(rules, settings);
  check_scattering(rules, settings);
  check_iteration(rules, settings);
  return rules.fault();
}

std::optional<SettingsFault> find_grid_fault(const Workunit& workunit) {
  const double lines = period_grid(workunit).line_count;
  Rules rules;
  rules.require(HeaderLine::periods, lines <= limits::lines,
                "the period range takes {:.10g} lines for observations that span {:.6g} days, over the limit "
                "of {}",
                lines, time_span(workunit.curves), limits::lines);
  return rules.fault();
}

}  // namespace period_search
