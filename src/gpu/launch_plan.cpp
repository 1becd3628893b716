#include "gpu/launch_plan.hpp"

#include <algorithm>

#include "fit/fit_records.hpp"
#include "fit/fixed_point.hpp"
#include "gpu/kernel_tables.hpp"

namespace period_search::gpu {
namespace {

struct Proposer {
  const char* name;
  int shared_words;
};

Proposer proposer_for(const KernelArguments& arguments, Variant variant) {
  const ProblemView& view = arguments.problem;
  // With the matrix in registers, few are left to fetch further segments with.
  constexpr int most_segments = 16;
  if (variant == Variant::tensor && view.padded_column_count == compact_columns &&
      view.segment_count <= most_segments)
    return {"propose_tensor_trials", trial_scratch_size(view)};
  if (arguments.step_scratch == 0) return {"propose_trials", step_scratch_size(view)};
  return {"propose_wide_trials", 0};
}

}  // namespace

LaunchPlan::LaunchPlan(const Problem& problem, Device& device, const KernelArguments& arguments) {
  const ProblemView& view = arguments.problem;
  const OperationCounts counts = operation_counts(problem);
  const auto make_step = [&](const char* name, int blocks, int threads, int shared_words, double fit_cost) {
    const int shared_bytes = shared_words * static_cast<int>(sizeof(double));
    return Step{device.kernel(name, shared_bytes), blocks, threads, shared_bytes, fit_cost / blocks};
  };
  const int wave = device.info().wave_width;
  const double points = view.point_count;
  const bool compact = is_compact(view, arguments.pass_count);
  const TileShape tile = tile_shape(device.variant());
  const bool pairs = uses_float_pairs(device.variant());
  const std::size_t facet_bytes = pairs ? sizeof(FacetBasis<FixedFactor>) : sizeof(FacetBasis<double>);
  const int shelf_size = arguments.shelf_facets * static_cast<int>(facet_bytes / sizeof(double));
  // One wave's solve leaves most lanes idle most of the time.
  const double step_cost = 5 * counts.step;

  start_ = make_step("start_fits", 1, wave, area_scratch_size(view), step_cost / 4);
  const bool screens = makes_estimates(view);
  const Step judge = make_step("judge_trials", 1, wave, judging_scratch_size(view), 20 * points);
  const auto add_pass_over_points = [&](const char* name, int shared_words, double fit_cost) {
    const bool judges = judges_with_brightness(view);
    if (judges) shared_words = std::max(shared_words, judging_scratch_size(view));
    round_.push_back(make_step(name, brightness_chunks(view), wave, shared_words, fit_cost));
    if (!judges) round_.push_back(judge);
  };
  add_pass_over_points("compute_brightness", areas_size(view), points * counts.brightness);
  steps_to_judge_ = 1 + round_size();
  round_.push_back(make_step(compact ? "accumulate_normal_equations" : "accumulate_wide_normal_equations",
                             view.segment_count, gram_threads,
                             gram_shared_size(view, tile, pairs, shelf_size), points * counts.equations));
  if (screens) round_.push_back(judge);
  if (const int shares = further_shares(view); shares > 0) {
    const double curve_cost = 10.0 * Triangle{view.padded_column_count}.entry_count();
    round_.push_back(make_step("apply_quotient_rules", shares, wave,
                               step_vectors(view) * view.padded_column_count,
                               view.deferred_count * curve_cost));
  }
  const Proposer proposer = proposer_for(arguments, device.variant());
  round_.push_back(make_step(proposer.name, 1, wave, proposer.shared_words, step_cost));
  steps_to_assemble_ = 1 + round_size();
  if (screens)
    add_pass_over_points("estimate_brightness", rough_facet_size * view.facet_count,
                         points * counts.brightness / 2);
}

double LaunchPlan::fit_cost(int first, int end) const {
  double cost = 0;
  for (int index = first; index < end; ++index) cost += step(index).block_cost * step(index).blocks_a_fit;
  return cost;
}

}  // namespace period_search::gpu
