#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <map>
#include <string>

namespace period_search::cli {

void add_processor_options(CLI::App& command, ProcessorRequest& request) {
  constexpr int most_threads = 4096;
  constexpr int last_device = 1023;
  const std::map<std::string, BackendKind> backends = {{"auto", BackendKind::automatic},
                                                       {"cuda", BackendKind::cuda},
                                                       {"hip", BackendKind::hip},
                                                       {"cpu", BackendKind::cpu}};
  const std::string group = "Device";
  command
      .add_option_function<std::string>(
          "--backend", [&request, backends](const std::string& name) { request.backend = backends.at(name); },
          "What computes; auto is the best GPU, or else the CPU")
      ->check(CLI::IsMember(backends).description(""))
      ->type_name("auto|cuda|hip|cpu")
      ->group(group);
  command.add_option("--device", request.device, "The GPU's number, as `devices` lists it")
      ->check(CLI::Range(0, last_device).description(""))
      ->type_name("N")
      ->group(group);
  command.add_option("--threads", request.threads, "CPU threads; by default one for each core")
      ->check(CLI::Range(1, most_threads).description(""))
      ->type_name("N")
      ->group(group);
  command
      .add_option("--variant", request.variant, "A GPU variant or a CPU instruction set; by default the best")
      ->type_name("NAME")
      ->group(group);
}

}  // namespace period_search::cli
