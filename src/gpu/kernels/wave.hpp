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

/// Copies an even number of doubles to shared memory, with all the threads of a block. They must then await
/// their copies and synchronise.
template <int Threads>
PS_FUNCTION void start_fetching(void* to, const void* from, int count) {
  using Piece = Run<double, 2>;
  PS_UNROLL_BY(4)
  for (int index = vendor::thread_index(); index < count / 2; index += Threads)
    vendor::start_copy(static_cast<Piece*>(to) + index, static_cast<const Piece*>(from) + index);
}

/// Where there are few rows, two or four threads share each. This many doublings leave the fewest idle.
PS_FUNCTION int doublings_to_share(int rows, int threads) {
  return 4 * rows <= threads ? 2 : 2 * rows <= threads ? 1 : 0;
}

/// A wave as a Team. It holds one fit, so its lanes never diverge.
struct Wave {
  using Entry = double;
  using Real = double;
  static constexpr int width = vendor::wave_width;
  static constexpr int members = width;
  static constexpr int loads_at_once = 12;
  using ForPanels = Wave;
  static constexpr int panel_columns = padding;

  PS_FUNCTION static int member() { return lane(); }
  PS_FUNCTION static void sync() { vendor::sync_wave(); }

  PS_FUNCTION static double load(const double* at, int count) { return at[lesser(member(), count - 1)]; }
  PS_FUNCTION static void store(double* at, double value, int count) {
    if (member() < count) at[member()] = value;
  }
  PS_FUNCTION static double keep(double value, int count) { return select(member() < count, value, 0); }

  PS_FUNCTION static bool try_to_fetch(double* to, const double* from, int count) {
    if (!vendor::copies_in_background(to)) return false;
    start_fetching<width>(to, from, count);
    vendor::await_copies();
    sync();
    return true;
  }

  /// Over the lanes whose numbers differ only in the bits below `span`.
  PS_FUNCTION static double sum(double value, int span = width) {
    PS_UNROLL
    for (int distance = span / 2; distance > 0; distance /= 2) {
      value = value + shuffle(value, member() ^ distance);
    }
    return value;
  }
  PS_FUNCTION static double sum_over_members(double value) { return sum(value); }

  PS_FUNCTION static float greatest(float value) {
    PS_UNROLL
    for (int distance = width / 2; distance > 0; distance /= 2)
      value = fmaxf(value, vendor::shuffle(value, member() ^ distance));
    return value;
  }
  PS_FUNCTION static double greatest_over_members(double size) {
    return with_upper_half(0, greatest(upper_half(size)));
  }
};

}  // namespace period_search::gpu
