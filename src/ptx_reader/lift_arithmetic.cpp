// The arithmetic, logic and comparisons that the llvm dialect can express.
#include "dialects/llvm/float_bits.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "ptx_reader/lifter.h"

namespace skerry::ptx::reader {
namespace {

constexpr DataType predicate{DataType::Class::Predicate, 1};
constexpr std::string_view carryFlag = "%cc.carry";

struct Equivalent {
  std::string_view base;
  Opcode opcode, signedOpcode = opcode;
};

constexpr Equivalent integerOps[] = {{"add", ll::Add},
                                     {"sub", ll::Sub},
                                     {"and", ll::And},
                                     {"or", ll::Or},
                                     {"xor", ll::Xor},
                                     {"min", ll::IntrUmin, ll::IntrSmin},
                                     {"max", ll::IntrUmax, ll::IntrSmax}};
constexpr Equivalent floatOps[] = {{"add", ll::FAdd},       {"sub", ll::FSub},      {"mul", ll::FMul},
                                   {"div", ll::FDiv},       {"fma", ll::IntrFma},   {"mad", ll::IntrFma},
                                   {"sqrt", ll::IntrSqrt},  {"neg", ll::FNeg},      {"abs", ll::IntrFabs},
                                   {"min", ll::IntrMinnum}, {"max", ll::IntrMaxnum}};

std::optional<Opcode> equivalentOf(ArrayRef<Equivalent> table, const Mnemonic& name) {
  for (const Equivalent& row : table)
    if (row.base == name.base) return name.type().isSigned() ? row.signedOpcode : row.opcode;
  return std::nullopt;
}

/// The masks of llvm.intr.is.fpclass. PTX counts zero as normal.
constexpr std::string_view classNames[] = {"finite", "infinite", "number", "notanumber", "normal", "subnormal"};
constexpr uint32_t classMasks[] = {0x1F8, 0x204, 0x3FC, 0x003, 0x168, 0x090};

} // namespace

Value Lifter::product(ArrayRef<Operand> sources, const Mnemonic& name) {
  const DataType type = name.type();
  const unsigned width = name.has("hi") || name.has("wide") ? 2 * type.bits : type.bits;
  const Value whole = emit(ll::Mul, {resize(source(sources[0], type), width, type.isSigned()),
                                     resize(source(sources[1], type), width, type.isSigned())});
  return name.has("hi") ? resize(emit(ll::LShr, {whole, constant(width, type.bits)}), type.bits) : whole;
}

/// A subtraction adds the complement, so its flag is the opposite of a borrow. The manual does not say so, but nvcc's
/// own code follows `subc.cc` with `addc` and depends on it.
Value Lifter::addWithCarry(Value a, Value b, bool subtracts, const Mnemonic& name) {
  const bool takesCarry = name.base.ends_with('c');
  if (!takesCarry && !name.has("cc")) return emit(subtracts ? ll::Sub : ll::Add, {a, b});
  if (!find(carryFlag)) {
    makeRegister(carryFlag, 1);
    scopes.front().names[carryFlag] = *find(carryFlag);
  }
  const unsigned width = name.type().bits;
  const Value addend = subtracts ? emit(ll::Xor, {b, constant(width, -1)}) : b;
  const Value carry = takesCarry ? resize(readRegister(carryFlag), 2 * width) : constant(2 * width, subtracts);
  const Value sum = emit(ll::Add, {emit(ll::Add, {resize(a, 2 * width), resize(addend, 2 * width)}), carry});
  if (name.has("cc")) writeRegister(carryFlag, emit(ll::LShr, {sum, constant(2 * width, width)}));
  return resize(sum, width);
}

/// None if the instruction stays PTX.
Value Lifter::integerResult(ArrayRef<Operand> sources, const Mnemonic& name) {
  const DataType type = name.type();
  const auto operand = [&](size_t i) { return source(sources[i], type); };
  if (type.lanes != 1 || name.which({"sat", "relu", "pack"}) >= 0) return {};
  if (name.base == "mul") return product(sources, name);
  if (name.base == "mad" || name.base == "madc") {
    const Value multiplied = product(sources, name);
    const DataType sumType{type.kind, static_cast<uint8_t>(bitWidth(builder.body.type(multiplied)))};
    return addWithCarry(multiplied, source(sources[2], sumType), false, name);
  }
  if (llvm::is_contained({"add", "addc", "sub", "subc"}, name.base)) {
    const Value first = operand(0);
    return addWithCarry(first, operand(1), name.base[0] == 's', name);
  }
  if (name.base == "not") return emit(ll::Xor, {operand(0), constant(type.bits, -1)});
  if (name.base == "neg") return emit(ll::Sub, {constant(type.bits, 0), operand(0)});
  if (name.base == "abs") {
    const Value value = operand(0);
    return emit(ll::IntrSmax, {value, emit(ll::Sub, {constant(type.bits, 0), value})});
  }
  if (name.base == "cvt" && !name.sourceType().isFloat())
    return resize(source(sources[0], name.sourceType()), type.bits, name.sourceType().isSigned());
  // PTX clamps the amount of a shift, where LLVM makes poison.
  if ((name.base == "shl" || name.base == "shr") && sources[1].form == Operand::Form::Integer &&
      static_cast<uint64_t>(sources[1].number) < type.bits)
    return emit(name.base == "shl" ? ll::Shl : type.isSigned() ? ll::AShr : ll::LShr, {operand(0), operand(1)});
  const std::optional<Opcode> opcode = equivalentOf(integerOps, name);
  return opcode && sources.size() == 2 ? emit(*opcode, {operand(0), operand(1)}) : Value();
}

Value Lifter::floatSource(Value bits, DataType type, bool flushes) {
  const Type real = floatType(builder.context(), type.format);
  return cast(flushes ? instruction(format("add.ftz.{}", real), integer(type.bits), {bits, constant(type.bits, 0)})
                      : bits,
              real);
}

Value Lifter::floatResult(ArrayRef<Operand> sources, const Mnemonic& name) {
  const DataType type = name.type();
  const bool isPlain = llvm::all_of(name.modifiers, [](std::string_view modifier) { return modifier == "rn"; });
  const std::optional<Opcode> opcode = name.base == "copysign" ? ll::IntrCopysign : equivalentOf(floatOps, name);
  const int test = name.base == "testp" ? name.which(classNames) : -1;
  if (type.lanes != 1 || !ll::isNativeFloat(type.format) || name.types.size() != 1) return {};
  if (test < 0 && (!opcode || !isPlain || sources.size() != opDef(*opcode).operands.size())) return {};
  SmallVector<Value, 3> values;
  for (const Operand& each : sources) values.push_back(floatSource(source(each, type), type, false));
  if (test >= 0) {
    AttrDraft attrs(builder.context(), ll::IntrIsFpclass);
    attrs.setNumber(ll::IntrIsFpclassOp::Field::bit, classMasks[test]);
    return builder.add(ll::IntrIsFpclass, types::i1, values, attrs.finish()).result();
  }
  if (name.base == "copysign") std::swap(values[0], values[1]); // PTX gives the sign first.
  return cast(emit(*opcode, values), integer(type.bits));
}

Value Lifter::compare(Value a, Value b, DataType type, const Mnemonic& name) {
  if (type.isFloat()) {
    using enum ll::FCmpPredicate;
    constexpr ll::FCmpPredicate predicates[] = {oeq, one, olt, ole, ogt, oge, ueq, une, ult, ule, ugt, uge, ord, uno};
    const int which =
        name.which({"eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"});
    const Value left = floatSource(a, type, name.has("ftz"));
    if (which >= 0) return ll::compare(builder, predicates[which], left, floatSource(b, type, name.has("ftz")));
  } else {
    using enum ll::ICmpPredicate;
    constexpr ll::ICmpPredicate predicates[] = {eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge};
    const int which = name.which({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"});
    if (which >= 0)
      return ll::compare(builder, predicates[which >= 2 && which < 6 && !type.isSigned() ? which + 4 : which], a, b);
  }
  fail(builder.location, "malformed PTX: '{}' names no comparison", name.text);
}

/// setp and set. A second predicate gets the upper halves' result, or else the opposite one.
void Lifter::liftComparison(ArrayRef<Operand> operands, const Mnemonic& name) {
  const DataType type = name.sourceType(), resultType = name.type();
  if (resultType.totalBits() > 64 || resultType.totalBits() < type.lanes ||
      (type.lanes != 1 && (type.lanes != 2 || type.bits != 16)))
    fail(builder.location, "malformed PTX: '{}' has types that no comparison takes", name.text);
  const Value a = source(operands[1], type), b = source(operands[2], type);
  const auto half = [&](Value both, unsigned lane) {
    return resize(lane == 0 ? both : emit(ll::LShr, {both, constant(32, 16)}), type.bits);
  };
  SmallVector<Value, 2> truths;
  for (unsigned lane = 0; lane < type.lanes; ++lane) {
    const Value left = half(a, lane);
    truths.push_back(compare(left, half(b, lane), type, name));
  }
  if (type.lanes == 1 && operands[0].values().size() == 2) truths.push_back(emit(ll::Xor, {truths[0], constant(1, 1)}));
  if (const int combine = name.which({"and", "or", "xor"}); combine >= 0 && operands.size() == 4)
    for (Value& truth : truths)
      truth = emit(combine == 0 ? ll::And : combine == 1 ? ll::Or : ll::Xor, {truth, source(operands[3], predicate)});
  if (name.base == "setp") {
    for (const auto [destination, truth] : llvm::zip(operands[0].values(), truths)) assign(destination, truth);
    return;
  }
  const unsigned width = resultType.totalBits(), laneWidth = width / type.lanes;
  const uint64_t yes =
      resultType.isFloat() ? ll::fromDouble(resultType.format, 1) : llvm::maskTrailingOnes<uint64_t>(laneWidth);
  Value packed = constant(width, 0);
  for (unsigned lane = 0; lane < type.lanes; ++lane)
    packed =
        emit(ll::Or,
             {packed, emit(ll::Select, {truths[lane], constant(width, static_cast<int64_t>(yes << (lane * laneWidth))),
                                        constant(width, 0)})});
  assign(operands[0], packed);
}

bool Lifter::liftArithmetic(ArrayRef<Operand> operands, const Mnemonic& name) {
  if (name.types.empty() || operands.size() < 2) return false;
  if (name.base == "setp" || name.base == "set") {
    liftComparison(operands, name);
    return true;
  }
  const DataType type = name.type();
  const ArrayRef<Operand> sources = operands.drop_front();
  Value value;
  if (name.base == "mov") {
    value = source(sources[0], type);
  } else if (name.base == "selp") {
    value = emit(ll::Select, {source(sources[2], predicate), source(sources[0], type), source(sources[1], type)});
  } else if (name.base == "slct") {
    const DataType tested = name.sourceType();
    const Value sign = source(sources[2], tested);
    const Value isPositive =
        compare(sign, constant(tested.bits, 0), tested, Mnemonic(name.has("ftz") ? "setp.ge.ftz" : "setp.ge"));
    value = emit(ll::Select, {isPositive, source(sources[0], type), source(sources[1], type)});
  } else {
    value = type.isFloat() ? floatResult(sources, name) : integerResult(sources, name);
  }
  if (value) assign(operands[0], value, type.isSigned());
  return bool(value);
}

} // namespace skerry::ptx::reader
