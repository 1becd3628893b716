#include "kernels_cuda/vocabulary.hpp"
// The vocabulary must come first.
#include "gpu/kernels/entry_points.hpp"
