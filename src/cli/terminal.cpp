#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iostream>
#include <system_error>
#include <utility>

namespace period_search::cli {

void print(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  flush_output();
}

void flush_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void tell(std::string_view message) { std::cerr << fmt::format("{}\n", message); }

std::string format_duration(double seconds) {
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (seconds < 2 * minute) return fmt::format("{:.0f} s", seconds);
  if (seconds < 2 * hour) return fmt::format("{:.0f} min", seconds / minute);
  return fmt::format("{:.1f} h", seconds / hour);
}

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), visible_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::update(double fraction_done) {
  constexpr std::chrono::milliseconds interval(100);
  constexpr int width = 28;
  const Clock::time_point now = Clock::now();
  if (!visible_ || now - drawn_time_ < interval) return;
  drawn_time_ = now;
  if (first_fraction_ < 0) {
    first_time_ = now;
    first_fraction_ = fraction_done;
  }

  const std::string filled(static_cast<std::size_t>(std::clamp(fraction_done, 0.0, 1.0) * width), '#');
  // At most 80 columns, since a line that wraps cannot be drawn over.
  std::string text = fmt::format("{:.24} [{:-<{}}] {:3.0f}%", label_, filled, width, 100 * fraction_done);
  const double seconds = std::chrono::duration<double>(now - first_time_).count();
  if (seconds > 1 && fraction_done > first_fraction_) {
    const double left = seconds * (1 - fraction_done) / (fraction_done - first_fraction_);
    text += fmt::format(", {} left", format_duration(left));
  }
  drawn_width_ = std::max(drawn_width_, text.size());
  std::cerr << fmt::format("\r{:{}}", text, drawn_width_);
}

void ProgressBar::wipe() {
  if (drawn_width_ > 0) std::cerr << '\r' << std::string(std::exchange(drawn_width_, 0), ' ') << '\r';
}

}  // namespace period_search::cli
