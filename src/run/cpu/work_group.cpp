#include "run/cpu/work_group.h"

#include <llvm/ADT/Hashing.h>

namespace skerry::cpu {

WorkGroup::WorkGroup(Device& device)
    : device(device), shared(device.sharedSize), sharedState(device.sharedSize, Unallocated),
      sharedRaces(device.sharedSize, RaceDetector::Memory::Shared) {
  for (unsigned i = 0; i < device.groupSpan() / device.program.laneCount; ++i) warps.emplace_back(*this, i);
}

void WorkGroup::start(uint32_t groupIndex) {
  index = groupIndex;
  position = coordinates(index, device.launch.grid);
  everyone = {index * device.groupSpan(), device.groupSpan(), 0};
  time = 0;
  cycles = 0;
  idleRounds = samples = 0;
  knowledge = {};
  sharedReleases.clear();
  memoryBarriers.clear();
  deferredFaults.clear();
  for (Barrier& barrier : barriers) barrier.reset();
  for (const SharedVariable& variable : device.sharedVariables) {
    std::fill_n(shared.begin() + variable.offset, variable.size, 0);
    const bool isChecked = device.program.checked && variable.offset >= Device::reservedSharedBytes;
    std::fill_n(sharedState.begin() + variable.offset, variable.size, isChecked ? Uninitialised : Defined);
  }
  liveWarps = static_cast<unsigned>(warps.size());
  for (Warp& warp : warps) warp.start();
}

WorkGroup::Status WorkGroup::runRound() {
  const uint64_t changesBefore = changes;
  polled = false;
  if (llvm::none_of(warps, [](const Warp& warp) { return warp.canRun(); })) faultDeadlock();
  try {
    for (Warp& warp : warps) warp.runSlice();
  } catch (const UndefinedUse&) {
    lookForRace();
    throw;
  }
  if (liveWarps == 0) return Status::Finished;
  if (changes == changesBefore) return polled ? judgeIdleRound() : Status::Running;
  idleRounds = samples = 0;
  return Status::Running;
}

/// Memory is often uninitialised only because its writer has not run yet, and then the race is the real fault.
/// So the other threads go on for a while; those that fault in other ways just stop.
void WorkGroup::lookForRace() {
  constexpr unsigned mostRounds = 64;
  for (unsigned round = 0; round < mostRounds; ++round)
    for (Warp& warp : warps) {
      try {
        warp.runSlice();
      } catch (const DataRace&) {
        throw;
      } catch (const Error&) {
        continue;
      }
    }
}

/// Looks for a cycle among samples of its state, by Brent's method.
WorkGroup::Status WorkGroup::judgeIdleRound() {
  constexpr uint64_t roundsPerSample = 16, patience = 256;
  if (++idleRounds % roundsPerSample != 0) return Status::Running;
  llvm::hash_code state(0);
  for (const Warp& warp : warps) state = llvm::hash_combine(state, warp.stateHash());
  if (++samples > 1 && state == llvm::hash_code(savedState)) return Status::Stuck;
  if (std::has_single_bit(samples)) savedState = state;
  return idleRounds % patience == 0 ? Status::Waiting : Status::Running;
}

void WorkGroup::faultWhereRunning(std::string_view message) const {
  for (const Warp& warp : warps)
    for (const unsigned lane : Lanes(warp.live & ~warp.waiting))
      warp.fault(warp.positionOf(lane)->site, lane, std::string(message));
  faultDeadlock();
}

void WorkGroup::faultMissingThread(const Warp& warp, unsigned lane, uint32_t missing) const {
  const Site& site = device.program.sites[warp.positionOf(lane)->site];
  const Instruction* elsewhere = warps[missing / warp.laneCount].positionOf(missing % warp.laneCount);
  Error error(site.location, format("not all of its threads reach this '{}': {} waits here, but {} {}", site.name,
                                    device.describe(warp.threadId(lane)), device.describe(everyone.first + missing),
                                    elsewhere ? "waits elsewhere" : "has exited"));
  if (elsewhere)
    throw std::move(error).note(device.program.sites[elsewhere->site].location, "the other thread waits here");
  throw error;
}

void WorkGroup::faultDeadlock() const {
  const Warp& warp = *llvm::find_if(warps, [](const Warp& each) { return each.waiting != 0; });
  const unsigned lane = std::countr_zero(warp.waiting);
  const Instruction* here = warp.positionOf(lane);
  Error error(device.program.sites[here->site].location,
              format("deadlock: {} waits at this '{}', which not all of its threads can reach",
                     device.describe(warp.threadId(lane)), device.program.sites[here->site].name));
  SmallVector<const Instruction*, 4> shown{here};
  for (const Warp& other : warps)
    for (const unsigned otherLane : Lanes(other.present)) {
      const Instruction* there = other.positionOf(otherLane);
      if (llvm::is_contained(shown, there)) continue;
      shown.push_back(there);
      error.diagnostic.notes.push_back(
          {Severity::Note, device.program.sites[(there ? there : here)->site].location,
           device.describe(other.threadId(otherLane)) + (there ? " waits here" : " has exited")});
    }
  throw error;
}

Time WorkGroup::tick() {
  if (++time == 0) fail(Location(), "a work-group synchronised 2^32 times, which is past what can be checked");
  return time;
}

Knowledge WorkGroup::release(Warp& warp, LaneMask lanes) {
  if (!device.program.checked) return {};
  const Time now = tick();
  SmallVector<History, 4> own{everyone,
                              {warp.firstThread, warp.laneCount, lanes == warp.present ? now : warp.syncTime}};
  Knowledge released = knowledge;
  for (const unsigned lane : Lanes(lanes)) {
    if (lanes != warp.present) own.push_back({warp.threadId(lane), 1, now});
    released.add(warp.threads[lane].knowledge, everyone.count);
  }
  released.add(own, everyone.count);
  return released;
}

void WorkGroup::acquire(Warp& warp, LaneMask lanes, const Knowledge& released) {
  if (released.empty()) return;
  Knowledge gained = released;
  if (released.isUnbounded()) gained.add({{everyone.first, everyone.count, tick()}}, everyone.count);
  for (const unsigned lane : Lanes(lanes)) {
    Knowledge& own = warp.threads[lane].knowledge;
    if (lastAcquire.own != own || lastAcquire.gained != gained) {
      lastAcquire = {own, gained, own};
      lastAcquire.sum.add(gained, everyone.count);
    }
    own = lastAcquire.sum;
  }
}

void WorkGroup::synchronise(Warp& warp, LaneMask lanes) {
  if (!device.program.checked) return;
  if (lanes == warp.present &&
      llvm::all_of(warp.threads, [](const Thread& thread) { return thread.knowledge.empty(); })) {
    warp.syncTime = tick();
    return;
  }
  const Knowledge all = release(warp, lanes);
  for (const unsigned lane : Lanes(lanes)) warp.threads[lane].knowledge = all;
}

void WorkGroup::synchroniseEveryone() {
  if (!device.program.checked) return;
  everyone.before = tick();
  for (Warp& warp : warps)
    for (Thread& thread : warp.threads)
      if (!thread.knowledge.empty()) knowledge.add(std::exchange(thread.knowledge, {}), everyone.count);
}

bool WorkGroup::arrive(Exchange& exchange, const Arrival& arrival) {
  Warp& warp = exchange.warp;
  const auto refuse = [&](const std::string& why) { warp.fault(exchange.site(), exchange.firstLane(), why); };
  if (arrival.barrier >= barriers.size()) refuse(format("there is no barrier number {}", arrival.barrier));
  if (arrival.threadCount % warp.laneCount != 0)
    refuse(
        format("a barrier's count of threads must be a multiple of {}, not {}", warp.laneCount, arrival.threadCount));
  Barrier& barrier = barriers[arrival.barrier];
  if (!barrier.arrivals.empty() && barrier.arrivals.front().second.threadCount != arrival.threadCount)
    refuse(format("threads disagree on how many barrier {} waits for", arrival.barrier));

  if (arrival.threadCount != 0) barrier.released.add(release(warp, exchange.lanes), everyone.count);
  barrier.arrivals.emplace_back(exchange, arrival);
  completeIfReady(barrier);
  return !arrival.waits;
}

void WorkGroup::warpExited() {
  --liveWarps;
  for (Barrier& barrier : barriers) completeIfReady(barrier);
}

void WorkGroup::checkWholeGroupArrived(const Barrier& barrier) const {
  const auto& [first, arrival] = barrier.arrivals.front();
  for (const Warp& warp : warps) {
    const Instruction* there = warp.positionOf(0);
    if (!there || (arrival.sameInstruction && there != &first.instruction(first.firstLane())))
      faultMissingThread(first.warp, first.firstLane(), warp.localIndex(0));
  }
}

void WorkGroup::completeIfReady(Barrier& barrier) {
  if (barrier.arrivals.empty()) return;
  const Word threadCount = barrier.arrivals.front().second.threadCount;
  if (barrier.arrivals.size() < (threadCount == 0 ? liveWarps : threadCount / device.program.laneCount)) return;
  if (threadCount == 0) {
    if (device.program.checked) checkWholeGroupArrived(barrier);
    synchroniseEveryone();
  }

  Word voters = 0, votes = 0;
  for (const auto& [exchange, arrival] : barrier.arrivals) {
    voters += std::popcount(exchange.lanes);
    votes += std::popcount(arrival.votes);
  }
  for (const auto& [exchange, arrival] : barrier.arrivals) {
    if (!arrival.waits) continue;
    using enum Arrival::Reduction;
    const Word outcome = arrival.reduction == Count ? votes : arrival.reduction == All ? votes == voters : votes != 0;
    for (const unsigned lane : Lanes(arrival.reduction == None ? 0 : exchange.lanes)) exchange.out(0, lane, {outcome});
    acquire(exchange.warp, exchange.lanes, barrier.released);
    exchange.warp.resume(exchange.lanes);
  }
  barrier.reset();
}

} // namespace skerry::cpu
