#include "gpu/kernel_tables.hpp"

#include <algorithm>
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

std::vector<double> stored_normals(const MeshTables& mesh) {
  static_assert(sizeof(StoredNormal<double>) == 4 * sizeof(double));
  std::vector<double> values;
  for (std::size_t facet = 0; facet < mesh.flat_area.size(); ++facet) {
    values.insert(values.end(), {mesh.normal.x[facet], mesh.normal.y[facet], mesh.normal.z[facet], 0});
  }
  return values;
}

const void* place_numbers(Image& image, const std::vector<double>& values, Variant variant) {
  if (variant != Variant::paired) return image(values);
  return image(std::vector<Paired>(values.begin(), values.end()));
}

KernelArguments lay_out(const Problem& problem, const SlottedBasis& basis, Variant variant, Image& image) {
  const ProblemTables& tables = problem.tables();
  return {.problem = tables.view(std::ref(image)),
          .layout = fit_layout(tables.scalars),
          .first_parameters = image(problem.start_parameters(0, 0)),
          .normals = place_numbers(image, stored_normals(tables.mesh), variant),
          .basis = place_numbers(image, basis.values, variant),
          .slot_columns = image(basis.columns),
          .pass_count = basis.pass_count};
}

}  // namespace

KernelTables::KernelTables(const Problem& problem, Device& device, const Stream& stream) {
  const SlottedBasis basis =
      device.variant() == Variant::tensor ? tensor_basis(problem) : shape_slot_basis(problem);
  Image draft(0);
  lay_out(problem, basis, device.variant(), draft);
  memory_ = device.allocate(draft.bytes().size());

  Image image(*memory_);
  arguments_ = lay_out(problem, basis, device.variant(), image);
  const Event uploaded = device.make_event();
  device.upload(stream, *memory_, image.bytes());
  device.record(stream, uploaded);
  device.wait(uploaded);
}

}  // namespace period_search::gpu
