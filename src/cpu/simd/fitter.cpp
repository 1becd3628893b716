// The mathematics for one instruction set, which the build names in PS_FITTER and Highway's static target.
// Only the code between the two HWY_ marks may use its instructions, so the libraries' headers come first.

#include "cpu/fitter.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <type_traits>
#include <utility>

HWY_BEFORE_NAMESPACE();

#include "cpu/simd/brightness.hpp"
#include "cpu/simd/closure.hpp"
#include "cpu/simd/gram.hpp"
#include "cpu/simd/team.hpp"
#include "cpu/simd/tile.hpp"
#include "fit/damping_step.hpp"

namespace period_search::cpu::HWY_NAMESPACE {
namespace {

void accumulate_gram(const Workbench& bench, Points points) {
  Tile tile(bench);
  const GramSums sums(bench);
  const bool holds_lambert = bench.problem->global_column[log_lambert] < 0;
  for (int first = points.begin; first < points.end; first += tile_points) {
    const Points part{first, lesser(first + tile_points, points.end)};
    sums.add(holds_lambert ? tile.fill<Lambert::held>(part) : tile.fill<Lambert::maybe_free>(part), part);
  }
}

void start(const Workbench& bench, const double* parameters, const FitStart& start) {
  start_fit<Team>(*bench.problem, bench.fit, parameters, start, bench.scratch);
}

double sum_misfit(const Workbench& bench) { return misfit<Team>(*bench.problem, bench.fit); }

void judge(const Workbench& bench, double trial_misfit) {
  FitState& state = *bench.fit.state;
  state = judge_misfit<Team>(*bench.problem, bench.fit, state.stage, trial_misfit);
  if (state.stage == Stage::equations) store_closure_rows(bench);
}

struct Equations : StoredEquations<Team> {
  /// GCC 13 would compile an inherited one without this file's instruction set.
  Equations(const ProblemView& problem, double* matrix) : StoredEquations(problem, matrix) {}
  /// Inlined, it would have to keep a sum in memory.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): its callers are templates.
  [[gnu::noinline]] bool solve(double* vectors) { return StoredEquations::solve(vectors); }
};

void propose(const Workbench& bench) {
  // All of a CPU's memory is as near as its scratch, so assembling in place spares a copy.
  if (bench.fit.state->stage == Stage::equations) {
    Equations equations(*bench.problem, bench.fit.equations);
    assemble_equations<Team>(*bench.problem, bench.fit, equations, bench.scratch);
    bench.fit.state->stage = Stage::next_trial;
  }
  propose_trial<Team, Elimination<Team, Equations>>(*bench.problem, bench.fit, bench.scratch);
}

}  // namespace
}  // namespace period_search::cpu::HWY_NAMESPACE

HWY_AFTER_NAMESPACE();

namespace period_search::cpu {

Fitter PS_FITTER() {
  using namespace HWY_NAMESPACE;
  return {.start_fit = start,
          .estimate_brightness = store_brightness<float>,
          .compute_brightness = store_brightness<double>,
          .misfit = sum_misfit,
          .judge_misfit = judge,
          .accumulate_gram = accumulate_gram,
          .propose_trial = propose};
}

}  // namespace period_search::cpu
