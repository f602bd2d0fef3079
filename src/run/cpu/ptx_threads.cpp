// PTX's special registers, barriers, and the instructions by which a warp's lanes exchange values.
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "run/cpu/ptx_decoder.h"

namespace skerry::cpu {
namespace {

struct SpecialRegister {
  std::string_view name;
  Word (*read)(const Warp&, unsigned lane, unsigned axis);
};

Word zero(const Warp&, unsigned, unsigned) { return 0; }
Word one(const Warp&, unsigned, unsigned) { return 1; }
Word groupId(const Warp& warp, unsigned, unsigned axis) { return warp.group.position[axis]; }
Word groupCount(const Warp& warp, unsigned, unsigned axis) { return warp.device.launch.grid[axis]; }
Word clock(const Warp& warp, unsigned, unsigned) { return warp.group.readClock(); }

// Each work-group is a cluster of its own.
constexpr SpecialRegister specialRegisters[] = {
    {"%tid", [](const Warp& warp, unsigned lane, unsigned axis) -> Word { return warp.localId(lane)[axis]; }},
    {"%ntid", [](const Warp& warp, unsigned, unsigned axis) -> Word { return warp.device.launch.block[axis]; }},
    {"%ctaid", groupId},
    {"%nctaid", groupCount},
    {"%laneid", [](const Warp&, unsigned lane, unsigned) -> Word { return lane; }},
    {"%warpid", [](const Warp& warp, unsigned, unsigned) -> Word { return warp.index; }},
    {"%nwarpid", [](const Warp&, unsigned, unsigned) -> Word { return 64; }},
    {"%lanemask_eq", [](const Warp&, unsigned lane, unsigned) { return laneBit(lane); }},
    {"%lanemask_lt", [](const Warp&, unsigned lane, unsigned) { return lowBits(lane); }},
    {"%lanemask_le", [](const Warp&, unsigned lane, unsigned) { return lowBits(lane + 1); }},
    {"%lanemask_gt", [](const Warp&, unsigned lane, unsigned) { return ~lowBits(lane + 1); }},
    {"%lanemask_ge", [](const Warp&, unsigned lane, unsigned) { return ~lowBits(lane); }},
    {"%dynamic_smem_size", [](const Warp& warp, unsigned, unsigned) -> Word { return warp.device.launch.sharedBytes; }},
    {"%clusterid", groupId},
    {"%nclusterid", groupCount},
    {"%cluster_ctaid", zero},
    {"%cluster_nctaid", one},
    {"%cluster_ctarank", zero},
    {"%cluster_nctarank", one},
    {"%is_explicit_cluster", zero},
    {"%envreg1", zero},
    {"%envreg2", zero},
    {"%reserved_smem_offset_0", zero},
    {"%smid", zero},
    {"%nsmid", one},
    {"%gridid", one},
    {"%clock", clock},
    {"%clock64", clock},
    {"%globaltimer", clock},
    {"%globaltimer_lo", clock},
};

void decodeSpecialRegister(const PtxInstruction& instruction) {
  instruction.expect(0);
  const unsigned axis = std::max(instruction.name.which({"x", "y", "z"}), 0);
  for (const SpecialRegister& special : specialRegisters)
    if (special.name == instruction.name.base)
      return instruction.decoder.perThread(instruction.outputs[0],
                                           [read = special.read, axis, mask = lowBits(instruction.resultWidth)](
                                               Warp& warp, unsigned lane) { return read(warp, lane, axis) & mask; });
  instruction.refuse();
}

/// An instruction whose last operand is the mask of its lanes; `complete` sees that as input 0, and the rest after it.
/// The old forms without `.sync` take the lanes that are active.
template <class Complete>
void acrossLanes(const PtxInstruction& instruction, size_t sources, Complete complete) {
  const bool hasMask = instruction.name.has("sync");
  instruction.expect(sources + hasMask, sources + hasMask, 0);
  SmallVector<Reg> inputs{hasMask ? instruction.inputs.back() : instruction.decoder.temporary()};
  if (!hasMask) instruction.decoder.perThread(inputs[0], [](Warp& warp, unsigned) { return warp.active; });
  llvm::append_range(inputs, instruction.inputs.take_front(sources));
  instruction.decoder.collective(instruction.outputs, inputs, {.name = instruction.name.text, .hasMask = true},
                                 [complete](Exchange& exchange) {
                                   complete(exchange);
                                   return true;
                                 });
}

void broadcast(Exchange& exchange, Word result, size_t output = 0) {
  for (const unsigned lane : Lanes(exchange.lanes)) exchange.out(output, lane, {result});
}

void decodeShuffle(const PtxInstruction& instruction) {
  acrossLanes(instruction, 3, [mode = instruction.name.which({"up", "down", "bfly", "idx"})](Exchange& exchange) {
    for (const unsigned lane : Lanes(exchange.lanes)) {
      const Cell selector = exchange.in(2, lane);
      const Word control = exchange.defined(3, lane, "a shuffle's bounds");
      const auto self = static_cast<int>(lane), given = static_cast<int>(selector.bits % 32),
                 segment = static_cast<int>(control >> 8 & 31);
      const int lowest = self & segment, bound = lowest | (static_cast<int>(control % 32) & ~segment);
      const int wanted = mode == 0   ? self - given
                         : mode == 1 ? self + given
                         : mode == 2 ? self ^ given
                                     : lowest | (given & ~segment);
      const bool inRange = mode == 0 ? wanted >= bound : wanted <= bound;
      const unsigned source = inRange ? wanted : lane;
      Cell result =
          (exchange.lanes & laneBit(source)) != 0 ? exchange.in(1, source) : exchange.warp.undefinedAt(exchange.site());
      if (selector.undefined != 0) result = {0, lowBits(32), selector.origin};
      exchange.out(0, lane, {result.bits & lowBits(32), result.undefined, result.origin});
      exchange.out(1, lane, {inRange});
    }
  });
}

void decodeVote(const PtxInstruction& instruction) {
  acrossLanes(instruction, 1, [mode = instruction.name.which({"all", "any", "uni", "ballot"})](Exchange& exchange) {
    Cell votes;
    for (const unsigned lane : Lanes(exchange.lanes)) {
      const Cell vote = exchange.in(1, lane);
      votes = {votes.bits | (vote.bits & 1) << lane, votes.undefined | (vote.undefined & 1) << lane,
               std::max(votes.origin, vote.origin)};
    }
    const bool all = votes.bits == exchange.lanes, any = votes.bits != 0;
    if (mode != 3) votes = {mode == 0 ? all : mode == 1 ? any : all || !any, votes.undefined != 0, votes.origin};
    for (const unsigned lane : Lanes(exchange.lanes)) exchange.out(0, lane, votes);
  });
}

void decodeMatch(const PtxInstruction& instruction) {
  acrossLanes(instruction, 1, [wantsAll = instruction.name.has("all")](Exchange& exchange) {
    for (const unsigned lane : Lanes(exchange.lanes)) {
      LaneMask same = 0;
      for (const unsigned other : Lanes(exchange.lanes))
        same |= LaneMask(exchange.in(1, other).bits == exchange.defined(1, lane, "a match")) << other;
      exchange.out(0, lane, {wantsAll && same != exchange.lanes ? 0 : same});
      exchange.out(1, lane, {same == exchange.lanes});
    }
  });
}

void decodeRedux(const PtxInstruction& instruction) {
  const ptx::Mnemonic& name = instruction.name;
  const bool isFloat = name.type().isFloat(), isSigned = name.type().isSigned(), keepsNan = name.has("NaN");
  const Opcode least = isFloat ? (keepsNan ? ll::IntrMinimum : ll::IntrMinnum) : isSigned ? ll::IntrSmin : ll::IntrUmin;
  const Opcode most = isFloat ? (keepsNan ? ll::IntrMaximum : ll::IntrMaxnum) : isSigned ? ll::IntrSmax : ll::IntrUmax;
  const Opcode opcodes[] = {ll::Add, ll::And, ll::Or, ll::Xor, least, most};
  const int which = name.which({"add", "and", "or", "xor", "min", "max"});
  if (which < 0) instruction.refuse();
  const ll::ScalarOp combine = scalarOp(opcodes[which], isFloat ? types::f32 : types::i32);
  acrossLanes(instruction, 1, [combine, mask = lowBits(name.has("abs") ? 31 : 32)](Exchange& exchange) {
    const Cell total = reduceLanes(combine, exchange.lanes, [&](unsigned lane) {
      Cell cell = exchange.in(1, lane);
      cell.bits &= mask;
      return cell;
    });
    for (const unsigned lane : Lanes(exchange.lanes)) exchange.out(0, lane, total);
  });
}

void decodeElect(const PtxInstruction& instruction) {
  acrossLanes(instruction, 0, [](Exchange& exchange) {
    broadcast(exchange, exchange.firstLane());
    for (const unsigned lane : Lanes(exchange.lanes)) exchange.out(1, lane, {lane == exchange.firstLane()});
  });
}

void decodeBarrier(const PtxInstruction& instruction) {
  const ptx::Mnemonic& name = instruction.name;
  if (name.has("warp"))
    return acrossLanes(instruction, 0,
                       [](Exchange& exchange) { exchange.warp.group.synchronise(exchange.warp, exchange.lanes); });
  if (name.has("cluster")) { // With one work-group in the cluster, waiting can do the arriving too.
    if (name.has("wait")) instruction.decoder.barrier(false);
    return;
  }
  const auto reduction = static_cast<Arrival::Reduction>(name.which({"popc", "and", "or"}) + 1);
  const size_t votes = reduction == Arrival::Reduction::None ? 0 : 1;
  instruction.expect(1 + votes, 2 + votes, votes);
  const bool isCounted = instruction.inputs.size() == 2 + votes, aligned = name.base == "bar" || name.has("aligned");
  const Arrival form{.waits = !name.has("arrive"), .sameInstruction = aligned, .reduction = reduction};
  instruction.decoder.collective(
      instruction.outputs, instruction.inputs, {.name = name.text, .aligned = aligned}, [=](Exchange& exchange) {
        Arrival arrival = form;
        arrival.barrier = exchange.defined(0, exchange.firstLane(), "a barrier's number");
        arrival.threadCount = isCounted ? exchange.defined(1, exchange.firstLane(), "a barrier's count") : 0;
        for (const unsigned lane : Lanes(votes != 0 ? exchange.lanes : 0))
          arrival.votes |= (exchange.defined(1 + isCounted, lane, "a barrier's vote") & 1) << lane;
        return exchange.warp.group.arrive(exchange, arrival);
      });
}

void decodeIsSpace(const PtxInstruction& instruction) {
  instruction.expect(1);
  const bool isConstant = instruction.name.has("const");
  const Space space = instruction.space();
  instruction.decoder.step(instruction.outputs, instruction.inputs, [=](Warp& warp, const Instruction& self) {
    for (const unsigned lane : Lanes(warp.active)) {
      const Word address = warp[self.input(0)].bits()[lane];
      const Buffer* buffer = warp.device.bufferNear(address);
      warp[self.output()].bits()[lane] =
          spaceOfGeneric(address) == space && (!isConstant || (buffer && buffer->isConstant));
    }
    spreadUndefined(warp, self);
  });
}

/// Hints, which change no result.
constexpr std::string_view hints[] = {"prefetch",   "prefetchu", "applypriority",  "createpolicy",
                                      "setmaxnreg", "pmevent",   "griddepcontrol", "nanosleep"};

} // namespace

bool decodePtxThreads(const PtxInstruction& instruction) {
  Decoder& decoder = instruction.decoder;
  const std::string_view base = instruction.name.base;
  if (base.starts_with('%'))
    decodeSpecialRegister(instruction);
  else if (base == "shfl")
    decodeShuffle(instruction);
  else if (base == "vote")
    decodeVote(instruction);
  else if (base == "match")
    decodeMatch(instruction);
  else if (base == "redux")
    decodeRedux(instruction);
  else if (base == "elect")
    decodeElect(instruction);
  else if (base == "bar" || base == "barrier")
    decodeBarrier(instruction);
  else if (base == "isspacep")
    decodeIsSpace(instruction);
  else if (base == "fence" || base == "membar")
    decoder.fence();
  else if (base == "exit")
    decoder.step({}, {}, [](Warp& warp, const Instruction&) { warp.exit(); });
  else if (base == "activemask" && instruction.outputs.size() == 1)
    decoder.perThread(instruction.outputs[0], [](Warp& warp, unsigned) { return warp.active; });
  else if (llvm::is_contained(hints, base))
    for (const Reg output : instruction.outputs) decoder.move(output, decoder.constant(0));
  else
    return false;
  return true;
}

} // namespace skerry::cpu
