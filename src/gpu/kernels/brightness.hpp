#pragma once

#include "fit/gridded.hpp"
#include "fit/slopes.hpp"
#include "gpu/kernel_arguments.hpp"

namespace period_search::gpu {

enum class Signs : bool { drop, keep };

/// Copies the fit's areas to the start of shared memory. The caller synchronises.
template <class Number, int Threads, Signs signs = Signs::keep>
PS_FUNCTION const FacetAreas<Number>* share_areas(const ProblemView& problem, const Fit& fit,
                                                  double scale = 1) {
  auto* areas = static_cast<Run<Number, 2>*>(vendor::shared_memory());
  const int count = areas_size(problem) / 2;
  // Enough for the production mesh, whose loads then all wait together.
  constexpr int batch = divide_up(160, Threads);
  PS_UNROLL_BY(1)
  for (int first = vendor::thread_index(); first < count; first += batch * Threads) {
    Run<double, 2> pairs[batch];
    PS_UNROLL
    for (int step = 0; step < batch; ++step) {
      pairs[step] = run_at<2>(&fit.areas[2 * lesser(first + step * Threads, count - 1)]);
    }
    PS_UNROLL
    for (int step = 0; step < batch; ++step) {
      const int index = first + step * Threads;
      const double front = scale * pairs[step].of[0];
      const double back = scale * pairs[step].of[1];
      if (index < count) areas[index] = {{Number(front), Number(signs == Signs::keep ? back : -back)}};
    }
  }
  return reinterpret_cast<const FacetAreas<Number>*>(areas);
}

template <class Number>
PS_FUNCTION Vector<Number> facet_normal(const KernelArguments& arguments, int facet) {
  const Vector<double>& stored = arguments.uniform_normals[facet];
  return {__builtin_bit_cast(Number, stored.x), __builtin_bit_cast(Number, stored.y),
          __builtin_bit_cast(Number, stored.z)};
}

template <class Number, Lambert lambert_use>
PS_FUNCTION Number lambert_of(const KernelArguments& arguments, const Pose& pose) {
  return lambert_use == Lambert::held ? __builtin_bit_cast(Number, arguments.held_lambert)
                                      : Number(pose.lambert);
}

/// Each lane takes `Count` points, which share the loads of a facet.
template <class Number, int Count, Lambert lambert_use>
PS_FUNCTION void store_brightness(const KernelArguments& arguments, const Fit& fit,
                                  const FacetAreas<Number>* areas, int first_point) {
  const int point = first_point + vendor::thread_index();
  Sightlines<Number> sightlines[Count];
  double phase_function[Count];
  Point<double> points[Count];
  PS_UNROLL
  for (int index = 0; index < Count; ++index) {
    points[index] = load_point<double>(arguments.problem.points, point + index * vendor::wave_width);
  }
  PS_UNROLL
  for (int index = 0; index < Count; ++index) {
    const PosedPoint<double> posed = pose_point(arguments.problem, *fit.pose, points[index]);
    sightlines[index] = convert<Number>(posed.sightlines);
    phase_function[index] = posed.phase.function;
  }

  const auto lambert = lambert_of<Number, lambert_use>(arguments, *fit.pose);
  Pairs<Number> sums[Count] = {};
  PS_UNROLL_BY(1)
  for (int facet = 0; facet < arguments.problem.facet_count; ++facet) {
    const Vector<Number> normal = facet_normal<Number>(arguments, facet);
    const FacetAreas<Number>& facet_areas = areas[facet];
    PS_UNROLL
    for (int index = 0; index < Count; ++index) {
      const auto& [earth, sun] = sightlines[index];
      const Aspect<Number> aspect(brightness_cosines(normal, earth), brightness_cosines(normal, sun));
      add_brightness(sums[index], aspect, facet_areas, lambert);
    }
  }

  double values[Count];
  PS_UNROLL
  for (int index = 0; index < Count; ++index)
    values[index] = brightness(*fit.pose, phase_function[index], sums[index]);
  PS_UNROLL
  for (int index = 0; index < Count; ++index)
    fit.brightness[point + index * vendor::wave_width] = values[index];
}

template <class Number>
PS_FUNCTION void compute_chunk_brightness(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  const int chunks = brightness_chunks(problem);
  const Fit fit = arguments.fit(block / chunks);
  const Stage stage = fit.state->stage;
  int point = block % chunks * brightness_chunk;
  const int end = lesser(point + brightness_chunk, problem.point_count);
  if (stage == Stage::promising_brightness && end > problem.separate_point_count) {
    point = greater(point, problem.separate_point_count & -vendor::wave_width);
  } else if (!needs_brightness(stage)) {
    return;
  }
  const FacetAreas<Number>* areas = share_areas<Number, vendor::wave_width, Signs::drop>(problem, fit);
  vendor::sync_wave();

  if (problem.global_column[log_lambert] < 0) {
    for (; point + vendor::wave_width < end; point += 2 * vendor::wave_width) {
      store_brightness<Number, 2, Lambert::held>(arguments, fit, areas, point);
    }
  }
  PS_UNROLL_BY(1)
  for (; point < end; point += vendor::wave_width) {
    store_brightness<Number, 1, Lambert::maybe_free>(arguments, fit, areas, point);
  }
}

}  // namespace period_search::gpu
