#include "cpu/worker.hpp"

#include <algorithm>
#include <utility>

#include "fit/fit_records.hpp"
#include "fit/screen.hpp"
#include "model/problem_tables.hpp"

namespace period_search::cpu {
namespace {

/// Between so many points a fit may be paused.
constexpr int piece_points = 8 * largest_tile;

/// After so many close calls in a row, the next trial is likely one too, and its estimate would be wasted.
constexpr int close_calls_of_a_settled_fit = 3;

/// Returns false if the fit was abandoned.
bool for_each_piece(const Workbench& bench, const Worker::MayContinue& may_continue, auto work) {
  const int count = bench.problem->point_count;
  for (int first = 0; first < count; first += piece_points) {
    if (!may_continue()) return false;
    work(bench, Points{first, lesser(first + piece_points, count)});
  }
  return true;
}

Outlook outlook_for(const Workbench& bench, double misfit) {
  return outlook_of(bench.fit, estimate_of<Solo>(*bench.problem, bench.fit, misfit));
}

}  // namespace

Worker::Worker(const Problem& problem, const Fitter& fitter)
    : problem_(problem),
      fitter_(fitter),
      segments_(one_segment(problem_.tables().points.curves)),
      view_(problem_.tables().view(segments_, [](const auto& array) { return array.data(); })),
      basis_(mirrored_basis(problem_.tables())),
      layout_(fit_layout(view_, Grams::before_judgement)),
      first_parameters_(problem.start_parameters(0, 0)),
      record_{.state = {}, .parameters = first_parameters_},
      workspace_(layout_.workspace_size),
      curve_gram_(Triangle{view_.padded_column_count}.entry_count() + view_.padded_column_count),
      scratch_(scratch_size(view_)) {}

Workbench Worker::workbench(const ProblemView& view) {
  return {.problem = &view,
          .basis = &basis_,
          .fit = layout_.fit({record_.parameters.data(), &record_.state}, workspace_.data(), 0),
          .curve_gram = curve_gram_.data(),
          .scratch = scratch_.data()};
}

void Worker::start(const Workbench& bench, const FitTask& task) {
  close_calls_ = 0;
  fitter_.start_fit(bench, first_parameters_.data(), fit_start(problem_, task, bench.fit.parameters));
}

std::optional<double> Worker::measure(const Workbench& bench, BrightnessStage stage,
                                      const MayContinue& may_continue) const {
  if (!for_each_piece(bench, may_continue, stage)) return std::nullopt;
  return fitter_.misfit(bench);
}

std::optional<Worker::Weighing> Worker::weigh(const Workbench& bench, const MayContinue& may_continue) {
  if (!needs_brightness(record_.state.stage))
    return may_continue() ? std::optional(Weighing{}) : std::nullopt;
  if (close_calls_ < close_calls_of_a_settled_fit && !is_last_trial(*bench.problem, record_.state)) {
    const std::optional<double> rough = measure(bench, fitter_.estimate_brightness, may_continue);
    if (!rough) return std::nullopt;
    const Outlook outlook = outlook_for(bench, *rough);
    if (outlook != Outlook::unclear) close_calls_ = 0;
    if (outlook == Outlook::worse) return Weighing{.misfit = *rough};
    if (outlook == Outlook::better) {
      if (!for_each_piece(bench, may_continue, fitter_.accumulate_gram)) return std::nullopt;
      return Weighing{.misfit = summed_misfit(*bench.problem, bench.fit.grams), .has_gram = true};
    }
  }
  const std::optional<double> exact = measure(bench, fitter_.compute_brightness, may_continue);
  if (!exact) return std::nullopt;
  close_calls_ = outlook_for(bench, *exact) == Outlook::unclear ? close_calls_ + 1 : 0;
  return Weighing{.misfit = *exact};
}

bool Worker::iterate(Workbench& bench, const MayContinue& may_continue) {
  const std::optional<Weighing> trial = weigh(bench, may_continue);
  if (!trial) return false;
  fitter_.judge_misfit(bench, trial->misfit);
  if (record_.state.stage == Stage::equations) {
    if (!trial->has_gram && !for_each_piece(bench, may_continue, fitter_.accumulate_gram)) return false;
    std::swap(bench.fit.grams, bench.fit.equations);
  }
  fitter_.propose_trial(bench);
  return true;
}

const Record* Worker::run(const FitTask& task, const MayContinue& may_continue) {
  Workbench bench = workbench(view_);
  start(bench, task);
  while (record_.state.stage != Stage::finished) {
    if (!iterate(bench, may_continue)) return nullptr;
  }
  return &record_;
}

std::vector<Evaluation> Worker::trace(std::span<const double> parameters, double convexity_weight,
                                      TraceDepth depth, const PausePoint& pause_point) {
  const bool solves = depth != TraceDepth::chi_square;
  ProblemView view = for_tracing(view_);
  if (!solves) view.stop = {};
  Workbench bench = workbench(view);
  const MayContinue may_continue = [&] {
    pause_point();
    return true;
  };
  start(bench, {.convexity_weight = convexity_weight, .parameters = parameters.data()});
  std::vector<Evaluation> evaluations;
  do {
    iterate(bench, may_continue);
    evaluations.push_back(read_evaluation(problem_, bench.fit, solves));
  } while (std::ssize(evaluations) < std::to_underlying(depth));
  return evaluations;
}

double Worker::progress() const { return record_.state.iterations / (view_.stop.most_iterations + 1.0); }

}  // namespace period_search::cpu
