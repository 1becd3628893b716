#pragma once

// The kernels of one variant. A vendor's vocabulary comes first.
//
// Each stage of fit/damping_step.hpp is a kernel of its own, so that each has the registers, the shared
// memory and the share of a fit that suit it, and no launch is longer than one stage.

#include "gpu/kernels/estimate.hpp"
#include "gpu/kernels/fixed_solve.hpp"
#include "gpu/kernels/judging.hpp"

// A vendor that has a Gram kernel of its own for the variant includes it first.
#ifndef PS_VARIANT_TENSOR
#include "gpu/kernels/plain_gram.hpp"
#endif

namespace period_search::gpu {

#if defined(PS_VARIANT_PAIRED) || defined(PS_VARIANT_SLICED)
using PointNumber = Paired;
using Solver = FixedElimination;
#else
using PointNumber = double;
using Solver = Elimination<Wave>;
#endif

inline constexpr int compact_blocks = compiled_variant == Variant::tensor ? 3 : 2;

PS_FUNCTION int block_of(const KernelArguments& arguments) {
  return arguments.first_block + vendor::block_index();
}
PS_FUNCTION double* shared_scratch() { return static_cast<double*>(vendor::shared_memory()); }

PS_KERNEL(vendor::wave_width, 16) void start_fits(const KernelArguments arguments) {
  const int fit = block_of(arguments);
  start_fit<Wave>(arguments.problem, arguments.fit(fit), arguments.first_parameters, arguments.starts[fit],
                  shared_scratch());
}

PS_FUNCTION void judge_block(const KernelArguments& arguments) {
  vendor::sync_wave();
  judge_trial(arguments.problem, arguments.fit(block_of(arguments)), shared_scratch());
}

PS_KERNEL(vendor::wave_width, 16) void estimate_brightness(const KernelArguments arguments) {
  estimate_chunk_brightness(arguments, block_of(arguments));
  if (judges_with_brightness(arguments.problem)) judge_block(arguments);
}

PS_KERNEL(vendor::wave_width, 16) void compute_brightness(const KernelArguments arguments) {
  compute_chunk_brightness<PointNumber>(arguments, block_of(arguments));
  if (judges_with_brightness(arguments.problem)) judge_block(arguments);
}

PS_KERNEL(vendor::wave_width, 16) void judge_trials(const KernelArguments arguments) {
  judge_block(arguments);
}

PS_KERNEL(gram_threads, compact_blocks) void accumulate_normal_equations(const KernelArguments arguments) {
  accumulate_gram<PointNumber, compact>(arguments, block_of(arguments));
}

PS_KERNEL(gram_threads, 2) void accumulate_wide_normal_equations(const KernelArguments arguments) {
  accumulate_gram<PointNumber, wide>(arguments, block_of(arguments));
}

PS_KERNEL(vendor::wave_width, 16) void apply_quotient_rules(const KernelArguments arguments) {
  const ProblemView& problem = arguments.problem;
  const Fit fit = arguments.fit(block_of(arguments) / further_shares(problem));
  if (fit.state->stage != Stage::equations) return;
  const int share = 1 + block_of(arguments) % further_shares(problem);
  StoredEquations<Wave> equations(problem,
                                  &fit.grams[share * Triangle{problem.padded_column_count}.entry_count()]);
  apply_quotient_rule<Wave>(problem, fit, share, equations, shared_scratch());
}

PS_KERNEL(vendor::wave_width, 14) void propose_trials(const KernelArguments arguments) {
  propose_trial<Wave, Solver>(arguments.problem, arguments.fit(block_of(arguments)), shared_scratch());
}

#ifdef PS_VARIANT_TENSOR
PS_KERNEL(vendor::wave_width, 12) void propose_tensor_trials(const KernelArguments arguments) {
  propose_trial<Wave, Elimination<Wave, TensorEquations>>(
      arguments.problem, arguments.fit(block_of(arguments)), shared_scratch());
}
#endif

PS_KERNEL(vendor::wave_width, 14) void propose_wide_trials(const KernelArguments arguments) {
  const Fit fit = arguments.fit(block_of(arguments));
  propose_trial<Wave>(arguments.problem, fit, reinterpret_cast<double*>(fit.pose) + arguments.step_scratch);
}

/// Nothing but independent fused multiply-adds. The result is stored only so that they are not optimised
/// away.
PS_KERNEL(rate_test_threads, 4) void measure_fp64_rate(const KernelArguments arguments) {
  constexpr int chains = 8;
  double values[chains];
  PS_UNROLL
  for (int chain = 0; chain < chains; ++chain) values[chain] = vendor::thread_index() + chain;
  PS_UNROLL_BY(16)
  for (int step = 0; step < rate_test_operations / chains; ++step) {
    PS_UNROLL
    for (double& value : values) value = fma(value, 0.75, value);
  }
  double sum = 0;
  PS_UNROLL
  for (const double value : values) sum += value;
  if (sum < 0) *arguments.workspaces = sum;
}

}  // namespace period_search::gpu
