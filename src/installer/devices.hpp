#pragma once

#include <string>
#include <vector>

#include "installer/client.hpp"
#include "installer/installer.hpp"

namespace period_search::installer {

/// The CPU, and each GPU on which the client would start this app. Throws DeviceError, naming the remedy,
/// if one of those GPUs cannot be used.
[[nodiscard]] std::vector<ProcessorRequest> processors_of(const Client& client);

/// Runs `test` on all of those, and describes them. Throws DeviceError if one fails.
[[nodiscard]] std::vector<std::string> test_processors(const Client& client, const ProcessorTest& test);

/// The share of a GPU that each task should take.
[[nodiscard]] double gpu_usage_for(const Client& client);

}  // namespace period_search::installer
