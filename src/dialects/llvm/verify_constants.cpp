// MLIR's checks of the LLVM dialect's constants and addresses.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/type_rules.h"
#include "dialects/llvm/verify.h"
#include "ir/walk.h"

namespace skerry::ll {
namespace {

bool isElements(Attr attr) { return attr.kind() >= kind::DenseElements && attr.kind() <= kind::SparseElements; }

/// What nested arrays and vectors hold in the end.
struct Leaves {
  Type type;
  uint64_t count = 1;
  bool isScalable = false;
};

Leaves leavesOf(Type type) {
  Leaves leaves{type};
  for (; leaves.type.is(Array) || isShaped(leaves.type); leaves.type = elementType(leaves.type)) {
    const uint64_t length = leaves.type.is(Array) ? arrayLength(leaves.type) : elementCount(leaves.type);
    leaves.count = llvm::SaturatingMultiply(leaves.count, length);
    leaves.isScalable |= isScalable(leaves.type);
  }
  return leaves;
}

/// A float that LLVM lacks, such as an f8, is held in an integer of its width.
void verifyFloatFits(OpRef op, Type given, Type type) {
  if (isFloat(type) ? type != given : isInteger(type) && bitWidth(type) != bitWidth(given))
    fail(op, "cannot hold a value of {} in {}", given, type);
}

void verifyElements(OpRef op, Attr value, Type type) {
  const Leaves given = leavesOf(typeOf(value)), wanted = leavesOf(type);
  if (wanted.isScalable) {
    if (!value.is(kind::DenseElements) || !isSplat(value)) fail(op, "needs a splat for the scalable {}", type);
    return;
  }
  if (!type.is(Array) && !isVector(type)) fail(op, "has elements as its value, but {} is no array or vector", type);
  if (given.count != wanted.count) fail(op, "has {} elements, but {} holds {}", given.count, type, wanted.count);
  if (isFloat(given.type)) verifyFloatFits(op, given.type, wanted.type);
  if (isInteger(given.type) && !isInteger(wanted.type)) fail(op, "has integers as the elements of {}", type);
}

void verifyMemberCount(OpRef op, Attr value, Type type) {
  if (!value.is(kind::Array) || value.children().size() != memberCount(type))
    fail(op, "needs an array of {} values for {}, not {}", memberCount(type), type, value);
}

void verifyStruct(OpRef op, Attr value, Type type) {
  verifyMemberCount(op, value, type);
  for (const auto [member, field] : llvm::zip(value.children(), structFields(type))) {
    if (!isInteger(field) && !isFloat(field))
      fail(op, "can make a struct only of integers and floats, not of {}", field);
    if ((!member.is(kind::Integer) && !member.is(kind::Float)) || typeOf(member) != field)
      fail(op, "has {} for a field of the type {}", member, field);
  }
}

/// Gives their number, which can be exponential where the arrays repeat each other.
uint64_t verifyArrayOfStructs(OpRef op, Attr value, Type type) {
  constexpr uint64_t mostStructs = 1 << 24;
  verifyMemberCount(op, value, type);
  const Type element = elementType(type);
  if (!isAggregate(element)) fail(op, "takes an array of values only for an array of structs, not for {}", type);
  llvm::SmallDenseMap<Attr, uint64_t, 4> counts;
  uint64_t total = 0;
  for (const Attr member : value.children()) {
    const auto [count, isNew] = counts.try_emplace(member, 1);
    if (isNew && !member.is(ZeroValue) && !member.is(UndefValue)) {
      if (element.is(Array))
        count->second = verifyArrayOfStructs(op, member, element);
      else
        verifyMemberCount(op, member, element);
    }
    if ((total += count->second) > mostStructs) fail(op, "spells out more than {} structs", mostStructs);
  }
  return total;
}

} // namespace

void verifyConstantValue(OpRef op, Attr value, Type type) {
  if (value.is(kind::String)) {
    if (type != arrayType(op.context(), value.bytes().size(), types::i8))
      fail(op, "needs an array of {} i8 for its string, not {}", value.bytes().size(), type);
  } else if (type.is(Struct)) {
    verifyStruct(op, value, type);
  } else if (type.is(TargetExtension)) {
    fail(op, "cannot make a value of {}; 'llvm.mlir.zero' can", type);
  } else if (value.is(kind::Integer)) {
    if (!isInteger(type)) fail(op, "has an integer as its value, but the type {}", type);
  } else if (value.is(kind::Float)) {
    verifyFloatFits(op, typeOf(value), type);
  } else if (isElements(value)) {
    verifyElements(op, value, type);
  } else if (value.is(kind::Array) && type.is(Array)) {
    verifyArrayOfStructs(op, value, type);
  } else {
    fail(op, "cannot make a value of {} from {}", type, value);
  }
}

void verifyConstant(OpRef op) { verifyConstantValue(op, ConstantOp(op).value(), op.resultType()); }

void verifyZero(OpRef op) {
  if (!hasZeroValue(op.resultType())) fail(op, "cannot make a value of {}, which has no zero", op.resultType());
}

void verifyAddressOfSymbols(OpRef op, SymbolTables& symbols) {
  const Attr name = AddressOfOp(op).globalName();
  const OpRef symbol = symbols.lookup(op, name);
  if (symbol.is(Func) || symbol.is(IFunc)) return;
  if (!symbol.is(Global) && !symbol.is(Alias)) fail(op, "names {}, which is no LLVM global, alias or function", name);
  const unsigned space = symbol.is(Global) ? GlobalOp(symbol).addrSpace()
                                           : addressSpace(symbol.region().body->type(initializerResult(symbol)));
  if (space != addressSpace(op.resultType()))
    fail(op, "has the type {}, but {} is in address space {}", op.resultType(), name, space);
}

void verifyDsoLocalEquivalentSymbols(OpRef op, SymbolTables& symbols) {
  const Attr name = DsoLocalEquivalentOp(op).functionName();
  const OpRef symbol = symbols.lookup(op, name);
  if (!symbol.is(Func) && !symbol.is(Alias)) fail(op, "names {}, which is no LLVM function or alias", name);
  if (symbol.is(Alias) && resolveAlias(symbol, symbols).is(Global)) fail(op, "names {}, an alias of a variable", name);
  if (symbol.is(Func) && FuncOp(symbol).linkage() == Linkage::extern_weak)
    fail(op, "cannot name {}, whose linkage is 'extern_weak'", name);
}

void verifyBlockAddressSymbols(OpRef op, SymbolTables& symbols) {
  const BlockAddressRefAttr address(BlockAddressOp(op).blockAddr());
  const OpRef function = symbols.lookup(op, address.function());
  if (!function.is(Func)) fail(op, "names {}, which is no 'llvm.func'", address.function());
  bool isTagged = false;
  forEachOp(function.region(),
            [&](OpRef each) { isTagged |= each.is(BlockTag) && BlockTagOp(each).tag() == address.tag(); });
  if (!isTagged)
    fail(op, "names the tag {}, which no block of {} has", BlockTagIdAttr(address.tag()).id_(), address.function());
}

} // namespace skerry::ll
