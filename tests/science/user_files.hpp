#pragma once

#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "formats/lightcurve_text.hpp"
#include "formats/scratch.hpp"

/// Lightcurves of a simulated asteroid with the period 7.316 h and the pole (65, 35), and the ways in which
/// people get them wrong. `clean` has 200 sparse points with 2% noise, `poor` 62 with 8%, and `one_night` 160
/// in 4.6 h.
namespace period_search::user_files {

using Curves = std::vector<Lightcurve>;

inline std::filesystem::path path_of(const std::string& name) {
  return std::filesystem::path(PROJECT_ROOT) / "tests/science/lightcurves" / (name + ".txt");
}

inline std::string text_of(const std::string& name) { return read_file(path_of(name)); }

inline Curves curves_of(const std::string& name) {
  const std::string text = text_of(name);
  TextReader reader(text, name);
  return read_lightcurves(reader);
}

inline Curves changed(Curves curves, const std::function<void(Observation&)>& change) {
  for (Lightcurve& curve : curves) {
    for (Observation& point : curve.points) change(point);
  }
  return curves;
}

inline void to_magnitude(Observation& point) { point.brightness = 15 - 2.5 * std::log10(point.brightness); }

inline Curves weighted(Curves curves, double factor) {
  for (Lightcurve& curve : curves) curve.weight *= factor;
  return curves;
}

/// Each copy comes `days` after the last.
inline Curves repeated(Curves curves, int times, double days = 0) {
  for (Lightcurve& curve : curves) {
    std::vector<Observation> rows;
    for (Observation point : curve.points) {
      for (int copy = 0; copy < times; ++copy, point.julian_date += days) rows.push_back(point);
    }
    curve.points = rows;
  }
  return curves;
}

inline Curves with_curve_of_weight(Curves curves, double weight) {
  curves.push_back(
      changed(curves_of("clean"), [](Observation& point) { point.julian_date += 30.3; }).front());
  curves.back().weight = weight;
  return curves;
}

}  // namespace period_search::user_files
