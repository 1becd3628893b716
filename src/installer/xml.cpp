#include "installer/xml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "formats/errors.hpp"

namespace period_search::installer {

pugi::xml_document parse_xml(std::string_view text, const std::filesystem::path& file, const char* root) {
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_comments | pugi::parse_trim_pcdata);
  if (!result) {
    const auto line = 1 + std::ranges::count(text.substr(0, result.offset), '\n');
    throw InputError(fmt::format("{}:{}: malformed XML ({})", file.string(), line, result.description()));
  }
  const auto is_element = [](pugi::xml_node node) { return node.type() == pugi::node_element; };
  if (!document.child(root) || std::count_if(document.begin(), document.end(), is_element) != 1) {
    throw InputError(fmt::format("{}: expected one <{}> element around everything", file.string(), root));
  }
  return document;
}

std::string xml_text(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "  ", pugi::format_indent | pugi::format_no_declaration);
  return text.str();
}

pugi::xml_node ensure_child(pugi::xml_node parent, const char* name) {
  const pugi::xml_node child = parent.child(name);
  return child.empty() ? parent.append_child(name) : child;
}

}  // namespace period_search::installer
