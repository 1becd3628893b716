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

/// A solver of the damped equations. It may use three `vectors`, and leaves the step in the second.
template <class Team>
struct Elimination {
  PS_FUNCTION static bool solve(const ProblemView& problem, double /*damping*/, double* matrix,
                                double* vectors) {
    return solve_equations<Team>(matrix, Triangle{problem.padded_column_count}, problem.residual_column,
                                 vectors);
  }
};

/// Solves (H + Λ·diag H)·δ = b, and writes the parameters plus δ. Returns false if the system is singular.
template <class Team, class Solver>
PS_FUNCTION bool take_step(const ProblemView& problem, const Fit& fit, double* matrix, double* vectors,
                           double* trial) {
  const Triangle triangle{problem.padded_column_count};
  const int unknowns = problem.residual_column;
  const double stiffening = 1 + fit.state->damping;
  for (int column = Team::member(); column < unknowns; column += Team::members) {
    matrix[triangle.start(column) + column] *= stiffening;
  }
  Team::sync();

  if (!Solver::solve(problem, fit.state->damping, matrix, vectors)) return false;
  const double* step = vectors + triangle.size;
  for (int index = Team::member(); index < problem.coefficient_count + global_count; index += Team::members) {
    const int global = index - problem.coefficient_count;
    const int column = global < 0 ? index : problem.global_column[global];
    trial[index] = column < 0 ? fit.parameters[index] : fit.parameters[index] + step[column];
    fit.trial[index] = trial[index];
  }
  Team::sync();
  return true;
}

template <class Team, class Solver = Elimination<Team>>
PS_FUNCTION void propose_trial(const ProblemView& problem, const Fit& fit, double* scratch) {
  const Stage stage = fit.state->stage;
  if (stage != Stage::equations && stage != Stage::next_trial) return;
  const Triangle triangle{problem.padded_column_count};
  double* vectors = scratch;
  double* trial = &scratch[2 * triangle.size];
  double* matrix = &scratch[products_a_sweep * triangle.size];

  // A rejected trial leaves the normal equations as they were, so they are kept.
  transfer<Team, false>(matrix, stage == Stage::equations ? fit.grams : fit.equations, triangle);
  if (stage == Stage::equations) {
    assemble_equations<Team>(problem, fit, matrix, vectors);
    transfer<Team, false>(fit.equations, matrix, triangle);
  }

  Stage next = Stage::singular_trial;
  if (take_step<Team, Solver>(problem, fit, matrix, vectors, trial)) {
    const Vector<double> closure = prepare_trial<Team>(problem, fit, trial, matrix);
    const bool has_chance = convexity_term(*fit.state, closure) < fit.state->chi_square;
    next = !has_chance                        ? Stage::hopeless_trial
           : problem.separate_curve_count > 0 ? Stage::trial_estimate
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
  const bool accepted = first || chi_square < state.chi_square;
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
