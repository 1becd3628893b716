#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/workunit.hpp"
#include "science/periodogram.hpp"

namespace period_search {

/// What the verdict needs to know beyond the results. The defaults are those of a production task.
struct Criterion {
  /// The threshold is χ²min·(1 + k·√(2/ν)). By default k is 1, or more where ν is so small that noise
  /// would often pass.
  std::optional<double> k;
  int parameters = 54;
  double step_factor = Settings{}.step_factor;
  bool period_free = true;
  /// Those that were fitted. Without them the verdict assumes independent points, and says so.
  std::vector<Lightcurve> curves{};  // NOLINT(readability-redundant-member-init): lets a caller leave it out
  /// Those of the search. A second look needs them and the curves, or close rivals leave the period
  /// ambiguous.
  std::optional<Settings> settings = std::nullopt;
  int threads = 0;  ///< For that look. 0: one for each core.
};

[[nodiscard]] Criterion criterion_for(const Workunit& workunit, std::optional<double> k, int threads = 0);

enum class Standing {
  ambiguous,
  best_in_range,  ///< One minimum stands out, but the range or the data cannot rule out others.
  unique,
};

enum class Relation { none, half, twice };

/// The lowest fit of one minimum.
struct Candidate {
  ResultLine fit;
  bool under_threshold = false;
  Relation to_best = Relation::none;
  double simple_chi_square = std::numeric_limits<double>::quiet_NaN();  ///< If a second look found one.
};

struct Verdict {
  Standing standing = Standing::ambiguous;
  std::string reason;
  /// Hours. If the best minimum is the right one, the true period is this close to it 19 times in 20. NaN if
  /// unknown.
  double uncertainty = 0;
  int degrees_of_freedom = 0;  ///< ν
  /// Both are infinite if ν is not positive.
  double k = 0;
  double threshold = 0;
  /// Fits closer than this in frequency are in the same minimum.
  double resolution = 0;
  std::size_t minima_under_threshold = 0;
  /// Whether a simple shape chose the best among rivals, in which case another may have a lower χ².
  bool settled_by_second_look = false;
  /// The lowest few minima, best first, and the lowest near half and twice the best period.
  std::vector<Candidate> candidates;
  /// What limits the verdict, such as a gap: one sentence each.
  std::vector<std::string> notes;

  [[nodiscard]] const ResultLine& best() const { return candidates.front().fit; }
  [[nodiscard]] std::string_view word() const;
  /// A period with no more digits than the uncertainty supports.
  [[nodiscard]] std::string format_period(double period) const;
  /// With one or two digits. Empty if it is unknown.
  [[nodiscard]] std::string format_uncertainty() const;
};

[[nodiscard]] Verdict judge(const Periodogram& periodogram, const Criterion& criterion = {});

/// "half", "double" or "".
[[nodiscard]] std::string_view name_of(Relation relation);

/// A few lines for a terminal, ending in the best period and pole.
[[nodiscard]] std::string describe(const Verdict& verdict);

}  // namespace period_search
