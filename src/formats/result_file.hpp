#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/result_line.hpp"

namespace period_search {

/// What a reader does about a line of numbers that are not six finite ones.
enum class BadLines : bool {
  refuse,
  keep,  ///< As a line that is not finite, for a comparison to fail on.
};

/// Throws InputError with the file, the line and the cause.
[[nodiscard]] std::vector<ResultLine> read_result(const std::filesystem::path& path,
                                                  BadLines bad_lines = BadLines::refuse);
[[nodiscard]] std::vector<ResultLine> parse_result(std::string_view text, std::string_view name,
                                                   BadLines bad_lines = BadLines::refuse);

/// The bytes that the stock app would write.
[[nodiscard]] std::string format_result(std::span<const ResultLine> lines);

/// With `replace_file`, so that the result is there whole or not at all.
void write_result(const std::filesystem::path& path, std::span<const ResultLine> lines);

/// The lines as a reader of their file would see them.
[[nodiscard]] std::vector<ResultLine> as_printed(std::span<const ResultLine> lines);

}  // namespace period_search
