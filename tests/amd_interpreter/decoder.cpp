#include "amd_interpreter/decoder.hpp"

#include <cctype>
#include <map>
#include <ranges>
#include <string_view>

#include "amd_interpreter/instruction_set.hpp"
#include "amd_interpreter/wave.hpp"

namespace amd_interpreter {
namespace {

using Kind = Operand::Kind;

InstructionSet make_instruction_set() {
  InstructionSet set;
  for (const auto add : {add_control_flow, add_scalar_arithmetic, add_comparisons, add_vector_integers,
                         add_vector_reals, add_lane_exchanges, add_memory_accesses}) {
    add(set);
  }
  return set;
}

Operation operation_of(std::string_view mnemonic) {
  static const InstructionSet set = make_instruction_set();
  if (mnemonic.ends_with("_e32") || mnemonic.ends_with("_e64")) mnemonic.remove_suffix(4);
  const auto found = set.operations.find(std::string(mnemonic));
  require(found != set.operations.end(), "an unknown instruction");
  return found->second;
}

bool is_number(std::string_view word) { return std::isdigit(word[word.starts_with('-') ? 1 : 0]) != 0; }

Operand read_constant(const std::string& word) {
  if (word.contains('.')) return {.kind = Kind::real, .real = std::stod(word)};
  return {.kind = word.contains('x') ? Kind::literal : Kind::integer,
          .integer = std::stoll(word, nullptr, 0)};
}

/// Such as "vcc_lo", "s5", "v[2:3]" or "v1.l", the low half.
Operand read_register(std::string_view word) {
  static const std::map<std::string_view, Operand> named{{"off", {}},
                                                         {"null", {}},
                                                         {"vcc", vcc},
                                                         {"exec", exec},
                                                         {"m0", m0},
                                                         {"ttmp9", ttmp9},
                                                         {"flat_scratch", flat_scratch}};
  const bool high = word.ends_with("_hi");
  if (high || word.ends_with("_lo")) word.remove_suffix(3);
  if (const auto found = named.find(word); found != named.end()) {
    return {.kind = found->second.kind, .index = found->second.index + (high ? 1 : 0)};
  }
  const std::string number(word.substr(word[1] == '[' ? 2 : 1));
  require(std::string_view("sva").contains(word[0]) && is_number(number) && !word.ends_with(".h"),
          "an unknown operand");
  return {.kind = word[0] == 's' ? Kind::scalar : Kind::vector,
          .index = std::stoi(number) + (word[0] == 'a' ? first_accumulation_register : 0)};
}

Operand read_operand(std::string_view word) {
  const bool negated = word.starts_with('-') && !is_number(word);
  if (negated) word.remove_prefix(1);
  const bool absolute = word.starts_with('|');
  if (absolute) word = word.substr(1, word.size() - 2);
  Operand operand = is_number(word) ? read_constant(std::string(word)) : read_register(word);
  operand.negated = negated;
  operand.absolute = absolute;
  return operand;
}

/// A number, or a list of bits such as "[0,1]".
int read_modifier_value(const std::string& value) {
  if (!value.starts_with('[')) return std::stoi(value, nullptr, 0);
  int bits = 0;
  for (std::size_t bit = 0; 2 * bit + 1 < value.size(); ++bit) bits |= (value[2 * bit + 1] - '0') << bit;
  return bits;
}

void read_modifier(Instruction& instruction, std::string_view name, std::string_view value) {
  static const std::map<std::string_view, int Modifiers::*> fields{
      {"offset", &Modifiers::offset}, {"offset0", &Modifiers::offset0},     {"offset1", &Modifiers::offset1},
      {"op_sel", &Modifiers::op_sel}, {"op_sel_hi", &Modifiers::op_sel_hi}, {"neg_lo", &Modifiers::neg_lo},
      {"neg_hi", &Modifiers::neg_hi}, {"bitop3", &Modifiers::bitop3}};
  if (name == "th") return;  // A hint for the caches.
  require(fields.contains(name) && (name != "op_sel" || instruction.text.starts_with("v_pk_")),
          "an unknown modifier");
  instruction.modifiers.*fields.at(name) = read_modifier_value(std::string(value));
}

Instruction decode_single(const std::string& text) {
  Instruction instruction;
  instruction.text = text;
  const std::string_view mnemonic = std::string_view(text).substr(0, text.find(' '));
  instruction.operation = operation_of(mnemonic);
  if (instruction.operation == do_nothing) return instruction;

  for (const auto piece : std::views::split(text, ' ') | std::views::drop(1)) {
    std::string_view word(piece.begin(), piece.end());
    if (word.ends_with(',')) word.remove_suffix(1);
    if (const std::size_t colon = word.find(':'); colon < word.find('[')) {
      read_modifier(instruction, word.substr(0, colon), word.substr(colon + 1));
    } else if (word == "clamp") {
      require(mnemonic.starts_with("v_sub_") && mnemonic.contains("_u32"), "an unknown modifier");
      instruction.modifiers.clamp = true;
    } else if (word != "offen") {  // It only says that the address is a register.
      instruction.operands.at(instruction.operand_count++) = read_operand(word);
    }
  }
  if (mnemonic.starts_with("v_")) {
    const bool multiplies_words = mnemonic.starts_with("v_mul_lo_u32") || mnemonic.starts_with("v_mul_hi_") ||
                                  (mnemonic.starts_with("v_mad_") && mnemonic.contains("64_"));
    instruction.counts = {.vector = multiplies_words ? 4 : 1, .fp64 = mnemonic.contains("_f64") ? 1 : 0};
  }
  // These accumulate in their result.
  if (mnemonic.contains("_fmac_") || mnemonic.starts_with("s_addk_") || mnemonic.starts_with("s_mulk_")) {
    instruction.operands.at(instruction.operand_count++) = instruction.operands[0];
  }
  return instruction;
}

/// Both halves read their sources before either writes.
void issue_both(Wave& wave, const Instruction& instruction) {
  const Instruction& first = instruction.halves[0];
  const Instruction& second = instruction.halves[1];
  Lanes<u32>& result = wave.vectors[first.operands[0].index];
  Lanes<u32> set_aside = result;
  first.operation(wave, first);
  std::swap(result, set_aside);
  second.operation(wave, second);
  result = set_aside;
}

}  // namespace

Instruction decode(const std::string& text) try {
  constexpr std::string_view dual = "v_dual_";
  if (!text.starts_with(dual)) return decode_single(text);
  Instruction both;
  both.text = text;
  both.operation = issue_both;
  both.counts.vector = 1;
  for (const auto half : std::views::split(text, std::string_view(" :: "))) {
    both.halves.push_back(decode_single("v_" + std::string(half.begin() + dual.size(), half.end())));
  }
  return both;
} catch (const Fault& fault) {
  throw Fault(fault.what() + (": " + text));
}

}  // namespace amd_interpreter
