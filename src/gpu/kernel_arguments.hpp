#pragma once

// What the kernels and the launch loop agree on.

#include "fit/arithmetic.hpp"
#include "fit/fit_memory.hpp"
#include "gpu/variant.hpp"

namespace period_search::gpu {

/// An octant facet's values of the basis, for one pass without tensor cores. In fixed point, its normal fills
/// the last run.
template <class Factor>
struct FacetBasis {
  /// The fewest that fill whole loads of 16 bytes.
  static constexpr int run_length = sizeof(Factor) == sizeof(double) ? 2 : 4;

  Run<Factor, run_length> runs[divide_up(shape_slot_count, run_length)];
};
static_assert(sizeof(FacetBasis<double>) == shape_slot_stride * sizeof(double));

/// A pass's offsets fill whole loads of 16 bytes.
inline constexpr int slot_offset_stride = (shape_slot_stride + 3) / 4 * 4;

/// In fixed point, a column's unit is 2 to this power.
inline constexpr int basis_bits = 28;

/// A block of 16 × 8 entries of the Gram matrix. A half that lies above the diagonal is not stored.
struct alignas(16) GramPlace {
  int lower_row = -1;  ///< Where its lower half starts; negative in a block that only fills up the list.
  int column = 0;
  int corner = 0;  ///< Of the lower half, in the Triangle.
  int stride = 0;
};

/// Every kernel's one argument. The pointers are device addresses.
struct KernelArguments {
  ProblemView problem;
  FitLayout layout;
  Records records{};
  double* workspaces = nullptr;
  const FitStart* starts = nullptr;
  const double* first_parameters = nullptr;  ///< For the fits that have none of their own.

  const void* basis = nullptr;           ///< In the variant's own number type and order.
  const double* column_units = nullptr;  ///< Powers of two. No basis function reaches twice its own.
  const int* slot_offsets = nullptr;  ///< Where each slot's column starts in the tile; negative to skip it.
  const GramPlace* gram_places = nullptr;
  int gram_place_count = 0;  ///< Without those that fill up the last round.
  int pass_count = 0;
  int shelf_facets = 0;  ///< Whose basis is in shared memory at a time, if any: a multiple of 4.

  int step_scratch = 0;  ///< Its place in a workspace, or 0 if it is in shared memory.
  int first_block = 0;   ///< A stage that would run too long is launched in parts.

  // Arguments are in constant memory, from where a value that is the same for a whole wave reaches an
  // instruction without passing through the lanes' registers. These hold the bits of the variant's numbers.
  double held_lambert = 0;
  Vector<double> uniform_normals[most_facets] = {};

  [[nodiscard]] PS_FUNCTION Fit fit(int index) const { return layout.fit(records, workspaces, index); }
};

static_assert(sizeof(KernelArguments) <= 4096, "older drivers take no more");

/// Every card gives a block this many doubles of shared memory. A solve that needs more, as at degree 9 and
/// 10, goes to propose_wide_trials.
inline constexpr int assured_shared_size = 48 * 1024 / 8;

/// The points of one fit that a wave of compute_brightness or estimate_brightness takes.
inline constexpr int brightness_chunk = 256;
/// In doubles: a facet's areas and normal in single precision.
inline constexpr int rough_facet_size = 6;

PS_FUNCTION int brightness_chunks(const ProblemView& problem) {
  return divide_up(problem.point_count, brightness_chunk);
}

/// A wave that has all of a fit's points goes on to judge it. That mostly waits for memory, while other waves
/// compute.
PS_FUNCTION bool judges_with_brightness(const ProblemView& problem) {
  return problem.point_count <= brightness_chunk;
}

/// A block of accumulate_normal_equations takes one segment of one fit.
inline constexpr int gram_threads = 128;
/// That kernel keeps all its sums in registers, which allows one pass over the facets, this many columns
/// and no derivative by c, nor a c too great for float pairs' short ways. Other problems go to
/// accumulate_wide_normal_equations, from the same source.
inline constexpr double greatest_compact_lambert = 1e6;
inline constexpr int compact_columns = production_columns;
inline constexpr int wide_columns = 136;
inline constexpr int wide_passes = 4;

PS_FUNCTION bool is_compact(const ProblemView& problem, int pass_count) {
  return pass_count == 1 && problem.padded_column_count <= compact_columns &&
         problem.global_column[log_lambert] < 0 && problem.held_lambert <= greatest_compact_lambert;
}

/// The tensor cores take 4 facets at a time, and give 8 sums for each symmetry, but 16 for the first.
inline constexpr int tensor_facets = 4;
inline constexpr int tensor_slots = 8;
inline constexpr int tensor_products = symmetry_count + 1;
/// The basis of four facets.
inline constexpr int tensor_group_size = tensor_facets * tensor_products * tensor_slots;

/// The rows in shared memory at a time, and the distance between their columns that avoids bank conflicts.
struct TileShape {
  int points = 0;
  int spacing = 0;
  int waiting_size = 0;      ///< The doubles that wait beside the tile, for each of its rows.
  int copy_size = 0;         ///< Those after it, for each of its columns.
  bool trims_areas = false;  ///< To whole groups of facets, without further padding.
};
inline constexpr TileShape plain_tile{32, 33, 0};
inline constexpr int sliced_column_size = 28;
inline constexpr TileShape sliced_tile{plain_tile.points, plain_tile.spacing, 0, sliced_column_size};
/// With tensor cores, the groups of four facets whose terms wait beside the tile: all of the production mesh.
inline constexpr int chunk_groups = 9;
/// Three production blocks just fit 196 KB, which leaves an H100 enough cache for their basis.
inline constexpr TileShape tensor_tile{32, 36, 16 * chunk_groups + 38, 0, true};

/// The doubles that the threads leave in a plain tile while they build rows.
inline constexpr int waiting_rows_size = 15 * gram_threads;

/// One wave would take seconds over thousands of deferred curves. Those beyond its share go to
/// apply_quotient_rules, which has a wave and a segment's matrix for each further share.
inline constexpr int least_deferred_share = 128;

PS_FUNCTION int further_shares(const ProblemView& problem) {
  return (problem.deferred_count - 1) / problem.deferred_share;
}

/// The blocks of the Gram matrix that a warp works on at a time.
inline constexpr int blocks_at_once = 4;
/// And its four warps together, which is all of a compact matrix.
inline constexpr int blocks_a_round = 4 * blocks_at_once;

PS_FUNCTION int shared_areas_size(const ProblemView& problem, TileShape tile) {
  return tile.trims_areas ? symmetry_count * round_up(problem.facet_count, tensor_facets)
                          : areas_size(problem);
}

/// In 8-byte words: each column's unit, its inverse and its ColumnScale, and that of the root multiplicities.
/// Only float pairs need them.
PS_FUNCTION int column_notes_size(const ProblemView& problem, bool scaled) {
  return scaled ? 3 * problem.padded_column_count + 2 : 0;
}

/// In 8-byte words: the areas, the pose, what waits beside the tile, those notes, and the tile with two more
/// columns. While rows are built, a plain tile holds the waiting ones and the shelf.
PS_FUNCTION int gram_shared_size(const ProblemView& problem, TileShape tile, bool scaled, int shelf_size) {
  return shared_areas_size(problem, tile) + FitLayout::pose_size + tile.points * tile.waiting_size +
         column_notes_size(problem, scaled) +
         greater(
             (problem.padded_column_count + 2) * tile.spacing + problem.padded_column_count * tile.copy_size,
             waiting_rows_size + shelf_size);
}

/// The fused multiply-adds in one thread of measure_fp64_rate.
inline constexpr int rate_test_operations = 8192;
inline constexpr int rate_test_threads = 256;

}  // namespace period_search::gpu
