#pragma once

// Marks for code that is compiled for the CPU and for GPUs. A GPU's vocabulary, included first, defines
// PS_FUNCTION itself. On the CPU it is always inlined, so that the copies made for different instruction
// sets never meet in the linker.
#ifdef PS_FUNCTION
#define PS_ON_GPU
#else
#define PS_FUNCTION [[gnu::always_inline]] inline
#endif
/// The same for a lambda.
#define PS_INLINED __attribute__((always_inline))

#define PS_PRAGMA(text) _Pragma(#text)
#if defined(__CUDACC__) || defined(__clang__)
#define PS_UNROLL_BY(count) PS_PRAGMA(unroll count)
#define PS_UNROLL PS_PRAGMA(unroll)
#elif defined(PS_ON_GPU) || defined(__SANITIZE_ADDRESS__)
// Emulated or instrumented loops have conditions that GCC cannot attach the hint to.
#define PS_UNROLL_BY(count)
#define PS_UNROLL
#else
#define PS_UNROLL_BY(count) PS_PRAGMA(GCC unroll count)
#define PS_UNROLL PS_PRAGMA(GCC unroll 16)
#endif

namespace period_search {

PS_FUNCTION constexpr int lesser(int a, int b) { return a < b ? a : b; }
PS_FUNCTION constexpr int greater(int a, int b) { return a < b ? b : a; }
PS_FUNCTION constexpr int divide_up(int count, int size) { return (count + size - 1) / size; }
PS_FUNCTION constexpr int round_up(int count, int size) { return divide_up(count, size) * size; }

}  // namespace period_search
