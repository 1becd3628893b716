#include "gpu/launch_queue.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fit/fit_records.hpp"
#include "formats/errors.hpp"
#include "gpu/kernel_tables.hpp"

namespace period_search::gpu {
namespace {

/// As doubles these bytes are NaN, and as a Stage none.
constexpr std::byte poison{0xff};

// Two slices are in flight, so that the device has the next when one ends.
constexpr double slice_seconds = 0.025;
constexpr double slice_seconds_with_display = 0.005;

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

}  // namespace

LaunchQueue::LaunchQueue(Device& device, Stream stream, const LaunchPlan& plan,
                         const KernelArguments& arguments, int capacity)
    : device_(device),
      stream_(std::move(stream)),
      plan_(plan),
      capacity_(capacity),
      arguments_(arguments),
      slice_seconds_(device.info().drives_display ? slice_seconds_with_display : slice_seconds),
      // No card is slower than one operation a cycle on each multiprocessor.
      cost_a_second_(1e3 * device.info().clock_kilohertz * device.info().multiprocessors) {
  const FitLayout& layout = arguments.layout;
  const std::size_t workspace_bytes = sizeof(double) * layout.workspace_size * capacity;
  memory_ = device.allocate(workspace_bytes + pinned_bytes(layout, capacity));
  arguments_.workspaces = as_pointer<double>(*memory_);
  arguments_.starts = as_pointer<FitStart>(*memory_ + workspace_bytes);
  arguments_.records = as_pointer<double>(address_of(arguments_.starts) + sizeof(FitStart) * capacity);
  device.fill(stream_, *memory_, poison, workspace_bytes);
}

LaunchQueue::~LaunchQueue() {
  try {
    device_.wait(record_event());
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): a failed device touches no more memory.
  }
}

std::size_t LaunchQueue::pinned_bytes(const FitLayout& layout, int capacity) {
  return (sizeof(FitStart) + sizeof(double) * layout.record_size) * capacity;
}

std::span<FitStart> LaunchQueue::starts(const Batch& batch) const {
  return {reinterpret_cast<FitStart*>(batch.pinned.get()), batch.tasks.size()};
}

std::span<double> LaunchQueue::records(const Batch& batch) const {
  return {reinterpret_cast<double*>(batch.pinned.get() + sizeof(FitStart) * capacity_),
          batch.tasks.size() * arguments_.layout.record_size};
}

Event LaunchQueue::record_event() {
  if (spare_events_.empty()) spare_events_.push_back(device_.make_event());
  Event event = std::move(spare_events_.back());
  spare_events_.pop_back();
  device_.record(stream_, event);
  return event;
}

void LaunchQueue::begin(Batch& batch) {
  const std::span<std::byte> results = std::as_writable_bytes(records(batch));
  std::ranges::fill(results, poison);
  device_.fill(stream_, address_of(arguments_.records), poison, results.size());
  device_.upload(stream_, address_of(arguments_.starts), std::as_bytes(starts(batch)));
  batch_ = &batch;
}

/// Launches the batch's next step, or as much of it as the budget pays for. Returns the cost.
double LaunchQueue::launch_part(double budget) {
  Batch& batch = *batch_;
  const Step& step = plan_.step(batch.next_step);
  const int all_blocks = step.blocks_a_fit * static_cast<int>(batch.tasks.size());
  // Fewer blocks than multiprocessors would be no quicker.
  const double affordable = std::max<double>(budget / step.block_cost, device_.info().multiprocessors);
  const auto blocks = static_cast<int>(std::min<double>(all_blocks - batch.next_block, affordable));
  arguments_.first_block = batch.next_block;
  device_.launch(stream_, step.kernel, {blocks, step.threads, step.shared_bytes}, &arguments_);
  batch.next_block = (batch.next_block + blocks) % all_blocks;
  if (batch.next_block == 0) ++batch.next_step;
  return blocks * step.block_cost;
}

void LaunchQueue::launch_slice() {
  Batch& batch = *batch_;
  Slice slice{.batch = &batch, .start = record_event(), .end = {}};
  const double budget = slice_seconds_ * cost_a_second_;
  while (batch.next_step < batch.step_count && slice.cost < budget * 0.75) slice.cost += launch_part(budget);
  slice.all_fits_ran =
      batch.next_step <= LaunchPlan::steps_to_judge(arguments_.problem.stop.least_iterations + 1);
  slice.ends_batch = batch.next_step == batch.step_count;
  if (slice.ends_batch) {
    device_.download(stream_, std::as_writable_bytes(records(batch)), address_of(arguments_.records));
    batch_ = nullptr;
  }
  slice.end = record_event();
  slices_.push_back(std::move(slice));
}

void LaunchQueue::await_slice() {
  const Slice slice = std::move(slices_.front());
  slices_.pop_front();
  device_.wait(slice.end);
  Batch& batch = *slice.batch;
  batch.progress += slice.cost / (plan_.fit_cost(batch.step_count) * static_cast<double>(batch.tasks.size()));
  batch.done = slice.ends_batch;

  // Fits that have stopped early cost nothing, which must not pass for a faster device.
  const double rate = slice.cost / std::max(device_.seconds_between(slice.start, slice.end), 1e-5);
  if (rate > cost_a_second_ ? slice.all_fits_ran : !slice.ends_batch) cost_a_second_ = rate;
  spare_events_.insert(spare_events_.end(), {slice.start, slice.end});
}

std::vector<double> LaunchQueue::evaluate(Batch& batch, std::span<const double> parameters) {
  const Address start = address_of(arguments_.first_parameters) + parameters.size_bytes();
  device_.upload(stream_, start, std::as_bytes(parameters));
  const KernelArguments usual = arguments_;
  arguments_.problem = for_evaluation(usual.problem);
  arguments_.first_parameters = as_pointer<double>(start);
  for (begin(batch); !batch.done; await_slice()) launch_slice();
  arguments_ = usual;

  std::vector<double> equations(Triangle{usual.problem.padded_column_count}.entry_count(), NAN);
  device_.download(stream_, std::as_writable_bytes(std::span(equations)),
                   address_of(usual.workspaces) + sizeof(double) * usual.layout.grams);
  device_.wait(record_event());
  return equations;
}

}  // namespace period_search::gpu
