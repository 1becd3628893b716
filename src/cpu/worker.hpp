#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "cpu/fitter.hpp"
#include "fit/backend.hpp"
#include "model/problem.hpp"
#include "model/segments.hpp"

namespace period_search::cpu {

struct Record {
  FitState state;
  std::vector<double> parameters;
};

/// One thread's memory, and the loop that takes a fit through its stages.
class Worker {
 public:
  /// Called between pieces of work that take at most some milliseconds. It may block; false abandons the fit.
  using MayContinue = std::function<bool()>;

  Worker(const Problem& problem, const Fitter& fitter);

  /// Returns the fit's record, which lasts until the next call, or null if it was abandoned.
  const Record* run(const FitTask& task, const MayContinue& may_continue);
  /// As `Backend::trace`.
  std::vector<Evaluation> trace(std::span<const double> parameters, double convexity_weight, TraceDepth depth,
                                const PausePoint& pause_point);
  /// The memory of the last fit or trace.
  [[nodiscard]] Fit fit() { return workbench(view_).fit; }

  /// The share of its iterations that the running fit has done. Only its own thread may ask.
  [[nodiscard]] double progress() const;

 private:
  /// Doubles that are aligned to the widest vector.
  class Block {
   public:
    explicit Block(int size) : vectors_(divide_up(size, padding)) {}
    [[nodiscard]] double* data() { return reinterpret_cast<double*>(vectors_.data()); }

   private:
    struct alignas(sizeof(double) * padding) Widest {
      double values[padding];
    };
    std::vector<Widest> vectors_;
  };

  struct Weighing {
    double misfit = 0;      ///< An estimate only if that is safely too large.
    bool has_gram = false;  ///< Whether it came from the trial's Gram matrix.
  };

  [[nodiscard]] Workbench workbench(const ProblemView& view);
  void start(const Workbench& bench, const FitTask& task);
  /// These return nothing, or false, if the fit was abandoned.
  [[nodiscard]] std::optional<double> measure(const Workbench& bench, BrightnessStage stage,
                                              const MayContinue& may_continue) const;
  [[nodiscard]] std::optional<Weighing> weigh(const Workbench& bench, const MayContinue& may_continue);
  bool iterate(Workbench& bench, const MayContinue& may_continue);

  Problem problem_;
  Fitter fitter_;
  Segments segments_;
  ProblemView view_;
  MirroredBasis basis_;
  FitLayout layout_;
  std::vector<double> first_parameters_;
  Record record_;
  int close_calls_ = 0;  ///< The latest trials, in a row, that no estimate could settle.
  Block workspace_;
  Block curve_gram_;
  Block scratch_;
};

}  // namespace period_search::cpu
