#pragma once

#include <filesystem>
#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace period_search::installer {

/// Keeps comments. Throws InputError, naming `file` and the line, unless `text` is one `root` element.
[[nodiscard]] pugi::xml_document parse_xml(std::string_view text, const std::filesystem::path& file,
                                           const char* root);

[[nodiscard]] std::string xml_text(const pugi::xml_document& document);

[[nodiscard]] inline std::string text_of(pugi::xml_node parent, const char* name) {
  return parent.child_value(name);
}

/// The child of that name, added if there is none.
pugi::xml_node ensure_child(pugi::xml_node parent, const char* name);

}  // namespace period_search::installer
