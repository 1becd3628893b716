#pragma once

// What the kernels and the launch loop agree on.

#include "fit/fit_memory.hpp"

namespace period_search::gpu {

template <class Number>
struct alignas(16) StoredNormal {
  Vector<Number> vector;
};

/// Every kernel's one argument. The pointers are device addresses.
struct KernelArguments {
  ProblemView problem;
  FitLayout layout;
  double* records = nullptr;
  double* workspaces = nullptr;
  const FitStart* starts = nullptr;
  const double* first_parameters = nullptr;

  // In the variant's own number type and order.
  const void* normals = nullptr;  ///< StoredNormal[padded facet]
  const void* basis = nullptr;
  const int* slot_columns = nullptr;
  int pass_count = 0;

  int first_block = 0;  ///< A stage that would run too long is launched in parts.

  [[nodiscard]] PS_FUNCTION Fit fit(int index) const { return layout.fit(records, workspaces, index); }
};

/// The points of one fit that a wave of compute_brightness takes.
inline constexpr int brightness_chunk = 256;

/// A block of accumulate_normal_equations takes one segment of one fit.
inline constexpr int gram_threads = 128;
/// That kernel keeps all its sums in registers, which allows one pass over the facets, this many columns
/// and no derivative by c. Other problems go to accumulate_wide_normal_equations, from the same source.
inline constexpr int compact_columns = 56;
inline constexpr int wide_columns = 136;
inline constexpr int wide_passes = 4;

/// The rows in shared memory at a time, and the distance between their columns that avoids bank conflicts.
struct TileShape {
  int points = 0;
  int spacing = 0;
};
inline constexpr TileShape plain_tile{32, 33};
inline constexpr TileShape tensor_tile{64, 68};

/// The tensor cores take 4 facets at a time, and give 8 sums for each symmetry, but 16 for the first.
inline constexpr int tensor_facets = 4;
inline constexpr int tensor_slots = 8;
inline constexpr int tensor_products = symmetry_count + 1;

/// In 8-byte words: the areas, each column's unit and its inverse, and the tile with one more column.
PS_FUNCTION int gram_shared_size(const ProblemView& problem, TileShape tile) {
  return area_scratch_size(problem) + 2 * problem.padded_column_count +
         (problem.padded_column_count + 1) * tile.spacing;
}

/// The fused multiply-adds in one thread of measure_fp64_rate.
inline constexpr int rate_test_operations = 8192;
inline constexpr int rate_test_threads = 256;

}  // namespace period_search::gpu
