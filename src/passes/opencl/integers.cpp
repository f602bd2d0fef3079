// The integer functions, and those that choose among values or lanes.
#include "passes/opencl/expansion.h"

namespace skerry::opencl {
namespace {

Term least(const Call& c, Term a, Term b) { return a.apply(c.isSigned ? ll::IntrSmin : ll::IntrUmin, {b}); }
Term most(const Call& c, Term a, Term b) { return a.apply(c.isSigned ? ll::IntrSmax : ll::IntrUmax, {b}); }
Term halve(const Call& c, Term a) { return c.isSigned ? a.shiftRightSigned(1) : a >> 1; }
Term doubled(const Call& c, size_t i) { return c[i].resize(2 * c[i].width(), c.isSigned); }
Term highProduct(const Call& c) { return (doubled(c, 0) * doubled(c, 1) >> c[0].width()).resize(c[0].width()); }

/// Whether the top bit is set in any lane, or in all.
Term acrossLanes(const Call& c, Opcode combine) {
  Term total = isVector(c[0].type()) ? c[0].lane(0) : c[0];
  for (unsigned i = 1; i < laneCount(c[0].type()); ++i) total = total.apply(combine, {c[0].lane(i)});
  return total.isNegative().resize(32);
}

Term bitsOf(Term value) { return isFloat(scalarType(value.type())) ? Real(value).bits() : value; }

Term selectBits(const Call& c) {
  const Term mask = bitsOf(c[2]);
  return ((bitsOf(c[0]) & ~mask) | (bitsOf(c[1]) & mask)).cast(ll::Bitcast, c[0].type());
}

Term select(const Call& c) {
  return (isVector(c[2].type()) ? c[2].isNegative() : c[2].differsFrom(0)).select(c[1], c[0]);
}

Term quietNan(const Call& c) {
  const unsigned width = c[0].width();
  const Type element = width == 16 ? types::f16 : width == 32 ? types::f32 : types::f64;
  return legal::poison(c.builder, c.withLanes(element)).floatConstant(NAN);
}

constexpr Formula formulas[] = {
    {"abs", "i", [](const Call& c) { return c.isSigned ? most(c, c[0], -c[0]) : c[0]; }},
    {"abs_diff", "ii", [](const Call& c) { return most(c, c[0], c[1]) - least(c, c[0], c[1]); }},
    {"add_sat", "ii", [](const Call& c) { return c[0].apply(c.isSigned ? ll::IntrSaddSat : ll::IntrUaddSat, {c[1]}); }},
    {"sub_sat", "ii", [](const Call& c) { return c[0].apply(c.isSigned ? ll::IntrSsubSat : ll::IntrUsubSat, {c[1]}); }},
    {"hadd", "ii", [](const Call& c) { return (c[0] & c[1]) + halve(c, c[0] ^ c[1]); }},
    {"rhadd", "ii", [](const Call& c) { return (c[0] | c[1]) - halve(c, c[0] ^ c[1]); }},
    {"min", "ii", [](const Call& c) { return least(c, c[0], c[1]); }},
    {"max", "ii", [](const Call& c) { return most(c, c[0], c[1]); }},
    {"clamp", "iii", [](const Call& c) { return least(c, most(c, c[0], c[1]), c[2]); }},
    {"clz", "i", [](const Call& c) { return countLeadingZeros(c[0]); }},
    {"ctz", "i", [](const Call& c) { return countTrailingZeros(c[0]); }},
    {"popcount", "i", [](const Call& c) { return c[0].apply(ll::IntrCtpop); }},
    {"bit_reverse", "i", [](const Call& c) { return c[0].apply(ll::IntrBitreverse); }},
    {"mul_hi", "ii", highProduct},
    {"mad_hi", "iii", [](const Call& c) { return highProduct(c) + c[2]; }},
    {"mad_sat", "iii",
     [](const Call& c) {
       return saturateInteger(doubled(c, 0) * doubled(c, 1) + doubled(c, 2), c.isSigned, c[0].width(), c.isSigned);
     }},
    {"mul24", "ii", [](const Call& c) { return c[0] * c[1]; }},
    {"mad24", "iii", [](const Call& c) { return c[0] * c[1] + c[2]; }},
    {"rotate", "ii", [](const Call& c) { return c[0].apply(ll::IntrFshl, {c[0], c[1]}); }},
    {"upsample", "ii", [](const Call& c) { return doubled(c, 0) << c[0].width() | c[1].resize(2 * c[0].width()); }},
    {"nan", "i", quietNan},
    {"any", "i", [](const Call& c) { return acrossLanes(c, ll::Or); }},
    {"all", "i", [](const Call& c) { return acrossLanes(c, ll::And); }},
    {"bitselect", "iii", selectBits},
    {"bitselect", "fff", selectBits},
    {"select", "iin", select},
    {"select", "ffn", select},
};

Expanded expandShuffle(Call& call) {
  const bool hasTwo = call.name == "shuffle2";
  if ((!hasTwo && call.name != "shuffle") || !call.takes(hasTwo ? "**i" : "*i")) return std::nullopt;
  const Term mask = call.arguments.back();
  const Type type = call[0].type();
  if (!isVector(type) || !isVector(mask.type()) || call[hasTwo].type() != type) return std::nullopt;
  const unsigned count = laneCount(type);
  return legal::makeVector(
      call.builder, withElementType(call.op.context(), mask.type(), elementType(type)), [&](unsigned i) {
        const Term index = mask.lane(i).resize(32);
        const auto from = [&](Term source) {
          return Term(call.builder, call.builder.emit(ll::ExtractElement, elementType(type),
                                                      {source.value, (index & (count - 1)).value}));
        };
        return hasTwo ? (index & count).equals(0).select(from(call[0]), from(call[1])) : from(call[0]);
      });
}

Term dotProduct(const Call& call, ll::IntegerDot dot) {
  Term sum = call.word(0);
  for (unsigned i = 0; i < 4; ++i) {
    const auto factor = [&](size_t side) {
      const Term byte = isVector(call[side].type()) ? call[side].lane(i) : (call[side] >> int64_t(8) * i).resize(8);
      return byte.resize(32, dot.isSigned[side]);
    };
    const Term first = factor(0);
    sum = sum + first * factor(1);
  }
  if (!dot.accumulates) return sum;
  return sum.apply(dot.isSigned[0] || dot.isSigned[1] ? ll::IntrSaddSat : ll::IntrUaddSat, {call[2]});
}

} // namespace

Expanded expandInteger(Call& call) {
  if (const std::optional<ll::IntegerDot> dot = call.called.integerDot(call.op)) return dotProduct(call, *dot);
  const Expanded value = applyFormula(formulas, call);
  return value ? value : expandShuffle(call);
}

} // namespace skerry::opencl
