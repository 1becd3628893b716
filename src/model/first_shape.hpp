#pragma once

#include <vector>

#include "formats/workunit.hpp"
#include "model/basis.hpp"

namespace period_search {

/// K: the size of an ellipsoid that is about as bright as the data.
[[nodiscard]] double shape_scale(const std::vector<Lightcurve>& curves);

/// The coefficients of that ellipsoid. Throws InputError if the mesh cannot tell the basis functions apart.
[[nodiscard]] std::vector<double> first_shape(double scale, const std::vector<Facet>& facets,
                                              const std::vector<BasisFunction>& basis);

}  // namespace period_search
