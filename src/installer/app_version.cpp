#include "installer/app_version.hpp"

#include <fmt/format.h>

#include "installer/shipped.hpp"
#include "installer/xml.hpp"

namespace period_search::installer {
namespace {

std::string native_platform() {
  const pugi::xml_document document = parse_xml(shipped::app_info, "app_info.xml", "app_info");
  return document.select_node("//platform").node().child_value();
}

}  // namespace

VersionKey version_key(pugi::xml_node element) {
  const std::string platform = text_of(element, "platform");
  return {.app = text_of(element, "app_name"),
          .platform = platform.empty() ? native_platform() : platform,
          .number = element.child("version_num").text().as_int(),
          .plan_class = text_of(element, "plan_class")};
}

std::string gpu_type(pugi::xml_node app_version) {
  const std::string type = text_of(app_version.child("coproc"), "type");
  // The client still takes this old name.
  return type == "CUDA" ? "NVIDIA" : type;
}

std::string describe(const VersionKey& version) {
  return fmt::format("{} {} ({}) for {}", version.app, version.number,
                     version.plan_class.empty() ? "no plan class" : version.plan_class, version.platform);
}

}  // namespace period_search::installer
