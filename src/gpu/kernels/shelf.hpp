#pragma once

#include "gpu/kernel_arguments.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

/// Brings the basis of some facets near. Where all lanes read the same words, shared memory delivers them
/// twice as fast as the cache does, and the cache's rate would hold up the facet loop.
///
/// Every thread of the block must take part.
template <class Factor>
PS_FUNCTION const FacetBasis<Factor>* shelve_basis(const KernelArguments& arguments, void* shelf, int first,
                                                   int count) {
  const auto* basis = static_cast<const FacetBasis<Factor>*>(vendor::unchanging(arguments.basis)) + first;
  if (vendor::has_scalar_loads()) return basis;
  vendor::sync_block();
  start_fetching<gram_threads>(shelf, basis, count * static_cast<int>(sizeof(*basis) / sizeof(double)));
  vendor::await_copies();
  vendor::sync_block();
  return static_cast<const FacetBasis<Factor>*>(shelf);
}

}  // namespace period_search::gpu
