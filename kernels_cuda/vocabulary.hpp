#pragma once

// What the kernels need from NVIDIA. kernels_hip/vocabulary.hpp has the same names.

#define PS_FUNCTION __device__ __forceinline__
/// An entry point for blocks of `threads`, with few enough registers for `blocks` on a multiprocessor.
#define PS_KERNEL(threads, blocks) extern "C" __global__ __launch_bounds__(threads, blocks)

namespace period_search::vendor {

inline constexpr int wave_width = 32;
inline constexpr unsigned whole_wave = 0xffffffffU;
/// Whether what all lanes load alike goes to registers that they share, and so spares their own.
PS_FUNCTION constexpr bool has_scalar_loads() { return false; }

PS_FUNCTION int thread_index() { return static_cast<int>(threadIdx.x); }
PS_FUNCTION int block_index() { return static_cast<int>(blockIdx.x); }
PS_FUNCTION void sync_block() { __syncthreads(); }
/// Orders the wave's accesses to shared and global memory.
PS_FUNCTION void sync_wave() { __syncwarp(); }
/// Every lane of the wave must take part.
PS_FUNCTION double shuffle(double value, int lane) { return __shfl_sync(whole_wave, value, lane); }
PS_FUNCTION float shuffle(float value, int lane) { return __shfl_sync(whole_wave, value, lane); }
PS_FUNCTION bool in_all_lanes(bool holds) { return __all_sync(whole_wave, holds) != 0; }

/// Says that no kernel writes to a table. Only AMD's compiler needs to be told.
template <class Entry>
PS_FUNCTION const Entry* unchanging(const Entry* table) {
  return table;
}

/// Keeps the compiler from hoisting later loads to here, which would spill float pairs. Every
/// lane of the wave must take part.
PS_FUNCTION void keep_order() {
#if defined(PS_VARIANT_PAIRED) || defined(PS_VARIANT_SLICED)
  __syncwarp();
#endif
}

/// The block's dynamic shared memory, aligned to 16 bytes.
PS_FUNCTION void* shared_memory() {
  extern __shared__ double2 memory[];
  return memory;
}

/// Whether `start_copy` can go there without registers, so that any number can be under way.
PS_FUNCTION bool copies_in_background(const void* to) { return __CUDA_ARCH__ >= 800 && __isShared(to) != 0; }
/// From global to shared memory.
template <class Piece>
PS_FUNCTION void start_copy(Piece* to, const Piece* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
               :
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(to))), "l"(from), "n"(sizeof(Piece))
               : "memory");
#else
  *to = *from;
#endif
}
/// The thread's own.
PS_FUNCTION void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Good to 18 bits at least. A zero gives infinity.
PS_FUNCTION double rough_reciprocal(double value) {
  double result;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(value));
  return result;
}

/// Good to one unit in the last place.
PS_FUNCTION float rough_reciprocal(float value) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

/// Good to two units in the last place.
PS_FUNCTION float rough_inverse_root(float value) {
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

/// Anything, for a value that no int holds.
PS_FUNCTION int nearest_integer(float value) { return __float2int_rn(value); }

#ifdef PS_VARIANT_SLICED
/// Each of the choice's four hexadecimal digits names one of the words' eight bytes.
PS_FUNCTION unsigned choose_bytes(unsigned first, unsigned second, unsigned choice) {
  return __byte_perm(first, second, choice);
}

/// Each of the first 8·N lanes names 16 bytes in shared memory. Word n of a lane then comes from the lane
/// that has its quad's number among the n-th eight.
PS_FUNCTION void fetch_operand(unsigned (&words)[2], const void* bytes) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
               : "=r"(words[0]), "=r"(words[1])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(bytes)))
               : "memory");
}
PS_FUNCTION void fetch_operand(unsigned (&words)[4], const void* bytes) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(bytes)))
               : "memory");
}

/// Adds the product of a 16 × 32 and a 32 × 8 matrix of signed bytes, as PTX's mma lays them out.
PS_FUNCTION void multiply_add_16x8x32(int (&sums)[4], const unsigned (&left)[4], const unsigned (&right)[2]) {
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
}
#endif

#ifdef PS_VARIANT_TENSOR
/// Tells the compiler that all lanes have the same value.
PS_FUNCTION int uniform(int value) { return __shfl_sync(whole_wave, value, 0); }

/// Adds the product of an 8 × 4 and a 4 × 8 matrix, all spread over the warp as PTX's mma lays them out.
PS_FUNCTION void multiply_add_8x8x4(double (&sums)[2], double left, double right) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(sums[0]), "+d"(sums[1])
               : "d"(left), "d"(right));
}

/// The same with 16 rows, and `Steps` times as many terms.
template <int Steps>
PS_FUNCTION void multiply_add_16x8(double (&sums)[4], const double (&upper)[Steps],
                                   const double (&lower)[Steps], const double* right) {
#pragma unroll
  for (int step = 0; step < Steps; ++step) {
    asm volatile(
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};\n"
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(upper[step]), "d"(lower[step]), "d"(right[step]));
  }
}

// Later cards take one instruction. Each change between the tensor cores and plain FP64 idles their common
// pipe, so a long one beats several short ones.
#if __CUDA_ARCH__ >= 900
PS_FUNCTION void multiply_add_16x8(double (&sums)[4], const double (&upper)[1], const double (&lower)[1],
                                   const double* right) {
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(upper[0]), "d"(lower[0]), "d"(right[0]));
}
PS_FUNCTION void multiply_add_16x8(double (&sums)[4], const double (&upper)[2], const double (&lower)[2],
                                   const double* right) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(upper[0]), "d"(lower[0]), "d"(upper[1]), "d"(lower[1]), "d"(right[0]), "d"(right[1]));
}
PS_FUNCTION void multiply_add_16x8(double (&sums)[4], const double (&upper)[4], const double (&lower)[4],
                                   const double* right) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, "
      "{%4, %5, %6, %7, %8, %9, %10, %11}, {%12, %13, %14, %15}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(upper[0]), "d"(lower[0]), "d"(upper[1]), "d"(lower[1]), "d"(upper[2]), "d"(lower[2]),
        "d"(upper[3]), "d"(lower[3]), "d"(right[0]), "d"(right[1]), "d"(right[2]), "d"(right[3]));
}
#endif
#endif

}  // namespace period_search::vendor
