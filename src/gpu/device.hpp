#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpu/variant.hpp"

namespace period_search::gpu {

struct KernelArguments;

enum class Vendor { nvidia, amd };

struct DeviceInfo {
  Vendor vendor = Vendor::nvidia;
  int ordinal = 0;  ///< The driver's own number for it.
  std::string name;
  std::string architecture;  ///< Such as "sm_90" or "gfx1030".
  std::string driver_version;
  int multiprocessors = 0;
  int wave_width = 0;  ///< Of the loaded code, so only an open Device knows it.
  int clock_kilohertz = 0;
  std::size_t memory_bytes = 0;
  bool drives_display = false;  ///< Or runs under a watchdog for another reason.
  bool integrated = false;
  bool times_events = true;  ///< Whether `Device::seconds_between` can be trusted.
};

using Address = std::uint64_t;

/// Driver objects. Releasing one waits for no work and never throws; none may outlive its Device.
using Kernel = void*;
using Stream = std::shared_ptr<void>;
using Event = std::shared_ptr<void>;
using DeviceMemory = std::shared_ptr<const Address>;
using PinnedMemory = std::shared_ptr<std::byte>;

/// Queues the same launches on a stream each time it is called.
using Sequence = std::function<void(const Stream&)>;

/// Reaching an event that can be awaited interrupts the host, whether or not a thread waits.
enum class Awaitable : bool { no, yes };

struct LaunchShape {
  int blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
};

struct Launch {
  Kernel kernel = nullptr;
  LaunchShape shape;
};

/// One GPU, with a context and one variant's kernels loaded. Any one thread at a time may use it. Every
/// driver call is checked, and a failure throws DeviceError.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device(Device&&) = delete;
  Device& operator=(const Device&) = delete;
  Device& operator=(Device&&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  [[nodiscard]] virtual Variant variant() const = 0;

  /// Also permits the kernel that much dynamic shared memory.
  virtual Kernel kernel(const char* name, int shared_bytes) = 0;
  virtual DeviceMemory allocate(std::size_t bytes) = 0;
  virtual PinnedMemory allocate_pinned(std::size_t bytes) = 0;
  virtual Stream make_stream() = 0;
  virtual Event make_event(Awaitable awaitable) = 0;
  /// Where the driver can, a sequence costs the host less than one launch does.
  virtual Sequence make_sequence(const std::vector<Launch>& launches, const KernelArguments& arguments) = 0;

  // These only queue work on a stream. Host memory must last until the stream has passed the copy.
  virtual void upload(const Stream& stream, Address to, std::span<const std::byte> from) = 0;
  virtual void download(const Stream& stream, std::span<std::byte> to, Address from) = 0;
  virtual void fill(const Stream& stream, Address to, std::byte value, std::size_t bytes) = 0;
  /// The arguments are copied at once.
  virtual void launch(const Stream& stream, const Launch& launch, const KernelArguments& arguments) = 0;
  virtual void record(const Stream& stream, const Event& event) = 0;

  /// Sleeps, without spinning, until the event's stream has reached it.
  virtual void wait(const Event& event) = 0;
  /// The device's own time between two events that it has reached.
  virtual double seconds_between(const Event& start, const Event& end) = 0;
  /// For a device that does not time its events. Only differences have a meaning.
  [[nodiscard]] virtual double host_seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }
};

}  // namespace period_search::gpu
