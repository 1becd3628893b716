#pragma once

#include "fit/team.hpp"

namespace period_search::gpu {

PS_FUNCTION int lane() {
  return static_cast<int>(static_cast<unsigned>(vendor::thread_index()) % vendor::wave_width);
}

/// For any value of a double's size. Every lane of the wave must take part.
template <class Value>
PS_FUNCTION Value shuffle(Value value, int lane) {
  return __builtin_bit_cast(Value, vendor::shuffle(__builtin_bit_cast(double, value), lane));
}

/// A block of one wave, as a Team. It holds one fit, so its lanes never diverge.
template <class Number>
struct WaveOf {
  using Entry = Number;
  using Real = Number;
  static constexpr int width = vendor::wave_width;
  static constexpr int members = width;
  static constexpr int loads_at_once = 12;
  using ForPanels = WaveOf;
  static constexpr int panel_columns = padding;

  PS_FUNCTION static int member() { return vendor::thread_index(); }
  PS_FUNCTION static void sync() { vendor::sync_wave(); }

  PS_FUNCTION static Number load(const Number* at, int count) { return at[lesser(member(), count - 1)]; }
  PS_FUNCTION static void store(Number* at, Number value, int count) {
    if (member() < count) at[member()] = value;
  }
  PS_FUNCTION static Number keep(Number value, int count) {
    return select(member() < count, value, Number{});
  }

  /// Over the lanes whose numbers differ only in the bits below `span`.
  PS_FUNCTION static Number sum(Number value, int span = width) {
    PS_UNROLL
    for (int distance = span / 2; distance > 0; distance /= 2) {
      value = value + shuffle(value, (member() % width) ^ distance);
    }
    return value;
  }
  PS_FUNCTION static Number sum_over_members(Number value) { return sum(value); }

  PS_FUNCTION static double greatest_over_members(double size) {
    float greatest = upper_half(size);
    PS_UNROLL
    for (int distance = width / 2; distance > 0; distance /= 2)
      greatest = fmaxf(greatest, vendor::shuffle(greatest, (member() % width) ^ distance));
    return with_upper_half(0, greatest);
  }
};

using Wave = WaveOf<double>;

}  // namespace period_search::gpu
