#pragma once

// What the plain and the tensor-core Gram kernels share: a block's segment, its tile of the Jacobian in
// shared memory, and the sums over each curve.

#include "fit/curve2.hpp"
#include "gpu/kernels/brightness.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

/// What a Gram kernel is compiled to hold.
struct Capacity {
  int columns = 0;
  int passes = 0;
  Lambert lambert = Lambert::held;
};
inline constexpr Capacity compact{compact_columns, 1, Lambert::held};
inline constexpr Capacity wide{wide_columns, wide_passes, Lambert::maybe_free};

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
      .begin = index * problem.segment_size,
      .end = segment_end(problem, index),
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

/// Rows of the Jacobian, column by column.
template <class Number, TileShape shape>
class Tile {
 public:
  /// Floats hold each column in a unit of its own, a power of two.
  static constexpr bool scaled = !__is_same(Number, double);

  /// The block must synchronise before it uses the tile.
  PS_FUNCTION Tile(const ProblemView& problem, const Pose& pose)
      : problem_(problem),
        pose_(static_cast<double*>(vendor::shared_memory()) + areas_size(problem)),
        units_(&pose_[FitLayout::pose_size + shape.points * shape.waiting_size]),
        entries_(reinterpret_cast<Number*>(&units_[2 * problem.padded_column_count])) {
    const int columns = problem.padded_column_count;
    if (vendor::thread_index() < FitLayout::pose_size) {
      pose_[vendor::thread_index()] = reinterpret_cast<const double*>(&pose)[vendor::thread_index()];
    }
    for (int index = (problem.residual_column + 1) * shape.spacing + vendor::thread_index();
         index < columns * shape.spacing; index += gram_threads) {
      entries_[index] = Number{};
    }
    for (int index = vendor::thread_index(); scaled && index < columns; index += gram_threads) {
      units_[index] = binary_unit(problem.greatest_root_weight * column_size(problem, pose, index));
      units_[columns + index] = 1 / units_[index];
    }
  }

  [[nodiscard]] PS_FUNCTION Number* column(int index) const { return &entries_[index * shape.spacing]; }
  [[nodiscard]] PS_FUNCTION Number* root_multiplicities() const {
    return column(problem_.padded_column_count);
  }
  [[nodiscard]] PS_FUNCTION const Pose& pose() const { return *reinterpret_cast<const Pose*>(pose_); }
  [[nodiscard]] PS_FUNCTION void* waiting_room() const { return pose_ + FitLayout::pose_size; }
  [[nodiscard]] PS_FUNCTION double unit(int index) const { return scaled ? units_[index] : 1; }
  [[nodiscard]] PS_FUNCTION Number in_unit(int index, double value) const {
    return Number(scaled ? value * units_[problem_.padded_column_count + index] : value);
  }

  PS_FUNCTION void store_row_end(int row, const RowEnd<double>& end) const {
    PS_UNROLL
    for (int global = 0; global < global_count; ++global) {
      const int index = problem_.global_column[global];
      if (index >= 0) column(index)[row] = in_unit(index, end.by_global[global]);
    }
    column(problem_.residual_column)[row] = in_unit(problem_.residual_column, end.residual);
  }

 private:
  const ProblemView& problem_;
  double* pose_;
  double* units_;
  Number* entries_;
};

/// Fills Fit::curve_sums, tile by tile. Four neighbouring lanes share the rows of a column.
template <class Number, TileShape shape, Capacity capacity>
class CurveSummer {
 public:
  PS_FUNCTION CurveSummer(const ProblemView& problem, const Segment& segment)
      : problem_(problem), segment_(segment), curve_(problem.points.curve[segment.begin]) {
    look_up_curve();
  }

  PS_FUNCTION void add(const Tile<Number, shape>& tile, int first_point) {
    const int tile_end = lesser(first_point + shape.points, segment_.end);
    for (int point = first_point; point < tile_end;) {
      const int end = lesser(curve_end_, tile_end);
      if (relative_) {
        add_rows(tile, point - first_point, end - first_point);
        if (end == curve_end_ || end == segment_.end) flush(tile);
      }
      if (end == curve_end_ && end < segment_.end) {
        ++curve_;
        look_up_curve();
      }
      point = end;
    }
  }

 private:
  static constexpr int sharers = 4;
  static constexpr int rounds = divide_up(capacity.columns, gram_threads / sharers);

  PS_FUNCTION void look_up_curve() {
    curve_end_ = problem_.curves[curve_].end;
    relative_ = problem_.curves[curve_].relative;
  }

  /// Surplus threads repeat the last column, since every lane must take part in a shuffle.
  [[nodiscard]] PS_FUNCTION int column(int round) const {
    return lesser(own_column(round), problem_.padded_column_count - 1);
  }
  PS_FUNCTION static int own_column(int round) {
    return (round * gram_threads + vendor::thread_index()) / sharers;
  }

  PS_FUNCTION void add_rows(const Tile<Number, shape>& tile, int begin, int end) {
    PS_UNROLL_BY(4)
    for (int row = begin + vendor::thread_index() % sharers; row < end; row += sharers) {
      const Number root_multiplicity = tile.root_multiplicities()[row];
      const Number brightness = tile.column(0)[row];
      PS_UNROLL
      for (int round = 0; round < rounds; ++round) {
        const Number entry = tile.column(column(round))[row];
        plain_[round] = tidy(multiply_add(root_multiplicity, entry, plain_[round]));
        by_brightness_[round] = tidy(multiply_add(brightness, entry, by_brightness_[round]));
      }
    }
  }

  PS_FUNCTION void flush(const Tile<Number, shape>& tile) {
    double* sums = curve_sums(problem_, segment_.fit, curve_, segment_.index);
    PS_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const int index = column(round);
      const double plain = Wave::sum(static_cast<double>(plain_[round]), sharers);
      const double by_brightness = Wave::sum(static_cast<double>(by_brightness_[round]), sharers);
      if (vendor::thread_index() % sharers == 0 && index == own_column(round)) {
        sums[index] = plain * tile.unit(index);
        sums[problem_.padded_column_count + index] = by_brightness * tile.unit(index) * tile.unit(0);
      }
      plain_[round] = by_brightness_[round] = Number{};
    }
  }

  const ProblemView& problem_;
  const Segment& segment_;
  int curve_;
  int curve_end_ = 0;
  bool relative_ = false;
  Number plain_[rounds] = {};
  Number by_brightness_[rounds] = {};
};

}  // namespace period_search::gpu
