// The product's kernels, compiled for the CPU.

#include "stand_in/vocabulary.hpp"

#include "gpu/kernels/entry_points.hpp"
