#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

namespace period_search::cli {

/// Writes to standard output at once. These two throw std::system_error, on a full disk for instance.
void print(std::string_view text);
void flush_output();

/// Writes a line to standard error.
void tell(std::string_view message);

/// Such as "42 s", "12 min" or "3.5 h".
[[nodiscard]] std::string format_duration(double seconds);

/// A bar on standard error, if that is a terminal. It is wiped in the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar(ProgressBar&&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ProgressBar& operator=(ProgressBar&&) = delete;
  ~ProgressBar() { wipe(); }

  /// Cheap enough to call after every step.
  void update(double fraction_done);
  /// Makes room for a message. The next update draws the bar again.
  void wipe();

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  bool visible_;
  /// The first update, from which the rate counts: a resumed search does not start at 0.
  Clock::time_point first_time_;
  double first_fraction_ = -1;
  Clock::time_point drawn_time_;
  std::size_t drawn_width_ = 0;
};

}  // namespace period_search::cli
