#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstring>

namespace stand_in {

/// Memory that starts as NaNs, and ends at a page whose use is a segmentation fault.
class GuardedMemory {
 public:
  explicit GuardedMemory(std::size_t bytes)
      : bytes_(bytes),
        usable_(round_up(bytes, guard)),
        mapping_(static_cast<std::byte*>(
            mmap(nullptr, usable_ + guard, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(mapping_ + usable_, guard, PROT_NONE);
    poison();
  }
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory() { munmap(mapping_, usable_ + guard); }

  [[nodiscard]] std::byte* data() const { return mapping_ + usable_ - round_up(bytes_, 16); }
  [[nodiscard]] std::size_t size() const { return bytes_; }
  void poison() const { std::memset(data(), 0xff, bytes_); }

 private:
  static constexpr std::size_t guard = 65536;  // A whole number of pages on every system.
  static std::size_t round_up(std::size_t bytes, std::size_t unit) {
    return (bytes + unit - 1) / unit * unit;
  }

  std::size_t bytes_;
  std::size_t usable_;
  std::byte* mapping_;
};

}  // namespace stand_in
