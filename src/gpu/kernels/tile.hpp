#pragma once

// What the plain and the tensor-core Gram kernels share: a block's segment, and its tile of the Jacobian in
// shared memory.

#include "fit/jacobian_row.hpp"
#include "gpu/kernels/brightness.hpp"

namespace period_search::gpu {

/// What a Gram kernel is compiled to hold.
struct Capacity {
  int columns = 0;
  int passes = 0;
  Lambert lambert = Lambert::held;
};
inline constexpr Capacity compact{compact_columns, 1, Lambert::held};
inline constexpr Capacity wide{wide_columns, wide_passes, Lambert::maybe_free};

template <Capacity capacity>
PS_FUNCTION int pass_count(const KernelArguments& arguments) {
  return capacity.passes == 1 ? 1 : arguments.pass_count;
}

struct Segment {
  Fit fit;
  int index = 0;
  int begin = 0;
  int end = 0;
  double* gram = nullptr;
  /// The waves take the first points in turn, so that a short segment does not load one scheduler alone.
  int wave = 0;
};

PS_FUNCTION Segment segment_of_block(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  const Fit fit = arguments.fit(block / problem.segment_count);
  const int index = block % problem.segment_count;
  return {
      .fit = fit,
      .index = index,
      .begin = problem.segment_starts[index],
      .end = problem.segment_starts[index + 1],
      .gram = &fit.grams[index * Triangle{problem.padded_column_count}.entry_count()],
      .wave = (vendor::thread_index() / vendor::wave_width + block) % (gram_threads / vendor::wave_width)};
}

PS_FUNCTION WeightedPoint<double> load_weighted_point(const ProblemView& problem, const Fit& fit, int point) {
  return load_weighted_point(problem.points, point, fit.curve_scales[problem.points.curve[point]]);
}

/// About the size of a column's entries, against the brightness column's. A wild but accepted phase function
/// can put that far outside the range of a float.
PS_FUNCTION double column_size(const ProblemView& problem, const Pose& pose, int column) {
  if (column == problem.global_column[log_lambert]) return pose.lambert < 1 ? pose.lambert : 1;
  const bool amplitude = column == problem.global_column[opposition_amplitude];
  const bool width = column == problem.global_column[opposition_width];
  if (!amplitude && !width && column != problem.global_column[phase_slope]) return 1;
  double size = 0;
  PS_UNROLL_BY(1)
  for (int end = 0; end < 2; ++end) {
    const double angle = end == 0 ? problem.least_phase_angle : problem.greatest_phase_angle;
    const Phase<double> phase = phase_at(pose, angle);
    size += magnitude((amplitude || width ? phase.opposition : 1) / phase.function);
  }
  return width ? size * width_factor(pose) : size;
}

/// The size of a column that goes into fixed point.
struct alignas(8) ColumnScale {
  int exponent = -100;  ///< Of its greatest entry so far. A float holds the scale for anything from here up.
  int growth = 0;       ///< With the latest tile.
};

/// Rows of the Jacobian, column by column.
template <class Number, TileShape shape>
class Tile {
 public:
  /// Floats hold each column in a unit of its own, a power of two.
  static constexpr bool scaled = !__is_same(Number, double);

  /// The block must synchronise before it uses the tile.
  PS_FUNCTION Tile(const KernelArguments& arguments, const Pose& pose)
      : problem_(arguments.problem),
        pose_(static_cast<double*>(vendor::shared_memory()) + shared_areas_size(problem_, shape)),
        units_(&pose_[FitLayout::pose_size + shape.points * shape.waiting_size]),
        entries_(reinterpret_cast<Number*>(&units_[column_notes_size(problem_, scaled)])) {
    const int columns = column_count();
    if (vendor::thread_index() < FitLayout::pose_size) {
      pose_[vendor::thread_index()] = reinterpret_cast<const double*>(&pose)[vendor::thread_index()];
    }
    for (int index = vendor::thread_index(); scaled && index < columns; index += gram_threads) {
      units_[index] = binary_unit(problem_.greatest_root_weight * column_size(problem_, pose, index)) *
                      arguments.column_units[index];
      units_[columns + index] = 1 / units_[index];
    }
    for (int index = vendor::thread_index(); scaled && index <= columns; index += gram_threads)
      scale(index) = {};
  }

  /// Zeroes the columns after the residual's.
  PS_FUNCTION void clear_padding() const {
    for (int index = (problem_.residual_column + 1) * shape.spacing + vendor::thread_index();
         index < column_count() * shape.spacing; index += gram_threads) {
      entries_[index] = Number{};
    }
  }

  [[nodiscard]] PS_FUNCTION int column_count() const { return problem_.padded_column_count; }
  [[nodiscard]] PS_FUNCTION Number* column(int index) const { return &entries_[index * shape.spacing]; }
  [[nodiscard]] PS_FUNCTION Number* root_multiplicities() const { return column(column_count()); }
  /// Column 0 as it was before the quotient rule.
  [[nodiscard]] PS_FUNCTION Number* brightnesses() const { return column(column_count() + 1); }
  [[nodiscard]] PS_FUNCTION const Pose& pose() const { return *reinterpret_cast<const Pose*>(pose_); }
  [[nodiscard]] PS_FUNCTION void* waiting_room() const { return pose_ + FitLayout::pose_size; }
  [[nodiscard]] PS_FUNCTION double unit(int index) const { return scaled ? units_[index] : 1; }
  [[nodiscard]] PS_FUNCTION double in_unit(int index, double value) const {
    return scaled ? value * units_[column_count() + index] : value;
  }
  [[nodiscard]] PS_FUNCTION ColumnScale& scale(int index) const {
    return reinterpret_cast<ColumnScale*>(units_)[2 * column_count() + index];
  }

  [[nodiscard]] PS_FUNCTION RowEnd<Number> in_units(const RowEnd<double>& end) const {
    RowEnd<Number> entries{.by_global = {},
                           .brightness = Number(in_unit(0, end.brightness)),
                           .residual = Number(in_unit(problem_.residual_column, end.residual))};
    PS_UNROLL
    for (int global = 0; global < global_count; ++global) {
      const int index = problem_.global_column[global];
      if (index >= 0) entries.by_global[global] = Number(in_unit(index, end.by_global[global]));
    }
    return entries;
  }

  PS_FUNCTION void store_row_end(int row, const RowEnd<Number>& end) const {
    PS_UNROLL
    for (int global = 0; global < global_count; ++global) {
      const int index = problem_.global_column[global];
      if (index >= 0) column(index)[row] = end.by_global[global];
    }
    column(problem_.residual_column)[row] = end.residual;
    brightnesses()[row] = end.brightness;
  }

 private:
  const ProblemView& problem_;
  double* pose_;
  double* units_;
  Number* entries_;
};

}  // namespace period_search::gpu
