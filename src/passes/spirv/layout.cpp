// Also decorate-spirv-composite-type-layout, which gives such types to variables.
#include "passes/spirv/layout.h"

#include "passes/mlir/op_facts.h"
#include "passes/spirv/edit.h"
#include "passes/spirv/passes.h"

namespace skerry::spirv {
namespace {

struct Layout {
  Type type;
  uint64_t size, alignment;

  uint64_t stride() const { return llvm::alignTo(size, alignment); }
};

class LayoutMaker {
public:
  explicit LayoutMaker(OpRef blamed) : blamed(blamed), context(blamed.context()) {}

  Layout of(Type type) {
    if (const auto found = known.find(type); found != known.end()) return found->second;
    const Layout layout = compute(type);
    if (layout.stride() > UINT32_MAX) fail(blamed, "cannot lay out {}: its offsets would not fit in 32 bits", type);
    return known[type] = layout;
  }

private:
  Layout compute(Type type) {
    if (isInteger(type) || isFloat(type)) {
      const uint64_t size = llvm::divideCeil(bitWidth(type), 8);
      return {type, size, std::max<uint64_t>(size, 1)};
    }
    if (type.is(TypePointer) && storageClassOf(type) == StorageClass::PhysicalStorageBuffer) return {type, 8, 8};
    if (type.is(TypeStruct) && !type.isNamed()) return ofStruct(type);
    const bool isFixedArray = type.is(TypeArray) && !arrayLengthSymbol(type);
    if (!isVector(type) && !type.is(TypeMatrix) && !isFixedArray && !type.is(TypeRuntimeArray))
      fail(blamed, "cannot lay out {}", type);
    const Layout element = of(elementType(type));
    const auto stride = static_cast<uint32_t>(element.stride());
    if (isVector(type))
      return {type, element.size * laneCount(type), element.size * llvm::PowerOf2Ceil(laneCount(type))};
    if (!isFixedArray && !type.is(TypeMatrix))
      return {runtimeArrayType(context, element.type, stride, decorationsOf(type)), 0, element.alignment};
    const uint32_t length = arrayLength(type);
    return {isFixedArray ? arrayType(context, length, element.type, stride, decorationsOf(type)) : type,
            element.stride() * length, element.alignment};
  }

  Layout ofStruct(Type type) {
    const StructParts parts = structParts(type);
    SmallVector<Type, 8> members;
    SmallVector<uint32_t, 8> offsets;
    SmallVector<Attr, 8> decorations(parts.memberDecorations);
    decorations.resize(parts.members.size());
    uint64_t size = 0, alignment = 1;
    for (const auto [original, list] : llvm::zip(parts.members, decorations)) {
      const Layout member = of(original);
      size = llvm::alignTo(size, member.alignment);
      members.push_back(member.type);
      offsets.push_back(static_cast<uint32_t>(size));
      list = withMatrixLayout(list, original);
      size += member.size;
      alignment = std::max(alignment, member.alignment);
    }
    return {structType(context, {members, offsets, decorations, parts.memberNames, parts.decorations}),
            llvm::alignTo(size, alignment), alignment};
  }

  /// A matrix's layout is stated on the member that holds it.
  Attr withMatrixLayout(Attr list, Type member) {
    while (member.is(TypeArray) || member.is(TypeRuntimeArray)) member = elementType(member);
    if (!member.is(TypeMatrix)) return list;
    if (decorationIn(list, Decoration::RowMajor)) fail(blamed, "cannot lay out a matrix by rows");
    SmallVector<Attr, 4> decorations(decorationsIn(list));
    llvm::erase_if(decorations, [](Attr each) {
      return llvm::is_contained({Decoration::ColMajor, Decoration::MatrixStride}, Decoration(each.value()));
    });
    const Attr stride = integerAttr(context, types::i32, static_cast<int64_t>(of(elementType(member)).stride()));
    decorations.push_back(appliedDecoration(context, Decoration::ColMajor));
    decorations.push_back(appliedDecoration(context, Decoration::MatrixStride, {stride}));
    return decorationList(context, decorations);
  }

  OpRef blamed;
  Context& context;
  DenseMap<Type, Layout> known;
};

/// Follows pointers whose types have changed to all that is derived from them.
class PointerRetyper {
public:
  PointerRetyper(OpRef function, Body& body) : function(function), body(body), isRetyped(body.nodeCount()) {}

  void run() {
    // A block may come before one that dominates it.
    for (size_t before = SIZE_MAX; std::exchange(before, count) != count;)
      mlir::forEachOpInScope(function, [&](OpRef op) { retype(op); });
    if (count == 0) return;
    const auto usesRetyped = [&](OpRef op) {
      return !isAccessChain(op) && llvm::any_of(op.operands(), [&](Value each) { return isRetyped.lookup(each); });
    };
    replaceEverywhere(function, usesRetyped, [&](Builder& builder, OpRef op) { return convertAccess(builder, op); });
  }

private:
  void retype(OpRef op) {
    Type type;
    if (op.is(AddressOf)) type = withLayout(op, op.resultType());
    if (isAccessChain(op) && isRetyped[op.operand(0)])
      type = typeOfChain(body, op.operandType(0), op.operands().drop_front());
    if (!type || type == op.resultType() || pointeeOf(type) == pointeeOf(op.resultType())) return;
    op.node().type = type;
    isRetyped[op.result()] = true;
    ++count;
  }

  /// A value keeps its type, so a whole struct or array is converted on its way.
  bool convertAccess(Builder& builder, OpRef op) const {
    if (op.is(ArrayLength)) return false;
    if ((!op.is(Load) && !op.is(Store)) || (op.is(Store) && isRetyped.lookup(op.operand(1))))
      fail(op, "uses a pointer whose type gets a layout, which only access chains, loads and stores can follow");
    const Type stored = pointeeOf(op.operandType(0));
    if (op.is(Store)) {
      op.operands()[1] = builder.emit(CopyLogical, stored, {op.operand(1)});
      return false;
    }
    const Value loaded = builder.add(Load, stored, op.operands(), op.attrs()).result();
    return replaceWith(op, builder.emit(CopyLogical, op.resultType(), {loaded}));
  }

  OpRef function;
  Body& body;
  IdMap<Value, bool> isRetyped;
  size_t count = 0;
};

} // namespace

Type withLayout(OpRef blamed, Type pointer) {
  using enum StorageClass;
  if (!pointer.is(TypePointer) || !pointeeOf(pointer).is(TypeStruct)) return pointer;
  const StorageClass storage = storageClassOf(pointer);
  const StructParts parts = structParts(pointeeOf(pointer));
  if (!llvm::is_contained({Uniform, StorageBuffer, PushConstant, PhysicalStorageBuffer}, storage) ||
      parts.members.empty() || !parts.offsets.empty())
    return pointer;
  return pointerType(blamed.context(), LayoutMaker(blamed).of(pointeeOf(pointer)).type, storage, strideOf(pointer),
                     decorationsOf(pointer));
}

void decorateLayouts(OpRef root) {
  walk(root, [](OpRef op) {
    if (const auto variable = op.as<GlobalVariableOp>()) variable.setType(withLayout(op, variable.type()));
  });
  walk(root, [](OpRef op) {
    if (op.has(FunctionLike) && !op.region().empty()) PointerRetyper(op, *op.region().body).run();
  });
}

} // namespace skerry::spirv
