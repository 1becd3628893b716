#include "stand_in/lanes.hpp"

#include <ucontext.h>

#include <cstddef>
#include <memory>

#include "gpu/kernel_arguments.hpp"

// makecontext gives each fibre its stack. After that they switch by the compiler's own setjmp and longjmp,
// which cost a few nanoseconds where swapcontext makes a system call. Without `noipa`, GCC would trust
// registers to survive a switch.

namespace stand_in {
namespace {

using period_search::gpu::KernelArguments;

constexpr int width = STAND_IN_WAVE_WIDTH;
constexpr int most_threads = 1024;
constexpr std::size_t stack_bytes = 256 * 1024;

struct Fibre {
  std::array<void*, 5> resume_point{};
  std::unique_ptr<std::byte[]> stack;
  bool odd_exchange = false;
};

struct Scheduler {
  std::array<Fibre, most_threads> fibres;
  Fibre host;
  int started = 0;

  void (*kernel)(KernelArguments) = nullptr;
  const KernelArguments* arguments = nullptr;
  Block block;
  int turn = 0;  ///< The running fibre.
  Meeting meeting = Meeting::wave;
  std::array<bool, most_threads / width> wave_has_left{};
  bool diverged = false;
  /// Two sets in turn, since an early lane makes its next offer before a late one has read the last.
  std::array<std::array<Offer, width>, 2> offers{};
} scheduler;

[[gnu::noipa, noreturn]] void resume(Fibre& fibre) { __builtin_longjmp(fibre.resume_point.data(), 1); }

[[gnu::noipa]] void switch_between(Fibre& from, Fibre& to) {
  if (__builtin_setjmp(from.resume_point.data()) == 0) resume(to);
}

Fibre& give_turn(int turn) {
  scheduler.turn = turn;
  running.thread = scheduler.block.backwards ? scheduler.block.threads - 1 - turn : turn;
  return scheduler.fibres[turn];
}

/// Who goes on once a whole wave has come to a meeting.
Fibre& after_wave(int wave, Meeting meeting) {
  if (meeting == Meeting::wave || meeting == Meeting::exchange) return give_turn(wave * width);
  scheduler.wave_has_left[wave] = meeting == Meeting::exit;
  const int waves = scheduler.block.threads / width;
  for (int step = 1; step <= waves; ++step) {
    const int next = (wave + step) % waves;
    if (!scheduler.wave_has_left[next]) return give_turn(next * width);
  }
  return scheduler.host;
}

void live() {
  switch_between(scheduler.fibres[scheduler.started], scheduler.host);
  while (true) {
    scheduler.kernel(*scheduler.arguments);
    meet(Meeting::exit);
  }
}

[[gnu::noipa]] void start_fibre(Fibre& fibre) {
  // Unequal lengths keep the stacks' tops out of each other's cache sets.
  const std::size_t bytes = stack_bytes + 320 * static_cast<std::size_t>(scheduler.started);
  fibre.stack = std::make_unique_for_overwrite<std::byte[]>(bytes);
  ucontext_t context{};
  getcontext(&context);
  context.uc_stack.ss_sp = fibre.stack.get();
  context.uc_stack.ss_size = bytes;
  makecontext(&context, live, 0);
  if (__builtin_setjmp(scheduler.host.resume_point.data()) == 0) setcontext(&context);
}

}  // namespace

void meet(Meeting meeting) {
  const int turn = scheduler.turn;
  Fibre& self = scheduler.fibres[turn];
  if (turn % width == 0) scheduler.meeting = meeting;
  if (meeting != scheduler.meeting) {
    scheduler.diverged = true;
    resume(scheduler.host);
  }
  switch_between(self, turn % width == width - 1 ? after_wave(turn / width, meeting) : give_turn(turn + 1));
}

const Offer* exchange(const Offer& offer) {
  bool& odd = scheduler.fibres[scheduler.turn].odd_exchange;
  odd = !odd;
  auto& offers = scheduler.offers[odd ? 1 : 0];
  offers[running.thread % width] = offer;
  meet(Meeting::exchange);
  return offers.data();
}

extern "C" [[gnu::visibility("default")]] bool run_block(void* kernel, const void* arguments,
                                                         const Block& block) {
  if (scheduler.diverged) scheduler.started = 0;  // The fibres were left in the middle of a kernel.
  for (; scheduler.started < block.threads; ++scheduler.started)
    start_fibre(scheduler.fibres[scheduler.started]);
  for (int turn = 0; turn < block.threads; ++turn) scheduler.fibres[turn].odd_exchange = false;

  scheduler.kernel = reinterpret_cast<void (*)(KernelArguments)>(kernel);
  scheduler.arguments = static_cast<const KernelArguments*>(arguments);
  scheduler.block = block;
  scheduler.wave_has_left = {};
  scheduler.diverged = false;
  running = {.thread = 0,
             .block = block.index,
             .shared_memory = block.shared_memory,
             .faulty = block.faulty,
             .root_factor = block.root_factor,
             .nvidia = block.nvidia};
  switch_between(scheduler.host, give_turn(0));
  return !scheduler.diverged;
}

}  // namespace stand_in
