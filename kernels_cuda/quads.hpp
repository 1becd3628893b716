#pragma once

// How the tensor cores spread a block of 16 × 8 sums over a warp. A quad of neighbouring lanes holds two
// rows, eight apart, and each of its lanes two neighbouring columns of those.

#include "gpu/kernel_arguments.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

inline constexpr int quad_size = 4;
inline constexpr int quad_count = Wave::width / quad_size;

PS_FUNCTION int quad() { return lane() / quad_size; }
PS_FUNCTION int place_in_quad() { return lane() % quad_size; }

// A lane's four entries of a block of the Gram matrix.

PS_FUNCTION int row_in(const GramPlace& place, int entry) {
  return place.lower_row + (entry / 2 - 1) * padding + quad();
}
PS_FUNCTION int column_in(const GramPlace& place, int entry) {
  return place.column + 2 * place_in_quad() + entry % 2;
}
PS_FUNCTION bool is_stored(const GramPlace& place, int entry) {
  return place.lower_row + (entry / 2 - 1) * padding >= place.column;
}
PS_FUNCTION double* first_entry(const GramPlace& place, double* gram) {
  return gram + (place.corner + 2 * place_in_quad() * place.stride + quad());
}
PS_FUNCTION int offset_in(const GramPlace& place, int entry) {
  return entry % 2 * place.stride + (entry / 2 - 1) * padding;
}

}  // namespace period_search::gpu
