#include "gpu/kernel_tables.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <ranges>

#include "fit/fit_records.hpp"
#include "fit/fixed_point.hpp"
#include "fit/pose.hpp"
#include "model/problem_tables.hpp"

namespace period_search::gpu {
namespace {

static_assert(gram_threads == largest_tile, "a small task's spared points are a block's first round of rows");

/// Arrays laid end to end, so that one allocation and one copy serve them all.
class TableBlock {
 public:
  explicit TableBlock(Address address) : address_(address) {}

  template <class Entry>
  const Entry* operator()(const std::vector<Entry>& array) {
    constexpr std::size_t alignment = 256;
    bytes_.resize((bytes_.size() + alignment - 1) / alignment * alignment);
    const Address place = address_ + bytes_.size();
    const auto added = std::as_bytes(std::span(array));
    bytes_.insert(bytes_.end(), added.begin(), added.end());
    return as_pointer<const Entry>(place);
  }

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  Address address_;
  std::vector<std::byte> bytes_;
};

/// As [pass][group of facets][product][lane], so that a warp loads a right operand in one piece.
SlottedBasis tensor_basis(const Problem& problem) {
  constexpr int slot_count = tensor_products * tensor_slots;
  SlotCounts slots{};
  slots.fill(tensor_slots);
  slots.front() = 2 * tensor_slots;
  const ProblemTables& tables = problem.tables();
  SlottedBasis basis =
      deal_into_slots(tables.basis, slots, round_up(tables.scalars.facet_count, tensor_facets), slot_count);
  const std::vector<double> by_facet = basis.values;
  for (std::size_t index = 0; index < by_facet.size(); ++index) {
    const std::size_t facet = index / slot_count;
    const std::size_t place = facet % tensor_facets;
    basis.values[(facet - place) * slot_count + index % slot_count * tensor_facets + place] = by_facet[index];
  }
  // The kernel fetches two groups ahead.
  basis.values.resize(basis.values.size() + std::size_t{2} * tensor_group_size);
  return basis;
}

std::vector<GramPlace> gram_places(Triangle triangle) {
  std::vector<GramPlace> places;
  for (int row = triangle.size - padding; row >= 0; row -= 2 * padding) {
    for (int column = 0; column <= row; column += padding) {
      places.push_back({row, column, triangle.start(column) + row, triangle.stride(column)});
    }
  }
  return places;
}

/// In a plain tile an unused slot goes to the last column, which is written later. That spares a test for
/// each slot, while the other waves wait.
std::vector<int> slot_offsets(const SlottedBasis& basis, int padded_column_count, Variant variant) {
  const std::size_t slots = basis.columns.size() / basis.pass_count;
  const int unused = variant == Variant::tensor ? -1 : padded_column_count + 1;
  std::vector<int> offsets;
  for (const auto pass : basis.columns | std::views::chunk(slots)) {
    for (const int column : pass)
      offsets.push_back((column < 0 ? unused : column) * tile_shape(variant).spacing);
    offsets.resize(round_up(static_cast<int>(offsets.size()), 4));
  }
  return offsets;
}

Vector<double> normal_of(const MeshTables& mesh, std::size_t facet) {
  return {mesh.normal.x[facet], mesh.normal.y[facet], mesh.normal.z[facet]};
}

double number_bits(double value, Variant variant) {
  return uses_float_pairs(variant) ? std::bit_cast<double>(Paired(value)) : value;
}

std::vector<double> column_units(const ProblemTables& tables) {
  std::vector<double> units(tables.scalars.padded_column_count, 1);
  std::ranges::transform(tables.basis, units.begin(), [](const BasisFunction& function) {
    return binary_unit(std::ranges::max(function.values, {}, [](double value) { return std::abs(value); }));
  });
  return units;
}

FixedFactor fixed_factor(double value) {
  const double scaled = std::ldexp(value, basis_bits);
  const double whole = std::round(scaled);
  return FixedFactor({static_cast<int>(whole), static_cast<float>(scaled - whole)});
}

std::vector<FacetBasis<FixedFactor>> fixed_basis(const SlottedBasis& basis, const std::vector<double>& units,
                                                 const MeshTables& mesh) {
  std::vector<FacetBasis<FixedFactor>> facets(basis.values.size() / shape_slot_stride);
  constexpr int run_length = FacetBasis<FixedFactor>::run_length;
  const std::size_t facets_a_pass = facets.size() / basis.pass_count;
  for (std::size_t facet = 0; facet < facets.size(); ++facet) {
    const auto put = [&](int slot, double value) {
      facets[facet].runs[slot / run_length].of[slot % run_length] = fixed_factor(value);
    };
    for (int slot = 0; slot < shape_slot_count; ++slot) {
      const int column = basis.columns[facet / facets_a_pass * shape_slot_stride + slot];
      if (column >= 0) put(slot, basis.values[facet * shape_slot_stride + slot] / units[column]);
    }
    const auto [x, y, z] = normal_of(mesh, facet % facets_a_pass);
    for (int slot = shape_slot_count; const double component : {x, y, z}) put(slot++, component);
  }
  return facets;
}

/// As many as leave room for two blocks of a production task, on each card that has the variant as its
/// default.
int shelf_facets(const Device& device) {
  if (device.info().vendor == Vendor::amd || device.variant() == Variant::tensor) return 0;
  return device.variant() == Variant::sliced ? 36 : 20;
}

/// Where doubles are nearly as fast as floats, estimates can cost more than they save. With tensor cores they
/// pay only on a fine mesh, and not for a wide matrix.
Estimates estimates_of(Variant variant, const ProblemView& problem, int pass_count) {
  const bool compact = is_compact(problem, pass_count);
  if (screens_small_tasks(variant, compact)) return Estimates::also_small_tasks;
  const bool pays =
      variant != Variant::tensor || (compact && problem.facet_count > chunk_groups * tensor_facets);
  return pays ? Estimates::with_long_curves : Estimates::none;
}

KernelArguments lay_out(const Problem& problem, const SlottedBasis& basis, Variant variant,
                        TableBlock& block) {
  const ProblemTables& tables = problem.tables();
  std::vector<GramPlace> places = gram_places({tables.scalars.padded_column_count});
  const auto place_count = static_cast<int>(places.size());
  places.resize(round_up(place_count, blocks_a_round));
  const std::vector<double> units = column_units(tables);
  const Estimates estimates = estimates_of(variant, tables.scalars, basis.pass_count);
  ProblemView view = tables.view(
      cut_into_segments(tables.points.curves, tile_shape(variant).points, estimates), std::ref(block));
  view.deferred_share = std::max(least_deferred_share, divide_up(view.deferred_count, view.segment_count));
  KernelArguments arguments{
      .problem = view,
      .layout =
          fit_layout(view, view.separate_curve_count > 0 ? Grams::before_judgement : Grams::once_accepted),
      .first_parameters = block(problem.start_parameters(0, 0)),
      .basis = uses_float_pairs(variant)
                   ? static_cast<const void*>(block(fixed_basis(basis, units, tables.mesh)))
                   : block(basis.values),
      .column_units = block(units),
      .slot_offsets = block(slot_offsets(basis, view.padded_column_count, variant)),
      .gram_places = block(places),
      .gram_place_count = place_count,
      .pass_count = basis.pass_count,
      .held_lambert = number_bits(bounded_lambert(tables.scalars.held_lambert), variant)};
  if (step_scratch_size(view) > assured_shared_size) {
    arguments.step_scratch = arguments.layout.workspace_size;
    arguments.layout.workspace_size += step_scratch_size(view);
  }
  for (int facet = 0; facet < tables.scalars.facet_count; ++facet) {
    const auto [x, y, z] = normal_of(tables.mesh, facet);
    arguments.uniform_normals[facet] = {number_bits(x, variant), number_bits(y, variant),
                                        number_bits(z, variant)};
  }
  return arguments;
}

}  // namespace

KernelTables::KernelTables(const Problem& problem, Device& device, const Stream& stream) {
  const SlottedBasis basis =
      device.variant() == Variant::tensor ? tensor_basis(problem) : problem.tables().mesh.slotted_basis;
  TableBlock draft(0);
  lay_out(problem, basis, device.variant(), draft);
  memory_ = device.allocate(draft.bytes().size());

  TableBlock block(*memory_);
  arguments_ = lay_out(problem, basis, device.variant(), block);
  arguments_.shelf_facets = shelf_facets(device);
  const Event uploaded = device.make_event(Awaitable::yes);
  device.upload(stream, *memory_, block.bytes());
  device.record(stream, uploaded);
  device.wait(uploaded);
}

}  // namespace period_search::gpu
