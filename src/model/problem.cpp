#include "model/problem.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "model/first_shape.hpp"
#include "model/problem_tables.hpp"
#include "model/start_poles.hpp"

namespace period_search {
namespace {

StopRule stop_rule(const Settings& settings) {
  constexpr double any_gain = -std::numeric_limits<double>::infinity();
  constexpr int most_iterations_for_gain = 100;
  if (settings.stop_condition > 1) {
    const auto count = static_cast<int>(settings.stop_condition);
    return {count, count, any_gain};
  }
  const int least = std::max(settings.least_iterations, 0);
  if (settings.stop_condition == 1) return {least, least, any_gain};
  return {least, std::max(least, most_iterations_for_gain), settings.stop_condition};
}

MeshTables tabulate_mesh(std::vector<Facet> facets, const std::vector<BasisFunction>& basis) {
  MeshTables mesh;
  SlotCounts slots{};
  for (int symmetry = 0; symmetry < symmetry_count; ++symmetry) slots.at(symmetry) = shape_slots(symmetry);
  mesh.slotted_basis = deal_into_slots(basis, slots, static_cast<int>(facets.size()), shape_slot_stride);
  static_assert(most_facets == limits::mesh_rows * limits::mesh_rows);
  mesh.basis_by_slot.resize(mesh.slotted_basis.columns.size() * most_facets);
  for (auto row = mesh.basis_by_slot.begin(); const int coefficient : mesh.slotted_basis.columns) {
    if (coefficient >= 0) std::ranges::copy(basis[coefficient].values, row);
    row += most_facets;
  }
  for (std::size_t facet = 0; facet < facets.size(); ++facet) {
    for (const BasisFunction& function : basis) mesh.basis_by_facet.push_back(function.values[facet]);
  }
  facets.resize(round_up(static_cast<int>(facets.size()), padding), {facets.front().normal, 0});
  for (const Facet& facet : facets) {
    mesh.normal.x.push_back(facet.normal.x);
    mesh.normal.y.push_back(facet.normal.y);
    mesh.normal.z.push_back(facet.normal.z);
    mesh.flat_area.push_back(facet.flat_area);
  }
  for (const BasisFunction& function : basis) mesh.symmetry.push_back(function.symmetry);
  return mesh;
}

void describe_mesh(ProblemView& view, const ProblemTables& tables) {
  view.facet_count = static_cast<int>(tables.basis.front().values.size());
  view.padded_facet_count = static_cast<int>(tables.mesh.flat_area.size());
  view.coefficient_count = static_cast<int>(tables.basis.size());
  view.mesh.pass_count = tables.mesh.slotted_basis.pass_count;
}

void describe_points(ProblemView& view, const PointTables& points, const std::vector<Lightcurve>& curves) {
  for (const Lightcurve& curve : curves) {
    view.observation_count += static_cast<int>(curve.points.size());
    view.greatest_root_weight = std::max(view.greatest_root_weight, std::sqrt(curve.weight));
  }
  view.point_count = points.curves.back().end;
  view.curve_count = static_cast<int>(points.curves.size());
  view.long_curve_count = points.long_curve_count;
  view.longest_time = std::max(std::ranges::max(points.time), -std::ranges::min(points.time));
  view.least_phase_angle = std::ranges::min(points.phase_angle);
  view.greatest_phase_angle = std::ranges::max(points.phase_angle);
  view.observed_length = std::sqrt(
      std::inner_product(points.observed.begin(), points.observed.end(), points.observed.begin(), 0.0));
}

void describe_columns(ProblemView& view, const Workunit& workunit) {
  const Settings& settings = workunit.settings;
  const std::array<bool, global_count> free{true,
                                            true,
                                            settings.period_free,
                                            settings.opposition_amplitude.free,
                                            settings.opposition_width.free,
                                            settings.phase_slope.free,
                                            settings.lambert.free};
  int column = view.coefficient_count;
  for (int global = 0; global < global_count; ++global) {
    view.global_column[global] = free[global] ? column++ : -1;
  }
  view.residual_column = column;
  view.padded_column_count = round_up(column + 1, padding);
  view.size_held = std::ranges::none_of(workunit.curves, &Lightcurve::calibrated);
}

ProblemTables tabulate(const Workunit& workunit) {
  const Settings& settings = workunit.settings;
  const std::vector<Facet> facets = octant_mesh(settings.mesh_rows);
  ProblemTables tables;
  tables.basis = make_basis(settings.degree, settings.order, facets);
  tables.first_shape = first_shape(shape_scale(workunit.curves), facets, tables.basis);
  tables.mesh = tabulate_mesh(facets, tables.basis);
  tables.points = tabulate_points(workunit);

  ProblemView& view = tables.scalars;
  describe_mesh(view, tables);
  describe_points(view, tables.points, workunit.curves);
  describe_columns(view, workunit);
  view.angle_at_epoch = settings.angle_at_epoch * radians_a_degree;
  view.held_lambert = settings.lambert.value;
  view.first_damping = settings.first_damping;
  view.damping_factor = settings.damping_factor;
  view.stop = stop_rule(settings);
  return tables;
}

}  // namespace

Problem::Problem(const Workunit& workunit)
    : settings_(workunit.settings),
      grid_(period_grid(workunit)),
      squared_scale_(std::pow(shape_scale(workunit.curves), 2)),
      tables_(std::make_shared<const ProblemTables>(tabulate(workunit))) {}

int Problem::point_count() const { return tables_->scalars.observation_count; }

int Problem::coefficient_count() const { return tables_->scalars.coefficient_count; }

std::vector<int> Problem::free_parameters() const {
  const ProblemView& view = tables_->scalars;
  std::vector<int> indices;
  for (int index = view.size_held ? 1 : 0; index < parameter_count(); ++index) {
    const int global = index - view.coefficient_count;
    if (global < 0 || view.global_column[global] >= 0) indices.push_back(index);
  }
  return indices;
}

std::vector<double> Problem::start_parameters(int line, int pole) const {
  const Spin spin = start_spin(pole, grid_.rotation_rate(line));
  std::vector<double> parameters = tables_->first_shape;
  parameters.insert(parameters.end(), {spin.colatitude, spin.longitude, spin.rotation_rate,
                                       settings_.opposition_amplitude.value, settings_.opposition_width.value,
                                       settings_.phase_slope.value, std::log(settings_.lambert.value)});
  return parameters;
}

}  // namespace period_search
