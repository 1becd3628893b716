#pragma once

namespace period_search {

/// A fit's parameters are the shape coefficients g, followed by these in this order.
enum Global : int {
  pole_colatitude,       ///< θ, radians
  pole_longitude,        ///< λ, radians
  rotation_rate,         ///< ω, radians a day
  opposition_amplitude,  ///< a
  opposition_width,      ///< d
  phase_slope,           ///< k
  log_lambert,           ///< ln c
  global_count
};

/// The parameters in which the fits of a search start differently.
struct Spin {
  double colatitude = 0;
  double longitude = 0;
  double rotation_rate = 0;
};

inline constexpr int start_pole_count = 10;

}  // namespace period_search
