#pragma once

// The brightness in single precision, for fit/screen.hpp. Only the rotation angle and the phase function stay
// in doubles: a whole pose in them would take a GeForce longer than the facets do.

#include "fit/curve1.hpp"
#include "gpu/kernel_arguments.hpp"

namespace period_search::gpu {

struct RoughFacet {
  FacetAreas<float> areas;  ///< Without their signs.
  Vector<float> normal;
};
static_assert(sizeof(RoughFacet) == rough_facet_size * sizeof(double));

PS_FUNCTION const RoughFacet* share_rough_facets(const ProblemView& problem, const Fit& fit) {
  auto* facets = static_cast<RoughFacet*>(vendor::shared_memory());
  PS_UNROLL_BY(1)
  for (int facet = vendor::thread_index(); facet < problem.facet_count; facet += vendor::wave_width) {
    const FacetAreas<double> areas = reinterpret_cast<const FacetAreas<double>*>(fit.areas)[facet];
    RoughFacet rough{.areas = {}, .normal = convert<float>(load<double>(problem.mesh.normal, facet))};
    PS_UNROLL
    for (int pair = 0; pair < pair_count; ++pair) {
      rough.areas.of[pair][0] = static_cast<float>(areas.of[pair][0]);
      rough.areas.of[pair][1] = static_cast<float>(-areas.of[pair][1]);
    }
    facets[facet] = rough;
  }
  vendor::sync_wave();
  return facets;
}

PS_FUNCTION Sightlines<float> rough_sightlines(const ProblemView& problem, const Pose& pose,
                                               const Point<double>& point) {
  const SineCosine<float> rotation =
      sine_cosine_within_turn(static_cast<float>(within_turn(rotation_angle(problem, pose, point.time))));
  return {into_body_frame(pose, rotation, convert<float>(point.earth)),
          into_body_frame(pose, rotation, convert<float>(point.sun))};
}

/// A lane's points share the loads of a facet.
PS_FUNCTION void store_estimates(const ProblemView& problem, const Fit& fit, const RoughFacet* facets,
                                 int first_point) {
  constexpr int count = estimated_at_once / vendor::wave_width;
  const Pose& pose = *fit.pose;
  const int first = first_point + vendor::thread_index();
  Sightlines<float> sightlines[count];
  double phase_function[count];
  PS_UNROLL
  for (int index = 0; index < count; ++index) {
    const Point<double> point = load_point<double>(problem.points, first + index * vendor::wave_width);
    sightlines[index] = rough_sightlines(problem, pose, point);
    phase_function[index] = phase_at(pose, point.phase_angle).function;
  }

  const auto lambert = static_cast<float>(pose.lambert);
  Pairs<float> sums[count] = {};
  PS_UNROLL_BY(1)
  for (int index = 0; index < problem.facet_count; ++index) {
    const RoughFacet facet = facets[index];
    PS_UNROLL
    for (int point = 0; point < count; ++point)
      add_brightness(sums[point], Aspect<float>(facet.normal, sightlines[point]), facet.areas, lambert);
  }

  double values[count];
  PS_UNROLL
  for (int index = 0; index < count; ++index)
    values[index] = brightness(pose, phase_function[index], sums[index]);
  PS_UNROLL
  for (int index = 0; index < count; ++index)
    fit.brightness[first + index * vendor::wave_width] = values[index];
}

PS_FUNCTION void estimate_chunk_brightness(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  const int chunks = brightness_chunks(problem);
  const Fit fit = arguments.fit(block / chunks);
  if (fit.state->stage != Stage::trial_estimate) return;
  const RoughFacet* facets = share_rough_facets(problem, fit);
  const int begin = block % chunks * brightness_chunk;
  PS_UNROLL_BY(1)
  for (int point = begin; point < lesser(begin + brightness_chunk, problem.point_count);
       point += estimated_at_once)
    store_estimates(problem, fit, facets, point);
}

}  // namespace period_search::gpu
