#pragma once

// Every back end on this machine. Under the stand-in drivers, that is the emulated GPUs.

#include <gtest/gtest.h>

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "cpu/cpu_backend.hpp"
#include "devices/processor.hpp"
#include "formats/errors.hpp"

namespace period_search {

inline void PrintTo(const ProcessorRequest& request, std::ostream* stream) {
  const char* kind = request.backend == BackendKind::cpu    ? "cpu"
                     : request.backend == BackendKind::cuda ? "cuda"
                                                            : "hip";
  *stream << kind << request.device.value_or(0) << '_' << request.variant;
}

inline std::vector<ProcessorRequest> every_backend() {
  std::vector<ProcessorRequest> requests;
  for (const std::string& set : cpu_instruction_sets()) requests.push_back({BackendKind::cpu, {}, 2, set});
  for (ProcessorRequest request : matching_processors({})) {
    if (request.backend == BackendKind::cpu) continue;
    for (const std::string variant : {"tensor", "fp64", "paired", "sliced"}) {
      if (request.backend == BackendKind::hip && (variant == "tensor" || variant == "sliced")) continue;
      request.variant = variant;
      requests.push_back(request);
    }
  }
  return requests;
}

class OnEveryBackend : public testing::TestWithParam<ProcessorRequest> {
 protected:
  void SetUp() override {
    try {
      processor_ = open_processor(GetParam());
    } catch (const InputError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  /// Against the product of two columns' lengths. A float pair has 44 bits, and the quotient rule cancels
  /// some.
  static double tolerance() {
    return GetParam().variant == "paired" || GetParam().variant == "sliced" ? 2e-11 : 2e-12;
  }

  std::unique_ptr<Processor> processor_;
};

}  // namespace period_search
