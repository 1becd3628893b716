#pragma once

#include <string>
#include <vector>

#include "formats/text_reader.hpp"
#include "formats/workunit.hpp"

namespace period_search {

/// The curves and their weights, to the end of the text: a DAMIT file, or a workunit from line 15.
[[nodiscard]] std::vector<Lightcurve> read_lightcurves(TextReader& reader);

/// With as many digits as it takes to read the same numbers back.
[[nodiscard]] std::string format_lightcurves(const std::vector<Lightcurve>& curves);

}  // namespace period_search
