#include "stand_in/machine.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include "amd_interpreter/fault.hpp"
#include "amd_interpreter/launch.hpp"
#include "stand_in/planted_faults.hpp"

namespace stand_in {
namespace {

/// The built file, VARIANT.TARGET.EXTENSION, that `image` is a copy of.
std::filesystem::path identify(const void* image) {
  for (const auto& entry : std::filesystem::directory_iterator(GPU_IMAGE_FOLDER)) {
    std::ifstream file(entry.path(), std::ios::binary);
    const auto difference =
        std::mismatch(std::istreambuf_iterator<char>(file), {}, static_cast<const char*>(image));
    if (entry.file_size() > 0 && difference.first == std::istreambuf_iterator<char>()) {
      return entry.path();
    }
  }
  throw Failure{Status::invalid_image};
}

/// As ROCm 6 does, HIP opens the file that an image is mapped from, and takes a space for the end of its
/// name.
void require_plain_path(const void* image) {
  Dl_info home{};
  if (dladdr(image, &home) != 0 && std::string_view(home.dli_fname).contains(' ')) {
    constexpr Status file_not_found{301};
    throw Failure{file_not_found};
  }
}

int wave_width_of(const std::filesystem::path& image) {
  return image.extension() == ".hsaco" ? amd_interpreter::read_kernels(image).begin()->second.wave_width : 32;
}

bool runs_on(const std::string& target, const Card& card) {
  if (!card.is_nvidia() || target.starts_with("gfx")) return target == card.architecture;
  const int built = std::stoi(target.substr(target.find('_') + 1));
  const int own = std::stoi(card.architecture.substr(3));
  return built <= own && (target.starts_with("compute_") || built / 10 == own / 10);
}

/// Whether a block of compute_brightness has points to compute.
bool has_work(const period_search::gpu::KernelArguments& arguments, int block) {
  const int chunks = period_search::gpu::brightness_chunks(arguments.problem);
  return needs_brightness(arguments.fit(block / chunks).state->stage);
}

}  // namespace

void Machine::configure() {
  Settings settings = read_settings(nvidia_);
  if (settings == settings_) return;
  settings_ = std::move(settings);
  faults_ = FaultPlan(settings_);
}

const Card& Machine::card(int ordinal) const {
  if (ordinal < 0 || ordinal >= std::ssize(settings_.cards)) throw Failure{Status::invalid_device};
  return settings_.cards[ordinal];
}

void Machine::require_health() const {
  if (health_ != Status::success) throw Failure{health_};
}

Module* Machine::load_module(const void* image, int device) {
  if (strikes("open")) throw Failure{Status::out_of_memory};
  const Card& target = card(device);
  if (settings_.load_error != 0) throw Failure{static_cast<Status>(settings_.load_error)};
  if (!nvidia_) require_plain_path(image);
  const std::filesystem::path file = identify(image);
  const std::filesystem::path name = file.stem();
  if (!runs_on(name.extension().string().substr(1), target)) throw Failure{Status::no_binary_for_gpu};
  variant_ = name.stem().string();
  const int wave_width = wave_width_of(file);
  if (settings_.machine_code) return &modules_.emplace_back(Module{file, device, wave_width, nullptr, {}});

  const std::string path = STAND_IN_FOLDER "/emulated_" + variant_ + "_" + std::to_string(wave_width) + ".so";
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    std::fprintf(stderr, "stand-in: %s\n", dlerror());
    throw Failure{Status::invalid_image};
  }
  return &modules_.emplace_back(Module{file, device, wave_width, library, {}});
}

void Machine::unload_module(Module* module) {
  finish_all_work();
  modules_.remove_if([&](const Module& loaded) { return &loaded == module; });
  if (modules_.empty()) health_ = Status::success;
}

Kernel* Machine::find_kernel(Module& module, const std::string& name) const {
  const bool interpreted = module.library == nullptr;
  void* code = interpreted ? nullptr : dlsym(module.library, name.c_str());
  if (interpreted ? !amd_interpreter::read_kernels(module.image).contains(name) : code == nullptr) {
    throw Failure{Status::not_found};
  }
  const unsigned shared_bytes = (nvidia_ ? 48 : 64) * 1024;
  return &module.kernels.try_emplace(name, Kernel{name, code, &module, shared_bytes}).first->second;
}

Address Machine::add(Allocations& allocations, std::size_t bytes) {
  if (bytes == 0) throw Failure{Status::invalid_value};
  auto memory = std::make_unique<GuardedMemory>(bytes);
  const auto address = reinterpret_cast<Address>(memory->data());
  allocations.emplace(address, std::move(memory));
  return address;
}

bool Machine::holds(const Allocations& allocations, Address start, std::size_t bytes) {
  const auto after = allocations.upper_bound(start);
  if (after == allocations.begin()) return false;
  const auto& [first, memory] = *std::prev(after);
  return start + bytes <= first + memory->size();
}

void* Machine::device_range(Address start, std::size_t bytes) const {
  if (!holds(device_memory_, start, bytes)) throw Failure{Status::invalid_value};
  return reinterpret_cast<void*>(start);
}

Address Machine::allocate(std::size_t bytes) {
  if (strikes("allocation")) throw Failure{Status::out_of_memory};
  return add(device_memory_, bytes);
}

void Machine::release(Address address) {
  finish_all_work();
  device_memory_.erase(address);
}

void* Machine::allocate_pinned(std::size_t bytes) {
  return reinterpret_cast<void*>(add(pinned_memory_, bytes));
}

void Machine::release_pinned(void* memory) {
  finish_all_work();
  pinned_memory_.erase(reinterpret_cast<Address>(memory));
}

void Machine::step(Stream& stream) {
  stream.work.front()();
  stream.work.pop_front();
}

void Machine::finish_all_work() {
  for (Stream& stream : streams_) {
    while (!stream.work.empty()) step(stream);
  }
}

void Machine::destroy_stream(Stream* stream) {
  finish_all_work();
  streams_.remove_if([&](const Stream& known) { return &known == stream; });
}

void Machine::record(Event& event, Stream& stream) {
  event.stream = &stream;
  ++event.unreached_records;
  stream.work.emplace_back([&event] {
    event.time = std::chrono::steady_clock::now();
    --event.unreached_records;
  });
}

void Machine::await(const Event& event) {
  if (!event.blocking) throw Failure{Status::invalid_value};  // A real driver would spin.
  while (event.unreached_records > 0 && !event.stream->work.empty()) step(*event.stream);
  if (event.unreached_records > 0) finish_all_work();
  require_health();
}

// As in CUDA, only a copy from or to pinned memory is asynchronous.
void Machine::upload(Address to, const void* from, std::size_t bytes, Stream& stream) {
  void* target = device_range(to, bytes);
  if (holds(pinned_memory_, reinterpret_cast<Address>(from), bytes)) {
    stream.work.emplace_back([=] { std::memcpy(target, from, bytes); });
    return;
  }
  std::vector<char> staged(static_cast<const char*>(from), static_cast<const char*>(from) + bytes);
  stream.work.emplace_back(
      [target, copy = std::move(staged)] { std::memcpy(target, copy.data(), copy.size()); });
}

void Machine::download(void* to, Address from, std::size_t bytes, Stream& stream) {
  const void* source = device_range(from, bytes);
  if (strikes("lost_copy")) return;
  stream.work.emplace_back([=] { std::memcpy(to, source, bytes); });
  if (holds(pinned_memory_, reinterpret_cast<Address>(to), bytes)) return;
  while (!stream.work.empty()) step(stream);
}

void Machine::fill(Address to, unsigned char value, std::size_t bytes, Stream& stream) {
  stream.work.emplace_back([=, target = device_range(to, bytes)] { std::memset(target, value, bytes); });
}

void Machine::launch(const Kernel& kernel, LaunchShape shape, const void* arguments, Stream& stream) {
  const bool whole_waves = shape.threads > 0 && shape.threads % kernel.module->wave_width == 0;
  if (shape.blocks <= 0 || !whole_waves || shape.threads > 1024 ||
      static_cast<unsigned>(shape.shared_bytes) > kernel.permitted_shared_bytes) {
    throw Failure{Status::invalid_value};
  }
  if (settings_.log_launches) {
    std::fprintf(stderr, "stand-in: launch %s %d %d\n", kernel.name.c_str(), shape.threads,
                 shape.shared_bytes);
  }
  if (strikes("launch")) throw Failure{Status::launch_out_of_resources};
  stream.work.emplace_back([this, &kernel, shape, copy = *static_cast<const KernelArguments*>(arguments)] {
    if (strikes("lost")) health_ = Status::unknown;
    if (health_ == Status::success) run(kernel, shape, copy);
  });
}

void Machine::interpret(const Kernel& kernel, LaunchShape shape, const KernelArguments& arguments,
                        bool backwards) try {
  amd_interpreter::Kernel& decoded = decoded_[kernel.module->image / kernel.name];
  if (decoded.code.empty()) {
    std::fprintf(stderr, "stand-in: interpreting %s\n", kernel.name.c_str());
    decoded = amd_interpreter::load_kernel(kernel.module->image, kernel.name);
  }
  std::vector<std::span<std::byte>> allocations;
  for (const auto& [address, memory] : device_memory_)
    allocations.emplace_back(memory->data(), memory->size());
  const amd_interpreter::Counts counts =
      amd_interpreter::run(decoded, {.blocks = shape.blocks,
                                     .threads = shape.threads,
                                     .shared_bytes = shape.shared_bytes,
                                     .arguments = std::as_bytes(std::span(&arguments, 1)),
                                     .allocations = allocations,
                                     .backwards = backwards});
  if (settings_.log_launches) {
    std::fprintf(stderr, "stand-in: executed %s %ld %ld\n", kernel.name.c_str(), counts.vector, counts.fp64);
  }
} catch (const amd_interpreter::Fault& fault) {
  std::fprintf(stderr, "stand-in: in %s, %s\n", kernel.name.c_str(), fault.what());
  health_ = Status::illegal_address;
}

void Machine::run(const Kernel& kernel, LaunchShape shape, const KernelArguments& arguments) {
  enter(kernel.module->device);
  if (kernel.name == "compute_brightness" && strikes("unwritten")) return;
  const bool backwards = ++launches_ % 2 == 0;
  if (kernel.module->library == nullptr) return interpret(kernel, shape, arguments, backwards);

  auto* const run_block = reinterpret_cast<RunBlock*>(dlsym(kernel.module->library, "run_block"));
  const GuardedMemory shared_memory(shape.shared_bytes);
  const PlantedFault* planted = nullptr;
  for (const PlantedFault& fault : planted_faults()) {
    if (kernel.name.contains(fault.kernel) && strikes(fault.name)) planted = &fault;
  }
  float root_factor = 1;
  if (kernel.name == "propose_trials" && strikes("rough_roots")) root_factor = 1.001F;
  if (kernel.name == "propose_trials" && strikes("nan_roots")) root_factor = NAN;
  for (int index = 0; index < shape.blocks; ++index) {
    shared_memory.poison();
    const int number = backwards ? shape.blocks - 1 - index : index;
    const bool has_trial =
        kernel.name == "compute_brightness" && has_work(arguments, arguments.first_block + number);
    const Block block{.index = number,
                      .threads = shape.threads,
                      .shared_memory = shared_memory.data(),
                      .backwards = backwards,
                      .faulty = has_trial && strikes("nan_trials"),
                      .root_factor = root_factor,
                      .nvidia = nvidia_};
    if (!run_block(kernel.code, &arguments, block)) {
      std::fprintf(stderr, "stand-in: a wave of %s, block %d, diverged at a barrier or shuffle\n",
                   kernel.name.c_str(), block.index);
      health_ = Status::illegal_address;
      return;
    }
    if (planted != nullptr) planted->spoil(arguments, arguments.first_block + block.index);
  }
}

}  // namespace stand_in
