#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>

#include "boinc/assignment.hpp"
#include "formats/errors.hpp"

namespace period_search::boinc {

/// A mistake in the volunteer's settings. Unlike a bad workunit it can be mended, so the task waits.
class SettingsError : public InputError {
 public:
  using InputError::InputError;
};

enum class Ending : bool { interrupted, finished };

/// The BOINC client, or what stands in for one when the program is started by hand. A process has only one.
class Client {
 public:
  Client();

  /// Runs `work` on a thread of its own, while this one watches the client. Under a client it then ends the
  /// process in the way that suits the outcome. Without one it returns, or throws what `work` threw.
  void supervise(const std::function<Ending()>& work);

  // The rest is for `work`.
  [[nodiscard]] const Assignment& assignment() const { return assignment_; }
  /// The file behind a logical name.
  [[nodiscard]] static std::filesystem::path resolve(const char* logical_name);
  /// Sleeps while the task is suspended.
  void rest() const;
  /// Rests, and is false once the task must stop.
  [[nodiscard]] bool may_continue() const;
  static void report_progress(double fraction_done);
  /// Calls `save` if the volunteer's interval between checkpoints has passed.
  void checkpoint_if_due(const std::function<void()>& save);

 private:
  enum class Order { run, suspend, quit, abort };

  [[nodiscard]] Order read_order() const;
  [[noreturn]] void obey_stop() const;

  Assignment assignment_;
  std::function<bool()> client_lives_;
  std::atomic<Order> order_ = Order::run;
  std::chrono::duration<double> checkpoint_interval_{60};
  std::chrono::steady_clock::time_point last_checkpoint_ = std::chrono::steady_clock::now();
};

}  // namespace period_search::boinc
