// The product's kernels, compiled for the CPU.

#include "stand_in/vocabulary.hpp"

#ifdef PS_VARIANT_TENSOR
#include "kernels_cuda/tensor_gram.hpp"
#include "kernels_cuda/tensor_solve.hpp"
#elif defined(PS_VARIANT_SLICED)
#include "kernels_cuda/sliced_gram.hpp"
#endif

#include "gpu/kernels/entry_points.hpp"
