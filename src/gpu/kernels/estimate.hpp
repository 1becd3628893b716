#pragma once

// The brightness in single precision, for fit/screen.hpp. Only the rotation angle and the phase function stay
// in doubles: a whole pose in them would take a GeForce longer than the facets do.

#include "gpu/kernels/brightness.hpp"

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

/// As ExactSurface.
struct RoughSurface {
  using Number = float;

  const ProblemView& problem;
  const Pose& pose;
  const RoughFacet* facets;

  [[nodiscard]] PS_FUNCTION ViewedPoint<float> view(const Point<double>& point) const {
    const SineCosine<float> rotation =
        sine_cosine_within_turn(static_cast<float>(within_turn(rotation_angle(problem, pose, point.time))));
    return {{into_body_frame(pose, rotation, convert<float>(point.earth)),
             into_body_frame(pose, rotation, convert<float>(point.sun))},
            phase_at(pose, point.phase_angle).function};
  }
  [[nodiscard]] PS_FUNCTION float lambert() const { return static_cast<float>(pose.lambert); }
  [[nodiscard]] PS_FUNCTION FacetAreas<float> areas_of(int facet) const { return facets[facet].areas; }
  [[nodiscard]] PS_FUNCTION Aspect<float> aspect(int facet, const Sightlines<float>& sightlines) const {
    return {RoughFacet(facets[facet]).normal, sightlines};
  }
};

PS_FUNCTION void estimate_chunk_brightness(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  Chunk chunk(arguments, block);
  if (chunk.fit.state->stage != Stage::trial_estimate) return;
  const RoughSurface surface{problem, *chunk.fit.pose, share_rough_facets(problem, chunk.fit)};
  chunk.store<4>(problem, surface);
  chunk.store<2>(problem, surface);
  chunk.store<1>(problem, surface);
}

}  // namespace period_search::gpu
