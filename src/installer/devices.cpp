#include "installer/devices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/errors.hpp"

namespace period_search::installer {
namespace {

[[noreturn]] void reject(BackendKind backend, const std::exception& reason) {
  throw DeviceError(DeviceError::Cause::unavailable,
                    fmt::format("BOINC would start tasks on an {} GPU that fails the test.\n{}\n"
                                "Or keep Asteroids@home off that card with <exclude_gpu> in cc_config.xml.",
                                backend == BackendKind::cuda ? "NVIDIA" : "AMD", reason.what()));
}

ProcessorRequest request_for(BackendKind backend) {
  ProcessorRequest request;
  request.backend = backend;
  request.threads = 1;
  return request;
}

/// The client uses a vendor's best cards, and records only how many.
std::vector<ProcessorRequest> cards_of(const ClientGpus& gpus) try {
  std::vector<ProcessorRequest> cards = matching_processors(request_for(gpus.backend));
  const auto leave_out = [&](const std::set<int>& devices) {
    // The client numbers AMD cards through OpenCL, so there its numbers say nothing about HIP's.
    if (gpus.backend != BackendKind::cuda) return;
    std::erase_if(cards,
                  [&](const ProcessorRequest& card) { return devices.contains(card.device.value_or(0)); });
  };
  leave_out(gpus.ignored);
  leave_out(gpus.excluded);
  const auto used = static_cast<std::size_t>(gpus.count) - gpus.excluded.size();
  // The client counts an AMD card twice if two OpenCL drivers offer it.
  if (cards.size() < used && gpus.backend == BackendKind::cuda) {
    throw DeviceError(DeviceError::Cause::unavailable,
                      fmt::format("BOINC uses {} cards, but only {} can run this program; "
                                  "`period_search devices` says why.",
                                  used, cards.size()));
  }
  cards.resize(std::min(cards.size(), used));
  return cards;
} catch (const DeviceError& error) {
  reject(gpus.backend, error);
}

}  // namespace

std::vector<ProcessorRequest> processors_of(const Client& client) {
  std::vector<ProcessorRequest> processors{request_for(BackendKind::cpu)};
  for (const ClientGpus& gpus : client.gpus)
    std::ranges::copy(cards_of(gpus), std::back_inserter(processors));
  return processors;
}

std::vector<std::string> test_processors(const Client& client, const ProcessorTest& test) {
  std::vector<std::string> passed;
  for (const ProcessorRequest& request : processors_of(client)) {
    try {
      const std::unique_ptr<Processor> processor = open_processor(request);
      test(*processor);
      passed.push_back(describe(processor->info()));
    } catch (const std::runtime_error& error) {
      if (request.backend == BackendKind::cpu) throw;
      reject(request.backend, error);
    }
  }
  return passed;
}

// A task on a fast card computes for about 1 s and then sleeps for 2 s in boinc_finish, so it takes four to
// keep the card busy. Each needs memory for its own driver context, so small cards, which are slow too, get
// two.
double gpu_usage_for(const Client& client) {
  constexpr double memory_for_four = 5.0 * (1U << 30U);
  const bool all_large = !client.gpus.empty() && std::ranges::all_of(client.gpus, [](const ClientGpus& gpus) {
    return gpus.memory_bytes >= memory_for_four;
  });
  return all_large ? 0.25 : 0.5;
}

}  // namespace period_search::installer
