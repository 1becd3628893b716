#include "model/mesh.hpp"

#include <cmath>
#include <numbers>

namespace period_search {
namespace {

Vector<double> operator-(const Vector<double>& a, const Vector<double>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

/// The corners run anticlockwise, seen from outside.
Facet triangle(const Vector<double>& first, const Vector<double>& second, const Vector<double>& third) {
  const Vector<double> a = second - first;
  const Vector<double> b = third - first;
  const Vector<double> cross{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  const double length = std::sqrt(cross.x * cross.x + cross.y * cross.y + cross.z * cross.z);
  return {.normal = {cross.x / length, cross.y / length, cross.z / length}, .flat_area = length / 2};
}

}  // namespace

std::vector<Facet> octant_mesh(int rows) {
  const auto vertex = [rows](int row, int place) -> Vector<double> {
    const double colatitude = row * std::numbers::pi / (2 * rows);
    const double longitude = row == 0 ? 0 : place * std::numbers::pi / (2 * row);
    return {std::sin(colatitude) * std::cos(longitude), std::sin(colatitude) * std::sin(longitude),
            std::cos(colatitude)};
  };
  std::vector<Facet> facets;
  for (int row = 1; row <= rows; ++row) {
    for (int place = 0; place < row; ++place) {
      facets.push_back(triangle(vertex(row - 1, place), vertex(row, place), vertex(row, place + 1)));
      if (place > 0) {
        facets.push_back(triangle(vertex(row, place), vertex(row - 1, place), vertex(row - 1, place - 1)));
      }
    }
  }
  return facets;
}

}  // namespace period_search
