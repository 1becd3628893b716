#pragma once

// What the kernels need from AMD. kernels_cuda/vocabulary.hpp has the same names. It rests on clang's
// built-in functions and ROCm's device library, so that building needs no HIP headers.

#define PS_FUNCTION __attribute__((device, always_inline)) inline
/// An entry point for blocks of `threads`. NVIDIA's count of blocks says nothing about AMD's registers.
#define PS_KERNEL(threads, blocks) extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, threads)))

extern "C" {
__attribute__((device, const)) double __ocml_exp_f64(double);
}

PS_FUNCTION double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
PS_FUNCTION float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
PS_FUNCTION double fabs(double value) { return __builtin_fabs(value); }
PS_FUNCTION float fabsf(float value) { return __builtin_fabsf(value); }
PS_FUNCTION float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
PS_FUNCTION double sqrt(double value) { return __builtin_sqrt(value); }
PS_FUNCTION double exp(double value) { return __ocml_exp_f64(value); }

namespace period_search::vendor {

/// From architectures.cmake, since clang offers it as no constant. tests/gpu holds it against each image's
/// own.
inline constexpr int wave_width = PS_WAVE_WIDTH;
/// Whether what all lanes load alike goes to registers that they share, and so spares their own.
PS_FUNCTION constexpr bool has_scalar_loads() { return true; }

PS_FUNCTION int thread_index() { return static_cast<int>(__builtin_amdgcn_workitem_id_x()); }
PS_FUNCTION int block_index() { return static_cast<int>(__builtin_amdgcn_workgroup_id_x()); }

PS_FUNCTION void sync_block() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/// Orders the wave's accesses to shared and global memory. Its lanes are in step, so this binds the compiler.
PS_FUNCTION void sync_wave() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/// Every lane of the wave must take part.
PS_FUNCTION float shuffle(float value, int lane) {
  const auto word = __builtin_bit_cast(int, value);
  // A read from a fixed lane goes through a scalar register, and spares the trip to the LDS crossbar.
  return __builtin_bit_cast(float, __builtin_constant_p(lane)
                                       ? __builtin_amdgcn_readlane(word, lane % wave_width)
                                       : __builtin_amdgcn_ds_bpermute((lane & (wave_width - 1)) * 4, word));
}
PS_FUNCTION double shuffle(double value, int lane) {
  struct Words {
    float low, high;
  };
  const auto words = __builtin_bit_cast(Words, value);
  return __builtin_bit_cast(double, Words{shuffle(words.low, lane), shuffle(words.high, lane)});
}
PS_FUNCTION bool in_all_lanes(bool holds) { return __builtin_amdgcn_ballot_w64(!holds) == 0; }

/// The block's dynamic shared memory, aligned to 16 bytes.
PS_FUNCTION void* shared_memory() {
  extern __attribute__((shared, aligned(16))) double memory[];
  return memory;
}

/// Whether `start_copy` can go there without registers, so that any number can be under way.
PS_FUNCTION bool copies_in_background(const void* /*to*/) { return false; }
/// From global to shared memory.
template <class Piece>
PS_FUNCTION void start_copy(Piece* to, const Piece* from) {
  *to = *from;
}
PS_FUNCTION void await_copies() {}

/// Stops the scheduler from interleaving the work on either side, for which it would spill registers.
PS_FUNCTION void keep_order() { __builtin_amdgcn_sched_barrier(0); }

/// For a table that no kernel writes. Where all lanes read the same entry, it then goes to scalar registers.
template <class Entry>
PS_FUNCTION const Entry* unchanging(const Entry* table) {
  return (const Entry*)(const __attribute__((address_space(4))) Entry*)(unsigned long long)table;
}

/// Good to 18 bits at least. A zero gives infinity.
PS_FUNCTION double rough_reciprocal(double value) { return __builtin_amdgcn_rcp(value); }

/// Good to one unit in the last place.
PS_FUNCTION float rough_reciprocal(float value) { return __builtin_amdgcn_rcpf(value); }

/// Good to two units in the last place.
PS_FUNCTION float rough_inverse_root(float value) { return __builtin_amdgcn_rsqf(value); }

/// Anything, for a value that no int holds.
PS_FUNCTION int nearest_integer(float value) { return static_cast<int>(__builtin_rintf(value)); }

}  // namespace period_search::vendor
