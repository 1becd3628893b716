#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "formats/workunit.hpp"

namespace period_search {

/// Throws InputError, with the file, the line and the cause, unless the workunit can be searched.
[[nodiscard]] Workunit read_workunit(const std::filesystem::path& path);

/// Likewise. `name` stands for the file in messages.
[[nodiscard]] Workunit parse_workunit(std::string_view text, std::string_view name);

/// A workunit, or a DAMIT lightcurve file with the production settings. The settings are left unchecked,
/// for the caller to change: they may lack a period range.
[[nodiscard]] Workunit parse_workunit_or_lightcurves(std::string_view text, std::string_view name);

/// Text that gives the same workunit back, to the bit.
[[nodiscard]] std::string format_workunit(const Workunit& workunit);

}  // namespace period_search
