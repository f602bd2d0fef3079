// The rules of LLVM IR that MLIR's verifier does not check.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/type_rules.h"
#include "dialects/llvm/vector_intrinsics.hooks.h"
#include "dialects/llvm/vector_intrinsics.ops.h"
#include "dialects/llvm/verify.h"
#include "ir/walk.h"

namespace skerry::ll {
namespace {

constexpr uint64_t greatestAlignment = uint64_t(1) << 32;

unsigned laneBits(Type type) { return scalarType(type).is(PpcFp128) ? 128 : bitWidth(scalarType(type)); }

/// A cast of a type to itself, which Triton emits, stands for its operand.
void verifyWidths(OpRef op, Type narrow, Type wide) {
  verifySameShape(op);
  if (narrow != wide && laneBits(narrow) >= laneBits(wide)) fail(op, "needs {} to be narrower than {}", narrow, wide);
}

void verifyBitcastSize(OpRef op) {
  const Type from = op.operandType(0), to = op.resultType();
  if (from == to) return;
  if (isPointerLike(from)) return verifySameShape(op);
  const auto isNumeric = [](Type type) { return isIntegerLike(type) || isFloatLike(type); };
  const auto bits = [](Type type) { return uint64_t(laneCount(type)) * laneBits(type); };
  if (from.is(X86Amx) || to.is(X86Amx)) return;
  if (!isNumeric(from) || !isNumeric(to) || bits(from) != bits(to) || isScalable(from) != isScalable(to))
    fail(op, "needs types of one size, not {} and {}", from, to);
}

/// Each vector among the operands must have the lanes of `model`; a scalar stands for all lanes.
void verifyLanesMatch(OpRef op, Type model) {
  for (const Value operand : op.operands())
    if (const Type type = op.body().type(operand); isVector(type) && !haveSameShape(type, model))
      fail(op, "needs as many lanes in {} as in {}", type, model);
}

void verifyGepTypes(OpRef op) {
  const Type result = op.resultType();
  if (scalarType(result) != scalarType(op.operandType(0))) fail(op, "cannot change the address space");
  verifyLanesMatch(op, result);
  if (isVector(result) && llvm::none_of(op.operands(), [&](Value value) { return isVector(op.body().type(value)); }))
    fail(op, "has only scalar operands, so it cannot give {}", result);
}

void verifyMask(OpRef op) {
  const int64_t lanes = 2 * int64_t(laneCount(op.operandType(0)));
  for (const int32_t lane : ShuffleVectorOp(op).mask().bytesAs<int32_t>())
    if (lane < -1 || lane >= lanes) fail(op, "picks lane {}, but its operands have {}", lane, lanes);
}

void verifyCasesDiffer(OpRef op) {
  const Attr values = SwitchOp(op).caseValues();
  DenseSet<APInt> seen;
  for (size_t i = 0; i + 1 < op.successors().size(); ++i)
    if (!seen.insert(elementBits(values, i)).second) fail(op, "repeats an earlier value in case {}", i);
}

void verifyAlignment(OpRef op) {
  const uint64_t alignment = op.number(Common::Alignment);
  if ((alignment & (alignment - 1)) != 0 || alignment > greatestAlignment)
    fail(op, "has the alignment {}, which is no power of two up to 2^32", static_cast<int64_t>(alignment));
}

void verifyFrexp(OpRef op) {
  const ArrayRef<Type> parts = structFields(op.resultType());
  if (parts.size() != 2 || parts[0] != op.operandType(0) || !isIntegerLike(parts[1]) ||
      !haveSameShape(parts[0], parts[1]))
    fail(op, "needs a struct of {} and an integer exponent as its result", op.operandType(0));
}

void verifyPart(OpRef op, Type whole, Type part, uint64_t position) {
  const uint64_t lanes = laneCount(part);
  const bool mayLieBeyond = isScalable(whole) && !isScalable(part);
  if (elementType(part) != elementType(whole) || position % lanes != 0 ||
      (!mayLieBeyond && llvm::SaturatingAdd(position, lanes) > laneCount(whole)))
    fail(op, "cannot have {} at lane {} of {}", part, position, whole);
}

void verifyHalves(OpRef op) {
  const ArrayRef<Type> halves = structFields(op.resultType());
  if (halves.size() != 2 || halves[0] != halves[1] || !isVector(halves[0]) ||
      twiceAsLong(op.context(), halves[0]) != op.operandType(0))
    fail(op, "needs a struct of two halves of {} as its result", op.operandType(0));
}

void verifyMatrix(OpRef op, Type type, int64_t rows, int64_t columns) {
  if (rows <= 0 || rows * columns != laneCount(type))
    fail(op, "cannot hold {} x {} elements in {}", rows, columns, type);
}

void verifyMatrixProduct(IntrMatrixMultiplyOp op) {
  verifyMatrix(op, op.operandType(0), op.lhsRows(), op.lhsColumns());
  verifyMatrix(op, op.operandType(1), op.lhsColumns(), op.rhsColumns());
  verifyMatrix(op, op.resultType(), op.lhsRows(), op.rhsColumns());
}

void verifyVectorIntrinsic(OpRef op) {
  const auto holdsMatrix = [&](Type type) {
    verifyMatrix(op, type, signedValue(op.attr("rows")), signedValue(op.attr("columns")));
  };
  switch (op.opcode()) {
  case IntrVectorInsert: return verifyPart(op, op.resultType(), op.operandType(1), IntrVectorInsertOp(op).pos());
  case IntrVectorExtract: return verifyPart(op, op.operandType(0), op.resultType(), IntrVectorExtractOp(op).pos());
  case IntrVectorDeinterleave2: return verifyHalves(op);
  case IntrVectorInterleave2: return;
  case IntrGetActiveLaneMask:
    if (op.operandType(0) != op.operandType(1)) fail(op, "needs two operands of one type");
    return;
  case IntrMatrixMultiply: return verifyMatrixProduct(IntrMatrixMultiplyOp(op));
  case IntrMatrixTranspose: verifyLanesMatch(op, op.resultType()); [[fallthrough]];
  case IntrMatrixColumnMajorLoad: return holdsMatrix(op.resultType());
  case IntrMatrixColumnMajorStore: return holdsMatrix(op.operandType(0));
  default: break;
  }
  // The others work lane by lane, under a mask.
  Type model = op.resultType();
  for (const Value operand : op.operands()) model = isVector(model) ? model : op.body().type(operand);
  verifyLanesMatch(op, model);
}

/// Whether its row is in vector_intrinsics.ops.
bool isVectorIntrinsic(Opcode opcode) { return unsigned(opcode) >> 8 == unsigned(IntrVscale) >> 8; }

/// A NUL ends a name in every binary format, so two that differ after it would become one.
void verifyNames(OpRef symbol) {
  for (const Attr name : {symbolName(symbol), symbol.attr("section")})
    if (name.is(kind::String) && llvm::is_contained(name.bytes(), '\0'))
      fail(symbol, "has a NUL in the name {}, which no target allows", name);
}

class Checker {
public:
  void check(OpRef op) {
    if (dialectOf(op.opcode()) != Dialect::llvm) return;
    if (const Type type = op.resultType()) verifyTranslatable(op, type);
    if (op.has(Symbol)) verifyNames(op);
    if (op.def().field(Common::Alignment) >= 0) verifyAlignment(op);
    isVectorIntrinsic(op.opcode()) ? verifyVectorIntrinsic(op) : checkKind(op);
  }

private:
  void checkKind(OpRef op) {
    switch (op.opcode()) {
    case Trunc:
    case IntrConstrainedFptrunc:
    case FPTrunc: return verifyWidths(op, op.resultType(), op.operandType(0));
    case IntrConstrainedFpext:
    case FPExt: return verifyWidths(op, op.operandType(0), op.resultType());
    case IntrConstrainedSitofp:
    case IntrConstrainedUitofp:
    case UIToFP:
    case SIToFP:
    case FPToSI:
    case FPToUI:
    case PtrToInt:
    case IntToPtr:
    case AddrSpaceCast:
    case IntrLround:
    case IntrLlround:
    case IntrLrint:
    case IntrLlrint: return verifySameShape(op);
    case Bitcast: return verifyBitcastSize(op);
    case Select:
    case IntrLdexp:
    case IntrPtrmask: return verifyLanesMatch(op, op.resultType());
    case IntrFrexp: return verifyFrexp(op);
    case IntrBswap:
      if (laneBits(op.resultType()) % 16 != 0) fail(op, "needs an even number of bytes, not {}", op.resultType());
      return;
    case ShuffleVector: return verifyMask(op);
    case Switch: return verifyCasesDiffer(op);
    case Gep: verifyGepTypes(op); return verifySized(op, GepOp(op).elemType());
    case Alloca: return verifySized(op, AllocaOp(op).elemType());
    case Load: return verifySized(op, op.resultType());
    case Store: return verifySized(op, op.operandType(0));
    case Constant: return verifyValue(op, ConstantOp(op).value(), op.resultType());
    case Invoke: return verifyCalleeSymbols(op, symbols);
    case Func: return verifyFunction(FuncOp(op));
    case Global: return verifyVariable(GlobalOp(op));
    default: return;
    }
  }

  void verifyTranslatable(OpRef op, Type type) {
    if (!facts.isTranslatable(type)) fail(op, "uses {}, which LLVM IR does not have", type);
  }

  void verifySized(OpRef op, Type type) {
    verifyTranslatable(op, type);
    if (!facts.isSized(type)) fail(op, "needs a type that has a size, not {}", type);
  }

  void verifyFunction(FuncOp function) {
    verifyTranslatable(function, function.functionType());
    for (unsigned i = 0; function.argAttrs() && i < function.argAttrs().children().size(); ++i) {
      if (const Attr pointee = argumentAttr(function, i, "llvm.byval")) verifySized(function, pointee.asType());
      if (const Attr alignment = argumentAttr(function, i, "llvm.align");
          alignment && !llvm::isPowerOf2_64(alignment.value()))
        fail(function, "gives argument {} the alignment {}, which is no power of two", i, signedValue(alignment));
    }
    const RegionRef region = function.region();
    for (const Block block : region.blocks())
      for (const Value argument : region.body->arguments(block))
        verifyTranslatable(function, region.body->type(argument));
  }

  void verifyVariable(GlobalOp global) {
    verifyTranslatable(global, global.globalType());
    if (global.value() || !global.region().empty()) verifySized(global, global.globalType());
    if (global.value()) verifyValue(global, global.value(), global.globalType());
  }

  /// MLIR checks neither a global's value, nor the fields of structs in arrays.
  void verifyValue(OpRef op, Attr value, Type type) {
    if (value.is(kind::Integer) && isInteger(type)) return;
    if (value.is(ZeroValue) || value.is(UndefValue) || value.is(PoisonValue)) return;
    if (value.is(kind::SymbolRef) && isPointer(type)) {
      if (!symbols.lookup(op, value)) fail(op, "names {}, which is not defined", value);
    } else if (value.is(kind::Array) && isAggregate(type) && value.children().size() == memberCount(type)) {
      if (!checkedAggregates.insert({value, type}).second) return;
      for (const auto [index, member] : llvm::enumerate(value.children()))
        verifyValue(op, member, memberType(type, index));
    } else {
      verifyConstantValue(op, value, type);
      if (value.is(kind::Float) && !isFloat(type) && !isInteger(type) && !type.is(PpcFp128))
        fail(op, "has one float as its value, but the type {}", type);
    }
  }

  DeepTypeFacts facts;
  SymbolTables symbols;
  DenseSet<std::pair<Attr, Attr>> checkedAggregates;
};

} // namespace

void verifyLowerable(OpRef module) {
  Checker checker;
  walk(module, [&](OpRef op) { checker.check(op); });
}

void verifyInstructionsLowerable(OpRef module) {
  Checker checker;
  walk(module, [&](OpRef op) {
    if (!op.name().starts_with("llvm.intr.")) checker.check(op);
  });
}

} // namespace skerry::ll
