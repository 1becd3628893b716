#include <algorithm>

#include "amd_interpreter/formula.hpp"
#include "amd_interpreter/instruction_set.hpp"

namespace amd_interpreter {
namespace {

constexpr u32 low_24_bits = 0xffffff;

/// A sum or a difference, with a carry out if it has four operands, and also a carry in if it has five.
template <class Formula>
Operation with_carries(Formula /*formula*/) {
  return [](Wave& wave, const Instruction& instruction) {
    const auto& operands = instruction.operands;
    const bool carries_out = instruction.operand_count > 3;
    const auto a = wave.lanes<u32>(operands[carries_out ? 2 : 1]);
    const auto b = wave.lanes<u32>(operands[carries_out ? 3 : 2]);
    const Mask carry_in = wave.mask(operands[4]);
    Lanes<u32> results;
    Mask carry_out = 0;
    wave.for_each_lane([&](int lane) {
      const u64 exact = Formula{}(a[lane], b[lane], carry_in >> lane & 1U);
      const Mask carry = exact >> 32U & 1U;
      // Only a difference is ever clamped.
      results[lane] = instruction.modifiers.clamp && carry != 0 ? 0 : static_cast<u32>(exact);
      carry_out |= carry << lane;
    });
    wave.set_lanes(operands[0], results);
    if (carries_out) wave.set_mask(operands[1], carry_out);
  };
}

template <class Wide, class Narrow>
void multiply_add_wide(Wave& wave, const Instruction& instruction) {
  const auto a = wave.lanes<Narrow>(instruction.operands[2]);
  const auto b = wave.lanes<Narrow>(instruction.operands[3]);
  auto sums = wave.lanes<Wide>(instruction.operands[4]);
  Mask overflow = 0;
  wave.for_each_lane([&](int lane) {
    overflow |= Mask{__builtin_add_overflow(Wide{a[lane]} * b[lane], sums[lane], &sums[lane])} << lane;
  });
  wave.set_lanes(instruction.operands[0], sums);
  wave.set_mask(instruction.operands[1], overflow);
}

void select_lanes(Wave& wave, const Instruction& instruction) {
  auto results = wave.lanes<u32>(instruction.operands[1]);
  const auto others = wave.lanes<u32>(instruction.operands[2]);
  const Mask takes_other = wave.mask(instruction.operand_count == 4 ? instruction.operands[3] : vcc);
  wave.for_each_lane(
      [&](int lane) { results[lane] = has_lane(takes_other, lane) ? others[lane] : results[lane]; });
  wave.set_lanes(instruction.operands[0], results);
}

/// Any function of three bits. The first source gives the highest bit of the row in the table.
void apply_truth_table(Wave& wave, const Instruction& instruction) {
  const auto a = wave.lanes<u32>(instruction.operands[1]);
  const auto b = wave.lanes<u32>(instruction.operands[2]);
  const auto c = wave.lanes<u32>(instruction.operands[3]);
  const auto where = [](u32 value, int wanted) { return wanted != 0 ? value : ~value; };
  Lanes<u32> results{};
  for (int row = 0; row < 8; ++row) {
    if ((instruction.modifiers.bitop3 >> row & 1) == 0) continue;
    wave.for_each_lane([&](int lane) {
      results[lane] |= where(a[lane], row & 4) & where(b[lane], row & 2) & where(c[lane], row & 1);
    });
  }
  wave.set_lanes(instruction.operands[0], results);
}

void add_vector_logic(InstructionSet& set) {
  set.add({"v_mov_b32", "v_accvgpr_mov_b32", "v_accvgpr_read_b32", "v_accvgpr_write_b32"},
          on_lanes([](u32 a) { return a; }));
  set.add("v_mov_b64", on_lanes([](u64 a) { return a; }));
  set.add("v_cndmask_b32", select_lanes);
  set.add("v_bitop3_b32", apply_truth_table);
  set.add("v_not_b32", on_lanes([](u32 a) { return ~a; }));
  set.add("v_bfrev_b32", on_lanes([](u32 a) { return reversed_bits(a); }));
  set.add("v_and_b16", on_lanes([](u16 a, u16 b) -> u16 { return a & b; }));
  set.add("v_and_b32", on_lanes([](u32 a, u32 b) { return a & b; }));
  set.add("v_or_b32", on_lanes([](u32 a, u32 b) { return a | b; }));
  set.add("v_xor_b32", on_lanes([](u32 a, u32 b) { return a ^ b; }));
  set.add("v_lshlrev_b32", on_lanes([](u32 a, u32 b) { return b << a % 32; }));
  set.add("v_lshlrev_b64", on_lanes([](u32 a, u64 b) { return b << a % 64; }));
  set.add("v_lshrrev_b32", on_lanes([](u32 a, u32 b) { return b >> a % 32; }));
  set.add("v_ashrrev_i32", on_lanes([](u32 a, i32 b) { return b >> a % 32; }));
  set.add("v_ashrrev_i64", on_lanes([](u32 a, i64 b) { return b >> a % 64; }));
  set.add("v_alignbit_b32",
          on_lanes([](u32 a, u32 b, u32 c) -> u32 { return (u64{a} << 32U | b) >> c % 32; }));
  set.add("v_lshrrev_b64", on_lanes([](u32 a, u64 b) { return b >> a % 64; }));
  set.add("v_bfe_u32", on_lanes([](u32 a, u32 b, u32 c) { return a >> b % 32 & ((1U << c % 32) - 1); }));
  set.add("v_and_or_b32", on_lanes([](u32 a, u32 b, u32 c) { return (a & b) | c; }));
  set.add("v_lshl_or_b32", on_lanes([](u32 a, u32 b, u32 c) { return a << b % 32 | c; }));
}

void add_vector_sums(InstructionSet& set) {
  set.add({"v_add_u32", "v_add_nc_u32", "v_add_co_u32", "v_addc_u32", "v_addc_co_u32", "v_add_co_ci_u32"},
          with_carries([](u64 a, u64 b, u64 carry) { return a + b + carry; }));
  set.add({"v_sub_u32", "v_sub_nc_u32", "v_sub_co_u32", "v_subb_u32", "v_subb_co_u32", "v_sub_co_ci_u32"},
          with_carries([](u64 a, u64 b, u64 borrow) { return a - b - borrow; }));
  set.add({"v_subrev_u32", "v_subrev_nc_u32"},
          with_carries([](u64 a, u64 b, u64 borrow) { return b - a - borrow; }));
  set.add("v_add_nc_u16", on_lanes([](u16 a, u16 b) -> u16 { return a + b; }));
  // Before RDNA it clears the upper half.
  set.add("v_add_u16", on_lanes([](u16 a, u16 b) -> u32 { return static_cast<u16>(a + b); }));
  set.add("v_add3_u32", on_lanes([](u32 a, u32 b, u32 c) { return a + b + c; }));
  set.add("v_xad_u32", on_lanes([](u32 a, u32 b, u32 c) { return (a ^ b) + c; }));
  set.add("v_add_lshl_u32", on_lanes([](u32 a, u32 b, u32 c) { return (a + b) << c % 32; }));
  set.add("v_lshl_add_u32", on_lanes([](u32 a, u32 b, u32 c) { return (a << b % 32) + c; }));
  set.add("v_lshl_add_u64", on_lanes([](u64 a, u32 b, u64 c) { return (a << b % 8) + c; }));
}

void add_vector_products(InstructionSet& set) {
  set.add("v_mul_lo_u32", on_lanes([](u32 a, u32 b) { return a * b; }));
  set.add("v_mul_hi_u32", on_lanes([](u32 a, u32 b) -> u32 { return u64{a} * b >> 32U; }));
  set.add("v_mul_hi_i32", on_lanes([](i32 a, i32 b) -> i32 { return i64{a} * b >> 32U; }));
  set.add("v_mul_u32_u24", on_lanes([](u32 a, u32 b) { return (a & low_24_bits) * (b & low_24_bits); }));
  set.add("v_mad_u32_u24",
          on_lanes([](u32 a, u32 b, u32 c) { return (a & low_24_bits) * (b & low_24_bits) + c; }));
  set.add({"v_mad_u64_u32", "v_mad_co_u64_u32"}, multiply_add_wide<u64, u32>);
  set.add({"v_mad_i64_i32", "v_mad_co_i64_i32"}, multiply_add_wide<i64, i32>);
}

}  // namespace

void add_vector_integers(InstructionSet& set) {
  add_vector_logic(set);
  add_vector_sums(set);
  add_vector_products(set);
  set.add("v_min_i32", on_lanes([](i32 a, i32 b) { return std::min(a, b); }));
  set.add("v_max_i32", on_lanes([](i32 a, i32 b) { return std::max(a, b); }));
  set.add("v_max3_i32", on_lanes([](i32 a, i32 b, i32 c) { return std::max({a, b, c}); }));
  set.add("v_min_u32", on_lanes([](u32 a, u32 b) { return std::min(a, b); }));
  set.add("v_med3_i32",
          on_lanes([](i32 a, i32 b, i32 c) { return std::clamp(c, std::min(a, b), std::max(a, b)); }));
}

}  // namespace amd_interpreter
