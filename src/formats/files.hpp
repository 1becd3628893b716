#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "formats/workunit.hpp"

namespace period_search {

/// All the bytes of a file or a pipe. Throws InputError if it cannot be read, or has more than `limit`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path,
                                    std::size_t limit = limits::file_bytes);

/// Whenever the program or the machine stops, the file holds either its old contents or all of the new.
/// It keeps its owner and mode, and a symbolic link to it stays one. A device or a pipe, such as
/// /dev/stdout, is simply written to. Throws std::system_error.
void replace_file(const std::filesystem::path& path, std::string_view contents);

/// Throws InputError if the file is write-protected or `replace_file` has no chance. Changes nothing.
void require_writable(const std::filesystem::path& path);

}  // namespace period_search
