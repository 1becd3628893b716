#pragma once

#include <array>

namespace stand_in {

/// One block of a launch.
struct Block {
  int index = 0;
  int threads = 0;
  void* shared_memory = nullptr;
  /// Lanes take turns, so a missing barrier shows in only one of the two orders.
  bool backwards = false;
  bool faulty = false;    ///< Its reciprocals are NaN.
  float root_factor = 1;  ///< Its inverse roots are off by this.
  bool nvidia = false;
};

/// Each library of emulated kernels exports this as `run_block`. It returns false if the lanes of a wave
/// parted ways at a barrier, which would hang or corrupt a real GPU.
using RunBlock = bool(void* kernel, const void* arguments, const Block& block);

/// The hardware's registers. Only one lane runs at a time.
struct Running {
  int thread = 0;
  int block = 0;
  void* shared_memory = nullptr;
  bool faulty = false;
  float root_factor = 1;
  bool nvidia = false;
};
inline Running running;

enum class Meeting { wave, exchange, block, exit };

/// Returns once the rest of the wave, or of the block, has come to the same kind of meeting.
void meet(Meeting meeting);

/// Meets the wave, and returns what each of its lanes has offered.
using Offer = std::array<double, 3>;
const Offer* exchange(const Offer& offer);

}  // namespace stand_in
