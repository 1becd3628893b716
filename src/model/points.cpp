#include "model/points.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

#include "formats/errors.hpp"

namespace period_search {
namespace {

struct DistinctPoint {
  const Observation* row = nullptr;
  int multiplicity = 0;
};

struct DistinctCurve {
  const Lightcurve* source = nullptr;
  std::vector<DistinctPoint> points;
  std::vector<int> points_of_rows;
};

/// A wave takes curves one after the other. Where there are many, the short ones go to a lane each instead.
std::size_t least_long_curve(const std::vector<DistinctCurve>& curves) {
  std::size_t points = 0;
  for (const DistinctCurve& curve : curves) points += curve.points.size();
  return curves.size() > 16 ? std::max<std::size_t>(64, points / 128) : 0;
}

Vector<double> direction(const std::array<double, 3>& position) {
  const auto [x, y, z] = position;
  const double length = std::sqrt(x * x + y * y + z * z);
  return {x / length, y / length, z / length};
}

double epoch(const Workunit& workunit) {
  if (workunit.settings.epoch > 0) return workunit.settings.epoch;
  double earliest = std::numeric_limits<double>::infinity();
  for (const Lightcurve& curve : workunit.curves) {
    earliest = std::min(earliest, std::ranges::min(curve.points, {}, &Observation::julian_date).julian_date);
  }
  return std::trunc(earliest);
}

DistinctCurve merge_repeats(const Lightcurve& curve) {
  std::vector<const Observation*> rows;
  rows.reserve(curve.points.size());
  for (const Observation& row : curve.points) rows.push_back(&row);
  std::ranges::sort(rows, {}, [](const Observation* row) {
    return std::tie(row->julian_date, row->brightness, row->sun, row->earth);
  });
  DistinctCurve merged{.source = &curve, .points = {}, .points_of_rows = std::vector<int>(rows.size())};
  for (const Observation* row : rows) {
    if (merged.points.empty() || *merged.points.back().row != *row) merged.points.push_back({row, 0});
    ++merged.points.back().multiplicity;
    merged.points_of_rows[row - curve.points.data()] = static_cast<int>(merged.points.size()) - 1;
  }
  return merged;
}

void append(Vector<std::vector<double>>& arrays, const Vector<double>& vector) {
  arrays.x.push_back(vector.x);
  arrays.y.push_back(vector.y);
  arrays.z.push_back(vector.z);
}

/// The point joins the last curve in the tables.
void append(PointTables& tables, const DistinctPoint& point, double epoch, double curve_root_weight) {
  const double root_multiplicity = std::sqrt(point.multiplicity);
  tables.time.push_back(point.row->julian_date - epoch);
  append(tables.earth, direction(point.row->earth));
  append(tables.sun, direction(point.row->sun));
  tables.phase_angle.push_back(phase_angle(*point.row));
  tables.multiplicity.push_back(point.multiplicity);
  tables.root_multiplicity.push_back(root_multiplicity);
  tables.root_weight.push_back(root_multiplicity * curve_root_weight);
  tables.observed.push_back(tables.root_weight.back() * point.row->brightness);
  tables.curve.push_back(static_cast<int>(tables.curves.size()) - 1);
}

}  // namespace

double phase_angle(const Observation& point) {
  const Vector<double> earth = direction(point.earth);
  const Vector<double> sun = direction(point.sun);
  return std::acos(std::clamp(earth.x * sun.x + earth.y * sun.y + earth.z * sun.z, -1.0, 1.0));
}

double mean_brightness(const Lightcurve& curve) {
  double sum = 0;
  for (const Observation& point : curve.points) sum += point.brightness;
  return sum / static_cast<double>(curve.points.size());
}

PointTables tabulate_points(const Workunit& workunit) {
  std::vector<DistinctCurve> curves;
  for (const Lightcurve& curve : workunit.curves) {
    if (curve.weight != 0) curves.push_back(merge_repeats(curve));
  }
  if (curves.empty()) throw InputError("every lightcurve has the weight 0");
  const std::size_t least_long = least_long_curve(curves);
  const auto size_of = [](const DistinctCurve& curve) { return curve.points.size(); };
  std::ranges::stable_sort(curves, std::greater{}, size_of);

  PointTables tables;
  tables.long_curve_count = static_cast<int>(
      std::ranges::count_if(curves, [&](std::size_t size) { return size >= least_long; }, size_of));
  const double start = epoch(workunit);
  tables.points_of_rows.resize(workunit.curves.size());
  for (auto& [source, points, points_of_rows] : curves) {
    const double mean = mean_brightness(*source);
    const auto begin = static_cast<int>(tables.time.size());
    tables.curves.push_back({.begin = begin,
                             .end = begin + static_cast<int>(points.size()),
                             .observed_sum = mean * static_cast<double>(source->points.size()),
                             .inverse_mean = 1 / mean,
                             .relative = !source->calibrated});
    for (const DistinctPoint& point : points) append(tables, point, start, std::sqrt(source->weight) / mean);
    for (int& point : points_of_rows) point += begin;
    tables.points_of_rows[source - workunit.curves.data()] = std::move(points_of_rows);
  }

  // The padding repeats a real point, so that it is finite wherever the real ones are.
  const DistinctPoint weightless{.row = curves.back().points.back().row, .multiplicity = 0};
  const int padded_count = round_up(tables.curves.back().end + padding, largest_tile);
  while (std::ssize(tables.time) < padded_count) append(tables, weightless, start, 0);
  return tables;
}

}  // namespace period_search
