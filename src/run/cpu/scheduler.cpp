#include "run/cpu/scheduler.h"

#include "run/cpu/work_group.h"

#include <condition_variable>
#include <thread>

namespace skerry::cpu {
namespace {

/// A host thread runs its work-group to the end. Only when that waits for memory to change does it start more beside
/// it, as a GPU has many at once; this many at most.
constexpr size_t mostResidents = 256;

class Scheduler {
public:
  Scheduler(Device& device, const Options& options)
      : device(device), options(options), groupCount(volume(device.launch.grid)) {}

  void run() {
    const unsigned cores = options.threads != 0 ? options.threads : std::max(1U, std::thread::hardware_concurrency());
    const auto count = static_cast<unsigned>(std::min<uint64_t>(cores, groupCount));
    stuckAt.assign(count, notStuck);
    working = count;
    {
      std::vector<std::jthread> workers;
      for (unsigned i = 0; i < count; ++i) workers.emplace_back([this, i] { work(i); });
      watch();
    }
    if (fault) std::rethrow_exception(fault);
  }

private:
  static constexpr uint64_t notStuck = UINT64_MAX - 1, gone = UINT64_MAX;

  struct Resident {
    std::unique_ptr<WorkGroup> group;
    /// The value of `progress` since which it has been idle, and whether it is known to stay so.
    uint64_t idleSince = notStuck;
    bool stuck = false;
  };

  void watch() {
    const Deadline deadline(options.stop);
    std::unique_lock lock(mutex);
    while (!finishedSignal.wait_for(lock, std::chrono::milliseconds(100), [&] { return working == 0; })) {
      if (stopping) continue;
      stopReason = deadline.reasonToStop();
      stopping = !stopReason.empty();
      if (options.progress) options.progress(finished, groupCount);
    }
  }

  bool startNext(std::vector<Resident>& residents, std::unique_ptr<WorkGroup> reused) {
    const uint64_t index = nextGroup++;
    if (index >= std::min(groupCount, firstFaulty.load())) return false;
    if (!reused) reused = std::make_unique<WorkGroup>(device);
    reused->start(static_cast<uint32_t>(index));
    residents.push_back({std::move(reused)});
    return true;
  }

  /// Notes that all of a worker's work-groups are stuck. Returns whether every worker's are.
  bool isDeadlocked(unsigned worker, uint64_t since) {
    const std::scoped_lock lock(mutex);
    stuckAt[worker] = since;
    return since == progress && llvm::all_of(stuckAt, [&](uint64_t other) { return other == since || other == gone; });
  }

  /// Gives one resident a round. Returns whether it is over.
  bool step(std::vector<Resident>& residents, size_t at, unsigned worker) {
    Resident& resident = residents[at];
    WorkGroup& group = *resident.group;
    if (stopping) group.faultWhereRunning(stopReason);
    if (const uint64_t now = progress; std::exchange(resident.idleSince, now) != now) {
      resident.stuck = false;
      group.forgetStates();
    }
    const uint64_t changes = group.changes;
    const WorkGroup::Status status = group.runRound();
    if (status == WorkGroup::Status::Finished || group.changes != changes) ++progress;
    if (status == WorkGroup::Status::Finished) return ++finished != 0;
    if (status == WorkGroup::Status::Running) return false;

    resident.stuck |= status == WorkGroup::Status::Stuck;
    const uint64_t since = resident.idleSince;
    if (at + 1 < residents.size() || (residents.size() < mostResidents && startNext(residents, nullptr))) return false;
    if (llvm::all_of(residents, [&](const Resident& each) { return each.stuck && each.idleSince == since; }) &&
        isDeadlocked(worker, since))
      residents.front().group->faultWhereRunning("deadlock: this loop waits for a write that no thread can make");
    std::this_thread::yield();
    return false;
  }

  void work(unsigned worker) {
    std::vector<Resident> residents;
    uint64_t current = 0;
    try {
      startNext(residents, nullptr);
      for (size_t at = 0; !residents.empty(); at = residents.empty() ? 0 : (at + 1) % residents.size()) {
        current = residents[at].group->index;
        if (current < firstFaulty && !step(residents, at, worker)) continue;
        std::unique_ptr<WorkGroup> done = std::move(residents[at].group);
        residents.erase(residents.begin() + static_cast<ptrdiff_t>(at));
        if (residents.empty()) startNext(residents, std::move(done));
      }
    } catch (...) {
      const std::scoped_lock lock(mutex);
      // An earlier work-group may still find a fault of its own, but one that only waits for this one does not count.
      if (!fault || (current < firstFaulty && !stopping && stuckAt[worker] != progress))
        fault = std::current_exception();
      firstFaulty = std::min(current, firstFaulty.load());
    }
    const std::scoped_lock lock(mutex);
    stuckAt[worker] = gone;
    --working;
    finishedSignal.notify_one();
  }

  Device& device;
  const Options& options;
  const uint64_t groupCount;
  std::atomic<uint64_t> nextGroup = 0, finished = 0, firstFaulty = UINT64_MAX;
  /// Grows whenever a work-group changes memory or ends.
  std::atomic<uint64_t> progress = 0;
  std::atomic<bool> stopping = false;
  /// Set before `stopping`.
  std::string stopReason;

  std::mutex mutex;
  std::condition_variable finishedSignal;
  unsigned working = 0;
  std::vector<uint64_t> stuckAt;
  std::exception_ptr fault;
};

} // namespace

void runWorkGroups(Device& device, const Options& options) { Scheduler(device, options).run(); }

} // namespace skerry::cpu
