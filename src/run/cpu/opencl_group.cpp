// The OpenCL C functions that a whole work-group calls together: asynchronous copies, reductions and scans.
// Of the sub-group functions it has the primitives to which passes/opencl.h expands the others.
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/types.h"
#include "run/cpu/opencl_decoder.h"

namespace skerry::cpu {
namespace {

struct GroupDecoder : OpenClCall {
  bool decode() {
    if (name == "wait_group_events")
      decoder.barrier(true);
    else if (name == "async_work_group_copy" || name == "async_work_group_strided_copy")
      decodeCopy(name.contains("strided"));
    else if (name == "sub_group_barrier")
      decoder.step({}, {}, [](Warp& warp, const Instruction&) { warp.group.synchronise(warp, warp.active); });
    else if (name == "sub_group_shuffle" && lanes == 1)
      decodeShuffle();
    else if (name == "sub_group_ballot" && lanes == 4)
      decodeBallot();
    else
      return name.consume_front("work_group_") && lanes == 1 && !isVector(op.operandType(0)) &&
             ll::fitsInWord(operandType()) && decodeCombination();
    return true;
  }

  void decodeShuffle() {
    decoder.step(decoder.out(op), {argument(0)[0], argument(1)[0]}, [](Warp& warp, const Instruction& self) {
      warp.requireDefined(self.input(1), self, "the choice of a lane");
      for (const unsigned lane : Lanes(warp.active)) {
        const auto source = static_cast<unsigned>(warp[self.input(1)].bits()[lane] % warp.laneCount);
        const bool isActive = (warp.active & laneBit(source)) != 0;
        warp[self.output()].set(lane, isActive ? warp[self.input(0)].get(source) : warp.undefinedAt(self.site));
      }
    });
  }

  void decodeBallot() {
    decoder.step(decoder.out(op), argument(0)[0], [](Warp& warp, const Instruction& self) {
      warp.requireDefined(self.input(0), self, "a vote");
      LaneMask votes = 0;
      for (const unsigned lane : Lanes(warp.active))
        if (warp[self.input(0)].bits()[lane] != 0) votes |= laneBit(lane);
      for (const auto [word, output] : llvm::enumerate(self.outputs()))
        for (const unsigned lane : Lanes(warp.active))
          warp[output].set(lane, {word < 2 ? votes >> 32 * word & lowBits(32) : 0});
    });
  }

  /// The threads share the elements, and copy them at once. The stride is on the global side.
  void decodeCopy(bool isStrided) {
    const Reg inputs[] = {argument(0)[0], argument(1)[0], argument(2)[0],
                          isStrided ? argument(3)[0] : decoder.constant(1)};
    if (!ll::isPointer(op.operandType(0)) || !ll::isPointer(op.operandType(1))) fail(op, "needs two pointers");
    decoder.step({}, inputs,
                 [to = decoder.spaceOf(op.operandType(0)), from = decoder.spaceOf(op.operandType(1)),
                  size = Word(pointeeBytes())](Warp& warp, const Instruction& self) {
                   for (const Reg input : self.inputs()) warp.requireDefined(input, self, "an asynchronous operation");
                   for (const unsigned lane : Lanes(warp.active)) {
                     const auto in = [&](size_t i) { return warp[self.input(i)].bits()[lane]; };
                     const auto step = [&](Space space) {
                       return size * (space == Space::Shared ? 1 : std::max<Word>(in(3), 1));
                     };
                     for (Word i = warp.localIndex(lane); i < in(2); i += warp.device.groupSize())
                       copyBytes(warp, lane, self.site, to, in(0) + i * step(to), from, in(1) + i * step(from), size);
                   }
                 });
    // Older modules have a pointer for the event.
    for (const Reg event : decoder.out(op)) decoder.move(event, decoder.constant(0));
  }

  /// Every thread's `value` is in the work-group's `gathered` while the steps that `use` adds run.
  void withGathered(Reg value, function_ref<void()> use) {
    decoder.step({}, value, [](Warp& warp, const Instruction& self) {
      warp.group.gathered.resize(warp.device.groupSize());
      for (const unsigned lane : Lanes(warp.active))
        warp.group.gathered[warp.localIndex(lane)] = warp[self.input(0)].get(lane);
    });
    decoder.barrier(true);
    use();
    decoder.barrier(true);
  }

  void decodeBroadcast() {
    SmallVector<Reg, 3> position = operandsOfLane(decoder, op, 0);
    withGathered(position[0], [&] {
      decoder.step(decoder.out(op), Regs(position).drop_front().take_front(3), [](Warp& warp, const Instruction& self) {
        for (const unsigned lane : Lanes(warp.active)) {
          Word index = 0;
          for (size_t axis = self.inputCount; axis-- > 0;)
            index = index * warp.device.launch.block[axis] + warp[self.input(axis)].bits()[lane];
          if (index >= warp.group.gathered.size())
            warp.fault(self.site, lane, "the broadcast is from a thread that does not exist");
          warp[self.output()].set(lane, warp.group.gathered[index]);
        }
      });
    });
  }

  /// The op that combines two values, and the value that changes nothing.
  std::optional<std::pair<Opcode, Word>> combination() const {
    const Type type = operandType();
    const Word ones = lowBits(bitWidth(type)), highest = isSigned() ? ones / 2 : ones;
    const auto real = [&](double value) { return ll::fromDouble(floatKind(type), value); };
    if (name == "any" || name == "all") return std::pair(name == "any" ? ll::Or : ll::And, Word(name == "all"));
    if (name.ends_with("_add")) return std::pair(isFloat(type) ? ll::FAdd : ll::Add, Word(0));
    if (name.ends_with("_min"))
      return isFloat(type) ? std::pair(ll::IntrMinnum, real(INFINITY))
                           : std::pair(isSigned() ? ll::IntrSmin : ll::IntrUmin, highest);
    if (name.ends_with("_max"))
      return isFloat(type) ? std::pair(ll::IntrMaxnum, real(-INFINITY))
                           : std::pair(isSigned() ? ll::IntrSmax : ll::IntrUmax, ones - highest);
    return std::nullopt;
  }

  bool decodeCombination() {
    if (name == "broadcast") {
      decodeBroadcast();
      return true;
    }
    const std::optional<std::pair<Opcode, Word>> found = combination();
    if (!found) return false;
    Reg value = argument(0)[0];
    if (name == "any" || name == "all")
      value = decoder.lanewise(value, 1, Spread::Everywhere, [](Word bits, Word, Word) { return Word(bits != 0); });
    withGathered(value, [&] {
      decoder.step(
          decoder.out(op), {},
          [step = scalarOp(found->first, operandType()), neutral = found->second, isScan = name.starts_with("scan"),
           isInclusive = name.contains("inclusive")](Warp& warp, const Instruction& self) {
            Cell total{neutral};
            size_t done = 0;
            for (const unsigned lane : Lanes(warp.active)) {
              for (const size_t end = isScan ? warp.localIndex(lane) + isInclusive : warp.group.gathered.size();
                   done < end; ++done)
                total = combine(step, total, warp.group.gathered[done]);
              warp[self.output()].set(lane, total);
            }
          });
    });
    return true;
  }
};

} // namespace

bool decodeOpenClGroup(const OpenClCall& call) { return GroupDecoder{call}.decode(); }

} // namespace skerry::cpu
