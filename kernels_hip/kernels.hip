// AMD's build of the kernels. cmake/gpu.cmake compiles it once for each variant and target.

#include "kernels_hip/vocabulary.hpp"

#include "gpu/kernels/entry_points.hpp"
