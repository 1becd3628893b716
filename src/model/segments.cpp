#include "model/segments.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "model/points.hpp"

namespace period_search {
namespace {

/// A shorter curve gains less by estimates than its matrix costs. Estimates also cost a pass over all the
/// points, so most of those must gain.
int count_separate_curves(std::span<const Curve> curves) {
  const int points = curves.back().end;
  const int least = std::max(192, points / 32);
  const auto count =
      std::ranges::count_if(curves, [&](const Curve& curve) { return curve.end - curve.begin >= least; });
  return count > 0 && 2 * curves[count - 1].end >= points ? static_cast<int>(count) : 0;
}

/// Without separate curves, one block must find every curve's scale while it holds the first round of rows.
int count_spared_points(std::span<const Curve> curves, int separate_count) {
  if (separate_count > 0) return curves[separate_count - 1].end;
  const int points = curves.back().end;
  return points <= 4 * largest_tile && curves.size() <= 16 ? std::min(points, largest_tile) : 0;
}

/// Short segments keep a launch short and a GPU evenly loaded, but each costs a matrix in memory.
void cut_evenly(std::vector<int>& starts, int end, int point_count) {
  const int points = end - starts.back();
  if (points == 0) return;
  const int most = std::clamp(point_count / 32, 1024, longest_segment);
  const int size = round_up(divide_up(points, divide_up(points, most)), largest_tile);
  while (starts.back() < end) starts.push_back(std::min(starts.back() + size, end));
}

/// A `tile_size` of 0 defers every relative curve.
void defer_curves(Segments& segments, int tile_size) {
  const auto segment_of = [&](int point) {
    return static_cast<int>(std::ranges::upper_bound(segments.starts, point) - segments.starts.begin()) - 1;
  };
  for (Curve& curve : segments.curves) {
    const DeferredCurve place{segment_of(curve.begin), segment_of(curve.end - 1)};
    const int start = segments.starts[place.first_segment];
    const bool within_tile =
        tile_size > 0 && (curve.begin - start) / tile_size == (curve.end - 1 - start) / tile_size;
    if (!curve.relative || within_tile) continue;
    curve.deferred_index = static_cast<int>(segments.deferred.size());
    segments.deferred.push_back(place);
  }
}

}  // namespace

Segments one_segment(std::vector<Curve> curves) {
  Segments segments{.starts = {0, curves.back().end}, .curves = std::move(curves), .deferred = {}};
  defer_curves(segments, 0);
  return segments;
}

Segments cut_into_segments(std::vector<Curve> curves, int tile_size, Estimates estimates) {
  const int point_count = curves.back().end;
  const int separate = estimates != Estimates::none ? count_separate_curves(curves) : 0;
  Segments segments{
      .starts = {0}, .curves = std::move(curves), .deferred = {}, .separate_curve_count = separate};
  if (separate > 0 || estimates == Estimates::also_small_tasks)
    segments.spared_point_count = count_spared_points(segments.curves, separate);
  for (const Curve& curve : std::span(segments.curves).first(separate))
    cut_evenly(segments.starts, curve.end, point_count);
  cut_evenly(segments.starts, point_count, point_count);
  defer_curves(segments, tile_size);
  return segments;
}

}  // namespace period_search
