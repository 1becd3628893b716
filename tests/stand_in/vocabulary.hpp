#pragma once

// The vendors' vocabulary for kernels that run on the CPU, with a fibre for each lane.

#include <math.h>  // NOLINT(modernize-deprecated-headers): the kernels call these functions unqualified.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "stand_in/lanes.hpp"

#define PS_FUNCTION inline
#define PS_KERNEL(threads, blocks) extern "C" __attribute__((visibility("default")))

namespace period_search::vendor {

inline constexpr int wave_width = STAND_IN_WAVE_WIDTH;
inline bool has_scalar_loads() { return !stand_in::running.nvidia; }

inline int thread_index() { return stand_in::running.thread; }
inline int block_index() { return stand_in::running.block; }
inline void sync_block() { stand_in::meet(stand_in::Meeting::block); }
inline void sync_wave() { stand_in::meet(stand_in::Meeting::wave); }
inline void keep_order() {}
inline void* shared_memory() { return stand_in::running.shared_memory; }

template <class Entry>
const Entry* unchanging(const Entry* table) {
  return table;
}

inline bool copies_in_background(const void* /*to*/) { return stand_in::running.nvidia; }
template <class Piece>
void start_copy(Piece* to, const Piece* from) {
  *to = *from;
}
inline void await_copies() {}

inline double shuffle(double value, int lane) {
  return stand_in::exchange({value, 0, 0})[lane & (wave_width - 1)][0];
}
inline float shuffle(float value, int lane) { return static_cast<float>(shuffle(double{value}, lane)); }
inline int uniform(int value) { return value; }
inline bool in_all_lanes(bool holds) {
  const stand_in::Offer* offers = stand_in::exchange({holds ? 1.0 : 0.0, 0, 0});
  return std::all_of(offers, offers + wave_width, [](const stand_in::Offer& offer) { return offer[0] != 0; });
}

/// PTX's mma.sync.aligned.m16n8k4.row.col.f64.
inline void multiply_add_16x8x4(double (&sums)[4], double upper, double lower, double right) {
  const stand_in::Offer* offers = stand_in::exchange({upper, lower, right});
  const int row = thread_index() % wave_width / 4;
  const int first_column = thread_index() % 4 * 2;
  for (int entry = 0; entry < 4; ++entry) {
    const int column = first_column + entry % 2;
    for (int k = 0; k < 4; ++k) {
      sums[entry] = fma(offers[4 * row + k][entry / 2], offers[4 * column + k][2], sums[entry]);
    }
  }
}

template <int Steps>
void multiply_add_16x8(double (&sums)[4], const double (&upper)[Steps], const double (&lower)[Steps],
                       const double* right) {
  for (int step = 0; step < Steps; ++step) multiply_add_16x8x4(sums, upper[step], lower[step], right[step]);
}

inline void multiply_add_8x8x4(double (&sums)[2], double left, double right) {
  double both[] = {sums[0], sums[1], 0, 0};
  multiply_add_16x8x4(both, left, 0, right);
  sums[0] = both[0];
  sums[1] = both[1];
}

inline unsigned choose_bytes(unsigned first, unsigned second, unsigned choice) {
  const auto bytes = std::bit_cast<std::array<std::uint8_t, 8>>(std::array{first, second});
  return std::bit_cast<unsigned>(std::array{bytes[choice & 7U], bytes[choice >> 4U & 7U],
                                            bytes[choice >> 8U & 7U], bytes[choice >> 12U & 7U]});
}

/// PTX's ldmatrix.sync.aligned.m8n8.b16.
template <std::size_t Count>
void fetch_operand(unsigned (&words)[Count], const void* bytes) {
  const stand_in::Offer* offers = stand_in::exchange({std::bit_cast<double>(bytes), 0, 0});
  const std::size_t lane = thread_index() % wave_width;
  for (std::size_t word = 0; word < Count; ++word)
    words[word] = std::bit_cast<const unsigned*>(offers[8 * word + lane / 4][0])[lane % 4];
}

/// PTX's mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32.
inline void multiply_add_16x8x32(int (&sums)[4], const unsigned (&left)[4], const unsigned (&right)[2]) {
  using Bytes = std::array<std::array<std::int8_t, 4>, 6>;
  const stand_in::Offer* offers = stand_in::exchange(
      std::bit_cast<stand_in::Offer>(std::array{left[0], left[1], left[2], left[3], right[0], right[1]}));
  const int row = thread_index() % wave_width / 4;
  const int first_column = thread_index() % 4 * 2;
  for (int entry = 0; entry < 4; ++entry) {
    for (int place = 0; place < 4; ++place) {
      const auto of_row = std::bit_cast<Bytes>(offers[4 * row + place]);
      const auto of_column = std::bit_cast<Bytes>(offers[4 * (first_column + entry % 2) + place]);
      for (int k = 0; k < 8; ++k) {
        sums[entry] += of_row[entry / 2 + 2 * (k / 4)][k % 4] * of_column[4 + k / 4][k % 4];
      }
    }
  }
}

/// No better than the hardware's: 20 bits, and a subnormal number counts as 0.
inline double rough_reciprocal(double value) {
  if (stand_in::running.faulty) return std::numeric_limits<double>::quiet_NaN();
  if (fabs(value) < std::numeric_limits<double>::min()) value = copysign(0.0, value);
  constexpr std::uint64_t upper_word = 0xffffffff00000000;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(1 / value) & upper_word);
}

/// Up to one unit wrong in the last place.
inline float rough_reciprocal(float value) {
  if (stand_in::running.faulty) return std::numeric_limits<float>::quiet_NaN();
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(1 / value) & ~1U);
}

/// Up to two units wrong in the last place.
inline float rough_inverse_root(float value) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(stand_in::running.root_factor / sqrtf(value)) &
                              ~1U);
}

inline int nearest_integer(float value) { return static_cast<int>(lrintf(value)); }

}  // namespace period_search::vendor
