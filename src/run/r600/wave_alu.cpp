// A wavefront's ALU clauses. Each instruction is computed for all lanes at once, and written for the active ones.
#include "run/r600/arithmetic.h"
#include "run/r600/wave.h"

#include <cstring>

namespace skerry::r600::sim {
namespace {

using namespace isa;

constexpr uint32_t signBit = 0x80000000, exponentBits = 0x7F800000;

void flushDenormals(Lanes& values) {
  for (uint32_t& value : values) value &= (value & exponentBits) == 0 ? signBit : ~0U;
}

/// Whether the instruction hands on this source's bits, rather than computing with it.
bool moves(AluOp op, size_t source) {
  return op == AluOp::MOV || (source > 0 && (op == AluOp::CNDE || op == AluOp::CNDGT || op == AluOp::CNDGE));
}

const Lanes* modified(const Lanes* values, const Operand& source, bool flushes, Lanes& scratch) {
  if (!flushes && !source.absolute && !source.negate) return values;
  scratch = *values;
  const uint32_t kept = source.absolute ? ~signBit : ~0U, flipped = source.negate ? signBit : 0;
  if (source.absolute || source.negate)
    for (uint32_t& value : scratch) value = (value & kept) ^ flipped;
  if (flushes) flushDenormals(scratch);
  return &scratch;
}

void applyOutputModifiers(const AluInstruction& instruction, Lanes& result) {
  constexpr float scales[] = {1, 2, 4, 0.5F};
  if (instruction.outputModifier != 0)
    for (uint32_t& value : result) value = asBits(asFloat(value) * scales[instruction.outputModifier]);
  if (instruction.clamps)
    for (uint32_t& value : result) value = asBits(asFloat(value) > 0 ? std::min(asFloat(value), 1.0F) : 0.0F);
}

LaneMask nonZeroLanes(const Lanes& values) {
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < laneCount; ++lane) lanes |= LaneMask(values[lane] != 0) << lane;
  return lanes;
}

/// What an LDS instruction does at an address.
struct LdsAccess {
  RatOp change;
  unsigned bytes = 4;
  bool isSigned = false;
};

LdsAccess ldsAccess(AluOp op) {
  switch (op) {
#define ATOMIC(name)                                                                                                   \
  case AluOp::LDS_##name:                                                                                              \
  case AluOp::LDS_##name##_RET: return {RatOp::name};
    // clang-format off
  ATOMIC(ADD) ATOMIC(SUB) ATOMIC(RSUB) ATOMIC(AND) ATOMIC(OR) ATOMIC(XOR) ATOMIC(MSKOR)
  ATOMIC(MIN_INT) ATOMIC(MAX_INT) ATOMIC(MIN_UINT) ATOMIC(MAX_UINT)
    // clang-format on
#undef ATOMIC
          case AluOp::LDS_INC:
  case AluOp::LDS_INC_RET: return {RatOp::INC_UINT};
  case AluOp::LDS_DEC:
  case AluOp::LDS_DEC_RET: return {RatOp::DEC_UINT};
  case AluOp::LDS_CMP_STORE:
  case AluOp::LDS_CMP_XCHG_RET: return {RatOp::CMPXCHG_INT};
  case AluOp::LDS_READ_RET:
  case AluOp::LDS_READ2_RET: return {RatOp::NOP};
  case AluOp::LDS_BYTE_READ_RET: return {RatOp::NOP, 1, true};
  case AluOp::LDS_UBYTE_READ_RET: return {RatOp::NOP, 1};
  case AluOp::LDS_SHORT_READ_RET: return {RatOp::NOP, 2, true};
  case AluOp::LDS_USHORT_READ_RET: return {RatOp::NOP, 2};
  case AluOp::LDS_BYTE_WRITE: return {RatOp::XCHG, 1};
  case AluOp::LDS_SHORT_WRITE: return {RatOp::XCHG, 2};
    default : return {RatOp::XCHG};
  }
}

} // namespace

void Wave::runAluClause(const CfInstruction& clause) {
  if (nextBundle == 0) {
    activeAfterClause = active;
    for (std::deque<Lanes>& queue : queues) queue.clear();
  }
  while (nextBundle < clause.bundles.size()) {
    runBundle(clause, clause.bundles[nextBundle++]);
    if (status == Status::AtBarrier) return;
  }
  nextBundle = 0;
  active = activeAfterClause;
}

void Wave::runBundle(const CfInstruction& clause, const Bundle& bundle) {
  Lanes* results = slotResults[current];
  const std::array<bool, 2> pops = {!queues[0].empty() && bundle.reads(select::QueueAPop),
                                    !queues[1].empty() && bundle.reads(select::QueueBPop)};
  for (const AluInstruction& instruction : bundle.instructions) {
    std::array<Lanes, 3> scratch;
    Sources sources = {&addressRegister, &addressRegister, &addressRegister};
    const AluInfo& row = info(instruction.op);
    for (size_t i = 0; i < row.sources; ++i) {
      const Operand& source = instruction.operands[i];
      const bool flushes = row.has(AluInfo::FloatIn) && !options.keepsDenormals && !moves(instruction.op, i);
      sources[i] = modified(&read(clause, bundle, instruction, source, scratch[i]), source, flushes, scratch[i]);
    }
    if (row.has(AluInfo::Lds))
      runLds(instruction, sources);
    else
      compute(instruction.op, program.chip().generation, results[instruction.slot], sources);
  }
  for (size_t i = 0; i < 2; ++i)
    if (pops[i]) queues[i].pop_front();

  // What one instruction does to the predicate is not seen by the others of its bundle.
  const LaneMask before = predicate;
  for (const AluInstruction& instruction : bundle.instructions) combineSlots(instruction, results);
  for (const AluInstruction& instruction : bundle.instructions)
    commit(instruction, results[instruction.slot], lanesOf(instruction, before));
  current ^= 1;
}

LaneMask Wave::lanesOf(const AluInstruction& instruction, LaneMask truths) const {
  if (instruction.predication == Predication::Off) return active;
  return active & (instruction.predication == Predication::IfTrue ? truths : ~truths);
}

const Lanes& Wave::read(const CfInstruction& clause, const Bundle& bundle, const AluInstruction& instruction,
                        const Operand& source, Lanes& scratch) {
  if (source.isGpr() && !source.isRelative) return gpr(source.select, source.channel);
  if (source.isGpr()) {
    // A compiler may read before it knows that the index is good, so only a write out of range is a fault.
    for (unsigned lane = 0; lane < laneCount; ++lane) {
      const uint32_t number = source.select + addressRegister[lane];
      scratch[lane] = number < std::min(program.entry.gprs, gprCount) ? gpr(number, source.channel)[lane] : junk;
    }
    return scratch;
  }
  uint32_t value = junk;
  switch (source.select) {
  case select::PreviousVector: return slotResults[current ^ 1][source.channel];
  case select::PreviousScalar: return slotResults[current ^ 1][transSlot];
  case select::QueueA:
  case select::QueueB:
  case select::QueueAPop:
  case select::QueueBPop:
    if (const std::deque<Lanes>& queue = queues[(source.select - select::QueueA) % 2]; !queue.empty())
      return queue.front();
    break;
  case select::WaveId: value = hardwareId % 256; break;
  case select::EngineId: value = hardwareId / 256; break;
  case select::Zero: value = 0; break;
  case select::OneFloat: value = asBits(1); break;
  case select::OneInt: value = 1; break;
  case select::MinusOneInt: value = ~0U; break;
  case select::Half: value = asBits(0.5F); break;
  case select::Literal: value = bundle.literals[source.channel]; break;
  default:
    if (source.window()) value = readConstant(clause, instruction.address, source);
  }
  scratch.fill(value);
  return scratch;
}

uint32_t Wave::readConstant(const CfInstruction& clause, uint32_t address, const Operand& source) const {
  const unsigned buffer = clause.windows[*source.window()].buffer;
  const ArrayRef<char> bytes = bound(device.constants, buffer, address, "constant buffer");
  const size_t offset = 16 * clause.constantIndex(source) + 4 * source.channel;
  if (offset + 4 > bytes.size())
    program.refuse(address,
                   format("it reads byte {} of constant buffer {}, which has {} bytes{}", offset, buffer, bytes.size(),
                          program.entry.stage == Stage::Kernel ? "; are arguments missing?" : ""));
  uint32_t value = 0;
  std::memcpy(&value, &bytes[offset], 4);
  return value;
}

void Wave::combineSlots(const AluInstruction& first, Lanes* results) const {
  if (first.op == AluOp::MBCNT_32LO_ACCUM_PREV_INT)
    for (unsigned lane = 0; lane < laneCount; ++lane) results[first.slot][lane] += results[first.slot + 1][lane];
  if (first.slot != 0 || (first.op != AluOp::CUBE && !info(first.op).has(AluInfo::Reduces))) return;
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    const auto part = [&](unsigned slot) { return asFloat(results[slot][lane]); };
    Vector whole;
    if (first.op == AluOp::CUBE) // The first sources of its slots are the direction's Z, Z, X and Y.
      whole = cubeCoordinates(part(2), part(3), part(0));
    else
      whole.fill(asBits(first.op == AluOp::MAX4 ? std::max({part(0), part(1), part(2), part(3)})
                                                : part(0) + part(1) + part(2) + part(3)));
    for (unsigned slot = 0; slot < 4; ++slot) results[slot][lane] = whole[slot];
  }
}

void Wave::commit(const AluInstruction& instruction, Lanes& result, LaneMask lanes) {
  const AluInfo& row = info(instruction.op);
  applyOutputModifiers(instruction, result);
  if (row.has(AluInfo::FloatOut) && !options.keepsDenormals && !moves(instruction.op, 1)) flushDenormals(result);
  forEachLane(active & ~lanes, [&](unsigned lane) { result[lane] = junk; });

  if (instruction.updatesPredicate) predicate = (predicate & ~lanes) | (lanes & ~nonZeroLanes(result));
  if (instruction.updatesMask) activeAfterClause = active & ~(lanes & nonZeroLanes(result));
  if (row.has(AluInfo::Kill)) killed |= lanes & nonZeroLanes(result);
  if (row.has(AluInfo::SetsAddress)) forEachLane(lanes, [&](unsigned lane) { addressRegister[lane] = result[lane]; });
  if (instruction.op == AluOp::GROUP_BARRIER && lanes != 0) {
    if (options.checks && lanes != present)
      fault(instruction.address, std::countr_zero(lanes),
            format("barrier divergence: {} does not reach it", nameOf(std::countr_zero(present & ~lanes))));
    status = Status::AtBarrier;
  }

  const Operand& destination = instruction.destination;
  if (!instruction.writes) return;
  if (lanes == present && !destination.isRelative) {
    gpr(destination.select, destination.channel) = result;
    return;
  }
  forEachLane(lanes, [&](unsigned lane) {
    const uint32_t number = destination.select + (destination.isRelative ? addressRegister[lane] : 0);
    if (destination.isRelative && number >= std::min(program.entry.gprs, gprCount))
      fault(instruction.address, lane,
            format("it writes T{}, but the configuration asks for {} registers", int32_t(number), program.entry.gprs));
    gpr(number, destination.channel)[lane] = result[lane];
  });
}

void Wave::runLds(const AluInstruction& instruction, const Sources& sources) {
  const LdsAccess kind = ldsAccess(instruction.op);
  const ChannelFormat element = {ChannelFormat::Kind::Integer, kind.bytes, kind.isSigned};
  const auto change = [&](const Lanes& addresses, unsigned offset, const Lanes& values, const Lanes& others) {
    Lanes found = {};
    forEachLane(lanesOf(instruction, predicate), [&](unsigned lane) {
      char* place = access(device.local, instruction.address, lane, uint64_t(addresses[lane]) + offset, kind.bytes,
                           kind.change == RatOp::NOP ? "reads" : "writes");
      found[lane] = element.load(place);
      if (kind.change == RatOp::NOP) return;
      const uint32_t changed = atomicResult(kind.change, found[lane], values[lane], others[lane]);
      std::memcpy(place, &changed, kind.bytes);
    });
    return found;
  };
  const Lanes &first = *sources[0], &second = *sources[1], &third = *sources[2];
  const bool writesTwo = instruction.op == AluOp::LDS_WRITE_REL;
  const Lanes found = change(first, 0, info(instruction.op).sources == 3 && !writesTwo ? third : second, second);
  if (writesTwo) change(first, 4 * instruction.ldsOffset, third, third);
  if (instruction.op == AluOp::LDS_READ2_RET) queues[1].push_back(change(second, 0, second, second));
  if (info(instruction.op).has(AluInfo::Queues)) queues[0].push_back(found);
}

} // namespace skerry::r600::sim
