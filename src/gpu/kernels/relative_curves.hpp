#pragma once

#include "fit/curve2.hpp"
#include "gpu/kernels/fixed_columns.hpp"

namespace period_search::gpu {

/// Prepares the quotient rule, tile by tile. A curve that lies within a tile has it applied to its rows on
/// the spot, which is what keeps hundreds of short curves cheap. A DeferredCurve gets its Fit::curve_sums.
///
/// Four neighbouring lanes share the rows of a column.
template <class Number, TileShape shape, Capacity capacity>
class RelativeCurves {
 public:
  PS_FUNCTION RelativeCurves(const ProblemView& problem, const Segment& segment)
      : problem_(problem), segment_(segment), place_(place_of(problem.points.curve[segment.begin])) {}

  /// On return the tile is ready for every thread to take its factors.
  PS_FUNCTION void treat(const Tile<Number, shape>& tile, int first_point) {
    if constexpr (Tile<Number, shape>::scaled) {
      // The rule cancels most of the Gram matrix, so the curves' sums must be as exact as its own.
      Place first_place = place_;
      if (walk<Work::rules>(first_place, tile, first_point)) vendor::sync_block();
      fix_columns(tile, segment_.end - first_point);
      walk<Work::sums>(place_, tile, first_point);
    } else if (walk<Work::both>(place_, tile, first_point)) {
      vendor::sync_block();
    }
  }

 private:
  static constexpr int sharers = 4;
  /// A lane's loads that are under way together.
  static constexpr int rows_at_once = 4;
  static constexpr int rounds = divide_up(capacity.columns, gram_threads / sharers);
  /// A curve's treatment is its deferred index, or one of these.
  static constexpr int on_the_spot = -1;
  static constexpr int calibrated = -2;

  enum class Work { rules, sums, both };

  struct Place {
    int curve;
    int curve_end;
    int treatment;
  };

  [[nodiscard]] PS_FUNCTION Place place_of(int index) const {
    const Curve& curve = problem_.curves[index];
    return {index, curve.end, curve.relative ? curve.deferred_index : calibrated};
  }

  /// Goes through the tile's parts of curves. Returns whether it has changed any rows.
  template <Work work>
  PS_FUNCTION bool walk(Place& place, const Tile<Number, shape>& tile, int first_point) {
    const int tile_end = lesser(first_point + shape.points, segment_.end);
    bool changed_rows = false;
    for (int point = first_point; point < tile_end;) {
      const int begin = point - first_point;
      point = lesser(place.curve_end, tile_end);
      const int treatment = place.treatment;
      const bool ends_part = point == place.curve_end || point == segment_.end;
      if (ends_part && point < segment_.end) place = place_of(place.curve + 1);
      if (work != Work::sums && treatment == on_the_spot) {
        apply_rule(tile, begin, point - first_point);
        changed_rows = true;
      } else if (work != Work::rules && treatment >= 0) {
        add_rows(tile, begin, point - first_point);
        if (ends_part) store_sums(tile, treatment);
      }
    }
    return changed_rows;
  }

  PS_FUNCTION static int first_row(int begin) { return begin + vendor::thread_index() % sharers; }
  PS_FUNCTION static int own_column(int round) {
    return (round * gram_threads + vendor::thread_index()) / sharers;
  }
  /// Surplus threads go along on a column that nobody changes, since every lane must take part in a shuffle.
  [[nodiscard]] PS_FUNCTION int column(int round) const {
    return lesser(own_column(round), problem_.padded_column_count - 1);
  }
  PS_FUNCTION static double shared_sum(Number share) {
    return Wave::sum(static_cast<double>(share), sharers);
  }

  /// Each row J becomes J - y·ΣJ/Σy.
  PS_FUNCTION void apply_rule(const Tile<Number, shape>& tile, int begin, int end) const {
    Number brightness{};
    Number sums[rounds] = {};
    PS_UNROLL_BY(1)
    for (int first = first_row(begin); first < end; first += rows_at_once * sharers) {
      PS_UNROLL
      for (int step = 0; step < rows_at_once; ++step) {
        const int row = first + step * sharers < end ? first + step * sharers : first;
        const Number root_multiplicity =
            select(first + step * sharers < end, tile.root_multiplicities()[row], Number{});
        brightness = multiply_add(root_multiplicity, tile.brightnesses()[row], brightness);
        PS_UNROLL
        for (int round = 0; round < rounds; ++round) {
          sums[round] = multiply_add(root_multiplicity, tile.column(column(round))[row], sums[round]);
        }
      }
    }
    const double inverse_brightness = reciprocal(shared_sum(brightness));
    Number means[rounds];
    PS_UNROLL
    for (int round = 0; round < rounds; ++round)
      means[round] = Number(shared_sum(sums[round]) * inverse_brightness);

    PS_UNROLL_BY(1)
    for (int first = first_row(begin); first < end; first += rows_at_once * sharers)
      subtract_means(tile, means, first, end);
  }

  PS_FUNCTION void subtract_means(const Tile<Number, shape>& tile, const Number (&means)[rounds], int first,
                                  int end) const {
    Number entries[rows_at_once][rounds];
    PS_UNROLL
    for (int step = 0; step < rows_at_once; ++step) {
      const int row = first + step * sharers < end ? first + step * sharers : first;
      PS_UNROLL
      for (int round = 0; round < rounds; ++round) {
        entries[step][round] = renormalised(
            multiply_add(-tile.brightnesses()[row], means[round], tile.column(column(round))[row]));
      }
    }
    PS_UNROLL
    for (int step = 0; step < rows_at_once; ++step) {
      PS_UNROLL
      for (int round = 0; round < rounds; ++round) {
        if (first + step * sharers < end && own_column(round) < problem_.residual_column) {
          tile.column(own_column(round))[first + step * sharers] = entries[step][round];
        }
      }
    }
  }

  struct Sums {
    SumOf<Number> plain[rounds] = {};
    SumOf<Number> by_brightness[rounds] = {};
  };

  PS_FUNCTION void add_rows(const Tile<Number, shape>& tile, int begin, int end) {
    Sums sums;
    if (end - begin == shape.points) {
      // The usual case, in which all the loads can be under way at once.
      PS_UNROLL
      for (int row = 0; row < shape.points; row += sharers) add_row(sums, tile, first_row(row));
    } else {
      PS_UNROLL_BY(1)
      for (int row = first_row(begin); row < end; row += sharers) add_row(sums, tile, row);
    }
    PS_UNROLL
    for (int round = 0; round < rounds; ++round) {
      plain_[round] += value_of(sums.plain[round], tile, column(round), tile.column_count());
      by_brightness_[round] += value_of(sums.by_brightness[round], tile, column(round), 0);
    }
  }

  PS_FUNCTION void add_row(Sums& sums, const Tile<Number, shape>& tile, int row) const {
    const auto root_multiplicity = factor_at(tile, tile.column_count(), row);
    const auto brightness = factor_at(tile, 0, row);
    PS_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const auto entry = factor_at(tile, column(round), row);
      sums.plain[round] = multiply_add(root_multiplicity, entry, sums.plain[round]);
      sums.by_brightness[round] = multiply_add(brightness, entry, sums.by_brightness[round]);
    }
  }

  PS_FUNCTION void store_sums(const Tile<Number, shape>& tile, int deferred_index) {
    double* sums = curve_sums(problem_, segment_.fit, deferred_index, segment_.index);
    PS_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const int index = column(round);
      const double plain = Wave::sum(plain_[round], sharers);
      const double by_brightness = Wave::sum(by_brightness_[round], sharers);
      if (first_row(0) == 0 && index == own_column(round)) {
        sums[index] = plain * tile.unit(index);
        sums[problem_.padded_column_count + index] = by_brightness * tile.unit(index) * tile.unit(0);
      }
      plain_[round] = by_brightness_[round] = 0;
    }
  }

  const ProblemView& problem_;
  const Segment& segment_;
  Place place_;
  double plain_[rounds] = {};
  double by_brightness_[rounds] = {};
};

}  // namespace period_search::gpu
