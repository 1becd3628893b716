#include <cstring>

#include "amd_interpreter/instruction_set.hpp"
#include "amd_interpreter/scratch_descriptor.hpp"
#include "amd_interpreter/wave.hpp"

namespace amd_interpreter {
namespace {

/// Moves each active lane's words between the registers from `first` on and the memory that `place` gives.
template <Access access, int bytes, class Place>
void transfer(Wave& wave, int first, Place place) {
  wave.for_each_active_lane([&](int lane) {
    std::byte* memory = place(lane);
    if constexpr (bytes == 1 && access == Access::store) {
      *memory = static_cast<std::byte>(wave.vectors[first][lane]);
    } else if constexpr (bytes == 1) {
      wave.vectors[first][lane] = std::to_integer<u32>(*memory);
    }
    for (int word = 0; word < bytes / 4; ++word) {
      u32* held = &wave.vectors[first + word][lane];
      access == Access::store ? std::memcpy(memory + 4 * word, held, 4)
                              : std::memcpy(held, memory + 4 * word, 4);
    }
  });
}

// A load names its data first, and a store its address.
template <Access access>
constexpr int data_operand = access == Access::store ? 1 : 0;
template <Access access>
constexpr int address_operand = 1 - data_operand<access>;

template <int bytes>
void load_scalars(Wave& wave, const Instruction& instruction) {
  const u64 address = wave.scalar<u64>(instruction.operands[1]) + wave.scalar<i32>(instruction.operands[2]) +
                      instruction.modifiers.offset;
  u32* first = &wave.scalars[instruction.operands[0].index];
  *first = 0;
  std::memcpy(first, wave.global_memory->reach(address, bytes, Access::scalar_load), bytes);
}

/// With a scalar base, a lane gives only 32 bits of its address.
template <Access access, int bytes>
void access_global(Wave& wave, const Instruction& instruction) {
  const Operand& base = instruction.operands[2];
  const u64 start = wave.scalar<u64>(base) + instruction.modifiers.offset;
  const u64 used_bits = base.kind == Operand::Kind::scalar ? 0xffffffff : ~u64{0};
  const auto addresses = wave.lanes<u64>(instruction.operands[address_operand<access>]);
  transfer<access, bytes>(wave, instruction.operands[data_operand<access>].index, [&](int lane) {
    return wave.global_memory->reach(start + (addresses[lane] & used_bits), bytes, access);
  });
}

void load_byte_into_low_half(Wave& wave, const Instruction& instruction) {
  Lanes<u32>& target = wave.vectors[instruction.operands[0].index];
  const Lanes<u32> before = target;
  access_global<Access::load, 1>(wave, instruction);
  wave.for_each_lane([&](int lane) { target[lane] |= before[lane] & 0xffff0000; });
}

template <Access access, int bytes>
void transfer_scratch(Wave& wave, const Operand& data, const Operand& address, u32 start) {
  const auto addresses = wave.lanes<u32>(address);
  const std::size_t lane_bytes = wave.scratch.size() / wave.width;
  transfer<access, bytes>(wave, data.index, [&](int lane) {
    const std::size_t offset = addresses[lane] + start;
    require(offset + bytes <= lane_bytes, "an access outside scratch memory");
    return &wave.scratch[lane * lane_bytes + offset];
  });
}

template <Access access, int bytes>
void access_scratch(Wave& wave, const Instruction& instruction) {
  const auto& operands = instruction.operands;
  transfer_scratch<access, bytes>(wave, operands[data_operand<access>], operands[address_operand<access>],
                                  wave.scalar<u32>(operands[2]) + instruction.modifiers.offset);
}

/// The only buffer is scratch memory. Its scalar offset counts the bytes of all lanes.
template <Access access, int bytes>
void access_buffer(Wave& wave, const Instruction& instruction) {
  const auto& operands = instruction.operands;
  const u32* descriptor = &wave.scalars[operands[2].index];
  require(descriptor[0] == scratch_descriptor[0] + scratch_offset(wave.number) &&
              descriptor[3] == scratch_descriptor[3],
          "a buffer that is not the wave's scratch memory");
  transfer_scratch<access, bytes>(wave, operands[0], operands[1],
                                  wave.scalar<u32>(operands[3]) / wave.width + instruction.modifiers.offset);
}

template <Access access, int bytes>
void transfer_shared(Wave& wave, int first, const Lanes<u32>& addresses, int offset) {
  transfer<access, bytes>(wave, first, [&](int lane) {
    return wave.shared_memory->reach(addresses[lane] + offset, bytes, access, wave.number);
  });
}

template <Access access, int bytes>
void access_shared(Wave& wave, const Instruction& instruction) {
  const auto& operands = instruction.operands;
  transfer_shared<access, bytes>(wave, operands[data_operand<access>].index,
                                 wave.lanes<u32>(operands[address_operand<access>]),
                                 instruction.modifiers.offset);
}

/// Two values, whose offsets count in units of `stride` bytes.
template <Access access, int stride, int bytes = 8>
void access_shared_twice(Wave& wave, const Instruction& instruction) {
  const auto& operands = instruction.operands;
  const auto addresses = wave.lanes<u32>(operands[address_operand<access>]);
  const int first = operands[data_operand<access>].index;
  const int second = access == Access::store ? operands[2].index : first + bytes / 4;
  transfer_shared<access, bytes>(wave, first, addresses, instruction.modifiers.offset0 * stride);
  transfer_shared<access, bytes>(wave, second, addresses, instruction.modifiers.offset1 * stride);
}

/// `verb` is "load" or "store", which the older generations call "read" and "write" for shared memory.
template <Access access, int bytes>
void add_vector_access(InstructionSet& set, const std::string& verb, const std::string& size) {
  set.add({"global_" + verb + size, "flat_" + verb + size}, access_global<access, bytes>);
  set.add("scratch_" + verb + size, access_scratch<access, bytes>);
  set.add("buffer_" + verb + size, access_buffer<access, bytes>);
  set.add({"ds_" + verb + size, (access == Access::load ? "ds_read" : "ds_write") + size},
          access_shared<access, bytes>);
}

template <int bytes>
void add_accesses_of(InstructionSet& set) {
  const std::string words = bytes == 4 ? "_dword" : "_dwordx" + std::to_string(bytes / 4);
  for (const std::string& size : {words, "_b" + std::to_string(8 * bytes)}) {
    set.add("s_load" + size, load_scalars<bytes>);
    if constexpr (bytes <= 16) {
      add_vector_access<Access::load, bytes>(set, "load", size);
      add_vector_access<Access::store, bytes>(set, "store", size);
    }
  }
}

}  // namespace

void add_memory_accesses(InstructionSet& set) {
  add_accesses_of<4>(set);
  add_accesses_of<8>(set);
  add_accesses_of<12>(set);
  add_accesses_of<16>(set);
  add_accesses_of<32>(set);
  add_accesses_of<64>(set);
  set.add("s_load_u8", load_scalars<1>);
  set.add({"global_load_u8", "global_load_ubyte", "flat_load_ubyte"}, access_global<Access::load, 1>);
  set.add("scratch_store_b8", access_scratch<Access::store, 1>);
  set.add("buffer_store_byte", access_buffer<Access::store, 1>);
  set.add("global_load_d16_u8", load_byte_into_low_half);
  set.add({"ds_read2_b64", "ds_load_2addr_b64"}, access_shared_twice<Access::load, 8>);
  set.add({"ds_write2_b64", "ds_store_2addr_b64"}, access_shared_twice<Access::store, 8>);
  set.add({"ds_write2_b32", "ds_store_2addr_b32"}, access_shared_twice<Access::store, 4, 4>);
  set.add({"ds_read2st64_b64", "ds_load_2addr_stride64_b64"}, access_shared_twice<Access::load, 8 * 64>);
  set.add({"ds_write2st64_b64", "ds_store_2addr_stride64_b64"}, access_shared_twice<Access::store, 8 * 64>);
}

}  // namespace amd_interpreter
