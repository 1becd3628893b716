#pragma once

#include <vector>

#include "gpu/device.hpp"
#include "gpu/kernel_arguments.hpp"
#include "model/problem.hpp"

namespace period_search::gpu {

/// A device address as the kernels take it.
template <class Entry>
[[nodiscard]] Entry* as_pointer(Address address) {
  return reinterpret_cast<Entry*>(address);
}

[[nodiscard]] inline TileShape tile_shape(Variant variant) {
  if (variant == Variant::sliced) return sliced_tile;
  return variant == Variant::tensor ? tensor_tile : plain_tile;
}

/// A problem's arrays in device memory, in the number type and the order of the device's variant.
class KernelTables {
 public:
  /// Returns when the arrays are there.
  KernelTables(const Problem& problem, Device& device, const Stream& stream);

  /// All but the memory of the fits.
  [[nodiscard]] const KernelArguments& arguments() const { return arguments_; }

 private:
  DeviceMemory memory_;
  KernelArguments arguments_;
};

}  // namespace period_search::gpu
