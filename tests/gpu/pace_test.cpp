// The launches, on a card that only keeps time.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "gpu/gpu_backend.hpp"
#include "gpu/kernel_tables.hpp"
#include "gpu/launch_queue.hpp"
#include "simulation/simulation.hpp"

namespace period_search::gpu {
namespace {

DeviceInfo small_card() {
  DeviceInfo info;
  info.multiprocessors = 4;
  info.wave_width = 32;
  info.clock_kilohertz = 1'000'000;
  return info;
}

class ClockCard final : public Device {
 public:
  explicit ClockCard(DeviceInfo info) : info_(std::move(info)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] Variant variant() const override { return Variant::fp64; }
  Kernel kernel(const char* /*name*/, int /*shared_bytes*/) override { return &kernels_.emplace_back(); }
  DeviceMemory allocate(std::size_t /*bytes*/) override { return std::make_shared<Address>(); }
  PinnedMemory allocate_pinned(std::size_t bytes) override {
    const auto memory = std::make_shared<std::vector<std::byte>>(bytes);
    return {memory, memory->data()};
  }
  Stream make_stream() override { return {}; }
  Event make_event(Awaitable /*awaitable*/) override { return std::make_shared<double>(); }
  Sequence make_sequence(const std::vector<Launch>& launches, const KernelArguments& arguments) override {
    return [this, launches, arguments](const Stream& stream) {
      ++sequences_launched;
      for (const Launch& next : launches) launch(stream, next, arguments);
    };
  }
  void upload(const Stream& /*stream*/, Address /*to*/, std::span<const std::byte> /*from*/) override {}
  void download(const Stream& /*stream*/, std::span<std::byte> to, Address /*from*/) override {
    const FitState state{.stage = Stage::finished};
    for (; to.size() >= sizeof state; to = to.first(to.size() - sizeof state)) {
      std::memcpy(to.last(sizeof state).data(), &state, sizeof state);
    }
  }
  void fill(const Stream& /*stream*/, Address /*to*/, std::byte /*value*/, std::size_t /*bytes*/) override {}
  void launch(const Stream& /*stream*/, const Launch& launch, const KernelArguments& arguments) override {
    now += seconds_for(launch, arguments.first_block);
  }
  void record(const Stream& /*stream*/, const Event& event) override { time_of(event) = now; }
  void wait(const Event& /*event*/) override { ++waits; }
  double seconds_between(const Event& start, const Event& end) override {
    return info_.times_events ? time_of(end) - time_of(start) : 0;
  }
  [[nodiscard]] double host_seconds() const override { return now; }

  std::function<double(const Launch&, int first_block)> seconds_for;
  double now = 0;
  int sequences_launched = 0;
  int waits = 0;

 private:
  static double& time_of(const Event& event) { return *static_cast<double*>(event.get()); }

  DeviceInfo info_;
  std::deque<int> kernels_;
};

/// The seconds of each slice of some batches. `speed` is the operations a second in an iteration.
std::vector<double> slices(ClockCard& card, const std::function<double(int)>& speed,
                           const std::vector<int>& batch_sizes) {
  const int capacity = std::ranges::max(batch_sizes);
  const Problem problem(simulate_workunit("points=20000"));
  const KernelTables tables(problem, card, {});
  const LaunchPlan plan(problem, card, tables.arguments());
  Pace pace(card.info());
  LaunchQueue queue(card, {}, plan, pace, tables.arguments(), capacity);
  int step = -1;
  double cost = 0;
  card.seconds_for = [&](const Launch& launch, int first_block) {
    if (first_block == 0) ++step;
    EXPECT_EQ(launch.kernel, plan.step(step).kernel);
    const double launch_cost = launch.shape.blocks * plan.step(step).block_cost;
    cost += launch_cost;
    return launch_cost / speed((step - 1) / plan.round_size());
  };

  std::vector<double> seconds;
  for (const int fits : batch_sizes) {
    Batch batch{
        .fit_count = fits,
        .pinned = card.allocate_pinned(LaunchQueue::pinned_bytes(tables.arguments().layout, capacity)),
        .step_count = plan.steps_to_judge(50)};
    for (queue.begin(batch); !batch.done; queue.await_alarm()) {
      const double start = card.now;
      queue.launch_slice();
      queue.set_alarm();
      seconds.push_back(card.now - start);
    }
    EXPECT_EQ(std::exchange(step, -1) + 1, batch.step_count);
    EXPECT_NEAR(std::exchange(cost, 0) / batch.cost, 1, 1e-9);
    EXPECT_NEAR(batch.progress, 1, 1e-9);
  }
  return seconds;
}

std::vector<double> slices(const DeviceInfo& info, const std::function<double(int)>& speed) {
  ClockCard card(info);
  return slices(card, speed, {40});
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

TEST(Pace, SlicesTakeAbout50MillisecondsOr10WithADisplay) {
  for (const double speed : {5e9, 5e10, 5e11, 2e12}) {
    for (const auto& [display, aim] : {std::pair{false, 0.05}, std::pair{true, 0.01}}) {
      SCOPED_TRACE(testing::Message() << speed << ", " << aim);
      DeviceInfo info = small_card();
      info.drives_display = display;
      const std::vector<double> seconds = slices(info, [=](int) { return speed; });
      EXPECT_GT(median(seconds), aim / 2);
      EXPECT_LT(std::ranges::max(seconds), 2 * aim);
    }
  }
}

TEST(Pace, NeedsNoEventTimesFromTheDriver) {
  DeviceInfo info = small_card();
  info.times_events = false;
  for (const double speed : {5e9, 5e10, 5e11}) {
    const std::vector<double> seconds = slices(info, [=](int) { return speed; });
    EXPECT_GT(median(seconds), 0.025) << speed;
    EXPECT_LT(std::ranges::max(seconds), 0.1) << speed;
  }
}

TEST(Pace, NeedsNoClockRateFromTheDriver) {
  DeviceInfo info = small_card();
  info.clock_kilohertz = 0;
  EXPECT_GT(median(slices(info, [](int) { return 1e10; })), 0.025);
}

TEST(Pace, IterationsThatFitsSitOutDoNotPassForSpeed) {
  const auto speed = [](int iteration) { return iteration % 10 > 2 ? 1e15 : 1e10; };
  EXPECT_LT(std::ranges::max(slices(small_card(), speed)), 0.1);
}

TEST(Pace, SlicesShrinkWhenAnotherTaskTakesMostOfTheCard) {
  const auto speed = [](int iteration) { return iteration < 5 ? 1e11 : 1e10; };
  EXPECT_LT(median(slices(small_card(), speed)), 0.1);
}

TEST(Sequences, AreLongOnlyIfASliceHasRoomForThem) {
  for (const double speed : {5e10, 5e11, 2e12}) {
    ClockCard card(small_card());
    EXPECT_LT(std::ranges::max(slices(card, [=](int) { return speed; }, {40, 40})), 0.1) << speed;
  }
}

TEST(Sequences, GrowLongOnlyWhileABatchSizeRecurs) {
  const auto sequences_launched = [](const std::vector<int>& batch_sizes) {
    ClockCard card(small_card());
    slices(card, [](int) { return 1e14; }, batch_sizes);
    return card.sequences_launched;
  };
  const int first = sequences_launched({40});
  EXPECT_EQ(sequences_launched({40, 40}) - first, 4);  // 3 × 16 + 1 iterations, after one in parts.
  EXPECT_EQ(sequences_launched({40, 40, 30}) - first, 4 + 49);
}

TEST(Alarms, ServeTwoShortBatchesWhileMoreAreToCome) {
  const auto card = std::make_shared<ClockCard>(small_card());
  card->seconds_for = [](const Launch&, int) { return 0; };
  const auto backend = make_gpu_backend(Problem(simulate_workunit("points=60")), card, 1000);
  const std::size_t batch = 4 * 26;
  std::size_t open = 0;
  const auto step = [&] {
    backend->submit(std::vector<FitTask>(backend->wanted_backlog() - open));
    const std::size_t returned = backend->advance().size();
    open = backend->wanted_backlog() - returned;
    return returned;
  };
  for (int warm_up = 0; warm_up < 30; ++warm_up) step();

  card->waits = 0;
  std::size_t returned = 0;
  for (int count = 0; count < 30; ++count) returned += step();
  EXPECT_EQ(returned, 2 * batch * card->waits);
  EXPECT_EQ(card->waits, 30);
}

}  // namespace
}  // namespace period_search::gpu
