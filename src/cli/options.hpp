#pragma once

#include "search/processor.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's name
class App;
}

namespace period_search::cli {

/// Adds --backend, --device, --threads and --variant. `request` must live as long as the command.
void add_processor_options(CLI::App& command, ProcessorRequest& request);

}  // namespace period_search::cli
