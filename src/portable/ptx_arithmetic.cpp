// The integer and float instructions that the PTX reader leaves as they are.
#include "portable/correspondences.h"
#include "portable/raising.h"

namespace skerry::portable {
namespace {

using llvm::RoundingMode;
using ptx::DataType;
using X = const PtxInstruction&;

bool isSigned(X x) { return x.name.type().isSigned(); }
Term atMost(Term value, int64_t limit) { return value.apply(ll::IntrUmin, {value.constant(limit)}); }

// PTX defines shifts by the whole width and more.
Term shiftLeft(Term value, Term amount) {
  return amount.isBelow(value.width()).select(value << amount.resize(value.width()), value.constant(0));
}
Term shiftRight(Term value, Term amount, bool isSigned) {
  if (isSigned) return value.shiftRightSigned(atMost(amount, value.width() - 1).resize(value.width()));
  return amount.isBelow(value.width()).select(value >> amount.resize(value.width()), value.constant(0));
}
Term lowBits(Term like, Term count) { return ~shiftLeft(like.constant(-1), count); }
Term extendFrom(Term value, Term count, bool isSigned) {
  const Term spare = count.constant(value.width()) - atMost(count, value.width());
  return shiftRight(shiftLeft(value, spare), spare, isSigned);
}

/// A division by zero gives any value, but does not trap.
Term divide(X x, Opcode ofSigned, Opcode ofUnsigned) {
  const Term a = x.in(0), b = x.in(1);
  const Term overflows = a.equals(a.constant(APInt::getSignedMinValue(a.width()))) & b.equals(-1);
  const Term isUnsafe = isSigned(x) ? b.equals(0) | overflows : b.equals(0);
  return a.apply(isSigned(x) ? ofSigned : ofUnsigned, {isUnsafe.select(b.constant(1), b)});
}

Term product24(X x) {
  const auto factor = [&](size_t i) { return extendFrom(x.in(i), x.word(24), isSigned(x)).resize(64, true); };
  return (factor(0) * factor(1) >> (x.name.has("hi") ? 16 : 0)).resize(32);
}

Term funnelShift(X x) {
  const Term amount = (x.name.has("clamp") ? atMost(x.in(2), 32) : x.in(2) & 31).resize(64);
  const Term both = legal::gatherBits({x.in(0), x.in(1)}, 0, 64);
  return x.name.has("l") ? both << amount >> 32 : both >> amount;
}

Term findBit(X x) {
  const Term position = opencl::highestLane(isSigned(x) ? x.in(0) ^ x.in(0).signFill() : x.in(0));
  return x.name.has("shiftamt") ? position.isNegative().select(position, x.word(x.name.type().bits - 1) - position)
                                : position;
}

Term insertField(X x) {
  const Term start = x.in(2, 32) & 0xFF, mask = shiftLeft(lowBits(x.in(0), x.in(3, 32) & 0xFF), start);
  return (x.in(1) & ~mask) | (shiftLeft(x.in(0), start) & mask);
}

Term permute(X x) {
  if (!x.name.modifiers.empty()) x.refuse();
  const Term bytes = legal::gatherBits({x.in(0), x.in(1)}, 0, 64);
  Terms picked;
  for (const unsigned shift : {0, 4, 8, 12}) {
    const Term selector = x.in(2) >> shift, byte = (bytes >> ((selector & 7) << 3).resize(64)).resize(8);
    picked.push_back((selector & 8).equals(0).select(byte, byte.signFill()));
  }
  return legal::gatherBits(picked, 0, 32);
}

Term lookUpTable(X x) {
  const std::optional<int64_t> table = x.operand(3).knownInteger();
  if (!table || x.sourceCount() != 4) x.refuse();
  Term result = x.word(0);
  for (unsigned row = 0; row < 8; ++row) {
    const auto input = [&](unsigned i) { return (row >> (2 - i) & 1) != 0 ? x.in(i) : ~x.in(i); };
    if ((*table >> row & 1) != 0) result = result | (input(0) & input(1) & input(2));
  }
  return result;
}

template <unsigned count>
Term dotProduct(X x) {
  constexpr unsigned width = 32 / count;
  Term sum = x.in(2, 32);
  for (unsigned i = 0; i < count; ++i)
    sum =
        sum +
        (x.in(0, 32) >> int64_t(width * i)).resize(width).resize(32, isSigned(x)) *
            (x.in(1, 32) >> (8 * i + (x.name.has("hi") ? 16 : 0))).resize(8).resize(32, x.name.sourceType().isSigned());
  return sum;
}

Term distance(X x) {
  const Term isLess = x.in(0).compare(isSigned(x) ? ll::ICmpPredicate::slt : ll::ICmpPredicate::ult, x.in(1));
  return x.in(2) + isLess.select(x.in(1) - x.in(0), x.in(0) - x.in(1));
}

Term bitCount(X x, size_t source) { return x.name.has("clamp") ? atMost(x.in(source), 32) : x.in(source) & 31; }

/// The video instructions on two or four lanes, without selectors. No lane's result overflows a word.
Raised video(X x) {
  using enum ll::ICmpPredicate;
  const std::string_view operation = x.name.base.substr(0, x.name.base.size() - 1);
  const ArrayRef<DataType> types = x.name.types;
  const unsigned width = x.name.base.ends_with('2') ? 16 : 8;
  if (!llvm::is_contained({"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax", "vset"}, operation) ||
      (width == 8 && !x.name.base.ends_with('4')) || types.size() < 2)
    return std::nullopt;
  const auto exact = [&](Term a, Term b) {
    if (operation == "vadd") return a + b;
    if (operation == "vsub") return a - b;
    if (operation == "vavrg") return (a + b + (~(a + b) >> 31)).shiftRightSigned(x.word(1));
    const Term low = a.apply(ll::IntrSmin, {b}), high = a.apply(ll::IntrSmax, {b});
    if (operation != "vset") return operation == "vmin" ? low : operation == "vmax" ? high : high - low;
    const int comparison = x.name.which({"eq", "ne", "lt", "le", "gt", "ge"});
    if (comparison < 0) x.refuse();
    return a.compare(std::array{eq, ne, slt, sle, sgt, sge}[comparison], b).resize(32);
  };
  Term result = x.name.has("add") ? x.in(2, 32) : x.word(0);
  for (unsigned shift = 0; shift < 32; shift += width) {
    const auto source = [&](size_t i) {
      return (x.in(i, 32) >> shift).resize(width).resize(32, types[types.size() - 2 + i].isSigned());
    };
    Term lane = exact(source(0), source(1));
    if (x.name.has("sat")) lane = opencl::saturateInteger(lane, true, width, isSigned(x)).resize(32, isSigned(x));
    result = result + (x.name.has("add") ? lane : lane.resize(width).resize(32) << shift);
  }
  return Terms{result};
}

struct Row {
  std::string_view base;
  Term (*build)(X);
};

constexpr Row integerRows[] = {
    {"shl", [](X x) { return shiftLeft(x.in(0), x.in(1, 32)); }},
    {"shr", [](X x) { return shiftRight(x.in(0), x.in(1, 32), isSigned(x)); }},
    {"shf", funnelShift},
    {"div", [](X x) { return divide(x, ll::SDiv, ll::UDiv); }},
    {"rem", [](X x) { return divide(x, ll::SRem, ll::URem); }},
    {"add", [](X x) { return x.in(0).apply(ll::IntrSaddSat, {x.in(1)}); }},
    {"sub", [](X x) { return x.in(0).apply(ll::IntrSsubSat, {x.in(1)}); }},
    {"cvt",
     [](X x) {
       return opencl::saturateInteger(x.in(0), x.name.sourceType().isSigned(), x.name.type().bits, isSigned(x));
     }},
    {"mul24", product24},
    {"mad24", [](X x) { return product24(x) + x.in(2); }},
    {"sad", distance},
    {"cnot", [](X x) { return x.in(0).equals(0); }},
    {"popc", [](X x) { return x.in(0).apply(ll::IntrCtpop); }},
    {"clz", [](X x) { return countLeadingZeros(x.in(0)); }},
    {"brev", [](X x) { return x.in(0).apply(ll::IntrBitreverse); }},
    {"bfind", findBit},
    {"bfe",
     [](X x) {
       return extendFrom(shiftRight(x.in(0), x.in(1, 32) & 0xFF, isSigned(x)), x.in(2, 32) & 0xFF, isSigned(x));
     }},
    {"bfi", insertField},
    {"bmsk", [](X x) { return shiftLeft(lowBits(x.word(0), bitCount(x, 1)), bitCount(x, 0)); }},
    {"szext", [](X x) { return extendFrom(x.in(0), bitCount(x, 1), isSigned(x)); }},
    {"prmt", permute},
    {"lop3", lookUpTable},
    {"dp4a", dotProduct<4>},
    {"dp2a", dotProduct<2>},
};

Type typeOf(X x, DataType type) {
  if (!type.isFloat()) return integerType(x.op.context(), type.bits);
  if (type.format > FloatKind::f64) x.refuse();
  return floatType(x.op.context(), type.format);
}

Real flushed(X x, Real value) {
  const bool flushes = x.name.has("ftz") && (x.name.base != "cvt" || value.type() == types::f32);
  return flushes ? value.unless(value.isSubnormalOrZero(), value.of(0).withSignOf(value)) : value;
}

Term laneOf(X x, size_t source, DataType type, unsigned lane) {
  const Term bits = (x.in(source, type.totalBits()) >> int64_t(lane) * type.bits).resize(type.bits);
  return type.isFloat() ? flushed(x, bits.fromBits(typeOf(x, type))) : bits;
}

/// Applies the modifiers that limit a result.
Term finished(X x, Real value) {
  if (x.name.has("sat")) value = value.atMost(1).unless(~(value > 0), 0);
  if (x.name.has("relu")) value = value.unless(value <= 0, 0);
  return flushed(x, value).bits();
}

RoundingMode roundingOf(X x) {
  constexpr RoundingMode modes[] = {RoundingMode::NearestTiesToEven, RoundingMode::TowardZero,
                                    RoundingMode::TowardNegative, RoundingMode::TowardPositive};
  return modes[std::max({x.name.which({"rni", "rzi", "rmi", "rpi"}), x.name.which({"rn", "rz", "rm", "rp"}), 0})];
}

Term convertLane(X x, unsigned lane) {
  const DataType to = x.name.type(), from = x.name.sourceType();
  // Of two sources, the first goes to the upper half.
  const Term source = from.lanes == to.lanes ? laneOf(x, 0, from, lane) : laneOf(x, 1 - lane, from, 0);
  if (!from.isFloat())
    return finished(x, opencl::integerToFloat(source, from.isSigned(), typeOf(x, to), roundingOf(x)));
  Real value = source;
  if (!to.isFloat()) {
    const Term whole = opencl::floatToInteger(value, typeOf(x, to), to.isSigned(), roundingOf(x));
    if (from.bits != 64 && to.bits != 64) return whole;
    return value.isNan().select(whole.constant(APInt::getSignMask(to.bits)), whole);
  }
  if (x.name.which({"rni", "rzi", "rmi", "rpi"}) >= 0) value = opencl::roundToIntegral(value, roundingOf(x));
  Real result = opencl::floatToFloat(value, typeOf(x, to), roundingOf(x));
  if (x.name.has("satfinite")) result = result.unless(result.isInfinite(), (result.bits() - 1).fromBits(result.type()));
  return finished(x, result);
}

std::optional<Opcode> floatOpOf(X x) {
  const bool keepsNan = x.name.has("NaN");
  const std::pair<std::string_view, Opcode> ops[] = {{"add", ll::FAdd},
                                                     {"sub", ll::FSub},
                                                     {"mul", ll::FMul},
                                                     {"div", ll::FDiv},
                                                     {"fma", ll::IntrFma},
                                                     {"mad", ll::IntrFma},
                                                     {"sqrt", ll::IntrSqrt},
                                                     {"neg", ll::FNeg},
                                                     {"abs", ll::IntrFabs},
                                                     {"min", keepsNan ? ll::IntrMinimum : ll::IntrMinnum},
                                                     {"max", keepsNan ? ll::IntrMaximum : ll::IntrMaxnum}};
  for (const auto& [base, opcode] : ops)
    if (base == x.name.base && opDef(opcode).operands.size() == x.sourceCount()) return opcode;
  return std::nullopt;
}

Term computeLane(X x, unsigned lane) {
  Terms sources;
  for (size_t i = 0; i < std::max<size_t>(x.sourceCount(), 1); ++i)
    sources.push_back(laneOf(x, i, x.name.type(), lane));
  const Real first = sources[0];
  const auto asAsked = [&](Term exact) {
    return finished(x, x.name.has("approx") ? opencl::approximately(exact) : exact);
  };
  if (const std::optional<Opcode> opcode = floatOpOf(x))
    return asAsked(first.apply(*opcode, ArrayRef(sources).drop_front()));
  if (x.name.base == "rcp") return asAsked(first.of(1) / first);
  const Real wide = first.width() < 32 ? first.to(types::f32) : first;
  for (const Renamed& row : ptxInstructions)
    if (row.symbol == x.name.base) return finished(x, Real(x.call(row.openCl, wide.type(), {wide})).to(first.type()));
  x.refuse();
}

} // namespace

Raised raisePtxInteger(X x) {
  if (Raised result = video(x)) return result;
  const Row* row = llvm::find_if(integerRows, [&](const Row& each) { return each.base == x.name.base; });
  const auto isPlain = [](DataType type) {
    return !type.isFloat() && type.lanes == 1 && type.bits >= 8 && type.bits <= 64;
  };
  if (row == std::end(integerRows) || !llvm::all_of(x.name.types, isPlain)) return std::nullopt;
  const bool saturates = row->base == "add" || row->base == "sub" || row->base == "cvt";
  if (x.name.has("sat") != saturates || x.name.has("pack")) x.refuse();
  return Terms{row->build(x)};
}

Raised raisePtxFloat(X x) {
  const bool converts = x.name.base == "cvt";
  const DataType type = x.name.type();
  if (!type.isFloat() && !(converts && x.name.sourceType().isFloat())) return std::nullopt;
  if (x.name.types.size() != 1U + converts || type.lanes > 2 || type.totalBits() > 64 || type.bits < 8 ||
      x.name.sourceType().totalBits() > 64 || x.name.which({"rna", "rs", "xorsign", "abs", "oob"}) >= 0 ||
      (!converts && roundingOf(x) != RoundingMode::NearestTiesToEven))
    x.refuse();
  Terms lanes;
  for (unsigned lane = 0; lane < type.lanes; ++lane)
    lanes.push_back(converts ? convertLane(x, lane) : computeLane(x, lane));
  return Terms{legal::gatherBits(lanes, 0, type.totalBits())};
}

} // namespace skerry::portable
