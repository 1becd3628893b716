#pragma once

#include <string>
#include <string_view>

#include "analysis/comparison.hpp"
#include "analysis/periodogram.hpp"
#include "analysis/verdict.hpp"

namespace period_search {

/// The verdict, periodogram, candidates and poles, as one self-contained HTML page.
[[nodiscard]] std::string report_page(std::string_view title, const Periodogram& periodogram,
                                      const Verdict& verdict);

/// Two results drawn over each other, likewise.
[[nodiscard]] std::string comparison_page(const NamedResult& result, const NamedResult& reference,
                                          const Comparison& comparison);

}  // namespace period_search
