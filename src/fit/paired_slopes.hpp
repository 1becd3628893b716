#pragma once

// The steps of fit/slopes.hpp in float pairs. Where one summand is known to be the greater, its rounding
// error takes one operation to recover instead of five.

#include "fit/fixed_point.hpp"
#include "fit/gridded.hpp"

namespace period_search {

/// The outer bisector is short at all usual phase angles, so a grid of its own size is fine enough.
PS_FUNCTION Pairs<Paired> outer_cosines(const Vector<Paired>& normal, const Vector<Paired>& bisector) {
  const float size = fmaxf(fabsf(bisector.x.high), fmaxf(fabsf(bisector.y.high), fabsf(bisector.z.high)));
  return each_renormalised(gridded_cosines(normal, bisector, 3 * size));
}

PS_FUNCTION Paired one_less_square(Paired value) {
  const float square = fmaf(value.high, value.high, 1) - 1;
  return renormalised(
      Paired{1 - square, fmaf(-2 * value.high, value.low, fmaf(-value.high, value.high, square))});
}

PS_FUNCTION Paired twice_less(Paired doubled, Paired smaller) {
  const float high = fmaf(2, doubled.high, -smaller.high);
  return {high, (fmaf(2, doubled.high, -high) - smaller.high) + fmaf(2, doubled.low, -smaller.low)};
}

/// The caller has chosen a unit in which it fits an int.
PS_FUNCTION Fixed term_product(Paired a, Paired b) {
  const int whole = nearest_integer(a.high * b.high);
  return {whole, product_beyond(a, b, static_cast<float>(whole))};
}

PS_FUNCTION BothSigns<Fixed> both_sums_of_products(Paired a, Paired b, Paired c, Paired d) {
  const Fixed first = term_product(a, b);
  const Fixed second = term_product(c, d);
  return {first + second, first - second};
}

/// For a product from 0 to 2²³.
PS_FUNCTION Paired one_plus_product(Paired a, Paired b) {
  const float high = fmaf(a.high, b.high, 1);
  return {high, product_beyond(a, b, high - 1)};
}

}  // namespace period_search
