#pragma once

namespace period_search::gpu {

/// The builds of the one kernel source.
enum class Variant { tensor, fp64, paired, sliced };

#if defined(PS_VARIANT_TENSOR)
inline constexpr Variant compiled_variant = Variant::tensor;
#elif defined(PS_VARIANT_FP64)
inline constexpr Variant compiled_variant = Variant::fp64;
#elif defined(PS_VARIANT_PAIRED)
inline constexpr Variant compiled_variant = Variant::paired;
#elif defined(PS_VARIANT_SLICED)
inline constexpr Variant compiled_variant = Variant::sliced;
#endif

[[nodiscard]] constexpr bool uses_float_pairs(Variant variant) {
  return variant == Variant::paired || variant == Variant::sliced;
}

/// Whether its Gram kernel can weigh a first round of rows, as gpu/kernels/first_round.hpp describes.
[[nodiscard]] constexpr bool screens_small_tasks(Variant variant, bool compact) {
  return uses_float_pairs(variant) && compact;
}

}  // namespace period_search::gpu
