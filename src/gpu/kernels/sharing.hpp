#pragma once

#include "gpu/kernel_arguments.hpp"
#include "gpu/kernels/wave.hpp"

namespace period_search::gpu {

/// Where a block has few rows left to build, two or four neighbouring lanes share the facets of one. A wave
/// that idled would hold its registers all the same, and a multiprocessor has room for only eight.
class Sharing {
 public:
  PS_FUNCTION Sharing(const ProblemView& problem, int rows) {
    // The facets are a square number, so four divide them if two do.
    if (vendor::has_scalar_loads() || problem.facet_count % 4 != 0) return;
    doublings_ = doublings_to_share(rows, gram_threads);
  }

  [[nodiscard]] PS_FUNCTION int lanes() const { return 1 << doublings_; }
  [[nodiscard]] PS_FUNCTION int share() const { return vendor::thread_index() & (lanes() - 1); }
  [[nodiscard]] PS_FUNCTION int row_of(int thread) const { return thread >> doublings_; }

  /// Turns each lane's shares into the row's sums.
  template <class Number, unsigned Count>
  PS_FUNCTION void add_up(Number (&shares)[Count]) const {
    PS_UNROLL_BY(1)
    for (int distance = 1; distance < lanes(); distance *= 2) {
      PS_UNROLL
      for (Number& share : shares) share = share + shuffle(share, lane() ^ distance);
    }
  }

 private:
  int doublings_ = 0;
};

}  // namespace period_search::gpu
