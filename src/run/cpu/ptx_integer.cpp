// PTX's integer and bit instructions.
#include "run/cpu/ptx_decoder.h"

namespace skerry::cpu {
namespace {

using ptx::DataType;
__extension__ using Wide = __int128;

/// The instruction's operands, and those of its modifiers that its row asks about.
struct Given {
  const Word* in;
  DataType type, sourceType;
  int mode;
  bool flag;

  static Wide extend(Word bits, DataType as) {
    return as.isSigned() ? Wide(ll::toSigned(bits, as.bits)) : Wide(bits & lowBits(as.bits));
  }
  Wide value(size_t i) const { return extend(in[i], type); }
  Word bits(size_t i) const { return in[i] & lowBits(type.bits); }
  uint32_t word(size_t i) const { return static_cast<uint32_t>(in[i]); }
  Word saturate(Wide exact) const {
    const Wide high = lowBits(type.bits - type.isSigned());
    return static_cast<Word>(std::clamp<Wide>(exact, type.isSigned() ? -high - 1 : 0, high));
  }
};

Word shiftLeft(const Given& x) { return x.word(1) >= x.type.bits ? 0 : x.in[0] << x.word(1); }
Word shiftRight(const Given& x) { return static_cast<Word>(x.value(0) >> std::min<uint32_t>(x.word(1), x.type.bits)); }

Word funnelShift(const Given& x) {
  const unsigned amount = x.flag ? std::min(x.word(2), 32U) : x.word(2) % 32;
  const Word both = Word(x.word(1)) << 32 | x.word(0);
  return x.mode == 0 ? both << amount >> 32 : both >> amount;
}

Word product24(const Given& x) {
  const DataType narrow{x.type.kind, 24};
  return static_cast<Word>(Given::extend(x.in[0], narrow) * Given::extend(x.in[1], narrow) >> (x.flag ? 16 : 0));
}

Word findBit(const Given& x) {
  const Wide value = x.value(0);
  const int position = std::bit_width(static_cast<Word>(value < 0 ? ~value : value)) - 1;
  return position >= 0 && x.flag ? x.type.bits - 1 - position : position;
}

Word extractField(const Given& x) {
  const unsigned start = x.word(1) & 0xFF, length = x.word(2) & 0xFF;
  const auto field = static_cast<Word>(x.value(0) >> std::min(start, 64U));
  return length == 0
             ? 0
             : static_cast<Word>(Given::extend(field, {x.type.kind, static_cast<uint8_t>(std::min(length, 64U))}));
}

Word insertField(const Given& x) {
  const unsigned start = x.word(2) & 0xFF;
  if (start >= x.type.bits) return x.in[1];
  const Word mask = lowBits(x.word(3) & 0xFF) << start;
  return (x.in[1] & ~mask) | (x.in[0] << start & mask);
}

Word permute(const Given& x) {
  // The selectors that each mode stands for, by the low two bits of the third operand.
  constexpr uint16_t modes[][4] = {{0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
                                   {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
                                   {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  const Word bytes = Word(x.word(1)) << 32 | x.word(0), selectors = x.mode < 0 ? x.in[2] : modes[x.mode][x.in[2] % 4];
  Word result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const Word selector = selectors >> (4 * i), byte = bytes >> (selector % 8 * 8) & 0xFF;
    result |= ((selector & 8) == 0 ? byte : byte >= 0x80 ? 0xFF : 0) << (8 * i);
  }
  return result;
}

Word lookUpTable(const Given& x) {
  Word result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if ((x.in[3] >> row & 1) != 0)
      result |= ((row & 4) != 0 ? x.in[0] : ~x.in[0]) & ((row & 2) != 0 ? x.in[1] : ~x.in[1]) &
                ((row & 1) != 0 ? x.in[2] : ~x.in[2]);
  return result;
}

template <unsigned count>
Word dotProduct(const Given& x) {
  constexpr auto width = static_cast<uint8_t>(32 / count);
  Wide sum = x.in[2];
  for (unsigned i = 0; i < count; ++i)
    sum += Given::extend(x.in[0] >> (width * i), {x.type.kind, width}) *
           Given::extend(x.in[1] >> (8 * i + (x.flag ? 16 : 0)), {x.sourceType.kind, 8});
  return static_cast<Word>(sum);
}

Word extendFrom(const Given& x) {
  const auto width = static_cast<uint8_t>(x.flag ? std::min(x.word(1), 32U) : x.word(1) % 32);
  return width == 0 ? 0 : static_cast<Word>(Given::extend(x.in[0], {x.type.kind, width}));
}

Word bitMask(const Given& x) {
  const auto limit = [&](uint32_t bits) { return x.flag ? std::min(bits, 32U) : bits % 32; };
  return lowBits(limit(x.word(1))) << limit(x.word(0));
}

/// The position of the n-th set bit, counted from a start upwards, or for a negative n downwards.
Word findNthBit(const Given& x) {
  const auto wanted = static_cast<int32_t>(x.word(2));
  int64_t left = std::abs(int64_t(wanted));
  for (uint32_t position = x.word(1); position < 32; position += wanted > 0 ? 1 : -1) {
    if ((x.word(0) >> position & 1) != 0 && --left <= 0) return position;
    if (wanted == 0) break;
  }
  return lowBits(32);
}

/// cvt.pack: the first source goes above the second, and the third, if there is one, above both.
Word packSaturated(const Given& x) {
  const auto part = [&](size_t i) { return x.saturate(static_cast<int32_t>(x.word(i))) & lowBits(x.type.bits); };
  return (x.type.bits < 16 ? x.in[2] << (2 * x.type.bits) : 0) | part(0) << x.type.bits | part(1);
}

Word atLeastZeroIf(bool relu, Wide value) { return static_cast<Word>(relu && value < 0 ? 0 : value); }

struct Row {
  std::string_view base;
  unsigned sources;
  Word (*compute)(const Given&);
  std::string_view flag = {};
  std::array<std::string_view, 6> modes = {};
};

constexpr Row rows[] = {
    {"add", 2, [](const Given& x) { return x.flag ? x.saturate(x.value(0) + x.value(1)) : x.in[0] + x.in[1]; }, "sat"},
    {"sub", 2, [](const Given& x) { return x.flag ? x.saturate(x.value(0) - x.value(1)) : x.in[0] - x.in[1]; }, "sat"},
    {"min", 2, [](const Given& x) { return atLeastZeroIf(x.flag, std::min(x.value(0), x.value(1))); }, "relu"},
    {"max", 2, [](const Given& x) { return atLeastZeroIf(x.flag, std::max(x.value(0), x.value(1))); }, "relu"},
    // The manual leaves the result of a division by zero to the machine.
    {"div", 2, [](const Given& x) { return x.bits(1) == 0 ? ~Word(0) : Word(x.value(0) / x.value(1)); }},
    {"rem", 2, [](const Given& x) { return x.bits(1) == 0 ? ~Word(0) : Word(x.value(0) % x.value(1)); }},
    {"cvt", 1, [](const Given& x) { return x.saturate(Given::extend(x.in[0], x.sourceType)); }},
    {"mul24", 2, product24, "hi"},
    {"mad24", 3, [](const Given& x) { return product24(x) + x.in[2]; }, "hi"},
    {"sad", 3,
     [](const Given& x) { return x.in[2] + (x.value(0) < x.value(1) ? x.in[1] - x.in[0] : x.in[0] - x.in[1]); }},
    {"shl", 2, shiftLeft},
    {"shr", 2, shiftRight},
    {"shf", 3, funnelShift, "clamp", {"l", "r"}},
    {"cnot", 1, [](const Given& x) { return Word(x.bits(0) == 0); }},
    {"popc", 1, [](const Given& x) { return Word(std::popcount(x.bits(0))); }},
    {"clz", 1, [](const Given& x) { return Word(x.type.bits - std::bit_width(x.bits(0))); }},
    {"brev", 1, [](const Given& x) { return llvm::reverseBits(x.in[0]) >> (64 - x.type.bits); }},
    {"bfind", 1, findBit, "shiftamt"},
    {"bfe", 3, extractField},
    {"bfi", 4, insertField},
    {"prmt", 3, permute, {}, {"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}},
    {"lop3", 4, lookUpTable},
    {"dp4a", 3, dotProduct<4>},
    {"dp2a", 3, dotProduct<2>, "hi"},
    {"szext", 2, extendFrom, "clamp"},
    {"fns", 3, findNthBit},
    {"bmsk", 2, bitMask, "clamp"},
};

/// Byte moves keep track of exactly which bits are undefined, since they pack values of which only some are.
void decodePermute(const PtxInstruction& instruction, int mode) {
  instruction.decoder.step(instruction.outputs, instruction.inputs, [mode](Warp& warp, const Instruction& self) {
    for (const unsigned lane : Lanes(warp.active)) {
      const Cell a = warp[self.input(0)].get(lane), b = warp[self.input(1)].get(lane),
                 c = warp[self.input(2)].get(lane);
      const auto move = [&](Word low, Word high) {
        const Word in[] = {low, high, c.bits};
        return permute({in, {}, {}, mode, false});
      };
      const Word undefined = c.undefined != 0 ? lowBits(32) : move(a.undefined, b.undefined);
      warp[self.output()].set(lane, {move(a.bits, b.bits), undefined,
                                     (c.undefined != 0   ? c
                                      : a.undefined != 0 ? a
                                                         : b)
                                         .origin});
    }
  });
}

Wide videoLane(int operation, int comparison, Wide a, Wide b) {
  const bool truths[] = {a == b, a != b, a<b, a <= b, a> b, a >= b};
  const Wide results[] = {a + b,          a - b,          (a + b + (a + b >= 0)) >> 1,          std::max(a - b, b - a),
                          std::min(a, b), std::max(a, b), comparison >= 0 && truths[comparison]};
  return results[operation];
}

/// The video instructions on two or four lanes, without selectors.
bool decodeVideo(const PtxInstruction& instruction) {
  constexpr std::string_view operations[] = {"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax", "vset"};
  const ptx::Mnemonic& name = instruction.name;
  const auto* found = llvm::find(operations, name.base.substr(0, name.base.size() - 1));
  if (found == std::end(operations) || (name.base.back() != '2' && name.base.back() != '4') || name.types.size() < 2)
    return false;
  instruction.expect(3);
  const auto laneType = [&](size_t i) {
    return DataType{name.types[i].kind, static_cast<uint8_t>(name.base.back() == '2' ? 16 : 8)};
  };
  instruction.decoder.compute(
      instruction.outputs, instruction.inputs, 32,
      [operation = static_cast<int>(found - operations), comparison = name.which({"eq", "ne", "lt", "le", "gt", "ge"}),
       d = laneType(0), a = laneType(name.types.size() - 2), b = laneType(name.types.size() - 1),
       saturates = name.has("sat"), accumulates = name.has("add")](const Word* in, Word* out) {
        *out = accumulates ? in[2] : 0;
        for (unsigned shift = 0; shift < 32; shift += d.bits) {
          const Wide exact =
              videoLane(operation, comparison, Given::extend(in[0] >> shift, a), Given::extend(in[1] >> shift, b));
          const Word lane = saturates ? Given{in, d}.saturate(exact) : static_cast<Word>(exact);
          *out += accumulates ? lane : (lane & lowBits(d.bits)) << shift;
        }
      });
  return true;
}

} // namespace

bool decodePtxInteger(const PtxInstruction& instruction) {
  const ptx::Mnemonic& name = instruction.name;
  static constexpr Row packsTwo{"cvt", 2, packSaturated}, packsThree{"cvt", 3, packSaturated};
  if (decodeVideo(instruction)) return true;
  const Row* row = llvm::find_if(rows, [&](const Row& each) { return each.base == name.base; });
  if (row == std::end(rows) || (name.base == "mad24" && name.has("sat")) ||
      llvm::any_of(name.types, [](DataType type) { return type.totalBits() > 64; }))
    return false;
  if (name.base == "cvt" && name.has("pack")) row = name.type().bits < 16 ? &packsThree : &packsTwo;
  if (name.type().lanes != 1 && (row->sources != 2 || name.type().totalBits() != 32 || name.type().bits != 16))
    return false;
  instruction.expect(row->sources);
  const Given given{nullptr, name.type(), name.sourceType(), name.which(row->modes), name.has(row->flag)};
  if (row->compute == permute) {
    decodePermute(instruction, given.mode);
    return true;
  }
  instruction.decoder.compute(instruction.outputs, instruction.inputs, instruction.resultWidth,
                              [row, given](const Word* in, Word* out) {
                                Given x = given;
                                x.in = in;
                                if (x.type.lanes == 1) {
                                  *out = row->compute(x);
                                  return;
                                }
                                const Word upper[] = {in[0] >> 16, in[1] >> 16};
                                *out = row->compute(x) & 0xFFFF;
                                x.in = upper;
                                *out |= row->compute(x) << 16;
                              });
  return true;
}

} // namespace skerry::cpu
