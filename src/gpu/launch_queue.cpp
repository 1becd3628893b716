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
/// In iterations. A small task would otherwise call the driver 5,000 times a second.
constexpr int long_sequence = 16;

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

std::size_t record_size(const FitLayout& layout) {
  return sizeof(double) * layout.parameter_count + sizeof(FitState);
}

/// The states follow the batch's last parameters, so that one copy fetches both.
Records lay_records(Address start, const FitLayout& layout, const Batch& batch) {
  return {.parameters = as_pointer<double>(start),
          .states = as_pointer<FitState>(start + sizeof(double) * layout.parameter_count * batch.fit_count)};
}

}  // namespace

LaunchQueue::LaunchQueue(Device& device, Stream stream, const LaunchPlan& plan, Pace& pace,
                         const KernelArguments& arguments, int capacity)
    : device_(device),
      stream_(std::move(stream)),
      plan_(plan),
      pace_(pace),
      capacity_(capacity),
      arguments_(arguments) {
  const FitLayout& layout = arguments.layout;
  const std::size_t workspace_bytes = sizeof(double) * layout.workspace_size * capacity;
  memory_ = device.allocate(workspace_bytes + pinned_bytes(layout, capacity));
  arguments_.workspaces = as_pointer<double>(*memory_);
  arguments_.starts = as_pointer<FitStart>(*memory_ + workspace_bytes);
  arguments_.records.parameters =
      as_pointer<double>(address_of(arguments_.starts) + sizeof(FitStart) * capacity);
  device.fill(stream_, *memory_, poison, workspace_bytes);
}

LaunchQueue::~LaunchQueue() {
  try {
    drain();
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): a failed device touches no more memory.
  }
}

std::size_t LaunchQueue::pinned_bytes(const FitLayout& layout, int capacity) {
  return (sizeof(FitStart) + record_size(layout)) * capacity;
}

std::span<FitStart> LaunchQueue::starts(const Batch& batch) const {
  return {reinterpret_cast<FitStart*>(batch.pinned.get()), static_cast<std::size_t>(batch.fit_count)};
}

std::span<std::byte> LaunchQueue::record_bytes(const Batch& batch) const {
  return {batch.pinned.get() + sizeof(FitStart) * capacity_,
          batch.fit_count * record_size(arguments_.layout)};
}

Records LaunchQueue::records(const Batch& batch) const {
  return lay_records(address_of(record_bytes(batch).data()), arguments_.layout, batch);
}

void LaunchQueue::drain() {
  const Event drained = device_.make_event(Awaitable::yes);
  device_.record(stream_, drained);
  device_.wait(drained);
}

LaunchQueue::Stopwatch LaunchQueue::take_stopwatch() {
  if (spare_stopwatches_.empty()) {
    return {.start = device_.make_event(Awaitable::no),
            .certain_end = device_.make_event(Awaitable::no),
            .end = device_.make_event(Awaitable::no)};
  }
  Stopwatch stopwatch = std::move(spare_stopwatches_.back());
  spare_stopwatches_.pop_back();
  return stopwatch;
}

const Sequence& LaunchQueue::sequence(int rounds) {
  Sequence& made = sequences_[rounds];
  if (made) return made;
  std::vector<Launch> launches;
  for (int round = 0; round < rounds; ++round) {
    for (const Step& step : plan_.round())
      launches.push_back(step.launch(step.blocks_a_fit * sequence_fits_));
  }
  return made = device_.make_sequence(launches, arguments_);
}

void LaunchQueue::begin(Batch& batch) {
  // Making a sequence costs ten times its launches. So batches of one size share them, and a long one is
  // made only for a size that recurs.
  const bool recurs = std::exchange(sequence_fits_, batch.fit_count) == batch.fit_count;
  if (!recurs) sequences_.clear();
  batch.longest_sequence = recurs ? long_sequence : 1;
  upload(batch);
}

void LaunchQueue::upload(Batch& batch) {
  const Address on_device = address_of(arguments_.records.parameters);
  arguments_.records = lay_records(on_device, arguments_.layout, batch);
  // The records come back in one copy, so the last state shows whether it was made.
  std::ranges::fill(record_bytes(batch).last(sizeof(FitState)), poison);
  device_.fill(stream_, on_device, poison, record_bytes(batch).size());
  if (batch.has_parameters) {
    const std::size_t bytes = sizeof(double) * arguments_.layout.parameter_count * batch.fit_count;
    device_.upload(stream_, on_device, record_bytes(batch).first(bytes));
  }
  device_.upload(stream_, address_of(arguments_.starts), std::as_bytes(starts(batch)));
  batch.cost = plan_.fit_cost(0, batch.step_count) * batch.fit_count;
  batch_ = &batch;
}

/// Launches whole iterations if the budget pays for them, and else less. Returns the cost.
double LaunchQueue::launch_next(int end_step) {
  Batch& batch = *batch_;
  if (!plan_.begins_round(batch.next_step) || batch.next_block != 0) return launch_part();
  for (const int rounds : {long_sequence, 1}) {
    const int end = batch.next_step + rounds * plan_.round_size();
    if (rounds > batch.longest_sequence || end > end_step) continue;
    const double cost = plan_.fit_cost(batch.next_step, end) * batch.fit_count;
    if (cost > pace_.budget()) continue;
    sequence(rounds)(stream_);
    batch.next_step = end;
    return cost;
  }
  return launch_part();
}

/// Launches the batch's next step, or as much of it as the budget pays for. Returns the cost.
double LaunchQueue::launch_part() {
  Batch& batch = *batch_;
  const Step& step = plan_.step(batch.next_step);
  const int all_blocks = step.blocks_a_fit * batch.fit_count;
  // Fewer blocks than multiprocessors would be no quicker.
  const double affordable =
      std::max<double>(pace_.budget() / step.block_cost, device_.info().multiprocessors);
  const auto blocks = static_cast<int>(std::min<double>(all_blocks - batch.next_block, affordable));
  KernelArguments arguments = arguments_;
  arguments.first_block = batch.next_block;
  device_.launch(stream_, step.launch(blocks), arguments);
  batch.next_block = (batch.next_block + blocks) % all_blocks;
  if (batch.next_block == 0) ++batch.next_step;
  return blocks * step.block_cost;
}

void LaunchQueue::launch_until(int end_step, Slice& slice) {
  while (batch_->next_step < end_step && slice.cost <= 0.75 * pace_.budget()) {
    slice.cost += launch_next(end_step);
  }
}

void LaunchQueue::launch_certain_work(Slice& slice) {
  const int end_step = std::min(plan_.steps_to_assemble(), batch_->step_count);
  if (batch_->next_step >= end_step) return;
  if (device_.info().times_events) {
    launch_until(end_step, slice);
    slice.certain_cost = slice.cost;
    device_.record(stream_, slice.stopwatch.certain_end);
    return;
  }
  // The host can time only what it waits for. So it times this small part of a batch, and nothing else.
  drain();
  const double start = device_.host_seconds();
  launch_until(end_step, slice);
  drain();
  const double seconds = device_.host_seconds() - start;
  pace_.note_certain_work(slice.cost, seconds);
  pace_.note_slice(slice.cost, seconds);
}

void LaunchQueue::launch_slice() {
  Batch& batch = *batch_;
  Slice slice{.batch = &batch, .stopwatch = take_stopwatch()};
  device_.record(stream_, slice.stopwatch.start);
  launch_certain_work(slice);
  launch_until(batch.step_count, slice);
  slice.ends_batch = batch.next_step == batch.step_count;
  if (slice.ends_batch) {
    device_.download(stream_, record_bytes(batch), address_of(arguments_.records.parameters));
    batch_ = nullptr;
  }
  device_.record(stream_, slice.stopwatch.end);
  slices_.push_back(std::move(slice));
}

void LaunchQueue::set_alarm() {
  if (spare_alarm_events_.empty()) spare_alarm_events_.push_back(device_.make_event(Awaitable::yes));
  device_.record(stream_, spare_alarm_events_.back());
  alarms_.push_back({std::move(spare_alarm_events_.back()), std::exchange(slices_, {})});
  spare_alarm_events_.pop_back();
}

void LaunchQueue::await_alarm() {
  const Alarm& alarm = alarms_.front();
  device_.wait(alarm.event);
  for (const Slice& slice : alarm.slices) account_for(slice);
  spare_alarm_events_.push_back(alarm.event);
  alarms_.pop_front();
}

void LaunchQueue::account_for(const Slice& slice) {
  const auto& [start, certain_end, end] = slice.stopwatch;
  Batch& batch = *slice.batch;
  batch.progress += slice.cost / batch.cost;
  batch.done = slice.ends_batch;

  if (slice.certain_cost > 0)
    pace_.note_certain_work(slice.certain_cost, device_.seconds_between(start, certain_end));
  if (device_.info().times_events) pace_.note_slice(slice.cost, device_.seconds_between(start, end));
  spare_stopwatches_.push_back(slice.stopwatch);
}

Evaluation LaunchQueue::fetch_evaluation(const Batch& batch, const Problem& problem, bool after_solve) {
  // Just the parts that are read: the pose with the trial, and the equations.
  FitLayout layout;
  layout.equations = FitLayout::pose_size + arguments_.layout.parameter_count;
  std::vector<double> parts(layout.equations + Triangle{arguments_.problem.padded_column_count}.entry_count(),
                            NAN);
  if (after_solve) {
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(parts));
    const Address workspace = address_of(arguments_.workspaces);
    device_.download(stream_, bytes.first(sizeof(double) * layout.equations), workspace);
    device_.download(stream_, bytes.subspan(sizeof(double) * layout.equations),
                     workspace + sizeof(double) * arguments_.layout.equations);
    drain();
  }
  return read_evaluation(problem, layout.fit(records(batch), parts.data(), 0), after_solve);
}

std::vector<Evaluation> LaunchQueue::trace(Batch& batch, const Problem& problem, TraceDepth depth,
                                           const PausePoint& pause_point) {
  const ProblemView usual = std::exchange(arguments_.problem, for_tracing(arguments_.problem));
  const bool solves = depth != TraceDepth::chi_square;
  std::vector<Evaluation> evaluations;
  upload(batch);
  do {
    const auto round = static_cast<int>(evaluations.size());
    batch.step_count =
        solves ? plan_.steps_to_assemble() + round * plan_.round_size() : plan_.steps_to_judge(0);
    batch_ = &batch;
    for (batch.done = false; !batch.done; await_alarm()) {
      pause_point();
      launch_slice();
      set_alarm();
    }
    evaluations.push_back(fetch_evaluation(batch, problem, solves));
  } while (std::ssize(evaluations) < std::to_underlying(depth));
  arguments_.problem = usual;
  return evaluations;
}

}  // namespace period_search::gpu
