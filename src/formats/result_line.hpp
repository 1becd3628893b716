#pragma once

namespace period_search {

/// The rms of a line on which no fit succeeds. A fit must be below it to win.
inline constexpr double failed_rms = 1e40;

/// The six columns of a result file's line. The writer rounds them, and changes nothing else.
struct ResultLine {
  double period = 0;  ///< Hours.
  double rms = 0;
  double chi_square = 0;
  double dark_area = 0;  ///< Percent. On a file's first line, the convexity weight instead.
  double longitude = 0;  ///< The pole, in degrees.
  double latitude = 0;

  bool operator==(const ResultLine&) const = default;
};

}  // namespace period_search
