#pragma once

#include <vector>

#include "model/basis.hpp"
#include "model/points.hpp"
#include "model/problem_view.hpp"
#include "model/segments.hpp"

namespace period_search {

/// The storage behind MeshArrays.
struct MeshTables {
  Vector<std::vector<double>> normal;
  std::vector<double> flat_area;
  SlottedBasis slotted_basis;
  std::vector<double> basis_by_slot;
  std::vector<double> basis_by_facet;
  std::vector<int> symmetry;
};

struct ProblemTables {
  PointTables points;
  MeshTables mesh;
  std::vector<BasisFunction> basis;
  std::vector<double> first_shape;
  ProblemView scalars;  ///< Everything but the pointers.

  /// `place(array)` says where the back end's copy of an array is.
  template <class Place>
  [[nodiscard]] ProblemView view(const Segments& segments, Place place) const {
    const auto place_three = [&](const Vector<std::vector<double>>& arrays) {
      return Vector<const double*>{place(arrays.x), place(arrays.y), place(arrays.z)};
    };
    ProblemView result = scalars;
    result.points = {.time = place(points.time),
                     .earth = place_three(points.earth),
                     .sun = place_three(points.sun),
                     .phase_angle = place(points.phase_angle),
                     .multiplicity = place(points.multiplicity),
                     .root_multiplicity = place(points.root_multiplicity),
                     .root_weight = place(points.root_weight),
                     .observed = place(points.observed),
                     .curve = place(points.curve)};
    result.curves = place(segments.curves);
    result.deferred_curves = place(segments.deferred);
    result.segment_starts = place(segments.starts);
    result.segment_count = static_cast<int>(segments.starts.size()) - 1;
    result.separate_curve_count = segments.separate_curve_count;
    result.spared_point_count = segments.spared_point_count;
    result.deferred_count = static_cast<int>(segments.deferred.size());
    result.deferred_share = result.deferred_count;
    result.mesh.normal = place_three(mesh.normal);
    result.mesh.flat_area = place(mesh.flat_area);
    result.mesh.basis_by_slot = place(mesh.basis_by_slot);
    result.mesh.basis_by_facet = place(mesh.basis_by_facet);
    result.mesh.symmetry = place(mesh.symmetry);
    result.mesh.slot_coefficients = place(mesh.slotted_basis.columns);
    return result;
  }
};

}  // namespace period_search
