// Integer arithmetic, logic and comparison.
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "targets/ptx/select.h"

namespace skerry::ptx {
namespace {

/// For the ops that are one instruction on their operands. The size follows.
std::string_view plainMnemonic(Opcode opcode) {
  switch (opcode) {
  case ll::Add: return "add.s";
  case ll::Mul: return "mul.lo.s";
  case ll::UDiv: return "div.u";
  case ll::SDiv: return "div.s";
  case ll::URem: return "rem.u";
  case ll::SRem: return "rem.s";
  case ll::UMulH: return "mul.hi.u";
  case ll::SMulH: return "mul.hi.s";
  case ll::IntrSmin: return "min.s";
  case ll::IntrSmax: return "max.s";
  case ll::IntrUmin: return "min.u";
  default: return "max.u";
  }
}

/// ptxas makes a negation of `sub.s16` where it can, and that of -32768 is then 32768 to whatever reads its sign.
void subtract(Emitter& out, Operand result, Operand a, Operand b) {
  out.write({result.bank == Bank::B16 ? "sub.u" : "sub.s", sizeName(result.bank)}, {result, a, b});
}

void selectLogic(Emitter& out, OpRef op) {
  const Operand result = out.values[op.result()];
  Operand a = out.values[op.operand(0)], b = out.values[op.operand(1)];
  if (a.isLiteral()) std::swap(a, b);
  if (op.is(ll::Xor) && b.isLiteral() && b.value == -1) return out.write({"not", rawType(result.bank)}, {result, a});
  out.write({op.is(ll::And) ? "and" : op.is(ll::Or) ? "or" : "xor", rawType(result.bank)}, {result, a, b});
}

/// For a product or a left shift of 64 bits whose factors have 32.
bool selectWideProduct(Emitter& out, OpRef op) {
  const std::optional<NarrowSource> a = narrowSourceOf(out, op.operand(0));
  if (!a) return false;
  Operand b = out.values[op.operand(1)];
  if (b.isLiteral()) {
    if (op.is(ll::Shl)) b.value = b.value >= 0 && b.value < 31 ? int64_t(1) << b.value : INT64_MAX;
    if (!(a->isSigned ? llvm::isInt<32>(b.value) : llvm::isUInt<32>(b.value))) return false;
  } else {
    const std::optional<NarrowSource> other = op.is(ll::Mul) ? narrowSourceOf(out, op.operand(1)) : std::nullopt;
    if (!other || other->isSigned != a->isSigned) return false;
    b = other->source;
  }
  out.write({"mul.wide", a->isSigned ? ".s32" : ".u32"}, {out.values[op.result()], a->source, b});
  return true;
}

bool selectMultiplyAdd(Emitter& out, OpRef add) {
  for (unsigned i = 0; i < 2; ++i) {
    const OpRef product = out.body.definition(add.operand(i));
    if (!product.is(ll::Mul) || product.block() != add.block() || !out.values.hasOneUse(product.result()) ||
        narrowSourceOf(out, product.operand(0)))
      continue;
    const Operand result = out.values[add.result()], addend = out.values[add.operand(1 - i)];
    out.write({"mad.lo.s", sizeName(result.bank)},
              {result, out.values[product.operand(0)], out.values[product.operand(1)], addend});
    return true;
  }
  return false;
}

void selectShift(Emitter& out, OpRef op) {
  const Operand result = out.values[op.result()];
  const std::optional<NarrowSource> narrow = narrowSourceOf(out, op.operand(1));
  const Operand distance = narrow ? narrow->source : out.converted(Bank::B32, op.operand(1));
  out.write({op.is(ll::Shl)    ? "shl.b"
             : op.is(ll::LShr) ? "shr.u"
                               : "shr.s",
             sizeName(result.bank)},
            {result, out.values[op.operand(0)], distance});
}

void selectCompare(Emitter& out, OpRef op) {
  static constexpr std::string_view predicates[] = {"eq.b", "ne.b", "lt.s", "le.s", "gt.s",
                                                    "ge.s", "lt.u", "le.u", "gt.u", "ge.u"};
  const Operand a = out.values[op.operand(0)];
  out.write({"setp.", predicates[static_cast<size_t>(ll::ICmpOp(op).predicate())], sizeName(a.bank)},
            {out.values[op.result()], a, out.values[op.operand(1)]});
}

/// At 64 bits, the distance's bit for 32 picks three of the four words, and two funnel shifts do the rest.
void selectFunnelShift(Emitter& out, OpRef op) {
  const Operand result = out.values[op.result()], distance = out.converted(Bank::B32, op.operand(2));
  const std::string_view name = op.is(ll::IntrFshl) ? "shf.l.wrap.b32" : "shf.r.wrap.b32";
  if (result.bank == Bank::B32)
    return out.write({name}, {result, out.values[op.operand(1)], out.values[op.operand(0)], distance});
  std::array<Operand, 4> words;
  for (Operand& word : words) word = out.values.newRegister(Bank::B32);
  unpackParts(out, op, ArrayRef(words).take_front(2), out.inRegister(op.operand(1)));
  unpackParts(out, op, ArrayRef(words).take_back(2), out.inRegister(op.operand(0)));
  if (!distance.isLiteral()) {
    const Operand bit = out.compute(Bank::B32, {"and.b32"}, {distance, Operand::literal(32)});
    const Operand isUpper =
        out.compute(Bank::Pred, {op.is(ll::IntrFshl) ? "setp.eq.b32" : "setp.ne.b32"}, {bit, Operand::literal(0)});
    for (unsigned i = 0; i < 3; ++i) words[i] = out.compute(Bank::B32, {"selp.b32"}, {words[i + 1], words[i], isUpper});
  }
  const unsigned first = distance.isLiteral() && ((distance.value & 32) == 0) == op.is(ll::IntrFshl) ? 1 : 0;
  const auto shifted = [&](unsigned i) {
    return out.compute(Bank::B32, {name}, {words[first + i], words[first + i + 1], distance});
  };
  out.move(result, packParts(out, op, Bank::B64, {shifted(0), shifted(1)}, 64));
}

/// These instructions give 32 bits, whatever they count.
void selectCount(Emitter& out, OpRef op) {
  const Operand result = out.values[op.result()],
                count = result.bank == Bank::B32 ? result : out.values.newRegister(Bank::B32);
  Operand source = out.values[op.operand(0)];
  if (op.is(ll::IntrCttz)) source = out.compute(result.bank, {"brev", rawType(result.bank)}, {source});
  out.write({op.is(ll::IntrCtpop) ? "popc" : "clz", rawType(result.bank)}, {count, source});
  out.convert(result, count, 32);
}

/// ptxas takes it that `abs` is never negative, though that of the least integer is.
void selectAbsolute(Emitter& out, ll::IntrAbsOp op) {
  const Operand result = out.values[op.result()], a = out.values[op.operand(0)];
  const std::string_view size = sizeName(result.bank);
  if (op.isIntMinPoison()) return out.write({"abs.s", size}, {result, a});
  const Operand negated = out.values.newRegister(result.bank);
  subtract(out, negated, Operand::literal(0), a);
  out.write({"max.s", size}, {result, a, negated});
}

} // namespace

std::optional<NarrowSource> narrowSourceOf(Emitter& out, Value value) {
  const OpRef extension = out.body.definition(value);
  if (!(extension.is(ll::SExt) || extension.is(ll::ZExt)) || extension.operandType(0) != types::i32)
    return std::nullopt;
  if (extension.resultType() != types::i64) return std::nullopt;
  return NarrowSource{out.values[extension.operand(0)], extension.is(ll::SExt)};
}

void selectInteger(Emitter& out, OpRef op) {
  const Operand result = out.values[op.result()], a = out.values[op.operand(0)];
  const std::string_view size = sizeName(result.bank);
  switch (op.opcode()) {
  case ll::And:
  case ll::Or:
  case ll::Xor: return selectLogic(out, op);
  case ll::ICmp: return selectCompare(out, op);
  case ll::Shl:
    if (selectWideProduct(out, op)) return;
    [[fallthrough]];
  case ll::LShr:
  case ll::AShr: return selectShift(out, op);
  case ll::IntrCtpop:
  case ll::IntrCtlz:
  case ll::IntrCttz: return selectCount(out, op);
  case ll::IntrAbs: return selectAbsolute(out, ll::IntrAbsOp(op));
  case ll::IntrBitreverse: return out.write({"brev.b", size}, {result, a});
  case ll::IntrBswap: return out.write({"prmt.b32"}, {result, a, Operand::literal(0), Operand::literal(0x0123)});
  case ll::IntrFshl:
  case ll::IntrFshr: return selectFunnelShift(out, op);
  case ll::Sub: return subtract(out, result, a, out.values[op.operand(1)]);
  case ll::Add:
    if (selectMultiplyAdd(out, op)) return;
    break;
  case ll::Mul:
    if (selectWideProduct(out, op)) return;
    break;
  default: break;
  }
  out.write({plainMnemonic(op.opcode()), size}, {result, a, out.values[op.operand(1)]});
}

} // namespace skerry::ptx
