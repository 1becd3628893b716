#pragma once

#include <optional>
#include <vector>

#include "formats/result_line.hpp"
#include "model/problem.hpp"
#include "search/processor.hpp"

namespace period_search {

/// All that a search needs to go on from where it stopped, on any device.
struct SearchState {
  std::optional<double> convexity_weight;  ///< W, once it is settled.
  std::vector<ResultLine> lines;           ///< Finished and checked, as they will be printed.
};

/// Lines `first` up to, but without, `end` of the problem's grid.
struct LineRange {
  int first = 0;
  int end = 0;
};

/// A checked search that its caller drives in short steps.
class Search {
 public:
  Search(const Problem& problem, const ProcessorRequest& request, LineRange range, SearchState resumed = {});

  /// Works for about one time slice. Throws DeviceError or CheckError once retrying has not helped.
  void advance();
  [[nodiscard]] bool finished() const;
  [[nodiscard]] double fraction_done() const;
  [[nodiscard]] const SearchState& state() const;
  [[nodiscard]] const ProcessorInfo& processor() const;
};

}  // namespace period_search
