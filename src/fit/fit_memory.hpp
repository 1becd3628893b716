#pragma once

#include <cstddef>

#include "model/problem_view.hpp"

namespace period_search {

/// What a fit waits for. A stage that has nothing to do for a fit passes it by.
enum class Stage : int {
  first_brightness = 1,  ///< At the start parameters.
  trial_estimate,
  trial_brightness,
  promising_brightness,  ///< By its estimate. The spared points get no exact one.
  promising_equations,   ///< They will give its exact χ².
  hopeless_trial,        ///< Its convexity term alone is too large, so the points need no work.
  equations,             ///< The trial was accepted, and the next one needs its derivatives.
  next_trial,            ///< From the normal equations at hand.
  singular_trial,        ///< There is none, but the iteration counts.
  finished,
};

PS_FUNCTION bool needs_brightness(Stage stage) {
  return stage == Stage::first_brightness || stage == Stage::trial_brightness;
}

PS_FUNCTION bool needs_gram(Stage stage) {
  return stage == Stage::equations || stage == Stage::promising_equations;
}

/// The length of a trial's weighted residuals, from a pass in single precision.
struct Estimate {
  double length = 0;
  double margin = 0;  ///< How far that may be from the true one.
};

PS_FUNCTION bool is_usable(const Estimate& estimate) { return estimate.margin < estimate.length / 2; }

struct FitStart {
  Spin spin;
  double convexity_weight = 0;
  bool has_parameters = false;  ///< In its record. Otherwise it starts from those that all fits share.
};

struct FitState {
  double convexity_weight = 0;
  double chi_square = 0;  ///< With the convexity term.
  double rms = 0;
  double squared_closure = 0;
  double total_area = 0;  ///< T, the dark area's denominator.
  double accepted_total_area = 0;
  double damping = 0;
  double old_rms = 0;
  double gain = 0;
  Estimate estimate{};            ///< The latest that a GPU has made, for the host to check.
  double first_round_misfit = 0;  ///< A promising trial's exact one, if there are no separate curves.
  int iterations = 0;
  Stage stage = Stage::first_brightness;
  int wild_trials = 0;
  unsigned trial_checksum = 0;
};

/// What the work on each point needs of the latest trial, apart from its areas.
struct Pose {
  double sin_colatitude = 0;
  double cos_colatitude = 0;
  double sin_longitude = 0;
  double cos_longitude = 0;
  double rotation_rate = 0;
  double opposition_amplitude = 0;
  double inverse_opposition_width = 0;
  double phase_slope = 0;
  double lambert = 0;
  /// The areas are stored in this unit, a power of two near their sum. So a float can hold them, whatever
  /// the data's unit and however wild the trial.
  double area_unit = 0;
  double brightness_unit = 0;  ///< Turns a sum over the stored areas into B.
  double total_area = 0;
  Vector<double> closure{};
};

/// The lower triangle of a symmetric matrix, column by column. Every column starts at the top of its 8 × 8
/// diagonal block, which keeps it aligned; what lies above the diagonal there means nothing.
struct Triangle {
  int size = 0;  ///< A multiple of `padding`.

  /// How far apart a block's columns are.
  [[nodiscard]] PS_FUNCTION int stride(int column) const { return size - (column & -padding); }
  /// Where the column's row 0 would be.
  [[nodiscard]] PS_FUNCTION int start(int column) const {
    const int top = column & -padding;
    return top * (2 * size - top + padding) / 2 + (column - top) * (size - top) - top;
  }
  [[nodiscard]] PS_FUNCTION constexpr int entry_count() const { return size * (size + padding) / 2; }
};

/// All that remains of some fits at their end. The host reads every state but few parameters, so the states
/// lie together: strewn among the parameters, each would cost it two cache misses.
struct Records {
  double* parameters = nullptr;
  FitState* states = nullptr;
};

/// One fit's memory: its record, and then its workspace.
struct Fit {
  FitState* state = nullptr;
  double* parameters = nullptr;

  Pose* pose = nullptr;
  double* trial = nullptr;
  /// [facet][pair][front, back]. The back's area is negated, so that a term knows its side by its sign.
  double* areas = nullptr;
  double* closure_rows = nullptr;  ///< The Jacobian's three weighted rows that belong to z.
  double* brightness = nullptr;    ///< y of every point.
  double* curve_scales = nullptr;  ///< ŷ/y of every curve.
  /// Σ rows and Σ y·rows for each part of a DeferredCurve that lies in one segment. The curve's number plus
  /// the segment's tells the parts apart, since both only rise.
  double* curve_sums = nullptr;
  double* grams = nullptr;  ///< A Triangle for each segment.
  /// The normal equations. They replace the first Triangle, unless they must outlast a rejected trial's.
  double* equations = nullptr;
};

/// Where the parts of a Fit lie, counted in doubles.
struct FitLayout {
  static constexpr int pose_size = 16;
  static_assert(sizeof(Pose) <= pose_size * sizeof(double));

  int parameter_count = 0;
  int areas = 0;
  int closure_rows = 0;
  int brightness = 0;
  int curve_scales = 0;
  int curve_sums = 0;
  int equations = 0;
  int grams = 0;
  int workspace_size = 0;

  [[nodiscard]] PS_FUNCTION Fit fit(const Records& records, double* workspaces, int index) const {
    double* workspace = workspaces + static_cast<std::ptrdiff_t>(index) * workspace_size;
    return {.state = records.states + index,
            .parameters = records.parameters + static_cast<std::ptrdiff_t>(index) * parameter_count,
            .pose = reinterpret_cast<Pose*>(workspace),
            .trial = workspace + pose_size,
            .areas = workspace + areas,
            .closure_rows = workspace + closure_rows,
            .brightness = workspace + brightness,
            .curve_scales = workspace + curve_scales,
            .curve_sums = workspace + curve_sums,
            .grams = workspace + grams,
            .equations = workspace + equations};
  }
};

/// The vectors beside the matrix in a damping step. With more, one sweep over the matrix serves more curves.
/// But beside a production matrix, a fourth would leave an RTX card room for five steps and not six.
PS_FUNCTION int step_vectors(const ProblemView& problem) {
  if (problem.deferred_count > 8) return 8;
  return problem.padded_column_count == production_columns ? 3 : 4;
}

PS_FUNCTION int areas_size(const ProblemView& problem) { return symmetry_count * problem.padded_facet_count; }

/// The doubles of fast memory that making a trial's areas needs.
PS_FUNCTION int area_scratch_size(const ProblemView& problem) {
  return areas_size(problem) + problem.mesh.pass_count * shape_slot_stride;
}

/// The same for the terms of z, when a trial is judged.
PS_FUNCTION int judging_scratch_size(const ProblemView& problem) {
  return 3 * symmetry_count * problem.facet_count;
}

/// The same for a damping step that holds its matrix elsewhere: some vectors, the areas and the trial.
PS_FUNCTION int trial_scratch_size(const ProblemView& problem) {
  return step_vectors(problem) * problem.padded_column_count + area_scratch_size(problem) +
         problem.coefficient_count + global_count;
}

/// The same with the matrix, which the last two replace.
PS_FUNCTION int step_scratch_size(const ProblemView& problem) {
  const Triangle triangle{problem.padded_column_count};
  return greater(trial_scratch_size(problem), step_vectors(problem) * triangle.size + triangle.entry_count());
}

}  // namespace period_search
