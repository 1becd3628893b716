#include "search/processor.hpp"

#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include "cpu/cpu_backend.hpp"
#include "formats/errors.hpp"

namespace period_search {
namespace {

class CpuProcessor final : public Processor {
 public:
  explicit CpuProcessor(const ProcessorRequest& request) {
    info_.name = "CPU";
    info_.variant = request.variant.empty() ? cpu_instruction_sets().front() : request.variant;
    info_.threads = request.threads > 0 ? request.threads
                                        : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  }

  [[nodiscard]] const ProcessorInfo& info() const override { return info_; }
  [[nodiscard]] std::unique_ptr<Backend> make_backend(const Problem& problem) override {
    return make_cpu_backend(problem, info_.threads, info_.variant);
  }

 private:
  ProcessorInfo info_;
};

}  // namespace

std::unique_ptr<Processor> open_processor(const ProcessorRequest& request) {
  return std::make_unique<CpuProcessor>(matching_processors(request).front());
}

std::vector<ProcessorRequest> matching_processors(const ProcessorRequest& request) {
  if (request.backend == BackendKind::cuda || request.backend == BackendKind::hip) {
    throw DeviceError(DeviceError::Cause::unavailable, "This build holds no GPU code.");
  }
  ProcessorRequest cpu = request;
  cpu.backend = BackendKind::cpu;
  return {cpu};
}

std::string describe(const ProcessorInfo& info) {
  return fmt::format("{} ({} threads), variant {}", info.name, info.threads, info.variant);
}

}  // namespace period_search
