#pragma once

#include "cpu/mirrored_basis.hpp"
#include "fit/fit_memory.hpp"

namespace period_search::cpu {

/// All that one thread needs to run fits. The arrays are aligned to the widest vector.
struct Workbench {
  const ProblemView* problem = nullptr;  ///< All its points are one segment.
  const MirroredBasis* basis = nullptr;
  Fit fit;
  double* curve_gram = nullptr;  ///< A Triangle and a row, for the curve that is being summed.
  double* scratch = nullptr;     ///< scratch_size(problem) doubles.
};

struct Points {
  int begin = 0;
  int end = 0;
};

/// The points whose rows are held at once.
inline constexpr int tile_points = 64;

PS_FUNCTION int tile_size(const ProblemView& problem) { return problem.padded_column_count * tile_points; }

PS_FUNCTION int scratch_size(const ProblemView& problem) {
  const int vectors = areas_size(problem) + 1 + problem.padded_column_count;
  return greater(step_scratch_size(problem), tile_size(problem) + padding * vectors);
}

/// Stores the points' brightness.
using BrightnessStage = void (*)(const Workbench&, Points);

/// The stages of fit/damping_step.hpp, compiled for one instruction set. Those that work on points must get
/// them in order, from a multiple of `largest_tile`.
struct Fitter {
  void (*start_fit)(const Workbench&, const double* parameters, const FitStart&);
  BrightnessStage estimate_brightness;  ///< It sums the facets in floats.
  BrightnessStage compute_brightness;
  /// From the stored brightness. It leaves the curves' scales.
  double (*misfit)(const Workbench&);
  void (*judge_misfit)(const Workbench&, double misfit);
  /// Into `fit.grams`, whose last entry is the misfit. The curves' scales may be estimates.
  void (*accumulate_gram)(const Workbench&, Points);
  /// An accepted trial's Gram matrix must have been moved to `fit.equations`.
  void (*propose_trial)(const Workbench&);
};

// cpu/simd/fitter.cpp is compiled once for each of these.
Fitter sse2_fitter();
Fitter sse4_fitter();
Fitter avx2_fitter();
Fitter avx512_fitter();
Fitter neon_fitter();

/// Of those that this CPU runs.
Fitter fastest_fitter();

}  // namespace period_search::cpu
