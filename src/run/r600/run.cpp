#include "run/r600/run.h"

#include "ir/context.h"
#include "run/r600/rules.h"
#include "run/r600/wave.h"
#include "support/timing.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::r600::sim {
namespace {

const isa::EntryPoint& findEntryPoint(const isa::Object& object, std::string_view name) {
  const auto names =
      llvm::map_to_vector(object.entryPoints, [](const isa::Symbol& entry) { return std::string_view(entry.name); });
  const size_t index = name.empty() ? 0 : llvm::find(names, name) - names.begin();
  checkKernelChoice(name, index < names.size(), names, {});
  return object.entryPoints[index];
}

/// Runs the work-groups one after another. The wavefronts of one take turns, so that one may wait for another.
class Scheduler {
public:
  Scheduler(Device& device, const Options& options) : device(device), options(options), deadline(options.stop) {
    // A shader has no work-groups, so each of its wavefronts is run as one.
    const bool isKernel = device.program.entry.stage == isa::Stage::Kernel;
    const unsigned width = device.program.chip().waveWidth;
    items = volume(device.launch.grid) * volume(device.launch.block);
    groupItems = isKernel ? volume(device.launch.block) : width;
    for (uint64_t i = 0; i < groupItems; i += width) waves.emplace_back(device, options);
  }

  void run() {
    const unsigned width = device.program.chip().waveWidth;
    for (uint64_t first = 0; first < items; first += groupItems, ++finished) {
      device.forgetLocalMemory();
      const uint64_t end = std::min(items, first + groupItems);
      for (uint64_t i = 0, item = first; item < end; ++i, item += width)
        waves[i].start(item, std::min<uint64_t>(width, end - item), finished * waves.size() + i);
      while (runRound()) continue;
    }
  }

private:
  /// Returns whether the work-group has more to do.
  bool runRound() {
    bool isRunning = false;
    for (Wave& wave : waves) {
      if (wave.status != Wave::Status::Running) continue;
      watchClock(wave);
      wave.run();
      isRunning |= wave.status == Wave::Status::Running;
    }
    return isRunning || releaseBarrier();
  }

  bool releaseBarrier() {
    const auto first = llvm::find_if(waves, [](const Wave& wave) { return wave.status == Wave::Status::AtBarrier; });
    if (first == waves.end()) return false;
    for (const Wave& wave : waves)
      if (options.checks && (wave.status == Wave::Status::Finished || wave.place() != first->place()))
        first->fault(
            first->place(), 0,
            format("barrier divergence: {} {}", wave.nameOf(0),
                   wave.status == Wave::Status::Finished ? "has ended" : format("waits at @{}", wave.place())));
    for (Wave& wave : waves)
      if (wave.status == Wave::Status::AtBarrier) wave.status = Wave::Status::Running;
    return true;
  }

  void watchClock(const Wave& wave) {
    if (const std::string reason = deadline.reasonToStop(); !reason.empty()) wave.stop(reason);
    const auto now = std::chrono::steady_clock::now();
    if (!options.progress || now - lastProgress < std::chrono::milliseconds(100)) return;
    lastProgress = now;
    options.progress(finished, llvm::divideCeil(items, groupItems));
  }

  Device& device;
  const Options& options;
  const Deadline deadline;
  std::chrono::steady_clock::time_point lastProgress = std::chrono::steady_clock::now();
  uint64_t items = 0, groupItems = 0, finished = 0;
  std::vector<Wave> waves;
};

} // namespace

void run(Context& context, const isa::Object& object, const Launch& launch, const Options& options) {
  const isa::Program program = [&] {
    const StageTimer timer(context.timings, "decode");
    isa::Program decoded = isa::decode(object, findEntryPoint(object, launch.kernel));
    if (options.checks)
      for (const std::string& warning : checkProgram(decoded)) warn(context, {}, warning);
    return decoded;
  }();
  Device device(program, launch);
  const StageTimer timer(context.timings, "run");
  Scheduler(device, options).run();
}

} // namespace skerry::r600::sim
