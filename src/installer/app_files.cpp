#include "installer/app_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include "installer/shipped.hpp"
#include "installer/xml.hpp"

namespace period_search::installer {
namespace {

pugi::xml_document parse(const FileText& text, const std::string& root) {
  return parse_xml(text.value_or('<' + root + "/>"), root + ".xml", root.c_str());
}

pugi::xml_node named_child(pugi::xml_node parent, std::string_view element, std::string_view name) {
  return parent.find_child(
      [&](pugi::xml_node child) { return child.name() == element && text_of(child, "name") == name; });
}

pugi::xml_node declaration_of(pugi::xml_node app_info, const std::string& file) {
  const pugi::xml_node declaration = named_child(app_info, "file_info", file);
  return declaration.empty() ? named_child(app_info, "file", file) : declaration;
}

std::vector<std::string> files_of(pugi::xml_node entry) {
  std::vector<std::string> files;
  for (const pugi::xml_node file : entry.children("file_ref")) files.push_back(text_of(file, "file_name"));
  return files;
}

std::vector<pugi::xml_node> our_apps_entries(pugi::xml_node root) {
  std::vector<pugi::xml_node> entries;
  for (const pugi::xml_node entry : root.children("app_version")) {
    if (text_of(entry, "app_name") == shipped::app) entries.push_back(entry);
  }
  return entries;
}

/// A copy of the first shipped entry for that GPU type. Any other type's tasks go to the CPU.
void append_entry(pugi::xml_node root, pugi::xml_node shipped_root, const VersionKey& version,
                  const std::string& type) {
  const std::vector<pugi::xml_node> models = our_apps_entries(shipped_root);
  auto model = std::ranges::find(models, type, gpu_type);
  if (model == models.end()) model = std::ranges::find(models, std::string(), gpu_type);
  pugi::xml_node entry = root.append_copy(*model);
  entry.child("platform").text() = version.platform.c_str();
  entry.child("version_num").text() = version.number;
  entry.remove_child("plan_class");
  if (!version.plan_class.empty()) {
    entry.insert_child_after("plan_class", entry.child("version_num")).text() = version.plan_class.c_str();
  }
}

/// The server gives new work to the first entry of a processor type, and none to a version that is too
/// old. So the newest come first, and among equals the shipped order holds.
std::vector<std::pair<VersionKey, std::string>> in_order_of_preference(pugi::xml_node shipped_root,
                                                                       Versions others) {
  std::vector<std::pair<VersionKey, std::string>> versions;
  for (const pugi::xml_node entry : our_apps_entries(shipped_root)) {
    versions.emplace_back(version_key(entry), gpu_type(entry));
    others.erase(versions.back().first);
  }
  std::ranges::copy_if(others, std::back_inserter(versions),
                       [](const auto& version) { return version.first.app == shipped::app; });
  std::ranges::stable_sort(versions, std::greater(),
                           [](const auto& version) { return version.first.number; });
  return versions;
}

void remove_unused_declarations(pugi::xml_node root, const std::set<std::string>& candidates) {
  std::set<std::string> used;
  for (const pugi::xml_node entry : root.children("app_version")) {
    for (const std::string& file : files_of(entry)) used.insert(file);
  }
  for (const std::string& file : candidates) {
    if (!used.contains(file)) root.remove_child(declaration_of(root, file));
  }
}

void lower_to(pugi::xml_node number, double most) {
  const double given = number.text().as_double();
  if (given <= 0 || given > most) number.text() = fmt::format("{}", most).c_str();
}

}  // namespace

std::string merge_app_info(const FileText& existing, const Versions& more) {
  const pugi::xml_document shipped_document = parse(shipped::app_info, "app_info");
  const pugi::xml_node shipped_root = shipped_document.document_element();
  const pugi::xml_document document = parse(existing, "app_info");
  pugi::xml_node root = document.document_element();

  // The client reads from the top, so an app and its files must come before the entries that name them.
  root.remove_child(declaration_of(root, shipped::program));
  root.prepend_copy(shipped_root.child("file_info"));
  const pugi::xml_node app = named_child(root, "app", shipped::app);
  app.empty() ? root.prepend_copy(shipped_root.child("app")) : root.prepend_move(app);

  const std::vector<pugi::xml_node> old_entries = our_apps_entries(root);
  Versions others = more;
  std::set<std::string> old_files;
  std::map<VersionKey, pugi::xml_node> already_ours;
  for (const pugi::xml_node entry : old_entries) {
    others[version_key(entry)] = gpu_type(entry);
    const std::vector<std::string> files = files_of(entry);
    old_files.insert(files.begin(), files.end());
    // Such an entry may hold the volunteer's own settings for this program.
    if (files == std::vector<std::string>{shipped::program} && !entry.child("api_version").empty()) {
      already_ours.emplace(version_key(entry), entry);
    }
  }
  for (const auto& [version, type] : in_order_of_preference(shipped_root, others)) {
    if (already_ours.contains(version)) {
      root.append_copy(already_ours.at(version));
    } else {
      append_entry(root, shipped_root, version, type);
    }
  }
  for (const pugi::xml_node entry : old_entries) root.remove_child(entry);
  remove_unused_declarations(root, old_files);
  return xml_text(document);
}

Versions working_versions(const FileText& app_info, const std::filesystem::path& folder) {
  const pugi::xml_document document = parse(app_info, "app_info");
  const pugi::xml_node root = document.document_element();
  const auto is_there = [&](const std::string& file) {
    return !declaration_of(root, file).empty() && std::filesystem::exists(folder / file);
  };
  Versions versions;
  for (const pugi::xml_node entry : root.children("app_version")) {
    if (std::ranges::all_of(files_of(entry), is_there)) versions.emplace(version_key(entry), gpu_type(entry));
  }
  return versions;
}

bool runs_this_program(const FileText& app_info) {
  const pugi::xml_document document = parse(app_info, "app_info");
  return !declaration_of(document.document_element(), shipped::program).empty();
}

std::string merge_app_config(const FileText& existing, double gpu_usage) {
  const pugi::xml_document shipped_document = parse(shipped::app_config, "app_config");
  const pugi::xml_node shipped_app = shipped_document.document_element().child("app");
  const pugi::xml_document document = parse(existing, "app_config");
  pugi::xml_node root = document.document_element();

  pugi::xml_node app = named_child(root, "app", shipped::app);
  if (app.empty()) app = root.append_copy(shipped_app);
  ensure_child(app, "fraction_done_exact");
  // The client ignores either usage without the other.
  const pugi::xml_node usages = ensure_child(app, "gpu_versions");
  lower_to(ensure_child(usages, "gpu_usage"), gpu_usage);
  lower_to(ensure_child(usages, "cpu_usage"),
           shipped_app.child("gpu_versions").child("cpu_usage").text().as_double());
  // These would override the share above.
  for (const pugi::xml_node entry : our_apps_entries(root)) {
    if (entry.child("ngpus").text().as_double() > 0) lower_to(entry.child("ngpus"), gpu_usage);
  }
  return xml_text(document);
}

std::optional<double> configured_gpu_usage(const FileText& app_config) {
  const pugi::xml_document document = parse(app_config, "app_config");
  const pugi::xml_node app = named_child(document.document_element(), "app", shipped::app);
  const double usage = app.child("gpu_versions").child("gpu_usage").text().as_double();
  return usage > 0 ? std::optional(usage) : std::nullopt;
}

}  // namespace period_search::installer
