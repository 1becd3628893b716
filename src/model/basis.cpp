#include "model/basis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace period_search {
namespace {

/// Unnormalised, and without the Condon-Shortley sign.
double associated_legendre(int degree, int order, double x) {
  const double sine = std::sqrt((1 - x) * (1 + x));
  double value = 1;
  for (int step = 1; step <= order; ++step) value *= (2 * step - 1) * sine;
  double previous = 0;
  for (int step = order + 1; step <= degree; ++step) {
    const double next = ((2 * step - 1) * x * value - (step + order - 1) * previous) / (step - order);
    previous = value;
    value = next;
  }
  return value;
}

BasisFunction harmonic(int degree, int order, bool sine, const std::vector<Facet>& facets) {
  const int odd_in_y = sine ? 1 : 0;
  BasisFunction function{.symmetry = (order + odd_in_y) % 2 + 2 * odd_in_y + 4 * (degree % 2), .values = {}};
  for (const Facet& facet : facets) {
    const double angle = order * std::atan2(facet.normal.y, facet.normal.x);
    function.values.push_back(associated_legendre(degree, order, facet.normal.z) *
                              (sine ? std::sin(angle) : std::cos(angle)));
  }
  return function;
}

}  // namespace

std::vector<BasisFunction> make_basis(int degree, int order, const std::vector<Facet>& facets) {
  std::vector<BasisFunction> basis;
  for (int m = 0; m <= order; ++m) {
    for (int l = m; l <= degree; ++l) {
      basis.push_back(harmonic(l, m, false, facets));
      if (m > 0) basis.push_back(harmonic(l, m, true, facets));
    }
  }
  return basis;
}

SlottedBasis deal_into_slots(const std::vector<BasisFunction>& basis, const SlotCounts& slots,
                             int facet_count, int slot_count) {
  SlotCounts first_slot{};
  std::exclusive_scan(slots.begin(), slots.end(), first_slot.begin(), 0);
  SlotCounts dealt{};
  SlottedBasis slotted;
  for (int coefficient = 0; coefficient < std::ssize(basis); ++coefficient) {
    const auto& [symmetry, values] = basis[coefficient];
    const int pass = dealt[symmetry] / slots[symmetry];
    const int slot = first_slot[symmetry] + dealt[symmetry] % slots[symmetry];
    ++dealt[symmetry];
    slotted.pass_count = std::max(slotted.pass_count, pass + 1);
    slotted.columns.resize(static_cast<std::size_t>(slotted.pass_count) * slot_count, -1);
    slotted.values.resize(slotted.columns.size() * facet_count);
    slotted.columns[pass * slot_count + slot] = coefficient;
    for (int facet = 0; facet < std::ssize(values); ++facet) {
      slotted.values[(pass * facet_count + facet) * slot_count + slot] = values[facet];
    }
  }
  return slotted;
}

}  // namespace period_search
