#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace amd_interpreter {

// The types, by their names in the mnemonics.
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using f32 = float;
using f64 = double;

struct Operand {
  /// An `integer` or a `real` is one of the hardware's own constants. A `literal` is 32 bits of the code.
  enum class Kind { none, scalar, vector, integer, real, literal };

  Kind kind = Kind::none;  ///< `none` reads as 0, and discards what is written.
  int index = 0;           ///< Of the first register.
  i64 integer = 0;
  f64 real = 0;
  bool negated = false;
  bool absolute = false;
};

// The scalar registers that have names.
inline constexpr Operand vcc{.kind = Operand::Kind::scalar, .index = 106};
inline constexpr Operand ttmp9{.kind = Operand::Kind::scalar, .index = 117};
inline constexpr Operand m0{.kind = Operand::Kind::scalar, .index = 124};
inline constexpr Operand exec{.kind = Operand::Kind::scalar, .index = 126};
inline constexpr Operand flat_scratch{.kind = Operand::Kind::scalar, .index = 128};

/// What follows the operands, as `name:value`. A list of bits has one for each source, the first lowest.
struct Modifiers {
  int offset = 0;
  int offset0 = 0;
  int offset1 = 0;
  int op_sel = 0;
  int op_sel_hi = 7;
  int neg_lo = 0;
  int neg_hi = 0;
  int bitop3 = 0;
  bool clamp = false;
};

struct Wave;
struct Instruction;
using Operation = void (*)(Wave&, const Instruction&);

/// A dual-issue instruction counts once. A product of 32-bit integers counts four times, for its quarter
/// rate.
struct Counts {
  long vector = 0;  ///< Of the vector ALU.
  long fp64 = 0;    ///< Those among them that take or give a double.
};

struct Instruction {
  Operation operation = nullptr;
  Counts counts;
  std::array<Operand, 5> operands;  ///< As they are written: the results come first.
  int operand_count = 0;
  Modifiers modifiers;
  bool restores_spill = false;  ///< Then it may read a lane that is not active.
  u64 address = 0;
  int branch_target = 0;            ///< An instruction's number.
  std::vector<Instruction> halves;  ///< Of a dual-issue instruction.
  std::string text;
};

}  // namespace amd_interpreter
