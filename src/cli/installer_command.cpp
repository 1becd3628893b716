#include "installer/installer.hpp"

#include <CLI/CLI.hpp>
#include <memory>
#include <string>

#include "cli/terminal.hpp"
#include "search/self_test.hpp"

namespace period_search::cli {
namespace {

struct Options {
  std::string data_directory;
  bool dry_run = false;
};

void add(CLI::App& app, const char* name, const char* summary,
         std::string (*action)(const installer::Request&)) {
  const auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand(name, summary);
  command
      ->add_option("--data-dir", options->data_directory,
                   "BOINC's data directory, if it is in no usual place")
      ->type_name("DIR");
  command->add_flag("--dry-run", options->dry_run, "Show the changes, and make none");
  command->callback([options, action, command] {
    const bool given = command->count("--data-dir") > 0;
    print(action({.data_directory = given ? std::filesystem::path(options->data_directory)
                                          : installer::find_data_directory(),
                  .dry_run = options->dry_run}));
  });
}

}  // namespace

void add_installer_command(CLI::App& app) {
  add(app, "install", "Install or upgrade this program in BOINC, keeping every queued task",
      [](const installer::Request& request) { return installer::install(request, self_test); });
  add(app, "uninstall", "Restore what BOINC had before install", installer::uninstall);
  add(app, "status", "Show what is installed in BOINC, and what will run", installer::status);
}

}  // namespace period_search::cli
