#include "cpu/mirrored_basis.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>

#include "model/problem_tables.hpp"

namespace period_search::cpu {
namespace {

std::vector<FacetAndImage> couple_facets(const Vector<std::vector<double>>& normals, int facet_count) {
  std::vector<FacetAndImage> couples;
  for (int facet = 0; facet < facet_count; ++facet) {
    const int image = std::ranges::min(std::views::iota(0, facet_count), {}, [&](int other) {
      return std::abs(normals.x[other] - normals.y[facet]) + std::abs(normals.y[other] - normals.x[facet]);
    });
    couples.push_back({facet, image});
  }
  return couples;
}

/// The function over the couples, with its kind in place of its symmetry.
BasisFunction coupled(const BasisFunction& function, int place, const std::vector<FacetAndImage>& couples) {
  double agreement = 0;
  for (const auto& [facet, image] : couples) {
    if (facet != image) agreement += function.values[facet] * function.values[image];
  }
  BasisFunction result{.symmetry = 2 * place + (agreement < 0 ? 1 : 0), .values = {}};
  for (const auto& [facet, image] : couples) {
    result.values.push_back(function.values[facet] / (facet == image ? 2 : 1));
  }
  return result;
}

/// Deals those functions that have one of the symmetries, as `remake(function, place of its symmetry)`. It
/// leaves out the first, which is constant.
SlottedBasis deal_some(const std::vector<BasisFunction>& basis, std::span<const int> symmetries,
                       const SlotCounts& slots, int value_count, auto remake) {
  std::vector<BasisFunction> chosen;
  std::vector<int> coefficients;
  for (int coefficient = 1; coefficient < std::ssize(basis); ++coefficient) {
    const auto place = std::ranges::find(symmetries, basis[coefficient].symmetry);
    if (place == symmetries.end()) continue;
    chosen.push_back(remake(basis[coefficient], static_cast<int>(place - symmetries.begin())));
    coefficients.push_back(coefficient);
  }
  SlottedBasis slotted = deal_into_slots(chosen, slots, value_count, first_slot(slots, symmetry_count));
  for (int& column : slotted.columns) column = column < 0 ? column : coefficients[column];
  return slotted;
}

/// The basis has each sine right after its cosine.
Twin twin_of(int coefficient, const std::vector<BasisFunction>& basis,
             const std::vector<FacetAndImage>& couples) {
  if (coefficient < 0) return {};
  const int twin = coefficient + 1;
  double agreement = 0;
  for (const auto& [facet, image] : couples) {
    agreement += basis[coefficient].values[facet] * basis[twin].values[image];
  }
  return {.column = twin, .sign = std::copysign(1.0, agreement)};
}

CoupledBasis odd_orders(const std::vector<BasisFunction>& basis, const std::vector<FacetAndImage>& couples) {
  const SlottedBasis slotted = deal_some(
      basis, odd_order_symmetries, odd_order_slots, static_cast<int>(couples.size()),
      [](const BasisFunction& function, int place) { return BasisFunction{place, function.values}; });
  std::vector<Twin> twins;
  twins.reserve(slotted.columns.size());
  for (const int coefficient : slotted.columns) twins.push_back(twin_of(coefficient, basis, couples));
  return {couples, slotted, twins};
}

CoupledBasis even_orders(const std::vector<BasisFunction>& basis, std::vector<FacetAndImage> couples) {
  std::erase_if(couples, [](FacetAndImage couple) { return couple.image < couple.facet; });
  const SlottedBasis slotted =
      deal_some(basis, even_order_symmetries, even_order_slots, static_cast<int>(couples.size()),
                [&](const BasisFunction& function, int place) { return coupled(function, place, couples); });
  return {couples, slotted, {}};
}

}  // namespace

MirroredBasis mirrored_basis(const ProblemTables& tables) {
  const std::vector<FacetAndImage> couples = couple_facets(tables.mesh.normal, tables.scalars.facet_count);
  return {odd_orders(tables.basis, couples), even_orders(tables.basis, couples)};
}

}  // namespace period_search::cpu
