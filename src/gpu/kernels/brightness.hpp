#pragma once

#include "fit/gridded.hpp"
#include "fit/slopes.hpp"
#include "gpu/kernel_arguments.hpp"

namespace period_search::gpu {

enum class Signs : bool { drop, keep };

/// The threads take the antipodal pairs in turn.
template <int Threads, class Action>
PS_FUNCTION void for_each_pair_of_areas(const ProblemView& problem, const Fit& fit, int thread,
                                        Action action) {
  const int count = areas_size(problem) / 2;
  // Enough for the production mesh, whose loads then all wait together.
  constexpr int batch = divide_up(160, Threads);
  PS_UNROLL_BY(1)
  for (int first = thread; first < count; first += batch * Threads) {
    Run<double, 2> pairs[batch];
    PS_UNROLL
    for (int step = 0; step < batch; ++step) {
      pairs[step] = run_at<2>(&fit.areas[2 * lesser(first + step * Threads, count - 1)]);
    }
    PS_UNROLL
    for (int step = 0; step < batch; ++step) {
      const int index = first + step * Threads;
      if (index < count) action(index, pairs[step].of[0], pairs[step].of[1]);
    }
  }
}

/// Copies the fit's areas to the start of shared memory. The caller synchronises.
template <class Number, int Threads, Signs signs = Signs::keep>
PS_FUNCTION const FacetAreas<Number>* share_areas(const ProblemView& problem, const Fit& fit,
                                                  double scale = 1) {
  auto* areas = static_cast<Run<Number, 2>*>(vendor::shared_memory());
  for_each_pair_of_areas<Threads>(
      problem, fit, vendor::thread_index(), [&](int index, double front, double back) {
        areas[index] = {{Number(scale * front), Number(scale * (signs == Signs::keep ? back : -back))}};
      });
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

/// A point as a Surface sees it.
template <class Number>
struct ViewedPoint {
  Sightlines<Number> sightlines;
  double phase_function;
};

/// A fit's facets, for their exact brightness. gpu/kernels/estimate.hpp has the other Surface.
template <class Real, Lambert lambert_use>
struct ExactSurface {
  using Number = Real;

  const KernelArguments& arguments;
  const Pose& pose;
  const FacetAreas<Number>* areas;

  [[nodiscard]] PS_FUNCTION ViewedPoint<Number> view(const Point<double>& point) const {
    const PosedPoint<double> posed = pose_point(arguments.problem, pose, point);
    return {convert<Number>(posed.sightlines), posed.phase.function};
  }
  [[nodiscard]] PS_FUNCTION Number lambert() const {
    return lambert_of<Number, lambert_use>(arguments, pose);
  }
  [[nodiscard]] PS_FUNCTION const FacetAreas<Number>& areas_of(int facet) const { return areas[facet]; }
  [[nodiscard]] PS_FUNCTION Aspect<Number> aspect(int facet, const Sightlines<Number>& sightlines) const {
    const Vector<Number> normal = facet_normal<Number>(arguments, facet);
    return {brightness_cosines(normal, sightlines.earth), brightness_cosines(normal, sightlines.sun)};
  }
};

/// Each lane takes `Count` points, which share the loads of a facet.
template <int Count, class Surface>
PS_FUNCTION void store_brightness(const ProblemView& problem, const Fit& fit, const Surface& surface,
                                  int first_point) {
  using Number = typename Surface::Number;
  const int point = first_point + vendor::thread_index();
  Point<double> points[Count];
  PS_UNROLL
  for (int index = 0; index < Count; ++index)
    points[index] = load_point<double>(problem.points, point + index * vendor::wave_width);
  ViewedPoint<Number> viewed[Count];
  PS_UNROLL
  for (int index = 0; index < Count; ++index) viewed[index] = surface.view(points[index]);

  const Number lambert = surface.lambert();
  Pairs<Number> sums[Count] = {};
  PS_UNROLL_BY(1)
  for (int facet = 0; facet < problem.facet_count; ++facet) {
    const FacetAreas<Number>& areas = surface.areas_of(facet);
    PS_UNROLL
    for (int index = 0; index < Count; ++index)
      add_brightness(sums[index], surface.aspect(facet, viewed[index].sightlines), areas, lambert);
  }

  double values[Count];
  PS_UNROLL
  for (int index = 0; index < Count; ++index)
    values[index] = brightness(*fit.pose, viewed[index].phase_function, sums[index]);
  PS_UNROLL
  for (int index = 0; index < Count; ++index)
    fit.brightness[point + index * vendor::wave_width] = values[index];
}

/// The points of a fit that one wave takes.
struct Chunk {
  Fit fit;
  int point = 0;  ///< The next.
  int end = 0;

  PS_FUNCTION Chunk(const KernelArguments& arguments, int block)
      : fit(arguments.fit(block / brightness_chunks(arguments.problem))),
        point(block % brightness_chunks(arguments.problem) * brightness_chunk),
        end(lesser(point + brightness_chunk, arguments.problem.point_count)) {}

  /// Goes on for as long as there is work for `Count` points a lane.
  template <int Count, class Surface>
  PS_FUNCTION void store(const ProblemView& problem, const Surface& surface) {
    PS_UNROLL_BY(1)
    for (; point + (Count - 1) * vendor::wave_width < end; point += Count * vendor::wave_width)
      store_brightness<Count>(problem, fit, surface, point);
  }
};

template <class Number>
PS_FUNCTION void compute_chunk_brightness(const KernelArguments& arguments, int block) {
  const ProblemView& problem = arguments.problem;
  Chunk chunk(arguments, block);
  const Fit& fit = chunk.fit;
  const Stage stage = fit.state->stage;
  if (stage == Stage::promising_brightness && chunk.end > problem.spared_point_count) {
    chunk.point = greater(chunk.point, problem.spared_point_count & -vendor::wave_width);
  } else if (!needs_brightness(stage)) {
    return;
  }
  const FacetAreas<Number>* areas = share_areas<Number, vendor::wave_width, Signs::drop>(problem, fit);
  vendor::sync_wave();

  if (problem.global_column[log_lambert] < 0)
    chunk.store<2>(problem, ExactSurface<Number, Lambert::held>{arguments, *fit.pose, areas});
  chunk.store<1>(problem, ExactSurface<Number, Lambert::maybe_free>{arguments, *fit.pose, areas});
}

}  // namespace period_search::gpu
