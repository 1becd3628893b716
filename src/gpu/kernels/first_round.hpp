#pragma once

// A small task's promising trial, once its first round of rows is built. Those give their points' exact
// brightness, and any later point has had its own pass. So the block finds the true scales and the exact χ²
// before it touches the Gram matrix.

#include "fit/misfit.hpp"
#include "gpu/kernels/plain_rows.hpp"

namespace period_search::gpu {

/// It has few registers to spare.
struct WaveWithRows : Wave {
  static constexpr int loads_at_once = 4;
};

/// The waves take the curves in turn. They add up in `shares`, which must be free once all have arrived.
PS_FUNCTION double misfit_of_block(const ProblemView& problem, const Fit& fit, double* shares) {
  constexpr int waves = gram_threads / Wave::width;
  const int wave = vendor::thread_index() / Wave::width;
  vendor::sync_block();
  double share = 0;
  PS_UNROLL_BY(1)
  for (int curve = wave; curve < problem.curve_count; curve += waves)
    share += curve_misfit<WaveWithRows>(problem, fit, curve, lane() == 0);
  if (wave < problem.curve_count) share = Wave::sum(share);
  if (lane() == 0) shares[wave] = share;
  vendor::sync_block();
  double sum = shares[0];
  PS_UNROLL
  for (int other = 1; other < waves; ++other) sum += shares[other];
  return sum;
}

template <class Number, Capacity capacity>
PS_FUNCTION void rescale_row(Row<Number, capacity>& row, double ratio) {
  row.shape_factor *= ratio;
  PS_UNROLL
  for (double& entry : row.end.by_global) entry *= ratio;
  row.end.residual = multiply_add(1 - ratio, row.end.brightness, row.end.residual);
  row.end.brightness *= ratio;
}

/// Gives the row its curve's true scale. Returns false if the trial is no better after all, and so must leave
/// the normal equations as they are. Every thread of the block must take part.
template <class Number, Capacity capacity>
PS_FUNCTION bool weigh_first_round(const ProblemView& problem, const Fit& fit,
                                   const Tile<Number, plain_tile>& tile, Row<Number, capacity>& row,
                                   int point) {
  const bool exists = point < problem.point_count;
  const double* scale = &fit.curve_scales[problem.points.curve[exists ? point : 0]];
  const double inverse_estimate = reciprocal(*scale);
  if (exists)
    fit.brightness[point] =
        row.end.brightness * inverse_estimate * reciprocal(problem.points.root_weight[point]);

  const double misfit = misfit_of_block(problem, fit, reinterpret_cast<double*>(tile.column(0)));
  if (vendor::thread_index() == 0) fit.state->first_round_misfit = misfit;
  if (exists) rescale_row(row, *scale * inverse_estimate);
  return improves(*fit.state, tile.pose().closure, misfit);
}

}  // namespace period_search::gpu
