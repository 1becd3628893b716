#pragma once

// The minima of χ² over the period. All `fits` here go by rising period.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "formats/result.hpp"

namespace period_search {

/// In turns an hour, in which the minima are evenly spaced.
[[nodiscard]] double distance_between(const ResultLine& one, const ResultLine& other);

/// The fits that no other within `resolution` beats, best first. Of equals, the shorter period counts.
[[nodiscard]] std::vector<ResultLine> distinct_minima(std::span<const ResultLine> fits, double resolution);

/// 1, or more where ν is so small that noise would often pass.
[[nodiscard]] double default_k(double freedom);

/// χ²·(1 + k·√(2/ν))
[[nodiscard]] double threshold_over(double chi_square, double freedom, std::optional<double> k);

[[nodiscard]] std::size_t count_under(std::span<const ResultLine> fits, double threshold);

/// The greatest distance, up to `limit`, from the best fit to another with no more than this χ².
[[nodiscard]] double reach_under(std::span<const ResultLine> fits, const ResultLine& best, double chi_square,
                                 double limit);

/// Aliases that lie close together pass for the walls of one minimum, since each is beaten by the next.
[[nodiscard]] bool is_broad(std::span<const ResultLine> fits, const ResultLine& best, double threshold,
                            double resolution);

}  // namespace period_search
