#pragma once

#include <functional>
#include <vector>

#include "cli/options.hpp"
#include "formats/workunit.hpp"

namespace period_search::cli {

/// What the user asked to change in the settings of a file that has not been read yet.
using SettingsChanges = std::vector<std::function<void(Settings&)>>;

/// Adds an option for each setting in a workunit's header. `changes` must live as long as the command.
void add_settings_options(CLI::App& command, SettingsChanges& changes);

}  // namespace period_search::cli
