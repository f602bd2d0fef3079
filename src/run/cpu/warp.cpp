#include "run/cpu/warp.h"

#include "run/cpu/work_group.h"
#include "support/limits.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/Support/xxhash.h>

namespace skerry::cpu {
namespace {

// A slice is counted in backward jumps.
constexpr int sliceBudget = 1024, pollCost = 64;

const Collective& collectiveOf(const Instruction& instruction) {
  return *static_cast<const Collective*>(instruction.closure);
}

void copyLanes(Register to, Register from, LaneMask lanes) {
  for (const unsigned lane : Lanes(lanes)) to.set(lane, from.get(lane));
}

} // namespace

Warp::Warp(WorkGroup& group, unsigned index)
    : group(group), device(group.device), index(index), laneCount(device.program.laneCount),
      present(lowBits(std::min(laneCount, device.groupSize() - index * laneCount))), threads(laneCount),
      waiters(laneCount) {
  for (const unsigned lane : Lanes(present)) threads[lane].localId = coordinates(localIndex(lane), device.launch.block);
  bases[1] = device.program.constants.data();
}

void Warp::start() {
  live = present;
  active = waiting = held = 0;
  firstThread = group.everyone.first + index * laneCount;
  syncTime = 0;
  clampsOverflow = false;
  for (Thread& thread : threads) {
    thread.popStack(0);
    thread.knowledge = thread.fenced = {};
    thread.copies.clear();
  }
  spareFrames.clear();
  for (const std::unique_ptr<Frame>& used : llvm::reverse(frames)) {
    used->lanes = 0;
    spareFrames.push_back(used.get());
  }
  Frame& first = newFrame(*device.entry, live);
  for (const auto [parameter, value] : llvm::zip(device.entry->parameters, device.entryArguments))
    registerIn(first, parameter).fill(value);
  ready.assign({{&first, device.entry->code.data(), live}});
}

Frame& Warp::newFrame(const Function& function, LaneMask lanes) {
  if (spareFrames.empty()) spareFrames.push_back(frames.emplace_back(std::make_unique<Frame>()).get());
  Frame& made = *spareFrames.back();
  spareFrames.pop_back();
  if (made.registers.size() < function.frameWords) made.registers.resize(function.frameWords);
  made.function = &function;
  made.caller = nullptr;
  made.depth = 0;
  made.lanes = lanes;
  return made;
}

Register Warp::registerIn(Frame& owner, Reg reg) const {
  const auto offset = static_cast<uint32_t>(reg);
  return offset >= constantBit ? (*this)[reg] : Register(owner.registers.data() + offset, laneCount);
}

void Warp::addPath(Path path) {
  if (path.lanes == 0) return;
  for (Path& other : ready)
    if (other.next == path.next && other.frame == path.frame) {
      other.lanes |= path.lanes;
      other.parked &= path.parked;
      return;
    }
  ready.push_back(path);
}

void Warp::takeBestPath() {
  Path* best = &ready.front();
  for (Path& path : llvm::drop_begin(ready))
    if (best->parked != path.parked
            ? best->parked
            : !path.parked && std::pair(best->frame->depth, path.next) < std::pair(path.frame->depth, best->next))
      best = &path;
  frame = best->frame;
  next = best->next;
  active = best->lanes;
  bases[0] = frame->registers.data();
  ready.erase(best);
}

void Warp::runSlice() {
  budget = sliceBudget;
  polled = isTimeUp = false;
  changesAtStart = group.changes;
  while (!ready.empty() && !isTimeUp) {
    takeBestPath();
    while (active != 0) {
      const Instruction& instruction = *next++;
      instruction.run(*this, instruction);
    }
  }
}

void Warp::poll() {
  polled = group.polled = true;
  budget -= pollCost;
}

void Warp::giveWay() {
  addPath({frame, next, std::exchange(active, 0)});
  isTimeUp = true;
}

void Warp::jump(uint32_t label) {
  const Instruction* target = frame->function->code.data() + frame->function->labels[label];
  isTimeUp = target < next && --budget <= 0;
  next = target;
  if (ready.empty() && !isTimeUp) return;
  // AMD's lanes cannot overtake each other, so a wave that waits for itself hangs there too.
  const bool spins = isTimeUp && polled && group.changes == changesAtStart && device.program.platform != Platform::Amd;
  addPath({frame, next, std::exchange(active, 0), spins});
}

void Warp::branchOff(LaneMask lanes, uint32_t label) {
  addPath({frame, frame->function->code.data() + frame->function->labels[label], lanes});
  active &= ~lanes;
}

void Warp::call(const Function& callee, const Instruction& instruction, ArrayRef<Reg> arguments, LaneMask lanes) {
  if (frame->depth >= limits::simulatedCallDepth)
    fault(instruction.site, std::countr_zero(lanes),
          format("calls nest more than {} deep", limits::simulatedCallDepth));
  Frame& inner = newFrame(callee, lanes);
  inner.caller = frame;
  inner.call = &instruction;
  inner.depth = frame->depth + 1;
  for (const unsigned lane : Lanes(lanes)) inner.stackTops[lane] = static_cast<uint32_t>(threads[lane].stack.size());
  for (const auto [parameter, argument] : llvm::zip(callee.parameters, arguments))
    copyLanes(registerIn(inner, parameter), (*this)[argument], lanes);
  addPath({&inner, callee.code.data(), lanes});
  active &= ~lanes;
  isTimeUp = --budget <= 0;
}

void Warp::returnValues(ArrayRef<Reg> values) {
  if (!frame->caller) return exit();
  for (const auto [result, value] : llvm::zip(frame->call->outputs(), values))
    copyLanes(registerIn(*frame->caller, result), (*this)[value], active);
  for (const unsigned lane : Lanes(active)) threads[lane].popStack(frame->stackTops[lane]);
  addPath({frame->caller, frame->call + 1, active});
  frame->lanes &= ~std::exchange(active, 0);
  if (frame->lanes == 0) spareFrames.push_back(frame);
}

void Warp::exit() {
  live &= ~std::exchange(active, 0);
  completeCollectives();
  if (live == 0) group.warpExited();
}

void Warp::arrive(const Instruction& instruction) {
  const bool hasMask = collectiveOf(instruction).hasMask;
  if (hasMask) requireDefined(instruction.input(0), instruction, "a mask of lanes");
  for (const unsigned lane : Lanes(active)) {
    const LaneMask members = present & (hasMask ? (*this)[instruction.input(0)].bits()[lane] : present);
    if ((members & laneBit(lane)) == 0) fault(instruction.site, lane, "the mask of lanes leaves out the thread's own");
    waiters[lane] = {frame, &instruction, members};
  }
  waiting |= std::exchange(active, 0);
  completeCollectives();
}

bool Warp::allHaveArrived(unsigned lane) const {
  const Waiter& first = waiters[lane];
  const Collective& collective = collectiveOf(*first.at);
  if ((first.members & live & ~(waiting & ~held)) != 0) return false;
  for (const unsigned other : Lanes(first.members & live)) {
    const Waiter& waiter = waiters[other];
    if (waiter.members != first.members) return false;
    if (waiter.at == first.at) continue;
    if (collectiveOf(*waiter.at).name != collective.name || (collective.aligned && device.program.checked))
      return false;
  }
  return true;
}

void Warp::completeCollectives() {
  for (LaneMask pending = waiting & ~held; pending != 0;) {
    const unsigned lane = std::countr_zero(pending);
    const Waiter& waiter = waiters[lane];
    if (!allHaveArrived(lane)) {
      pending &= ~laneBit(lane);
      continue;
    }
    if (device.program.checked)
      for (const unsigned gone : Lanes(waiter.members & ~live)) group.faultMissingThread(*this, lane, localIndex(gone));
    Exchange exchange(*this, waiter.members & live);
    pending &= ~exchange.lanes;
    held |= exchange.lanes;
    const Collective& collective = collectiveOf(*waiter.at);
    if (collective.complete(exchange, collective)) resume(exchange.lanes);
  }
}

void Warp::resume(LaneMask lanes) {
  waiting &= ~lanes;
  held &= ~lanes;
  while (lanes != 0) {
    const Waiter& first = waiters[std::countr_zero(lanes)];
    LaneMask together = 0;
    for (const unsigned lane : Lanes(lanes))
      if (waiters[lane].at == first.at && waiters[lane].frame == first.frame) together |= laneBit(lane);
    addPath({first.frame, first.at + 1, together});
    lanes &= ~together;
  }
}

const Instruction* Warp::positionOf(unsigned lane) const {
  if ((waiting & laneBit(lane)) != 0) return waiters[lane].at;
  for (const Path& path : ready)
    if ((path.lanes & laneBit(lane)) != 0) return path.next;
  return nullptr;
}

uint64_t Warp::stateHash() const {
  const auto hashOf = [](auto items) { return llvm::xxh3_64bits(llvm::StringRef(asBytes(items))); };
  llvm::hash_code hash = llvm::hash_combine(live, waiting);
  for (const Path& path : ready) hash = llvm::hash_combine(hash, path.next, path.lanes);
  for (const std::unique_ptr<Frame>& used : frames)
    if (used->lanes != 0) hash = llvm::hash_combine(hash, hashOf(ArrayRef(used->registers)));
  for (const Thread& thread : threads) hash = llvm::hash_combine(hash, hashOf(ArrayRef(thread.stack)));
  return hash;
}

void Warp::fault(uint32_t site, unsigned lane, const std::string& message) const { throw errorAt(site, lane, message); }

Error Warp::errorAt(uint32_t site, unsigned lane, const std::string& message) const {
  return {device.program.sites[site].location, format("{}, in {}", message, device.describe(threadId(lane)))};
}

void Warp::faultUndefined(uint32_t site, unsigned lane, Origin origin, std::string_view use) const {
  if (const auto deferred = group.deferredFaults.find(origin / 2); deferred != group.deferredFaults.end())
    throw Error(deferred->second.diagnostic);
  const Site& source = device.program.sites[origin / 2];
  UndefinedUse error(device.program.sites[site].location,
                     format("{} reaches {}, in {}", isPoison(origin) ? "poison" : "an uninitialised value", use,
                            device.describe(threadId(lane))));
  error.diagnostic.notes.push_back({Severity::Note, source.location, format("it comes from this '{}'", source.name)});
  throw error;
}

Word Exchange::defined(size_t i, unsigned lane, std::string_view use) const {
  const Cell cell = in(i, lane);
  if (cell.undefined != 0) warp.faultUndefined(instruction(lane).site, lane, cell.origin, use);
  return cell.bits;
}

} // namespace skerry::cpu
