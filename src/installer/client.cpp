#include "installer/client.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <url.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <string_view>

#include "formats/errors.hpp"
#include "formats/files.hpp"
#include "installer/installer.hpp"
#include "installer/shipped.hpp"
#include "installer/system.hpp"
#include "installer/xml.hpp"

namespace period_search::installer {
namespace {

namespace fs = std::filesystem;

constexpr const char* asteroids_url = "https://asteroidsathome.net/boinc/";

/// The names that the client's files have for one vendor.
struct Vendor {
  BackendKind backend;
  const char* type;
  const char* host_element;
  const char* ignore_options;
};

constexpr std::array vendors{
    Vendor{BackendKind::cuda, "NVIDIA", "coproc_cuda", "ignore_nvidia_dev | ignore_cuda_dev"},
    Vendor{BackendKind::hip, "ATI", "coproc_ati", "ignore_ati_dev"}};

std::string folder_name(std::string url) {
  std::string name(url.size() + 1, '\0');
  if (!url.empty() && !url.ends_with("://")) escape_project_url(url.data(), name.data());
  return name.substr(0, name.find('\0'));
}

/// The client copies tasks' text into these elements unescaped. Line breaks stay, for messages.
void blank_element(std::string& text, const std::string& name) {
  for (std::size_t at = text.find('<' + name + '>'); at != std::string::npos;
       at = text.find('<' + name + '>', at)) {
    const std::size_t end = std::min(text.find("</" + name + '>', at), text.size());
    for (at += name.size() + 2; at < end; ++at) {
      if (text[at] != '\n') text[at] = ' ';
    }
  }
}

/// The first complete file in the client's own order. Empty if the client has never run.
pugi::xml_document read_state(const fs::path& data_directory) {
  for (const char* name : {"client_state_next.xml", "client_state.xml", "client_state_prev.xml"}) {
    const fs::path file = data_directory / name;
    std::string text = fs::exists(file) ? read_file(file) : "";
    if (text.find("</client_state>") == std::string::npos) continue;
    blank_element(text, "stderr_out");
    blank_element(text, "command_line");
    return parse_xml(text, file, "client_state");
  }
  if (const fs::path file = data_directory / "client_state.xml"; fs::exists(file)) {
    throw InputError(fmt::format("{} is cut short, so the queued tasks are unknown", file.string()));
  }
  return {};
}

/// The state file is flat: what follows a <project>, up to the next one, belongs to it.
std::vector<pugi::xml_node> elements_of(pugi::xml_node project, std::string_view name) {
  std::vector<pugi::xml_node> elements;
  for (pugi::xml_node node = project.next_sibling();
       !node.empty() && node.name() != std::string_view("project"); node = node.next_sibling()) {
    if (node.name() == name) elements.push_back(node);
  }
  return elements;
}

/// Asteroids@home, or else a project at another address that has its app.
pugi::xml_node find_project(pugi::xml_node state) {
  pugi::xml_node found;
  for (const pugi::xml_node project : state.children("project")) {
    if (folder_name(text_of(project, "master_url")) == folder_name(asteroids_url)) return project;
    for (const pugi::xml_node app : elements_of(project, "app")) {
      if (text_of(app, "name") == shipped::app) found = project;
    }
  }
  return found;
}

Queue read_queue(pugi::xml_node project) {
  std::map<std::string, std::string> app_of_workunit;
  for (const pugi::xml_node workunit : elements_of(project, "workunit")) {
    app_of_workunit[text_of(workunit, "name")] = text_of(workunit, "app_name");
  }
  Queue queue;
  for (const pugi::xml_node result : elements_of(project, "result")) {
    VersionKey version = version_key(result);
    version.app = app_of_workunit[text_of(result, "wu_name")];
    if (version.app.empty()) version.app = shipped::app;
    ++queue[version];
  }
  return queue;
}

/// Applies cc_config.xml. False if it keeps the app off all of the vendor's cards.
bool apply_options(ClientGpus& gpus, const Vendor& vendor, pugi::xml_node options,
                   const std::string& folder) {
  if (!options.select_node("no_gpus[. != '0']").node().empty()) return false;
  for (const pugi::xpath_node& option : options.select_nodes(vendor.ignore_options)) {
    gpus.ignored.insert(option.node().text().as_int());
  }
  for (const pugi::xml_node exclusion : options.children("exclude_gpu")) {
    const auto leaves_out = [&](const char* name, std::string_view value) {
      const std::string given = text_of(exclusion, name);
      return !given.empty() && given != value;
    };
    if (folder_name(text_of(exclusion, "url")) != folder || leaves_out("type", vendor.type) ||
        leaves_out("app", shipped::app)) {
      continue;
    }
    const int device = exclusion.child("device_num").text().as_int(-1);
    if (device < 0) return false;
    gpus.excluded.insert(device);
  }
  return true;
}

bool wants_work(pugi::xml_node project, const Vendor& vendor) {
  return !project.select_node(
      fmt::format("no_rsc_pref[. = '{0}'] | no_rsc_ams[. = '{0}']", vendor.type).c_str());
}

bool has_tasks(const Client& client, const Vendor& vendor) {
  return std::ranges::any_of(client.versions, [&](const auto& version) {
    return version.second == vendor.type && client.queue.contains(version.first);
  });
}

std::vector<ClientGpus> read_gpus(const Client& client, pugi::xml_node state, pugi::xml_node project) {
  const fs::path file = client.data_directory / "cc_config.xml";
  const std::string text = fs::exists(file) ? read_file(file) : "";
  const bool blank = std::ranges::all_of(text, [](unsigned char letter) { return std::isspace(letter); });
  const pugi::xml_document config = blank ? pugi::xml_document() : parse_xml(text, file, "cc_config");

  std::vector<ClientGpus> used;
  for (const Vendor& vendor : vendors) {
    const pugi::xml_node cards = state.child("host_info").child("coprocs").child(vendor.host_element);
    // A card that is declared by hand has the vendor's element too, but with a count of 0.
    const pugi::xml_node options = config.child("cc_config").child("options");
    const pugi::xml_node declared =
        options.select_node(fmt::format("coproc[type = '{}']", vendor.type).c_str()).node();
    ClientGpus gpus{
        .type = vendor.type,
        .backend = vendor.backend,
        .count = std::max(cards.child("count").text().as_int(), declared.child("count").text().as_int()),
        .memory_bytes = cards.child("available_ram").text().as_double(),
        .ignored = {},
        .excluded = {}};
    if (apply_options(gpus, vendor, options, client.project_directory.filename().string()) &&
        gpus.count > std::ssize(gpus.excluded) &&
        (wants_work(project, vendor) || has_tasks(client, vendor))) {
      used.push_back(std::move(gpus));
    }
  }
  return used;
}

}  // namespace

fs::path find_data_directory() {
  std::set<std::string> found;
  std::vector<std::string> tried;
  for (const fs::path& directory : usual_data_directories()) {
    tried.push_back(directory.string());
    std::error_code error;
    // One that is closed to this user counts too, so that the message is about permissions.
    if (fs::exists(directory, error) && (fs::exists(directory / "projects", error) || error)) {
      found.insert(fs::weakly_canonical(directory).string());
    }
  }
  if (found.size() == 1) return *found.begin();
  const std::string problem = found.empty()
                                  ? fmt::format("found no BOINC data in {}", fmt::join(tried, ", "))
                                  : fmt::format("found BOINC data in {}", fmt::join(found, " and in "));
  throw InputError(problem + "; pass --data-dir with the data directory named in BOINC's event log");
}

Client read_client(const fs::path& data_directory) {
  const pugi::xml_document document = read_state(data_directory);
  const pugi::xml_node state = document.child("client_state");
  const pugi::xml_node project = find_project(state);

  Client client;
  client.data_directory = data_directory;
  client.project_directory =
      data_directory / "projects" / folder_name(project.child("master_url").text().as_string(asteroids_url));
  if (!fs::is_directory(client.project_directory)) {
    throw InputError(
        fmt::format("there is no {}: check the data directory, and add Asteroids@home ({}) in BOINC first",
                    client.project_directory.string(), asteroids_url));
  }
  client.queue = read_queue(project);
  for (const pugi::xml_node version : elements_of(project, "app_version")) {
    client.versions[version_key(version)] = gpu_type(version);
  }
  client.gpus = read_gpus(client, state, project);
  return client;
}

}  // namespace period_search::installer
