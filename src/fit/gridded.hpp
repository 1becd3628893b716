#pragma once

// Float pairs whose high parts are multiples of one power of two. They add without a rounding error to
// recover, in two operations instead of eight.
//
// Such cosines have about twice the error of ordinary pairs. That is lost in the brightness, which is smooth.
// The derivatives magnify it at the limb, and may use them only along a short vector.

#include "fit/paired.hpp"
#include "fit/symmetry.hpp"

namespace period_search {

struct Gridded {
  float high;
  float low;
};

PS_FUNCTION Gridded operator+(Gridded a, Gridded b) { return {a.high + b.high, a.low + b.low}; }
PS_FUNCTION Gridded operator-(Gridded a, Gridded b) { return {a.high - b.high, a.low - b.low}; }
PS_FUNCTION Paired renormalised(Gridded a) { return renormalised(Paired{a.high, a.low}); }

/// The offset sets the grid. It must be three times the product's size at least.
PS_FUNCTION Gridded gridded_product(Paired a, Paired b, float offset) {
  const float product = fmaf(a.high, b.high, offset) - offset;
  return {product, product_beyond(a, b, product)};
}

PS_FUNCTION Pairs<Gridded> gridded_cosines(const Vector<Paired>& normal, const Vector<Paired>& direction,
                                           float offset) {
  const Gridded x = gridded_product(normal.x, direction.x, offset);
  const Gridded y = gridded_product(normal.y, direction.y, offset);
  const Gridded z = gridded_product(normal.z, direction.z, offset);
  return {{z + y + x, z + y - x, z - y + x, z - y - x}};
}

/// Sums are exact up to 4, which leaves room for μ + μ0.
PS_FUNCTION Pairs<Gridded> brightness_cosines(const Vector<Paired>& normal, const Vector<Paired>& direction) {
  return gridded_cosines(normal, direction, 3);
}

PS_FUNCTION Pairs<double> brightness_cosines(const Vector<double>& normal, const Vector<double>& direction) {
  return cosines(normal, direction);
}

}  // namespace period_search
