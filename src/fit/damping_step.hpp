#pragma once

// Levenberg-Marquardt, cut where the work on the points comes in. A fit is
//
//   start_fit, then until it has finished: brightness of every point, judge_misfit,
//                                          Gram matrix of every segment, propose_trial.
//
// Each stage looks at FitState::stage to see whether it is needed.

#include "fit/areas.hpp"
#include "fit/curve2.hpp"
#include "fit/misfit.hpp"

namespace period_search {

template <class Team>
PS_FUNCTION void start_fit(const ProblemView& problem, const Fit& fit, const double* shared_parameters,
                           const FitStart& start, double* scratch) {
  const double* parameters = start.has_parameters ? fit.parameters : shared_parameters;
  for (int index = Team::member(); index < problem.coefficient_count + global_count; index += Team::members) {
    const int global = index - problem.coefficient_count;
    fit.trial[index] = global == pole_colatitude  ? start.spin.colatitude
                       : global == pole_longitude ? start.spin.longitude
                       : global == rotation_rate  ? start.spin.rotation_rate
                                                  : parameters[index];
  }
  if (Team::member() == 0) {
    *fit.state = {.convexity_weight = start.convexity_weight,
                  .damping = problem.first_damping,
                  .old_rms = 1e30,
                  .gain = 1e40};
  }
  Team::sync();
  prepare_trial<Team>(problem, fit, fit.trial, scratch);
}

/// Makes them (H + Λ·diag H)·δ = b.
template <class Team, class Equations>
PS_FUNCTION void fetch_damped_equations(const ProblemView& problem, const Fit& fit, Stage stage,
                                        Equations& equations, double* vectors) {
  const double stiffening = 1 + fit.state->damping;
  // A rejected trial leaves the normal equations as they were, so they are kept.
  equations.load(stage == Stage::equations ? fit.grams : fit.equations);
  if (stage == Stage::equations) {
    assemble_equations<Team>(problem, fit, equations, vectors);
    equations.store(fit.equations);
  }
  equations.multiply_diagonal(stiffening);
}

/// A solver leaves the step δ in the second of the `vectors`, and returns false if the system is singular.
template <class Team, class Equations = StoredEquations<Team>>
struct Elimination {
  PS_FUNCTION static bool solve(const ProblemView& problem, const Fit& fit, Stage stage, double* matrix,
                                double* vectors) {
    Equations equations(problem, matrix);
    fetch_damped_equations<Team>(problem, fit, stage, equations, vectors);
    return equations.solve(vectors);
  }
};

template <class Team>
PS_FUNCTION void take_step(const ProblemView& problem, const Fit& fit, const double* step, double* trial) {
  for (int index = Team::member(); index < problem.coefficient_count + global_count; index += Team::members) {
    const int global = index - problem.coefficient_count;
    const int column = global < 0 ? index : problem.global_column[global];
    trial[index] = column < 0 ? fit.parameters[index] : fit.parameters[index] + step[column];
    fit.trial[index] = trial[index];
  }
  Team::sync();
}

template <class Team, class Solver = Elimination<Team>>
PS_FUNCTION void propose_trial(const ProblemView& problem, const Fit& fit, double* scratch) {
  const Stage stage = fit.state->stage;
  if (stage != Stage::equations && stage != Stage::next_trial) return;
  const Triangle triangle{problem.padded_column_count};
  double* vectors = scratch;
  double* matrix = &scratch[step_vectors(problem) * triangle.size];
  double* trial = matrix + area_scratch_size(problem);

  Stage next = Stage::singular_trial;
  if (Solver::solve(problem, fit, stage, matrix, vectors)) {
    take_step<Team>(problem, fit, vectors + triangle.size, trial);
    const Vector<double> closure = prepare_trial<Team>(problem, fit, trial, matrix);
    const bool has_chance = improves(*fit.state, closure, 0);
    next = !has_chance                ? Stage::hopeless_trial
           : makes_estimates(problem) ? Stage::trial_estimate
                                      : Stage::trial_brightness;
  }
  Team::sync();
  if (Team::member() == 0) fit.state->stage = next;
}

/// Weighs a trial's χ² against the current one. Returns whether the trial becomes current.
PS_FUNCTION bool weigh_trial(const ProblemView& problem, const Pose& pose, double misfit, FitState& state) {
  const double convexity = convexity_term(state, pose.closure);
  const double chi_square = misfit + convexity;
  const bool first = state.stage == Stage::first_brightness;
  const bool accepted = first || improves(state, pose.closure, misfit);
  if (accepted) {
    state.chi_square = chi_square;
    state.rms = sqrt((chi_square - convexity) / problem.observation_count);
    state.squared_closure = squared_length(pose.closure);
    state.accepted_total_area = pose.total_area;
  }
  if (!first) {
    state.damping =
        accepted ? state.damping / problem.damping_factor : state.damping * problem.damping_factor;
  }
  state.total_area = pose.total_area;

  const bool finite = chi_square - chi_square == 0;  // NOLINT(misc-redundant-expression): not for inf or NaN.
  const auto bits = finite ? __builtin_bit_cast(unsigned long long, chi_square) : 0;
  state.wild_trials += finite ? 0 : 1;
  state.trial_checksum = state.trial_checksum * 31U + static_cast<unsigned>(bits ^ (bits >> 32U));
  return accepted;
}

PS_FUNCTION void count_iteration(FitState& state) {
  constexpr double least_improvement = 1e-10;
  if (++state.iterations == 1) state.total_area = state.accepted_total_area;
  if (state.old_rms - state.rms > least_improvement) {
    state.gain = state.old_rms - state.rms;
    state.old_rms = state.rms;
  }
}

PS_FUNCTION bool goes_on(const StopRule& stop, const FitState& state) {
  return state.iterations < stop.least_iterations ||
         (state.iterations < stop.most_iterations && state.gain > stop.least_gain);
}

/// Ends an iteration, and returns the fit's next state. A trial that needs no brightness has the misfit 0.
template <class Team>
PS_FUNCTION FitState judge_misfit(const ProblemView& problem, const Fit& fit, Stage stage,
                                  double trial_misfit) {
  FitState state = *fit.state;
  const bool accepted =
      stage != Stage::singular_trial && weigh_trial(problem, *fit.pose, trial_misfit, state);
  if (accepted) {
    for (int index = Team::member(); index < problem.coefficient_count + global_count;
         index += Team::members) {
      fit.parameters[index] = fit.trial[index];
    }
  }
  if (state.stage != Stage::first_brightness) count_iteration(state);
  state.stage = accepted ? Stage::equations : Stage::next_trial;
  if (!goes_on(problem.stop, state)) state.stage = Stage::finished;
  return state;
}

}  // namespace period_search
