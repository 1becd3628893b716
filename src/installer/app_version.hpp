#pragma once

#include <compare>
#include <map>
#include <pugixml.hpp>
#include <string>

namespace period_search::installer {

/// The client keeps a task only if app_info.xml has an entry with exactly these four values.
struct VersionKey {
  std::string app;
  std::string platform;
  int number = 0;
  std::string plan_class;

  auto operator<=>(const VersionKey&) const = default;
};

/// Versions, each with BOINC's name for its GPU type, which is empty for the CPU.
using Versions = std::map<VersionKey, std::string>;

/// The number of tasks for each version, finished but unreported ones included.
using Queue = std::map<VersionKey, int>;

/// From an <app_version> or, but for the app, a <result>.
[[nodiscard]] VersionKey version_key(pugi::xml_node element);

[[nodiscard]] std::string gpu_type(pugi::xml_node app_version);

/// Such as "period_search 10222 (cuda118_linux) for x86_64-pc-linux-gnu".
[[nodiscard]] std::string describe(const VersionKey& version);

}  // namespace period_search::installer
