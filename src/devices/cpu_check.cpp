#include "devices/cpu_check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include "cpu/cpu_backend.hpp"
#include "devices/step_check.hpp"
#include "formats/errors.hpp"
#include "model/problem_tables.hpp"

namespace period_search {
namespace {

// Float pairs carry 44 bits (6e-14), and their sums cancel; single precision (6e-8) must not pass.
constexpr double derivative_tolerance = 1e-9;
constexpr double winner_tolerance = 1e-8;
// A column can cancel to nothing, as a phase parameter's does at a constant phase angle, and leave only
// rounding errors. So none counts as shorter than this share of its usual length.
constexpr double least_column_share = 0.1;

struct Harmonic {
  int degree = 0;
  double amplitude = 0;  ///< A bound on the unnormalised function.
};

std::vector<Harmonic> harmonics(const Settings& settings) {
  std::vector<Harmonic> list;
  for (int m = 0; m <= settings.order; ++m) {
    for (int l = m; l <= settings.degree; ++l) {
      list.insert(list.end(), m > 0 ? 2 : 1, {l, std::sqrt(std::tgamma(l + m + 1) / std::tgamma(l - m + 1))});
    }
  }
  return list;
}

/// From -1 to 1, and unlike the standard distributions the same with every library.
double draw(std::minstd_rand& random) { return 2.0 * random() / std::minstd_rand::max() - 1; }

// The first shape and the start poles are symmetric. That would hide wrong signs, and could put facets
// exactly on the limb, where rounding decides whether they are seen.
std::vector<double> generic_parameters(const Problem& problem, unsigned seed) {
  std::minstd_rand random(seed + 1);
  std::vector<double> parameters = problem.start_parameters(0, 4);
  auto parameter = parameters.begin();
  for (const Harmonic& harmonic : harmonics(problem.settings())) {
    *parameter++ += 0.1 * draw(random) / harmonic.amplitude;
  }
  parameter[pole_colatitude] += 0.5 + 0.2 * draw(random);
  parameter[pole_longitude] += 0.2 * draw(random);
  return parameters;
}

double squared_brightness(const Problem& problem, const Evaluation& model) {
  const std::vector<double>& observed = problem.tables().points.observed;
  // A calibrated curve's model can be far brighter than the data.
  const double misfit = std::isfinite(model.rms) ? model.rms * model.rms * problem.point_count() : 0;
  return std::inner_product(observed.begin(), observed.end(), observed.begin(), misfit);
}

/// Holds the worst mismatch so far, as a share of its tolerance.
class Mismatches {
 public:
  void require(const char* what, double found, double expected, double scale) {
    // Settings that break the model break it on every device.
    if (!std::isfinite(expected) || std::isnan(scale) || found == expected) return;
    const double share = std::abs(found - expected) / (derivative_tolerance * scale);
    if (!(share <= 1)) {
      throw CheckError(fmt::format("{} is {:.12g}, where the CPU finds {:.12g}", what, found, expected));
    }
    worst_ = std::max(worst_, share);
  }
  [[nodiscard]] double worst() const { return worst_; }

 private:
  double worst_ = 0;
};

}  // namespace

CpuCheck::CpuCheck(const Problem& problem, const std::string& instruction_set, unsigned seed,
                   const PausePoint& pause_point)
    : problem_(problem),
      cpu_(make_cpu_backend(problem_, 1, instruction_set)),
      probe_(generic_parameters(problem, seed)),
      probe_weight_(1 / problem.squared_scale()) {
  cpu_->set_pause_point(pause_point);
  expected_ = cpu_->evaluate(probe_, probe_weight_, Derivatives::compute);
  signal_ = squared_brightness(problem, expected_);
}

double CpuCheck::residual_scale(double chi_square) const {
  return std::sqrt(chi_square + least_column_share * least_column_share * signal_);
}

std::vector<double> CpuCheck::column_scales(const Evaluation& cpu) const {
  // The usual size of ∂ln y/∂parameter. Brightness averages over half the body, which damps high degrees.
  std::vector<double> slopes;
  for (const Harmonic& harmonic : harmonics(problem_.settings())) {
    slopes.push_back(harmonic.amplitude / std::pow(harmonic.degree + 1, 2));
  }
  const std::size_t shape = slopes.size();
  slopes.resize(shape + global_count, 1);
  slopes[shape + rotation_rate] = problem_.tables().scalars.longest_time;
  slopes[shape + opposition_width] = 1 / cpu.parameters[shape + opposition_width];

  const std::vector<int> free = problem_.free_parameters();
  std::vector<double> scales;
  for (std::size_t i = 0; i < free.size(); ++i) {
    const double least = least_column_share * slopes[free[i]];
    scales.push_back(std::sqrt(std::abs(cpu.normal_matrix[i * free.size() + i]) + least * least * signal_));
  }
  return scales;
}

double CpuCheck::check_derivatives(const Evaluation& found, const Evaluation& cpu) const {
  const std::vector<double> scales = column_scales(cpu);
  const double residual = residual_scale(cpu.chi_square);

  // Each sum is a product of two columns, and is judged against their lengths.
  Mismatches mismatches;
  mismatches.require("a chi-square", found.chi_square, cpu.chi_square, residual * residual);
  for (std::size_t i = 0; i < scales.size(); ++i) {
    mismatches.require("an entry of the gradient", found.gradient.at(i), cpu.gradient[i],
                       scales[i] * residual);
    for (std::size_t j = 0; j < scales.size(); ++j) {
      const std::size_t entry = i * scales.size() + j;
      mismatches.require("an entry of the normal matrix", found.normal_matrix.at(entry),
                         cpu.normal_matrix[entry], scales[i] * scales[j]);
    }
  }
  return mismatches.worst();
}

// Each stage is judged on what the device itself gave it. A second fit on the CPU would part from the first
// wherever the data leave a parameter open.
double CpuCheck::check_stages(Backend& device) {
  const std::vector<Evaluation> found = device.trace(probe_, probe_weight_, TraceDepth::two_iterations);
  const double tolerance_used = check_derivatives(found.front(), expected_);
  if (found.front().parameters != probe_ || found.front().damping != trace_first_damping) {
    throw CheckError("a fit does not start where it was told to");
  }
  if (!std::isfinite(expected_.chi_square)) return tolerance_used;
  for (std::size_t iteration = 1; iteration < found.size(); ++iteration) {
    check_step(problem_, found[iteration - 1], column_scales(expected_));
    check_judgement(found[iteration - 1], found[iteration]);
  }
  return tolerance_used;
}

void CpuCheck::check_judgement(const Evaluation& before, const Evaluation& after) {
  const auto require = [](bool holds, const char* fault) {
    if (!holds) throw CheckError(fault);
  };
  if (before.trial.empty()) return;
  const bool estimated = after.estimate.length != before.estimate.length;
  const bool rejected = after.chi_square == before.chi_square;
  const Evaluation cpu = cpu_->evaluate(before.trial, probe_weight_,
                                        estimated && !rejected ? Derivatives::compute : Derivatives::skip);
  if (estimated) check_estimate(after.estimate, cpu);
  const double allowed = winner_tolerance * std::pow(residual_scale(before.chi_square), 2);
  if (rejected) {
    require(!(cpu.chi_square < before.chi_square - allowed), "a trial is rejected that the CPU finds better");
    require(after.parameters == before.parameters && after.damping == before.damping * trace_damping_factor &&
                std::ranges::equal(std::as_bytes(std::span(after.normal_matrix)),
                                   std::as_bytes(std::span(before.normal_matrix))),
            "a rejected trial has changed the fit");
    return;
  }
  const auto convexity = [&](const Evaluation& fit) {
    return fit.chi_square - fit.rms * fit.rms * problem_.point_count();
  };
  require(after.chi_square < before.chi_square, "a trial is accepted that is no better");
  require(after.parameters == before.trial && after.damping == before.damping / trace_damping_factor,
          "an accepted trial has not become the fit");
  require(rms_agrees(after.rms, cpu, probe_weight_) && std::abs(convexity(after) - convexity(cpu)) <= allowed,
          "an accepted trial's chi-square is not the CPU's");
  require(std::abs(after.dark_area - cpu.dark_area) <= 100 * winner_tolerance,
          "an accepted trial's dark area is not the CPU's");
  // After an estimate the equations come another way. A wild trial's would differ on healthy devices too.
  constexpr double tame_mismatch = 1e-11;
  if (estimated && std::abs(after.chi_square - cpu.chi_square) < tame_mismatch * cpu.chi_square)
    check_derivatives(after, cpu);
}

void CpuCheck::check_estimate(const Estimate& estimate, const Evaluation& cpu) {
  const double root_count = std::sqrt(problem_.point_count());
  if (!is_usable(estimate) || std::abs(estimate.length - cpu.rms * root_count) <= estimate.margin) return;
  if (!rms_agrees(estimate.length / root_count, cpu, probe_weight_))
    throw CheckError("an estimate is further from the CPU's chi-square than its margin");
}

void CpuCheck::check_winner(const Solution& winner) {
  const Evaluation cpu = cpu_->evaluate(winner.parameters, winner.start.convexity_weight, Derivatives::skip);
  if (rms_agrees(winner.rms, cpu, winner.start.convexity_weight)) return;
  throw CheckError(fmt::format("the rms of line {} is {:.12g}, where the CPU finds {:.12g}",
                               winner.start.line + 1, winner.rms, cpu.rms));
}

bool CpuCheck::rms_agrees(double rms, const Evaluation& cpu, double convexity_weight) {
  const double mismatch = std::abs(rms * rms - cpu.rms * cpu.rms);
  const double allowed =
      winner_tolerance * std::pow(residual_scale(cpu.chi_square), 2) / problem_.point_count();
  return std::isfinite(mismatch) &&
         (mismatch <= allowed || mismatch <= rounding_allowance(cpu, convexity_weight));
}

// A fit of few points can end where large terms cancel, and healthy devices then differ by more than usual.
// This measures how far rms² moves when the parameters move by a thousand times a float pair's rounding.
double CpuCheck::rounding_allowance(const Evaluation& cpu, double convexity_weight) {
  std::minstd_rand random(problem_.point_count());
  const std::size_t rate = problem_.coefficient_count() + rotation_rate;
  double allowance = 0;
  for (int probe = 0; probe < 4; ++probe) {
    std::vector<double> moved = cpu.parameters;
    for (double& parameter : moved) parameter *= 1 + 6e-11 * draw(random);
    moved[rate] = cpu.parameters[rate];  // Every variant holds it in a true double.
    const double moved_rms = cpu_->evaluate(moved, convexity_weight, Derivatives::skip).rms;
    allowance = std::max(allowance, std::abs(moved_rms * moved_rms - cpu.rms * cpu.rms));
  }
  return allowance;
}

void CpuCheck::confirm_failures() {
  cpu_->submit(doubted_);
  open_fits_ += doubted_.size();
  doubted_.clear();
  for (const FitResult& fit : cpu_->advance()) {
    if (fit.rms < failed_rms) {
      throw CheckError(fmt::format("every fit of line {} failed, but the CPU finds one", fit.task.line + 1));
    }
    --open_fits_;
  }
}

}  // namespace period_search
