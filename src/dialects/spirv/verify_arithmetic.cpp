// Checks of arithmetic, conversions, matrices and composites.
#include "dialects/spirv/arithmetic.hooks.h"
#include "dialects/spirv/arithmetic.ops.h"
#include "dialects/spirv/availability.h"
#include "dialects/spirv/composites.h"
#include "dialects/spirv/grammar_khronos.ops.h"
#include "dialects/spirv/libraries.hooks.h"
#include "dialects/spirv/libraries.ops.h"
#include "dialects/spirv/structure.ops.h"
#include "dialects/spirv/type_rules.h"
#include "dialects/spirv/verify.h"

namespace skerry::spirv {
namespace {

void requireAlike(OpRef op, Type a, Type b) {
  if (!equalButForSign(a, b)) fail(op, "has the types {} and {}, which may differ only in signedness", a, b);
}

bool isAnyVector(Type type) { return isVector(type) || type.is(TypeVectorIdEXT); }

/// The bits or the components of a scalar or a vector, of `each` to a component; none if it is yet to be specialised.
std::optional<uint64_t> sizeOf(Type type, uint64_t each = 1) {
  if (!isAnyVector(type)) return each;
  const std::optional<uint64_t> count = memberCount(type);
  return count ? std::optional(*count * each) : std::nullopt;
}

bool mayBeEqual(std::optional<uint64_t> a, std::optional<uint64_t> b) { return !a || !b || a == b; }

void requireSameShape(OpRef op, Type a, Type b) {
  if (isAnyVector(a) && isAnyVector(b) && mayBeEqual(sizeOf(a), sizeOf(b))) return;
  // A conversion may change a cooperative matrix's use.
  const bool areMatrices = a.is(TypeCooperativeMatrix) && b.is(TypeCooperativeMatrix);
  if (areMatrices ? shape(a) != shape(b) : !haveSameShape(a, b))
    fail(op, "has the types {} and {}, which must have as many components", a, b);
}

/// The members of a result that is a pair.
std::pair<Type, Type> resultPair(OpRef op) {
  const ArrayRef<Type> members = structMembers(op.resultType());
  if (members.size() != 2) fail(op, "needs a struct of two members as its result, not {}", op.resultType());
  return {members[0], members[1]};
}

struct Dimensions {
  uint32_t rows, columns;
  bool operator==(const Dimensions&) const = default;
};

Dimensions dimensionsOf(Type type, bool vectorIsRow) {
  if (type.is(TypeMatrix)) return {rowCount(type), arrayLength(type)};
  return vectorIsRow ? Dimensions{1, laneCount(type)} : Dimensions{laneCount(type), 1};
}

/// Parts of cooperative matrices' shapes. A specialisation constant may turn out to be anything.
bool mayBeEqual(Attr a, Attr b) { return a == b || a.is(kind::SymbolRef) || b.is(kind::SymbolRef); }

void verifyGenericCast(OpRef op, Type generic, Type specific) {
  if (storageClassOf(generic) != StorageClass::Generic)
    fail(op, "needs {} to be in the storage class Generic", generic);
  if (!llvm::is_contained({StorageClass::Workgroup, StorageClass::CrossWorkgroup, StorageClass::Function},
                          storageClassOf(specific)))
    fail(op, "needs {} to be in the storage class Workgroup, CrossWorkgroup or Function", specific);
  if (pointeeOf(generic) != pointeeOf(specific)) fail(op, "cannot change the type that is pointed to");
}

} // namespace

void verifySameInts(OpRef op) {
  for (const Value operand : op.operands()) requireAlike(op, op.body().type(operand), op.resultType());
}

void verifyUsualLength(OpRef op) {
  Type type;
  const auto note = [&](Type each) {
    if (isVector(each) && !llvm::is_contained({2U, 3U, 4U, 8U, 16U}, laneCount(each))) type = each;
  };
  for (const Value operand : op.operands()) note(op.body().type(operand));
  if (op.resultCount() == 1) note(op.resultType());
  if (!type) return;
  if (const auto module = enclosingModule(op).as<SpirvModuleOp>(); module && module.vceTriple())
    if (const Features declared(module.vceTriple());
        declared.has(Capability::LongVectorEXT) || declared.has(Capability::VectorAnyINTEL))
      return;
  fail(op, "takes {} only in a module that requires LongVectorEXT or VectorAnyINTEL", type);
}

void verifyAlikeOperands(OpRef op) { requireAlike(op, op.operandType(0), op.operandType(1)); }

void verifySameShape(OpRef op) {
  for (const Value operand : op.operands()) requireSameShape(op, op.body().type(operand), op.resultType());
}

void verifyShift(OpRef op) {
  requireAlike(op, op.operandType(0), op.resultType());
  requireSameShape(op, op.operandType(1), op.resultType());
}

void verifyExtended(OpRef op) {
  const auto [low, high] = resultPair(op);
  requireType(op, "its result's second member", high, low);
}

void verifySplitFloat(OpRef op) {
  const auto [first, second] = resultPair(op);
  requireType(op, "its result's first member", first, op.operandType(0));
  if (op.is(GLModfStruct)) return requireType(op, "its result's second member", second, first);
  // SPV_AMD_gpu_shader_int16 allows the narrow ones.
  if (!isIntLike(second) || !llvm::is_contained({16U, 32U}, bitWidth(componentType(second))))
    fail(op, "needs integers of 32 or 16 bits as its exponent, not {}", second);
  requireSameShape(op, first, second);
}

void verifySelect(OpRef op) {
  if (isAnyVector(op.operandType(0))) requireSameShape(op, op.operandType(0), op.resultType());
}

void verifyDot(OpRef op) { requireType(op, "its result", op.resultType(), elementType(op.operandType(0))); }

void verifyProduct(OpRef op) {
  const Type left = op.operandType(0), right = op.operandType(1), result = op.resultType();
  for (const Type operand : {left, right})
    requireType(op, "each operand's component", componentType(operand), componentType(result));
  const bool givesRow = op.is(VectorTimesMatrix);
  const Dimensions first = dimensionsOf(left, givesRow), second = dimensionsOf(right, op.is(OuterProduct));
  if (first.columns != second.rows) fail(op, "cannot multiply {} by {}", left, right);
  if (dimensionsOf(result, givesRow) != Dimensions{first.rows, second.columns})
    fail(op, "gives {} rows and {} columns, which {} does not have", first.rows, second.columns, result);
}

void verifyTranspose(OpRef op) {
  const Type matrix = op.operandType(0);
  const Type column = vectorType(op.context(), {arrayLength(matrix)}, componentType(matrix));
  requireType(op, "its result", op.resultType(), matrixType(op.context(), rowCount(matrix), column));
}

void verifyIntegerDot(OpRef op) {
  verifyAlikeOperands(op);
  const Type factor = op.operandType(0);
  const bool isPacked = SDotOp(op).hasFormat();
  if (isPacked == isAnyVector(factor)) fail(op, "needs a packed format if, and only if, its factors are scalars");
  if (isPacked && bitWidth(factor) != 32) fail(op, "needs packed factors of 32 bits, not {}", factor);
  if (const unsigned width = isPacked ? 8 : bitWidth(elementType(factor)); bitWidth(op.resultType()) < width)
    fail(op, "needs a result of at least {} bits", width);
}

void verifyMulAdd(OpRef op) {
  using enum CooperativeMatrixUse;
  const Type matrices[] = {op.operandType(0), op.operandType(1), op.operandType(2), op.resultType()};
  constexpr CooperativeMatrixUse uses[] = {MatrixA, MatrixB, MatrixAcc, MatrixAcc};
  const CooperativeShape a = cooperativeShape(matrices[0]), b = cooperativeShape(matrices[1]);
  for (const auto [matrix, use] : llvm::zip(matrices, uses)) {
    const CooperativeShape own = cooperativeShape(matrix);
    if (own.use.is(kind::Integer) && own.use.value() != static_cast<uint64_t>(use))
      fail(op, "needs {} to have the use {}", matrix, use);
    if (!mayBeEqual(own.scope, a.scope)) fail(op, "needs all its matrices to have one scope");
    if (use == MatrixAcc && !(mayBeEqual(own.rows, a.rows) && mayBeEqual(own.columns, b.columns)))
      fail(op, "needs {} to have the rows of A and the columns of B", matrix);
    if (op.number(KHRCooperativeMatrixMulAddOp::Field::matrixOperands) != 0 && !isInteger(elementType(matrix)))
      fail(op, "has matrix operands, which are only for integers");
  }
  if (!mayBeEqual(a.columns, b.rows)) fail(op, "needs A to have as many columns as B has rows");
}

void verifyResize(OpRef op) {
  verifySameShape(op);
  if (equalButForSign(componentType(op.operandType(0)), componentType(op.resultType())))
    fail(op, "must change the width of {}", op.operandType(0));
}

void verifyBitcast(OpRef op) {
  const Type from = op.operandType(0), to = op.resultType();
  const auto isAddress = [](Type type) { return isPointer(type) || isIntLike(type); };
  const auto bitsIn = [](Type type) { return sizeOf(type, bitWidth(componentType(type))); };
  if (isPointer(from) || isPointer(to)) {
    if (!isAddress(from) || !isAddress(to)) fail(op, "can turn a pointer only into a pointer or integers, and back");
    return;
  }
  if (from == to && !op.attr(sameTypeAttr)) fail(op, "must change the type {}", from);
  if (!isScalarOrVector(from) || !isScalarOrVector(to)) verifySameShape(op);
  if (!mayBeEqual(bitsIn(from), bitsIn(to)))
    fail(op, "cannot turn {} bits into {}", bitsIn(from).value_or(0), bitsIn(to).value_or(0));
}

void verifyPhysicalPointer(OpRef op) {
  const auto module = enclosingModule(op).as<SpirvModuleOp>();
  if (!module) return;
  const Type pointer = op.is(ConvertPtrToU) ? op.operandType(0) : op.resultType();
  const AddressingModel model = module.addressingModel();
  if (model == AddressingModel::Logical || (model == AddressingModel::PhysicalStorageBuffer64 &&
                                            storageClassOf(pointer) != StorageClass::PhysicalStorageBuffer))
    fail(op, "needs a physical pointer, which {} is not in the addressing model {}", pointer, model);
}

void verifyToGeneric(OpRef op) { verifyGenericCast(op, op.resultType(), op.operandType(0)); }
void verifyFromGeneric(OpRef op) { verifyGenericCast(op, op.operandType(0), op.resultType()); }

void verifyConstruct(OpRef op) {
  const Type result = op.resultType();
  if (result.is(TypeRuntimeArray)) fail(op, "cannot make a runtime array");
  if (result.is(TypeTensor)) return;
  const bool joinsVectors = isVector(result) || (isCooperative(result) && memberCount(result));
  uint64_t count = 0;
  for (const Value operand : op.operands())
    count += joinsVectors ? memberCount(op.body().type(operand)).value_or(1) : 1;
  if (const uint64_t needed = memberCount(result).value_or(result.is(TypeCooperativeMatrix) ? 1 : count);
      count != needed)
    fail(op, "needs {} members, but has {}", needed, count);
  for (size_t i = 0; i < op.operands().size(); ++i) {
    const Type type = op.operandType(i);
    requireType(op, "each member", joinsVectors ? componentType(type) : type, memberType(result, i));
  }
}

void verifyExtract(OpRef op) {
  requireType(op, "its result", op.resultType(),
              typeAt(op.operandType(0), CompositeExtractOp(op).indices(), op.location()));
}

void verifyInsert(OpRef op) {
  requireType(op, "its object", op.operandType(0),
              typeAt(op.resultType(), CompositeInsertOp(op).indices(), op.location()));
}

void verifyShuffle(OpRef op) {
  const ArrayRef<Attr> components = VectorShuffleOp(op).components().children();
  if (!mayBeEqual(components.size(), sizeOf(op.resultType())))
    fail(op, "picks {} components for {}", components.size(), op.resultType());
  for (const unsigned i : {0, 1})
    requireType(op, "each operand's component", elementType(op.operandType(i)), elementType(op.resultType()));
  const uint64_t count = sizeOf(op.operandType(0)).value_or(INT32_MAX) + sizeOf(op.operandType(1)).value_or(INT32_MAX);
  for (const Attr component : components)
    if (component.value() >= count && component.value() != UINT32_MAX)
      fail(op, "picks component {}, but there are only {}", signedValue(component), count);
}

} // namespace skerry::spirv
