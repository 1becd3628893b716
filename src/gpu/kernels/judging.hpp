#pragma once

// What follows each pass over a fit's points. A trial with an estimate goes one of three ways:
//
//   worse     It is rejected.
//   unclear   It gets its exact brightness, as every trial does in problems without estimates.
//   better    The spared points get none. The rows are built at once, with estimated scales, and give the
//             true scales and the exact χ²: separate curves' from their Gram matrices, and a small task's in
//             gpu/kernels/first_round.hpp.

#include "fit/damping_step.hpp"
#include "fit/screen.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

PS_FUNCTION void multiply_triangle(double* matrix, Triangle triangle, double factor) {
  constexpr int batch = 7;
  auto* pieces = reinterpret_cast<Run<double, 2>*>(matrix);
  const int count = triangle.entry_count() / 2;
  PS_UNROLL_BY(1)
  for (int first = Wave::member(); first < count; first += batch * Wave::members) {
    Run<double, 2> loaded[batch];
    PS_UNROLL
    for (int step = 0; step < batch; ++step)
      loaded[step] = pieces[first + step * Wave::members < count ? first + step * Wave::members : first];
    PS_UNROLL
    for (int step = 0; step < batch; ++step) {
      const int index = first + step * Wave::members;
      if (index < count) pieces[index] = {{factor * loaded[step].of[0], factor * loaded[step].of[1]}};
    }
  }
  Wave::sync();
}

/// Makes a separate curve's sums what they would have been with its true scale.
PS_FUNCTION void rescale_curve(const ProblemView& problem, const Fit& fit, int deferred_index) {
  const Triangle triangle{problem.padded_column_count};
  const auto [first, last] = problem.deferred_curves[deferred_index];
  const double excess =
      column_sums(problem, fit, deferred_index, first, last, problem.residual_column).plain *
      reciprocal(column_sums(problem, fit, deferred_index, first, last, 0).plain);
  const double ratio = 1 + excess;
  Wave::sync();
  PS_UNROLL_BY(1)
  for (int segment = first; segment <= last; ++segment) {
    double* gram = &fit.grams[segment * triangle.entry_count()];
    correct_residuals<Wave>(problem, gram, excess);
    multiply_triangle(gram, triangle, ratio * ratio);
    double* sums = curve_sums(problem, fit, deferred_index, segment);
    for (int column = Wave::member(); column < triangle.size; column += Wave::members) {
      sums[column] *= ratio;
      sums[triangle.size + column] = gram[column];
    }
  }
}

PS_FUNCTION double misfit_of_grams(const ProblemView& problem, const Fit& fit) {
  PS_UNROLL_BY(1)
  for (int index = 0; index < problem.separate_curve_count; ++index) {
    if (problem.curves[index].relative) rescale_curve(problem, fit, problem.curves[index].deferred_index);
  }
  double sum = 0;
  PS_UNROLL_BY(1)
  for (int segment = Wave::member(); segment < problem.segment_count; segment += Wave::members)
    sum += summed_misfit(problem, &fit.grams[segment * Triangle{problem.padded_column_count}.entry_count()]);
  return Wave::sum(sum);
}

/// Returns whether the estimate rejects the trial. Otherwise it sends the trial on its way.
PS_FUNCTION bool screen_trial(const ProblemView& problem, const Fit& fit, double estimated_misfit) {
  Wave::sync();
  const Estimate estimate = estimate_of<Wave>(problem, fit, estimated_misfit);
  const Outlook outlook = outlook_of(fit, estimate);
  const bool promises = outlook == Outlook::better && !is_last_trial(problem, *fit.state);
  Wave::sync();
  if (Wave::member() == 0) {
    fit.state->estimate = estimate;
    fit.state->stage = promises ? Stage::promising_brightness : Stage::trial_brightness;
  }
  Wave::sync();
  return outlook == Outlook::worse;
}

/// Returns whether the trial has its misfit, and otherwise moves it on.
PS_FUNCTION bool follow_estimate(const ProblemView& problem, const Fit& fit, Stage stage,
                                 double& trial_misfit) {
  const bool separate = problem.separate_curve_count > 0;
  if (stage == Stage::trial_estimate) return screen_trial(problem, fit, trial_misfit);
  if (stage == Stage::promising_equations)
    trial_misfit = separate ? misfit_of_grams(problem, fit) : fit.state->first_round_misfit;
  if (stage != Stage::promising_brightness) return true;
  Wave::sync();
  if (Wave::member() == 0) fit.state->stage = Stage::promising_equations;
  return false;
}

PS_FUNCTION void judge_trial(const ProblemView& problem, const Fit& fit, double* scratch) {
  const Stage stage = fit.state->stage;
  if (stage == Stage::equations || stage == Stage::next_trial || stage == Stage::finished) return;
  const bool needs_scales = stage == Stage::promising_brightness && problem.separate_curve_count > 0;
  double trial_misfit = 0;
  if (needs_brightness(stage) || stage == Stage::trial_estimate || needs_scales)
    trial_misfit = misfit<Wave>(problem, fit, needs_scales ? problem.separate_curve_count : 0);
  if (!follow_estimate(problem, fit, stage, trial_misfit)) return;

  const FitState state = judge_misfit<Wave>(problem, fit, stage, trial_misfit);
  // Here rather than in the solve, of which a GPU has room for far fewer at a time.
  if (state.stage == Stage::equations) {
    weigh_closure_rows<Wave>(problem, fit,
                             ClosureSum{problem, store_closure_terms<Wave>(problem, fit, scratch)});
  }
  Wave::sync();
  if (Wave::member() == 0) *fit.state = state;
}

}  // namespace period_search::gpu
