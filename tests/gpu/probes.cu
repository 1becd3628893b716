// Kernels whose machine code is known in advance, compiled by the same commands as the product's.

#ifdef __HIP__
#include "kernels_hip/vocabulary.hpp"
#else
#include "kernels_cuda/vocabulary.hpp"
#endif

#include "fit/paired.hpp"

namespace period_search {

/// The product of two pairs has three fused operations. Contraction would make the last line a fourth.
PS_KERNEL(64, 1) void paired_product_and_sum(Paired* values) {
  Paired* own = &values[3 * vendor::thread_index()];
  own[0] = own[0] * own[1];
  own[2].low += own[2].high * own[1].high;
}

#ifdef PS_VARIANT_FP64
/// It has more sums than a block of this size has registers for.
PS_KERNEL(1024, 1) void spilling_loop(double* values, int steps) {
  constexpr int count = 80;
  double sums[count] = {};
  PS_UNROLL_BY(1)
  for (int step = 0; step < steps; ++step) {
    const double value = values[step + vendor::thread_index()];
    PS_UNROLL
    for (int index = 0; index < count; ++index) sums[index] = fma(sums[index], value, index + 1.0);
  }
  PS_UNROLL
  for (int index = 0; index < count; ++index) values[count * vendor::thread_index() + index] = sums[index];
}
#endif

}  // namespace period_search
