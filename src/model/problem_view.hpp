#pragma once

#include "model/parameters.hpp"
#include "model/portable.hpp"

namespace period_search {

template <class Number>
struct Vector {
  Number x, y, z;
};

/// Mirroring the mesh multiplies a basis function by ±1, in one of eight patterns. Bit 0 of a pattern says
/// that mirroring x changes the sign, bit 1 that mirroring y does, and bit 2 that going to the antipode does.
inline constexpr int symmetry_count = 8;
/// An octant facet stands for four antipodal pairs. Bit 0 of a pair's number mirrors x, and bit 1 mirrors y.
inline constexpr int pair_count = 4;

/// The slots of each symmetry in one pass over the facets (see SlottedBasis). Degree 6 fills them exactly.
PS_FUNCTION constexpr int shape_slots(int symmetry) {
  if (symmetry == 0) return 10;
  return symmetry == symmetry_count - 1 ? 3 : 6;
}

PS_FUNCTION constexpr int first_shape_slot(int symmetry) {
  int slot = 0;
  for (int earlier = 0; earlier < symmetry; ++earlier) slot += shape_slots(earlier);
  return slot;
}

inline constexpr int shape_slot_count = 49;
/// One more, so that every facet's values are aligned.
inline constexpr int shape_slot_stride = 50;

/// Arrays over facets and over columns are padded to this, the widest SIMD vector.
inline constexpr int padding = 8;
/// Of the Jacobian in the project's tasks, with the residual.
inline constexpr int production_columns = 56;
/// The facets in an octant of the finest mesh.
inline constexpr int most_facets = 144;

/// In points.
inline constexpr int longest_segment = 4096;

struct Curve {
  int begin = 0;  ///< Its distinct points.
  int end = 0;
  double observed_sum = 0;  ///< With every repeated row counted.
  double inverse_mean = 0;  ///< 1/σ
  bool relative = false;
  int deferred_index = -1;  ///< Its place among the DeferredCurves, if it is one.
};

/// A relative curve to which the quotient rule is applied only after its rows have been summed.
struct DeferredCurve {
  int first_segment = 0;
  int last_segment = 0;
};

struct StopRule {
  int least_iterations = 0;
  int most_iterations = 0;
  double least_gain = 0;  ///< Between the two counts, a fit goes on while its rms gains more than this.
};

/// One array for each property of the distinct points, which lie curve after curve. The arrays run on past
/// the last point, with weight 0, so that a whole tile can always be read.
struct PointArrays {
  const double* time = nullptr;  ///< Days since the epoch.
  Vector<const double*> earth{};
  Vector<const double*> sun{};
  const double* phase_angle = nullptr;
  const double* multiplicity = nullptr;  ///< How often the row is repeated in its curve.
  const double* root_multiplicity = nullptr;
  const double* root_weight = nullptr;  ///< sqrt(multiplicity · w) / σ
  const double* observed = nullptr;     ///< The brightness times `root_weight`.
  const int* curve = nullptr;
};

/// The facets of the first octant, padded with facets of area 0.
struct MeshArrays {
  Vector<const double*> normal{};
  const double* flat_area = nullptr;
  const double* basis_by_slot = nullptr;   ///< [pass][slot][most_facets]
  const int* slot_coefficients = nullptr;  ///< [pass][slot]; -1 for an unused slot.
  const double* basis_by_facet = nullptr;  ///< [facet][coefficient]
  const int* symmetry = nullptr;           ///< Of each coefficient.
  int pass_count = 0;
};

/// A problem as the mathematics sees it, pointing into host or device memory.
struct ProblemView {
  PointArrays points;
  MeshArrays mesh;
  const Curve* curves = nullptr;  ///< The longest first.
  const DeferredCurve* deferred_curves = nullptr;
  /// The normal equations are summed in segments of points. The cut depends on the problem alone, which
  /// fixes the order of every sum. One more entry ends the last segment.
  const int* segment_starts = nullptr;

  int observation_count = 0;  ///< N
  int point_count = 0;        ///< Distinct points that have a weight.
  int curve_count = 0;
  int deferred_count = 0;
  /// The deferred curves that one team takes. The first share is treated as the equations are assembled.
  int deferred_share = 0;
  int long_curve_count = 0;  ///< Those worth spreading over lanes.
  /// The first curves, which share no segment. Their rows can be summed before their scale is known exactly.
  int separate_curve_count = 0;
  /// The first points, whose rows will give a promising trial's exact brightness. They are those of the
  /// separate curves, or without those a small task's first round of rows.
  int spared_point_count = 0;
  int segment_count = 0;
  int facet_count = 0;  ///< In one octant.
  int padded_facet_count = 0;
  int coefficient_count = 0;

  // The Jacobian's columns are every shape coefficient, the free global parameters, and the residual.
  int global_column[global_count] = {};  ///< -1 for one that is held.
  int residual_column = 0;
  int padded_column_count = 0;
  bool size_held = false;  ///< g_0 keeps its column, which is the brightness, but takes no step.

  double held_lambert = 0;  ///< c, if the fits do not change it.
  double angle_at_epoch = 0;
  double longest_time = 0;
  double least_phase_angle = 0;
  double greatest_phase_angle = 0;
  double greatest_root_weight = 0;  ///< sqrt(w) of the heaviest curve.
  double observed_length = 0;       ///< Of the weighted observations, as one vector.
  double first_damping = 0;
  double damping_factor = 0;
  StopRule stop;
};

/// On a GPU.
PS_FUNCTION bool makes_estimates(const ProblemView& problem) { return problem.spared_point_count > 0; }

}  // namespace period_search
