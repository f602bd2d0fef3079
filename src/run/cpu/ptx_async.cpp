// PTX's asynchronous copies and memory barriers. A cp.async lands as late as it may, so that a missing wait shows.
#include "dialects/llvm/instructions.ops.h"
#include "run/cpu/ptx_decoder.h"
#include "run/cpu/tensor_map.h"

namespace skerry::cpu {
namespace {

/// An instruction that calls `work(warp, lane, self)` for one lane after another. Its inputs must all be defined.
template <class Work>
void eachLane(const PtxInstruction& instruction, Work work) {
  instruction.decoder.step(instruction.outputs, instruction.inputs, [work](Warp& warp, const Instruction& self) {
    for (const Reg input : self.inputs()) warp.requireDefined(input, self, "an asynchronous operation");
    for (const unsigned lane : Lanes(warp.active)) work(warp, lane, self);
  });
}

Word input(Warp& warp, unsigned lane, const Instruction& self, size_t i) { return warp[self.input(i)].bits()[lane]; }

/// Writes the thread's copies, except those of its last `kept` groups; those in no group only if `all` is set.
void landCopies(Warp& warp, unsigned lane, uint32_t kept, bool all) {
  Thread& thread = warp.threads[lane];
  std::erase_if(thread.copies, [&](const PendingCopy& copy) {
    if (!all && thread.commitGroups - copy.commitGroup <= kept) return false;
    MemoryPort port(warp, {Space::Shared, copy.size, copy.size}, copy.site);
    port.write(lane, port.locate(lane, copy.target, "write"), copy.data.data());
    return true;
  });
}

void decodeCopy(const PtxInstruction& instruction) {
  const size_t hint = instruction.name.has("L2::cache_hint") ? 1 : 0;
  instruction.expect(3 + hint, 4 + hint, 0);
  const auto size = static_cast<uint32_t>(instruction.literal(2));
  if (size != 4 && size != 8 && size != 16)
    fail(instruction.op.location(), "cp.async copies 4, 8 or 16 bytes, not {}", size);
  const bool isPartial = instruction.inputs.size() == 4 + hint;
  const bool isOptional = isPartial && instruction.op.operandType(3) == types::i1;
  eachLane(instruction, [=](Warp& warp, unsigned lane, const Instruction& self) {
    const Word given = isPartial ? input(warp, lane, self, 3) : size;
    const Word taken = !isOptional ? given : given != 0 ? 0 : size;
    if (taken > size) warp.fault(self.site, lane, format("cp.async reads {} bytes for a copy of {}", taken, size));
    Thread& thread = warp.threads[lane];
    PendingCopy& copy =
        thread.copies.emplace_back(PendingCopy{input(warp, lane, self, 0), size, self.site, thread.commitGroups, {}});
    MemoryPort(warp, {Space::Shared, size, size}, self.site).locate(lane, copy.target, "write");
    if (taken == 0) return;
    MemoryPort port(warp, {Space::Global, static_cast<uint32_t>(taken), size}, self.site);
    std::memcpy(copy.data.data(), port.read(lane, input(warp, lane, self, 1)).data, taken);
  });
}

MemoryBarrier& barrierAt(Warp& warp, unsigned lane, uint32_t site, Space space, Word address,
                         bool initialises = false) {
  const Place place = MemoryPort(warp, {space, 8, 8}, site).locate(lane, address, "use of an mbarrier");
  if (place.space != Space::Shared || (!initialises && !warp.group.memoryBarriers.contains(place.address)))
    warp.fault(site, lane, "there is no initialised mbarrier at this address");
  return warp.group.memoryBarriers[place.address];
}

/// Counts arrivals and bytes, and ends the phase when nothing more is due.
void update(Warp& warp, unsigned lane, uint32_t site, MemoryBarrier& barrier, int64_t arrivals, int64_t bytes) {
  WorkGroup& group = warp.group;
  ++group.changes;
  barrier.gathering.add(group.release(warp, laneBit(lane)), group.everyone.count);
  barrier.pending -= arrivals;
  barrier.transferBytes += bytes;
  if (barrier.pending < 0) warp.fault(site, lane, "more threads arrive at the mbarrier than it expects");
  if (barrier.pending != 0 || barrier.transferBytes != 0) return;
  ++barrier.phase;
  barrier.pending = barrier.expected;
  barrier.completed = barrier.gathering;
}

void decodeBulkCopy(const PtxInstruction& instruction) {
  const ptx::Mnemonic& name = instruction.name;
  const bool toShared = name.has("mbarrier::complete_tx::bytes");
  if (name.has("reduce") || name.has("cp_mask") || name.has("multicast::cluster")) instruction.refuse();
  instruction.expect(3 + toShared, 4 + toShared, 0);
  const Space to = toShared ? Space::Shared : Space::Global,
              from = toShared && name.has("global") ? Space::Global : Space::Shared;
  eachLane(instruction, [=](Warp& warp, unsigned lane, const Instruction& self) {
    const Word target = input(warp, lane, self, 0), source = input(warp, lane, self, 1),
               size = input(warp, lane, self, 2);
    if ((target | source | size) % 16 != 0)
      warp.fault(self.site, lane, "misaligned bulk copy: its addresses and size must be multiples of 16");
    copyBytes(warp, lane, self.site, to, target, from, source, size);
    if (toShared)
      update(warp, lane, self.site, barrierAt(warp, lane, self.site, to, input(warp, lane, self, 3)), 0,
             -static_cast<int64_t>(size));
  });
}

std::optional<ll::AtomicBinOp> reductionOf(const ptx::Mnemonic& name) {
  using enum ll::AtomicBinOp;
  constexpr ll::AtomicBinOp operations[] = {add, umin, umax, uinc_wrap, udec_wrap, and_, or_, xor_};
  const int which = name.which({"add", "min", "max", "inc", "dec", "and", "or", "xor"});
  return which < 0 ? std::nullopt : std::optional(operations[which]);
}

/// The operand with the map also has the coordinates.
void decodeTensorCopy(const PtxInstruction& instruction) {
  const ptx::Mnemonic& name = instruction.name;
  const bool toShared = name.has("mbarrier::complete_tx::bytes");
  const size_t axes = name.which({"1d", "2d", "3d", "4d", "5d"}) + 1, mapAt = toShared ? 1 : 0;
  if (llvm::any_of(name.modifiers, [](std::string_view each) {
        return each.starts_with("im2col") || each.starts_with("tile::") || each.starts_with("multicast");
      }))
    instruction.refuse();
  if (axes == 0 || instruction.operands.size() < 2 + mapAt || instruction.operands[mapAt].size() != 1 + axes)
    fail(instruction.op.location(), "'{}' has the wrong number of operands", name.text);
  eachLane(instruction, [=, reduction = reductionOf(name)](Warp& warp, unsigned lane, const Instruction& self) {
    const auto in = [&](size_t i) { return input(warp, lane, self, i); };
    SmallVector<int32_t, TensorMap::mostAxes> corner;
    for (size_t axis = 0; axis < axes; ++axis) corner.push_back(static_cast<int32_t>(in(mapAt + 1 + axis)));
    const Word bytes =
        TensorCopy{in(mapAt), in(toShared ? 0 : 1 + axes), corner, toShared, reduction}.run(warp, lane, self.site);
    if (toShared)
      update(warp, lane, self.site, barrierAt(warp, lane, self.site, Space::Shared, in(2 + axes)), 0,
             -static_cast<int64_t>(bytes));
  });
}

void decodeTensorMap(const PtxInstruction& instruction) {
  if (instruction.name.has("cp_fenceproxy")) {
    instruction.expect(3, 3, 0);
    return instruction.decoder.collective(
        {}, instruction.inputs, {.name = instruction.name.text, .aligned = true}, [](Exchange& exchange) {
          const unsigned lane = exchange.firstLane();
          exchange.warp.group.synchronise(exchange.warp, exchange.lanes);
          copyBytes(exchange.warp, lane, exchange.site(), Space::Global, exchange.defined(0, lane, "an address"),
                    Space::Shared, exchange.defined(1, lane, "an address"), sizeof(TensorMap));
          exchange.warp.group.synchronise(exchange.warp, exchange.lanes);
          return true;
        });
  }
  std::optional<TensorMap::Field> field;
  for (const std::string_view modifier : instruction.name.modifiers)
    field = field ? field : TensorMap::fieldNamed(modifier);
  if (!field) instruction.refuse();
  instruction.expect(2 + field->isPerAxis, 2 + field->isPerAxis, 0);
  const Word axis = field->isPerAxis ? instruction.literal(1) : 0;
  if (axis >= TensorMap::mostAxes) fail(instruction.op.location(), "a tensor map has no axis {}", axis);
  eachLane(instruction, [offset = field->offset + axis * field->size,
                         access = Access{instruction.space(), field->size, field->size}](Warp& warp, unsigned lane,
                                                                                         const Instruction& self) {
    MemoryPort(warp, access, self.site)
        .store(lane, input(warp, lane, self, 0) + offset, Cell{input(warp, lane, self, self.inputCount - 1)});
  });
}

void decodeCopyFamily(const PtxInstruction& instruction) {
  const ptx::Mnemonic& name = instruction.name;
  if (name.has("bulk")) { // These are done at once, so there is nothing to wait for.
    if (name.which({"commit_group", "wait_group", "prefetch"}) < 0)
      (name.has("tensor") ? decodeTensorCopy : decodeBulkCopy)(instruction);
  } else if (name.has("commit_group")) {
    eachLane(instruction, [](Warp& warp, unsigned lane, const Instruction&) { ++warp.threads[lane].commitGroups; });
  } else if (name.has("wait_group") || name.has("wait_all")) {
    const bool all = name.has("wait_all");
    eachLane(instruction, [all, kept = all ? 0 : static_cast<uint32_t>(instruction.literal(0))](
                              Warp& warp, unsigned lane, const Instruction&) { landCopies(warp, lane, kept, all); });
  } else if (name.has("mbarrier")) {
    instruction.expect(1, 1, 0);
    eachLane(instruction, [space = instruction.space(), counts = name.has("noinc")](Warp& warp, unsigned lane,
                                                                                    const Instruction& self) {
      landCopies(warp, lane, 0, true);
      update(warp, lane, self.site, barrierAt(warp, lane, self.site, space, input(warp, lane, self, 0)), counts, 0);
    });
  } else {
    decodeCopy(instruction);
  }
}

void decodeMemoryBarrier(const PtxInstruction& instruction) {
  enum Action : int8_t { Init, Invalidate, Arrive, Drop, Test, Try, Expect, Complete };
  const ptx::Mnemonic& name = instruction.name;
  const int action =
      name.which({"init", "inval", "arrive", "arrive_drop", "test_wait", "try_wait", "expect_tx", "complete_tx"});
  if (action < 0) instruction.refuse();
  instruction.expect(action >= Invalidate && action <= Drop ? 1 : 2, 3, action == Test || action == Try ? 1 : 0);
  eachLane(instruction, [action, space = instruction.space(), expectsBytes = name.has("expect_tx"),
                         byParity = name.has("parity")](Warp& warp, unsigned lane, const Instruction& self) {
    MemoryBarrier& barrier = barrierAt(warp, lane, self.site, space, input(warp, lane, self, 0), action == Init);
    const auto number = static_cast<int64_t>(self.inputCount > 1 ? input(warp, lane, self, 1) : 1);
    Word result = barrier.phase;
    if (action == Init) {
      barrier = {number, number};
    } else if (action == Invalidate) {
      warp.group.memoryBarriers.erase(input(warp, lane, self, 0) % windowSize);
    } else if (action == Test || action == Try) {
      result = byParity ? (barrier.phase ^ number) & 1 : barrier.phase != static_cast<Word>(number);
      if (result != 0)
        warp.group.acquire(warp, laneBit(lane), barrier.completed);
      else
        warp.poll();
    } else {
      const int64_t arrivals = action >= Expect ? 0 : expectsBytes ? 1 : number;
      if (action == Drop) barrier.expected -= arrivals;
      update(warp, lane, self.site, barrier, arrivals, action == Complete ? -number : expectsBytes ? number : 0);
    }
    if (self.outputCount > 0) warp[self.output()].set(lane, {result});
  });
}

} // namespace

bool decodePtxAsync(const PtxInstruction& instruction) {
  if (instruction.name.base == "cp")
    decodeCopyFamily(instruction);
  else if (instruction.name.base == "tensormap")
    decodeTensorMap(instruction);
  else if (instruction.name.base == "mbarrier")
    decodeMemoryBarrier(instruction);
  else
    return false;
  return true;
}

} // namespace skerry::cpu
