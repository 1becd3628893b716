#include "gpu/kernel_tables.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "fit/fit_records.hpp"
#include "fit/paired.hpp"
#include "model/problem_tables.hpp"

namespace period_search::gpu {
namespace {

/// Arrays laid end to end, so that one allocation and one copy serve them all.
class Image {
 public:
  explicit Image(Address address) : address_(address) {}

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
  return basis;
}

std::vector<GramPlace> gram_places(Triangle triangle) {
  std::vector<GramPlace> places;
  for (int column = 0; column < triangle.size; column += padding) {
    for (int row = column; row < triangle.size; row += 2 * padding) {
      const int rows = std::min(2 * padding, triangle.size - row);
      places.push_back({.upper_offset = row * tensor_tile.spacing,
                        .lower_offset = (row + rows - padding) * tensor_tile.spacing,
                        .right_offset = column * tensor_tile.spacing,
                        .corner = triangle.start(column) + row,
                        .stride = triangle.stride(column),
                        .rows = rows});
    }
  }
  places.resize(round_up(static_cast<int>(places.size()), blocks_at_once));
  return places;
}

std::vector<int> slot_offsets(std::vector<int> columns, Variant variant) {
  for (int& column : columns) column *= tile_shape(variant).spacing;
  return columns;
}

std::vector<double> stored_normals(const MeshTables& mesh) {
  static_assert(sizeof(StoredNormal<double>) == 4 * sizeof(double));
  std::vector<double> values;
  for (std::size_t facet = 0; facet < mesh.flat_area.size(); ++facet) {
    values.insert(values.end(), {mesh.normal.x[facet], mesh.normal.y[facet], mesh.normal.z[facet], 0});
  }
  // The kernels fetch one group ahead.
  values.resize(values.size() + 4 * tensor_facets);
  return values;
}

const void* place_numbers(Image& image, const std::vector<double>& values, Variant variant) {
  if (variant != Variant::paired) return image(values);
  return image(std::vector<Paired>(values.begin(), values.end()));
}

KernelArguments lay_out(const Problem& problem, const SlottedBasis& basis, Variant variant, Image& image) {
  const ProblemTables& tables = problem.tables();
  const std::vector<GramPlace> places = gram_places({tables.scalars.padded_column_count});
  return {.problem = tables.view(std::ref(image)),
          .layout = fit_layout(tables.scalars),
          .first_parameters = image(problem.start_parameters(0, 0)),
          .normals = place_numbers(image, stored_normals(tables.mesh), variant),
          .basis = place_numbers(image, basis.values, variant),
          .slot_offsets = image(slot_offsets(basis.columns, variant)),
          .gram_places = image(places),
          .gram_place_count = static_cast<int>(places.size()),
          .pass_count = basis.pass_count};
}

}  // namespace

KernelTables::KernelTables(const Problem& problem, Device& device, const Stream& stream) {
  const SlottedBasis basis =
      device.variant() == Variant::tensor ? tensor_basis(problem) : problem.tables().mesh.slotted_basis;
  Image draft(0);
  lay_out(problem, basis, device.variant(), draft);
  memory_ = device.allocate(draft.bytes().size());

  Image image(*memory_);
  arguments_ = lay_out(problem, basis, device.variant(), image);
  const Vector<std::vector<double>>& normal = problem.tables().mesh.normal;
  const auto stored = [&](double value) {
    return device.variant() == Variant::paired ? std::bit_cast<double>(Paired(value)) : value;
  };
  for (std::size_t facet = 0; facet < normal.x.size(); ++facet) {
    arguments_.uniform_normals[facet] = {stored(normal.x[facet]), stored(normal.y[facet]),
                                         stored(normal.z[facet])};
  }
  const Event uploaded = device.make_event();
  device.upload(stream, *memory_, image.bytes());
  device.record(stream, uploaded);
  device.wait(uploaded);
}

}  // namespace period_search::gpu
