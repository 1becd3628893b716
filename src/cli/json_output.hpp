#pragma once

#include <nlohmann/json.hpp>

#include "cli/terminal.hpp"

namespace period_search::cli {

using Json = nlohmann::ordered_json;

/// A file's name need not be UTF-8, but JSON must.
inline void print_json(const Json& json) {
  print(json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace period_search::cli
