#pragma once

#include <array>
#include <numbers>

#include "model/parameters.hpp"

namespace period_search {

inline constexpr double radians_a_degree = std::numbers::pi / 180;

struct Pole {
  double longitude = 0;
  double latitude = 0;
};

inline constexpr std::array<Pole, start_pole_count> start_poles{
    {{0, 0}, {90, 0}, {180, 0}, {270, 0}, {60, 60}, {180, 60}, {300, 60}, {60, -60}, {180, -60}, {300, -60}}};

inline Spin start_spin(int pole, double rate) {
  return {.colatitude = (90 - start_poles.at(pole).latitude) * radians_a_degree,
          .longitude = start_poles.at(pole).longitude * radians_a_degree,
          .rotation_rate = rate};
}

}  // namespace period_search
