#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "amd_interpreter/formula.hpp"
#include "amd_interpreter/instruction_set.hpp"

namespace amd_interpreter {
namespace {

template <class T>
T tested(bool& scc, T result) {
  scc = result != 0;
  return result;
}

/// The low word of a sum or a difference. The condition code tells whether there is more.
template <class Narrow>
Narrow narrowed(bool& scc, i64 exact) {
  scc = exact != static_cast<Narrow>(exact);
  return static_cast<Narrow>(exact);
}

template <class T, class Formula>
Operation saving_exec(Formula /*formula*/) {
  return [](Wave& wave, const Instruction& instruction) {
    const T before = wave.scalar<T>(exec);
    wave.set_scalar(exec, tested<T>(wave.scc, Formula{}(wave.scalar<T>(instruction.operands[1]), before)));
    wave.set_scalar(instruction.operands[0], before);
  };
}

template <class T>
void add_scalar_logic(InstructionSet& set) {
  static constexpr u32 bits = 8 * sizeof(T);
  const std::string type = "_b" + std::to_string(bits);
  set.add("s_mov" + type, on_scalars([](bool&, T a) { return a; }));
  set.add("s_cselect" + type, on_scalars([](bool& scc, T a, T b) { return scc ? a : b; }));
  set.add("s_not" + type, on_scalars([](bool& scc, T a) { return tested(scc, ~a); }));
  set.add("s_and" + type, on_scalars([](bool& scc, T a, T b) { return tested(scc, a & b); }));
  set.add("s_or" + type, on_scalars([](bool& scc, T a, T b) { return tested(scc, a | b); }));
  set.add("s_nor" + type, on_scalars([](bool& scc, T a, T b) { return tested(scc, ~(a | b)); }));
  set.add("s_xor" + type, on_scalars([](bool& scc, T a, T b) { return tested(scc, a ^ b); }));
  set.add({"s_andn2" + type, "s_and_not1" + type},
          on_scalars([](bool& scc, T a, T b) { return tested(scc, a & ~b); }));
  set.add({"s_orn2" + type, "s_or_not1" + type},
          on_scalars([](bool& scc, T a, T b) { return tested(scc, a | ~b); }));
  set.add("s_lshl" + type, on_scalars([](bool& scc, T a, u32 b) { return tested(scc, a << b % bits); }));
  set.add("s_lshr" + type, on_scalars([](bool& scc, T a, u32 b) { return tested(scc, a >> b % bits); }));
  set.add("s_and_saveexec" + type, saving_exec<T>([](T a, T active) { return a & active; }));
  set.add("s_or_saveexec" + type, saving_exec<T>([](T a, T active) { return a | active; }));
  set.add({"s_andn2_saveexec" + type, "s_and_not1_saveexec" + type},
          saving_exec<T>([](T a, T active) { return a & ~active; }));
}

template <int shift>
void add_shifted_sum(InstructionSet& set) {
  set.add("s_lshl" + std::to_string(shift) + "_add_u32",
          on_scalars([](bool& scc, u32 a, u32 b) { return narrowed<u32>(scc, (i64{a} << shift) + b); }));
}

void add_scalar_sums(InstructionSet& set) {
  set.add({"s_add_i32", "s_add_co_i32"},
          on_scalars([](bool& scc, i32 a, i32 b) { return narrowed<i32>(scc, i64{a} + b); }));
  set.add({"s_sub_i32", "s_sub_co_i32"},
          on_scalars([](bool& scc, i32 a, i32 b) { return narrowed<i32>(scc, i64{a} - b); }));
  set.add("s_add_u32", on_scalars([](bool& scc, u32 a, u32 b) { return narrowed<u32>(scc, i64{a} + b); }));
  set.add("s_sub_u32", on_scalars([](bool& scc, u32 a, u32 b) { return narrowed<u32>(scc, i64{a} - b); }));
  set.add("s_addc_u32",
          on_scalars([](bool& scc, u32 a, u32 b) { return narrowed<u32>(scc, i64{a} + b + scc); }));
  set.add({"s_subb_u32", "s_sub_co_ci_u32"},
          on_scalars([](bool& scc, u32 a, u32 b) { return narrowed<u32>(scc, i64{a} - b - scc); }));
  set.add("s_add_nc_u64", on_scalars([](bool&, u64 a, u64 b) { return a + b; }));
  set.add("s_sub_nc_u64", on_scalars([](bool&, u64 a, u64 b) { return a - b; }));
  set.add("s_bfe_u32", on_scalars([](bool& scc, u32 a, u32 field) {
            return tested(scc, static_cast<u32>(a >> field % 32 & ((u64{1} << (field >> 16U) % 64) - 1)));
          }));
  set.add("s_sext_i32_i16", on_scalars([](bool&, u32 a) -> i32 { return static_cast<std::int16_t>(a); }));
  add_shifted_sum<1>(set);
  add_shifted_sum<2>(set);
  add_shifted_sum<3>(set);
  add_shifted_sum<4>(set);
}

/// Their constant has 16 bits and a sign, and the decoder has made the result their last source.
void add_short_constants(InstructionSet& set) {
  set.add("s_movk_i32", on_scalars([](bool&, u16 k) -> i32 { return static_cast<std::int16_t>(k); }));
  set.add({"s_addk_i32", "s_addk_co_i32"}, on_scalars([](bool& scc, u16 k, i32 a) {
            return narrowed<i32>(scc, i64{a} + static_cast<std::int16_t>(k));
          }));
  set.add("s_mulk_i32", on_scalars([](bool&, u16 k, u32 a) { return a * static_cast<std::int16_t>(k); }));
}

}  // namespace

void add_scalar_arithmetic(InstructionSet& set) {
  add_scalar_logic<u32>(set);
  add_scalar_logic<u64>(set);
  add_scalar_sums(set);
  add_short_constants(set);
  set.add("s_brev_b32", on_scalars([](bool&, u32 a) { return reversed_bits(a); }));
  set.add("s_ashr_i32", on_scalars([](bool& scc, i32 a, u32 b) { return tested(scc, a >> b % 32); }));
  set.add("s_abs_i32", on_scalars([](bool& scc, i32 a) { return tested<u32>(scc, std::abs(i64{a})); }));
  set.add("s_min_i32", on_scalars([](bool& scc, i32 a, i32 b) { return (scc = a < b) ? a : b; }));
  set.add("s_max_i32", on_scalars([](bool& scc, i32 a, i32 b) { return (scc = a > b) ? a : b; }));
  set.add("s_mul_i32", on_scalars([](bool&, u32 a, u32 b) { return a * b; }));
  set.add("s_mul_u64", on_scalars([](bool&, u64 a, u64 b) { return a * b; }));
  set.add("s_mul_hi_u32", on_scalars([](bool&, u32 a, u32 b) -> u32 { return u64{a} * b >> 32U; }));
  set.add("s_mul_hi_i32", on_scalars([](bool&, i32 a, i32 b) -> i32 { return i64{a} * b >> 32U; }));
  set.add("s_add_f32", on_scalars([](bool&, f32 a, f32 b) { return a + b; }));
  set.add("s_sub_f32", on_scalars([](bool&, f32 a, f32 b) { return a - b; }));
  set.add({"s_fmac_f32", "s_fmaak_f32"},
          on_scalars([](bool&, f32 a, f32 b, f32 c) { return std::fma(a, b, c); }));
  set.add("s_mul_f32", on_scalars([](bool&, f32 a, f32 b) { return a * b; }));
  set.add("s_cvt_f32_u32", on_scalars([](bool&, u32 a) { return static_cast<f32>(a); }));
  set.add("s_cvt_u32_f32", on_scalars([](bool&, f32 a) { return saturated(a); }));
}

}  // namespace amd_interpreter
