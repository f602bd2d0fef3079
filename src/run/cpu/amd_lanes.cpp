// AMD's cross-lane instructions. They see only the lanes that are active.
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/rocdl/lanes.h"
#include "run/cpu/amd_decoder.h"

namespace skerry::cpu {
namespace {

struct LaneDecoder : AmdInstruction {
  /// Each lane gets `value` from lane `source(warp, lane, selector)`: a lane, or `keep` or `zero`.
  static constexpr int keep = -1, zero = -2;
  template <class Source>
  void permute(Regs old, Regs value, Reg selector, Source source) {
    for (const auto [output, kept, input] : llvm::zip(decoder.out(op), old, value))
      decoder.step(output, {kept, input, selector}, [source](Warp& warp, const Instruction& self) {
        warp.requireDefined(self.input(2), self, "the choice of a lane");
        for (const unsigned lane : Lanes(warp.active)) {
          const int from = source(warp, static_cast<int>(lane), warp[self.input(2)].bits()[lane]);
          warp[self.output()].set(lane, from == zero   ? Cell()
                                        : from == keep ? warp[self.input(0)].get(lane)
                                                       : warp[self.input(1)].get(from));
        }
      });
  }
  static int ifActive(const Warp& warp, int lane, int otherwise) {
    return lane >= 0 && lane < static_cast<int>(warp.laneCount) && (warp.active & laneBit(lane)) != 0 ? lane
                                                                                                      : otherwise;
  }

  void decodeDpp(size_t source) {
    const auto control = static_cast<int>(immediate(source + 1) & 0xFFFF);
    if (!rocdl::dppSource(control, 0)) decoder.refuse(format("the DPP control {:#x}", control));
    const Word rows = immediate(source + 2), banks = immediate(source + 3);
    const int outside = immediate(source + 4) != 0 ? zero : keep;
    permute(argument(0), argument(source), decoder.constant(0), [=](const Warp& warp, int lane, Word) {
      const bool isEnabled = rocdl::dppWrites(rows & 15, banks & 15, lane);
      return isEnabled ? ifActive(warp, rocdl::dppSource(control, lane).value_or(-1), outside) : keep;
    });
  }

  void decodeSwizzle() {
    const auto pattern = static_cast<int>(immediate(1) & 0xFFFF);
    if (!rocdl::swizzleSource(pattern, 0)) decoder.refuse("ds_swizzle's rotating and FFT modes");
    permute(argument(0), argument(0), decoder.constant(0), [pattern](const Warp& warp, int lane, Word) {
      return ifActive(warp, rocdl::swizzleSource(pattern, lane).value_or(-1), zero);
    });
  }

  void decodePermlane16(int otherRow) {
    const Reg selectors = decoder.repack({argument(2)[0], argument(3)[0]}, {{0, 32}, {0, 32}}, {{0, 64}}).front();
    const bool readsInactive = immediate(4) != 0;
    const int outside = immediate(5) != 0 ? zero : keep;
    permute(argument(0), argument(1), selectors, [=](const Warp& warp, int lane, Word table) {
      const int from = ((lane & ~15) ^ otherRow) | static_cast<int>(table >> (lane % 16 * 4) & 15);
      return readsInactive ? from : ifActive(warp, from, outside);
    });
  }

  void decodeForwardPermute() {
    decoder.step(result(), {argument(0)[0], argument(1)[0]}, [](Warp& warp, const Instruction& self) {
      warp.requireDefined(self.input(0), self, "the choice of a lane");
      std::array<Cell, mostLanes> received;
      for (const unsigned lane : Lanes(warp.active))
        received[warp[self.input(0)].bits()[lane] / 4 % warp.laneCount] = warp[self.input(1)].get(lane);
      for (const unsigned lane : Lanes(warp.active)) warp[self.output()].set(lane, received[lane]);
    });
  }

  /// Its third operand is a predicate, as LLVM IR numbers them.
  Reg comparison() {
    using enum ll::ICmpPredicate;
    constexpr ll::ICmpPredicate integers[] = {eq, ne, ugt, uge, ult, ule, sgt, sge, slt, sle};
    constexpr Word firstOnIntegers = 32;
    const bool isInteger = is("icmp");
    const Word number = immediate(2) - (isInteger ? firstOnIntegers : 0);
    if (number >= (isInteger ? std::size(integers) : 16)) fail(op, "names no comparison");
    // The bits of a float predicate accept equal, greater, less and unordered operands.
    const Reg a = argument(0)[0], b = argument(1)[0];
    if (isInteger)
      return decoder.apply(ll::ICmp, op.operandType(0), {a, b}, {}, static_cast<uint32_t>(integers[number]));
    return decoder.lanewise({a, b}, 1, Spread::Everywhere,
                            [number, kind = floatKind(op.operandType(0))](Word left, Word right, Word) {
                              const double x = ll::toDouble(kind, left), y = ll::toDouble(kind, right);
                              return number >> (x == y ? 0 : x > y ? 1 : x < y ? 2 : 3) & 1;
                            });
  }

  void decodeInverseBallot() {
    const Reg own = decoder.temporary();
    decoder.perThread(own, [](Warp&, unsigned lane) { return lane; });
    decoder.lanewise(
        {argument(0)[0], own}, 1, Spread::Shifted,
        [](Word mask, Word lane, Word) { return mask >> lane % mostLanes & 1; }, result());
  }

  void decodeReduction() {
    constexpr std::pair<std::string_view, Opcode> steps[] = {
        {"add", ll::Add},      {"and", ll::And},      {"or", ll::Or},         {"xor", ll::Xor},
        {"min", ll::IntrSmin}, {"max", ll::IntrSmax}, {"umin", ll::IntrUmin}, {"umax", ll::IntrUmax}};
    const auto* found =
        llvm::find_if(steps, [&](const auto& each) { return is(format("wave.reduce.{}", each.first)); });
    if (found == std::end(steps)) decoder.refuse(format("'{}'", name));
    decoder.step(result(), argument(0),
                 [step = scalarOp(found->second, op.resultType())](Warp& warp, const Instruction& self) {
                   const Cell total =
                       reduceLanes(step, warp.active, [&](unsigned lane) { return warp[self.input(0)].get(lane); });
                   for (const unsigned lane : Lanes(warp.active)) warp[self.output()].set(lane, total);
                 });
  }

  void decodeBallot(Reg vote) {
    decoder.step(result(), vote,
                 [mask = lowBits(decoder.laneBits(op.resultType()))](Warp& warp, const Instruction& self) {
                   const Register votes = warp[self.input(0)];
                   Cell ballot{0, votes.tainted() & warp.active};
                   for (const unsigned lane : Lanes(warp.active)) ballot.bits |= votes.bits()[lane] << lane & mask;
                   for (const unsigned lane : Lanes(ballot.undefined)) ballot.origin = votes.get(lane).origin;
                   for (const unsigned lane : Lanes(warp.active)) warp[self.output()].set(lane, ballot);
                 });
  }

  bool decodeAcrossLanes() {
    if (is("ds.bpermute"))
      permute(argument(1), argument(1), argument(0)[0], [](const Warp& warp, int, Word address) {
        return ifActive(warp, static_cast<int>(address / 4 % warp.laneCount), zero);
      });
    else if (is("readlane"))
      permute(argument(0), argument(0), argument(1)[0],
              [](const Warp& warp, int, Word lane) { return static_cast<int>(lane % warp.laneCount); });
    else if (is("readfirstlane"))
      permute(argument(0), argument(0), decoder.constant(0),
              [](const Warp& warp, int, Word) { return std::countr_zero(warp.active); });
    else if (is("update.dpp") || is("mov.dpp"))
      decodeDpp(is("mov.dpp") ? 0 : 1);
    else if (is("permlane16.swap"))
      return false;
    else if (is("permlane16") || is("permlanex16"))
      decodePermlane16(is("permlanex16") ? 16 : 0);
    else if (is("ds.swizzle"))
      decodeSwizzle();
    else if (is("ds.permute"))
      decodeForwardPermute();
    else if (is("ballot"))
      decodeBallot(argument(0)[0]);
    else if (is("icmp") || is("fcmp"))
      decodeBallot(comparison());
    else if (is("inverse.ballot"))
      decodeInverseBallot();
    else if (is("wave.reduce"))
      decodeReduction();
    else
      return false;
    return true;
  }
};

} // namespace

bool decodeAmdLanes(const AmdInstruction& instruction) { return LaneDecoder{instruction}.decodeAcrossLanes(); }

} // namespace skerry::cpu
