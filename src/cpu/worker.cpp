#include "cpu/worker.hpp"

#include "fit/fit_records.hpp"
#include "model/problem_tables.hpp"

namespace period_search::cpu {

Worker::Worker(const Problem& problem, const Fitter& fitter)
    : problem_(problem),
      fitter_(fitter),
      curves_(problem_.tables().curve_tables(0)),
      view_(problem_.tables().view(curves_, [](const auto& array) { return array.data(); })),
      layout_(fit_layout(view_)),
      first_parameters_(problem.start_parameters(0, 0)),
      record_{.state = {}, .parameters = first_parameters_},
      workspace_(divide_up(layout_.workspace_size, padding)),
      scratch_(divide_up(scratch_size(view_), padding)) {}

Workbench Worker::workbench(const ProblemView& view) {
  return {.problem = &view,
          .basis = &problem_.tables().mesh.slotted_basis,
          .fit = layout_.fit({record_.parameters.data(), &record_.state},
                             reinterpret_cast<double*>(workspace_.data()), 0),
          .scratch = reinterpret_cast<double*>(scratch_.data())};
}

bool Worker::for_each_segment(void (*stage)(const Workbench&, int), const Workbench& bench,
                              const Pause& pause) const {
  for (int segment = 0; segment < view_.segment_count; ++segment) {
    if (!pause()) return false;
    stage(bench, segment);
  }
  return true;
}

const Record* Worker::run(const FitTask& task, const Pause& pause) {
  const Workbench bench = workbench(view_);
  const Stage& stage = bench.fit.state->stage;
  fitter_.start_fit(bench, first_parameters_.data(), fit_start(problem_, task));
  while (stage != Stage::finished) {
    if (needs_brightness(stage) && !for_each_segment(fitter_.compute_brightness, bench, pause))
      return nullptr;
    fitter_.judge_trial(bench);
    if (stage == Stage::equations && !for_each_segment(fitter_.accumulate_gram, bench, pause)) return nullptr;
    fitter_.propose_trial(bench);
  }
  return &record_;
}

Evaluation Worker::evaluate(std::span<const double> parameters, double convexity_weight,
                            Derivatives derivatives, const Rest& rest) {
  const ProblemView view = for_evaluation(view_);
  const Workbench bench = workbench(view);
  const Pause pause = [&] {
    rest();
    return true;
  };
  fitter_.start_fit(bench, parameters.data(), fit_start(parameters, convexity_weight));
  for_each_segment(fitter_.compute_brightness, bench, pause);
  fitter_.judge_trial(bench);
  if (derivatives == Derivatives::skip) return read_evaluation(problem_, record_.state, {});
  for_each_segment(fitter_.accumulate_gram, bench, pause);
  fitter_.propose_trial(bench);
  const auto entry_count = static_cast<std::size_t>(Triangle{view.padded_column_count}.entry_count());
  return read_evaluation(problem_, record_.state, {bench.fit.grams, entry_count});
}

double Worker::progress() const { return record_.state.iterations / (view_.stop.most_iterations + 1.0); }

}  // namespace period_search::cpu
