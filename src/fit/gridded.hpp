#pragma once

// Float pairs whose high parts are multiples of one power of two. They add without a rounding error to
// recover, in two operations instead of eight. A facet's cosines and its slopes are mostly such sums.

#include "fit/curve1.hpp"
#include "fit/paired.hpp"

namespace period_search {

struct Gridded : Paired {
  using Paired::Paired;
};

PS_FUNCTION Gridded operator+(Gridded a, Gridded b) { return {a.high + b.high, a.low + b.low}; }
PS_FUNCTION Gridded operator-(Gridded a, Gridded b) { return {a.high - b.high, a.low - b.low}; }
PS_FUNCTION Paired renormalised(Gridded a) { return renormalised(Paired{a.high, a.low}); }

/// Adding the offset rounds the product to the floats' spacing there. The offset must be the larger, and sums
/// of such products are exact up to the size of the offset plus the product.
PS_FUNCTION Gridded gridded_product(Paired a, Paired b, float offset) {
  const float product = fmaf(a.high, b.high, offset) - offset;
  return {product, product_beyond(a, b, product)};
}

/// In multiples of 2⁻²², which leaves room for μ + μ0.
PS_FUNCTION Pairs<Gridded> cosines(const Vector<Paired>& normal, const Vector<Paired>& direction) {
  constexpr float offset = 3;
  const Gridded x = gridded_product(normal.x, direction.x, offset);
  const Gridded y = gridded_product(normal.y, direction.y, offset);
  const Gridded z = gridded_product(normal.z, direction.z, offset);
  return {{z + y + x, z + y - x, z - y + x, z - y - x}};
}

/// No slope exceeds its area times 1 + c. Each facet has a grid of its own, so a huge one coarsens no other.
template <>
class Slopes<Paired> {
 public:
  using Slope = Gridded;

  PS_FUNCTION Slopes(const Aspect<Paired>& aspect, const FacetAreas<Paired>& areas, Paired lambert) {
    float facing = fabsf(facing_area(areas, 0, aspect).high);
    PS_UNROLL
    for (int pair = 1; pair < pair_count; ++pair) facing += fabsf(facing_area(areas, pair, aspect).high);
    constexpr float room_for_rounding = 1.001F;
    bound_ = facing * fmaf(lambert.high, room_for_rounding, room_for_rounding);
  }

  [[nodiscard]] PS_FUNCTION Gridded product(Paired side, Paired a, Paired b) const {
    return gridded_product(a, b, negated_with(bound_, side.high));
  }
  [[nodiscard]] PS_FUNCTION Gridded product_less(Paired side, Paired a, Paired b, Gridded c) const {
    return product(side, a, b) - c;
  }

 private:
  float bound_;
};

}  // namespace period_search
