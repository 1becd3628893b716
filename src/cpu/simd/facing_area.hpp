#pragma once

// From AVX2 on, a pair's two areas come with one load, and the cosine's sign bit picks one of them. That
// beats a selection, and with AVX-512 a mask on the result is free. Highway has no name for the instruction.

#include "cpu/simd/lanes.hpp"
#include "fit/curve1.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2

PS_FUNCTION Lanes facing_area(const FacetAreas<double>& areas, int pair, Lanes cosine) {
  const auto both = simd::LoadDup128(Tag{}, areas.of[pair]);
  // The instruction looks at bit 1.
  const auto sides = simd::ShiftRight<62>(simd::BitCast(simd::RebindToUnsigned<Tag>{}, cosine.values()));
  Lanes area;
#if HWY_TARGET == HWY_AVX2
  area.raw = _mm256_permutevar_pd(both.raw, sides.raw);
#else
  area.raw = _mm512_permutevar_pd(both.raw, sides.raw);
#endif
  return area;
}

#endif

}  // namespace period_search::cpu::HWY_NAMESPACE
