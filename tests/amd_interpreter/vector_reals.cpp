#include <algorithm>
#include <cmath>

#include "amd_interpreter/formula.hpp"
#include "amd_interpreter/instruction_set.hpp"

namespace amd_interpreter {
namespace {

/// The hardware's reciprocals of doubles are no better than a float's 23 bits.
f64 roughened(f64 value) {
  constexpr u64 kept_bits = ~u64{0} << (52 - 23);
  return std::isnormal(value) ? std::bit_cast<f64>(std::bit_cast<u64>(value) & kept_bits) : value;
}

f32 flushed(f32 value) { return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value; }

i32 saturated_signed(f64 value) {
  return std::isnan(value) ? 0 : static_cast<i32>(std::clamp(value, -0x1p31, 0x1p31 - 1));
}

/// One source of a packed instruction, as it goes into the low and the high result.
Lanes<std::array<f32, 2>> packed_source(const Wave& wave, const Instruction& instruction, int source) {
  const Operand& operand = instruction.operands[1 + source];
  const bool in_registers = operand.kind == Operand::Kind::vector || operand.kind == Operand::Kind::scalar;
  const Operand constant{.kind = Operand::Kind::literal,
                         .integer = in_registers ? 0 : wave.scalar<u32>(operand)};
  const auto pairs = wave.lanes<u64>(in_registers ? operand : constant);
  const auto word = [source](u64 pair, int selections, int negations) {
    const auto bits = static_cast<u32>(pair >> 32 * (selections >> source & 1));
    return std::bit_cast<f32>(bits ^ static_cast<u32>(negations >> source & 1) << 31U);
  };
  const Modifiers modifiers = instruction.modifiers;
  Lanes<std::array<f32, 2>> words;
  wave.for_each_lane([&](int lane) {
    words[lane] = {word(pairs[lane], modifiers.op_sel, modifiers.neg_lo),
                   word(pairs[lane], modifiers.op_sel_hi, modifiers.neg_hi)};
  });
  return words;
}

/// A formula of two floats at once. A source that is not there reads as 0.
template <class Formula>
Operation on_pairs(Formula /*formula*/) {
  return [](Wave& wave, const Instruction& instruction) {
    const auto a = packed_source(wave, instruction, 0);
    const auto b = packed_source(wave, instruction, 1);
    const auto c = packed_source(wave, instruction, 2);
    Lanes<std::array<f32, 2>> results;
    wave.for_each_lane([&](int lane) {
      for (const int half : {0, 1})
        results[lane][half] = Formula{}(a[lane][half], b[lane][half], c[lane][half]);
    });
    wave.set_lanes(instruction.operands[0], results);
  };
}

/// Each source gives one word, which `op_sel` chooses.
void move_pair(Wave& wave, const Instruction& instruction) {
  auto results = packed_source(wave, instruction, 0);
  const auto second = packed_source(wave, instruction, 1);
  wave.for_each_lane([&](int lane) { results[lane][1] = second[lane][0]; });
  wave.set_lanes(instruction.operands[0], results);
}

template <class T>
void add_real_arithmetic(InstructionSet& set, const std::string& type) {
  set.add("v_add_" + type, on_lanes([](T a, T b) { return a + b; }));
  set.add("v_sub_" + type, on_lanes([](T a, T b) { return a - b; }));
  set.add("v_subrev_" + type, on_lanes([](T a, T b) { return b - a; }));
  set.add("v_mul_" + type, on_lanes([](T a, T b) { return a * b; }));
  set.add({"v_fma_" + type, "v_fmac_" + type}, on_lanes([](T a, T b, T c) { return std::fma(a, b, c); }));
  set.add({"v_max_" + type, "v_max_num_" + type},
          on_lanes([](T a, T b) { return a > b || std::isnan(b) ? a : b; }));
  set.add({"v_max3_" + type, "v_max3_num_" + type},
          on_lanes([](T a, T b, T c) { return std::fmax(std::fmax(a, b), c); }));
  set.add({"v_min_" + type, "v_min_num_" + type},
          on_lanes([](T a, T b) { return a < b || std::isnan(b) ? a : b; }));
}

void add_conversions(InstructionSet& set) {
  set.add("v_cvt_f32_f64", on_lanes([](f64 a) { return static_cast<f32>(a); }));
  set.add("v_cvt_f32_u32", on_lanes([](u32 a) { return static_cast<f32>(a); }));
  set.add("v_cvt_f32_i32", on_lanes([](i32 a) { return static_cast<f32>(a); }));
  set.add("v_cvt_f64_f32", on_lanes([](f32 a) -> f64 { return a; }));
  set.add("v_cvt_f64_u32", on_lanes([](u32 a) -> f64 { return a; }));
  set.add("v_cvt_f64_i32", on_lanes([](i32 a) -> f64 { return a; }));
  set.add("v_cvt_u32_f32", on_lanes([](f32 a) { return saturated(a); }));
  set.add("v_cvt_i32_f32", on_lanes([](f32 a) { return saturated_signed(a); }));
  set.add("v_cvt_i32_f64", on_lanes([](f64 a) { return saturated_signed(a); }));
  set.add("v_rndne_f32", on_lanes([](f32 a) { return std::nearbyint(a); }));
  set.add("v_rndne_f64", on_lanes([](f64 a) { return std::nearbyint(a); }));
  set.add("v_ldexp_f64", on_lanes([](f64 a, i32 exponent) { return std::ldexp(a, exponent); }));
}

/// The scaling of extreme operands is left out: the fix-up divides afresh where it would matter.
void add_division(InstructionSet& set) {
  set.add("v_rcp_f64", on_lanes([](f64 a) { return roughened(1 / a); }));
  set.add("v_rsq_f64", on_lanes([](f64 a) { return roughened(1 / std::sqrt(a)); }));
  set.add({"v_rcp_f32", "v_rcp_iflag_f32"}, on_lanes([](f32 a) { return flushed(1 / flushed(a)); }));
  set.add("v_rsq_f32", on_lanes([](f32 a) { return 1 / std::sqrt(flushed(a)); }));
  set.add("v_s_rsq_f32", on_scalars([](bool&, f32 a) { return 1 / std::sqrt(flushed(a)); }));
  set.add("v_s_rcp_f32", on_scalars([](bool&, f32 a) { return flushed(1 / flushed(a)); }));
  set.add("v_div_scale_f64", [](Wave& wave, const Instruction& instruction) {
    wave.set_lanes(instruction.operands[0], wave.lanes<f64>(instruction.operands[2]));
    wave.set_mask(instruction.operands[1], 0);
  });
  set.add("v_div_fmas_f64", on_lanes([](f64 a, f64 b, f64 c) { return std::fma(a, b, c); }));
  set.add("v_div_fixup_f64", on_lanes([](f64 quotient, f64 divisor, f64 dividend) {
            const auto moderate = [](f64 value) {
              return std::fabs(value) > 0x1p-400 && std::fabs(value) < 0x1p400;
            };
            return moderate(divisor) && moderate(dividend) ? std::copysign(quotient, dividend * divisor)
                                                           : dividend / divisor;
          }));
}

}  // namespace

void add_vector_reals(InstructionSet& set) {
  add_real_arithmetic<f32>(set, "f32");
  add_real_arithmetic<f64>(set, "f64");
  set.add({"v_fmaak_f32", "v_fmamk_f32"}, on_lanes([](f32 a, f32 b, f32 c) { return std::fma(a, b, c); }));
  add_conversions(set);
  add_division(set);
  set.add("v_pk_add_f32", on_pairs([](f32 a, f32 b, f32 /*c*/) { return a + b; }));
  set.add("v_pk_mul_f32", on_pairs([](f32 a, f32 b, f32 /*c*/) { return a * b; }));
  set.add("v_pk_fma_f32", on_pairs([](f32 a, f32 b, f32 c) { return std::fma(a, b, c); }));
  set.add("v_pk_mov_b32", move_pair);
}

}  // namespace amd_interpreter
