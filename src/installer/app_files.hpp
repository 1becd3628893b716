#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "installer/app_version.hpp"

// app_info.xml and app_config.xml. Each function takes a file's text, or nothing if there is no such file,
// and throws InputError if it is malformed.

namespace period_search::installer {

using FileText = std::optional<std::string>;

/// Makes this program run the shipped versions, the existing ones and `more`. Other apps' entries stay.
[[nodiscard]] std::string merge_app_info(const FileText& existing, const Versions& more);

/// The entries that the client accepts: those whose files are all declared and in `folder`.
[[nodiscard]] Versions working_versions(const FileText& app_info, const std::filesystem::path& folder);

[[nodiscard]] bool runs_this_program(const FileText& app_info);

/// Lowers the share of a GPU that a task takes to `gpu_usage`, and keeps every other setting.
[[nodiscard]] std::string merge_app_config(const FileText& existing, double gpu_usage);

[[nodiscard]] std::optional<double> configured_gpu_usage(const FileText& app_config);

}  // namespace period_search::installer
