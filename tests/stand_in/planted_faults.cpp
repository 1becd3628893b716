#include "stand_in/planted_faults.hpp"

#include <cmath>

namespace stand_in {
namespace {

using namespace period_search;
using gpu::KernelArguments;

constexpr double slightly_more = 1 + 1e-6;

bool has_new_trial(const Fit& fit) {
  return fit.state->stage == Stage::trial_estimate || fit.state->stage == Stage::trial_brightness;
}

void spoil_start(const KernelArguments& arguments, int block) {
  arguments.fit(block).pose->phase_slope *= slightly_more;
}

void spoil_brightness(const KernelArguments& arguments, int block) {
  const int chunks = gpu::brightness_chunks(arguments.problem);
  arguments.fit(block / chunks).brightness[block % chunks * gpu::brightness_chunk] *= 1 + 1e-4;
}

void spoil_estimate(const KernelArguments& arguments, int block) {
  const Fit fit = arguments.fit(block / gpu::brightness_chunks(arguments.problem));
  for (int point = 0; point < arguments.problem.point_count; point += 2) fit.brightness[point] *= 1 + 1e-3;
}

/// Makes every trial look nearly perfect, with the curve scales of the one before.
void flatter_estimate(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  const Fit fit = arguments.fit(block / gpu::brightness_chunks(problem));
  const int first = block % gpu::brightness_chunks(problem) * gpu::brightness_chunk;
  for (int point = first; point < lesser(first + gpu::brightness_chunk, problem.point_count); ++point) {
    const double fitting = problem.points.observed[point] / problem.points.root_weight[point] /
                           fit.curve_scales[problem.points.curve[point]];
    fit.brightness[point] = fitting * (1 + 1e-3 * std::sin(point));
  }
}

void spoil_rejection(const KernelArguments& arguments, int block) {
  FitState& state = *arguments.fit(block).state;
  if (state.stage == Stage::next_trial) state.damping *= slightly_more;
}

void spoil_acceptance(const KernelArguments& arguments, int block) {
  const Fit fit = arguments.fit(block);
  if (fit.state->iterations > 0 && fit.parameters[1] == fit.trial[1]) fit.parameters[1] *= slightly_more;
}

/// Gives each entry of the Gram matrix that a block has just written an error of its own.
template <Stage stage>
void spoil_matrix(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  const Fit fit = arguments.fit(block / problem.segment_count);
  if (fit.state->stage != stage) return;
  const Triangle triangle{problem.padded_column_count};
  double* gram = fit.grams + block % problem.segment_count * triangle.entry_count();
  // The residual's row, which holds the gradient, stays right.
  for (int column = 0; column < problem.residual_column; ++column) {
    for (int row = column; row < problem.residual_column; ++row) {
      gram[triangle.start(column) + row] *= 1 + 1e-6 * std::sin(row + 100 * column);
    }
  }
}

void spoil_first_round(const KernelArguments& arguments, int block) {
  arguments.fit(block / arguments.problem.segment_count).state->first_round_misfit *= slightly_more;
}

void spoil_quotient_rule(const KernelArguments& arguments, int block) {
  const int shares = gpu::further_shares(arguments.problem);
  const Fit fit = arguments.fit(block / shares);
  const Triangle triangle{arguments.problem.padded_column_count};
  if (fit.state->stage == Stage::equations)
    fit.grams[(1 + block % shares) * triangle.entry_count() + triangle.start(1) + 1] *= 1 + 1e-4;
}

/// As a wrong solve would, it moves the pose too, so that the trial's χ² is true to its parameters.
void spoil_step(const KernelArguments& arguments, int block) {
  const Fit fit = arguments.fit(block);
  if (!has_new_trial(fit)) return;
  const int slope = arguments.problem.coefficient_count + phase_slope;
  fit.trial[slope] += 1e-6 * (fit.trial[slope] - fit.parameters[slope]);
  fit.pose->phase_slope = fit.trial[slope];
}

void spoil_trial(const KernelArguments& arguments, int block) {
  const Fit fit = arguments.fit(block);
  if (has_new_trial(fit)) fit.pose->phase_slope *= 1 + 1e-4;
}

constexpr PlantedFault faults[] = {
    {"wrong_start", "start_fits", spoil_start},
    {"wrong_brightness", "compute_brightness", spoil_brightness},
    {"wrong_rejection", "judge_trials", spoil_rejection},
    {"wrong_acceptance", "judge_trials", spoil_acceptance},
    {"wrong_matrix", "normal_equations", spoil_matrix<Stage::equations>},
    {"wrong_promise", "normal_equations", spoil_matrix<Stage::promising_equations>},
    {"wrong_first_round", "normal_equations", spoil_first_round},
    {"wrong_estimate", "estimate_brightness", spoil_estimate},
    {"flattering_estimate", "estimate_brightness", flatter_estimate},
    {"wrong_quotient_rule", "apply_quotient_rules", spoil_quotient_rule},
    {"wrong_step", "propose_", spoil_step},
    {"wrong_trial", "propose_", spoil_trial}};

}  // namespace

std::span<const PlantedFault> planted_faults() { return faults; }

}  // namespace stand_in
