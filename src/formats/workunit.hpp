#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace period_search {

/// Input beyond these is refused before anything is allocated for it.
namespace limits {
inline constexpr int points = 1'000'000;
inline constexpr int curves = 10'000;
inline constexpr int degree = 10;
inline constexpr int mesh_rows = 12;
inline constexpr int iterations = 10'000;
inline constexpr int lines = 20'000'000;
inline constexpr std::size_t file_bytes = std::size_t{256} << 20U;
}  // namespace limits

struct Observation {
  double julian_date = 0;
  double brightness = 0;
  std::array<double, 3> sun{};  ///< Ecliptic, seen from the asteroid, in AU.
  std::array<double, 3> earth{};

  bool operator==(const Observation&) const = default;
};

struct Lightcurve {
  std::vector<Observation> points;
  bool calibrated = false;
  double weight = 1;

  bool operator==(const Lightcurve&) const = default;
};

/// A model parameter's first value, and whether the fit may change it.
struct StartValue {
  double value = 0;
  bool free = false;

  bool operator==(const StartValue&) const = default;
};

/// A workunit's first 14 lines. The defaults are the production settings.
struct Settings {
  double first_period = 0;  ///< Hours.
  double step_factor = 0.5;
  double last_period = 0;
  bool period_free = true;
  double epoch = 0;           ///< 0 or less: the whole part of the earliest Julian date.
  double angle_at_epoch = 0;  ///< Degrees.
  double first_convexity_weight = 0.1;
  int degree = 6;
  int order = 6;
  int mesh_rows = 6;
  StartValue opposition_amplitude{0.5, true};  ///< a
  StartValue opposition_width{0.1, true};      ///< d
  StartValue phase_slope{-0.5, true};          ///< k
  StartValue lambert{0.1, false};              ///< c
  double stop_condition = 50;
  int least_iterations = 10;
  double damping_factor = 5;
  double first_damping = 0.1;

  bool operator==(const Settings&) const = default;
};

struct Workunit {
  Settings settings;
  std::vector<Lightcurve> curves;

  bool operator==(const Workunit&) const = default;
};

}  // namespace period_search
