// spirv-unify-aliased-resource: where several buffers share a binding and are marked `aliased`, reaches all of them
// through one, for APIs that allow no such aliases.
#include "dialects/spirv/type_rules.h"
#include "ir/symbol_table.h"
#include "passes/mlir/op_facts.h"
#include "passes/spirv/edit.h"
#include "passes/spirv/passes.h"

#include <llvm/ADT/MapVector.h>

namespace skerry::spirv {
namespace {

uint64_t bytesOf(Type type) { return uint64_t(bitWidth(scalarType(type))) / 8 * laneCount(type); }

/// Of a buffer that is one array of numbers, or of vectors of an even length, without gaps; null for any other.
Type elementOf(Type pointer) {
  if (!pointer.is(TypePointer) || !pointeeOf(pointer).is(TypeStruct)) return {};
  const StructParts parts = structParts(pointeeOf(pointer));
  if (parts.members.size() != 1 || !parts.members.front().is(TypeRuntimeArray)) return {};
  const Type array = parts.members.front(), element = elementType(array);
  if (!isScalarOrVector(element) || isCooperative(element) || bytesOf(element) == 0 ||
      (isVector(element) && laneCount(element) % 2 != 0))
    return {};
  return strideOf(array) <= bytesOf(element) && (parts.offsets.empty() || parts.offsets.front() == 0) ? element
                                                                                                      : Type();
}

/// The buffer of the shortest vectors, or else of the narrowest numbers; null if the others are not made of those.
OpRef chooseCanonical(ArrayRef<OpRef> group) {
  const auto typeOf = [](OpRef variable) { return GlobalVariableOp(variable).type(); };
  const auto elementIn = [&](OpRef variable) { return elementOf(typeOf(variable)); };
  if (!llvm::all_of(group, [&](OpRef variable) { return bool(elementIn(variable)); })) return {};
  const OpRef best = *std::ranges::min_element(group, {}, [&](OpRef variable) {
    return std::pair(!isVector(elementIn(variable)), bytesOf(elementIn(variable)));
  });
  const Type unit = elementIn(best);
  const auto fits = [&](OpRef variable) {
    const Type element = elementIn(variable);
    return storageClassOf(typeOf(variable)) == storageClassOf(typeOf(best)) &&
           bytesOf(element) % bytesOf(isVector(element) ? unit : scalarType(unit)) == 0;
  };
  return llvm::all_of(group, fits) ? best : OpRef();
}

/// Rewrites the accesses of one function.
class AccessRewriter {
public:
  AccessRewriter(OpRef function, const DenseMap<Attr, Type>& newTypes)
      : function(function), body(*function.region().body), newTypes(newTypes) {}

  void run() {
    mlir::forEachOpInScope(function, [&](OpRef op) {
      const Type type = op.is(AddressOf) ? newTypes.lookup(leafName(AddressOfOp(op).variable())) : Type();
      if (type && type != op.resultType()) oldTypes.grow(op.result()) = std::exchange(op.node().type, type);
    });
    if (oldTypes.size() == 0) return;
    offerUsers([&](Builder& builder, OpRef op) { return reindex(builder, op); });
    offerUsers([&](Builder& builder, OpRef op) { return convertAccess(builder, op); });
  }

private:
  /// The users of pointers that have changed their type. Those that `rewrite` notes are the next round's.
  void offerUsers(function_ref<bool(Builder&, OpRef)> rewrite) {
    current = std::exchange(oldTypes, {});
    const auto isUser = [&](OpRef op) {
      return llvm::any_of(op.operands(), [&](Value operand) { return bool(current.lookup(operand)); });
    };
    replaceEverywhere(function, isUser, rewrite);
  }

  Value withConstant(Builder& builder, Opcode opcode, Value index, uint64_t number) const {
    return builder.emit(opcode, body.type(index), {index, constantOfLanes(builder, body.type(index), {number})});
  }

  bool reindex(Builder& builder, OpRef chain) {
    if (!isAccessChain(chain) || chain.operands().size() < 3)
      fail(chain, "uses an aliased buffer otherwise than by the address of an element, so it cannot be unified");
    const Type wanted = pointeeOf(chain.resultType()), unit = elementOf(chain.operandType(0));
    const Type element = elementOf(current[chain.operand(0)]);
    SmallVector<Value, 3> indices(ArrayRef<Value>(chain.operands().drop_front()));
    if (bytesOf(wanted) % bytesOf(scalarType(unit)) != 0)
      fail(chain, "reaches {}, which is narrower than the parts of the unified buffer's {}", wanted, unit);
    if (indices.size() == 3) {
      // A component counts as an element of a buffer of components.
      Value lane = indices.pop_back_val();
      const Type type = body.type(indices[1]);
      if (bitWidth(body.type(lane)) != bitWidth(type)) lane = builder.emit(SConvert, type, {lane});
      indices[1] = builder.emit(IAdd, type, {withConstant(builder, IMul, indices[1], laneCount(element)), lane});
    }
    if (isVector(unit) && !isVector(wanted) && bytesOf(wanted) <= bytesOf(unit)) {
      const Type type = body.type(indices[1]);
      const uint64_t perUnit = bytesOf(unit) / bytesOf(wanted), lanes = laneCount(unit) / perUnit;
      const Value divisor = constantOfLanes(builder, type, {perUnit}), index = indices[1];
      indices[1] = builder.emit(SDiv, type, {index, divisor});
      indices.push_back(builder.emit(SMod, type, {index, divisor}));
      if (lanes > 1 && perUnit > 1) indices[2] = withConstant(builder, IMul, indices[2], lanes);
    } else if (bytesOf(wanted) != bytesOf(unit)) {
      indices[1] = withConstant(builder, IMul, indices[1], bytesOf(wanted) / bytesOf(unit));
    }
    const Value address = accessChain(builder, chain.operand(0), indices);
    if (pointeeOf(body.type(address)) != wanted) oldTypes.grow(address) = chain.resultType();
    return replaceWith(chain, address);
  }

  bool convertAccess(Builder& builder, OpRef op) const {
    if ((!op.is(Load) && !op.is(Store)) || !current.lookup(op.operand(0)))
      fail(op, "is no load or store, so it cannot use the unified buffer, whose elements have another type");
    const Type piece = pointeeOf(op.operandType(0));
    if (op.is(Load)) return replaceWith(op, loadInPieces(builder, op, piece));
    if (bytesOf(op.operandType(1)) != bytesOf(piece))
      fail(op, "stores {}, which is wider than the unified buffer's {}", op.operandType(1), piece);
    op.operands()[1] = builder.emit(Bitcast, piece, {op.operand(1)});
    return false;
  }

  Value loadInPieces(Builder& builder, OpRef load, Type piece) const {
    const Type wanted = load.resultType();
    const uint64_t count = bytesOf(wanted) / bytesOf(piece);
    if (count > 4) fail(load, "would need more than four of the unified buffer's {}", piece);
    const OpRef chain = body.definition(load.operand(0));
    SmallVector<Value, 4> operands(ArrayRef<Value>(chain.operands())), pieces;
    for (uint64_t i = 0; i < count; ++i) {
      if (i != 0) operands.back() = withConstant(builder, IAdd, chain.operands().back(), i);
      const Value address = i == 0 ? chain.result() : builder.emit(AccessChain, chain.resultType(), operands);
      const LoadOp part(builder.add(Load, piece, {address}, load.attrs()));
      if (i != 0 && part.hasAlignment())
        part.setAlignment(std::min(part.alignment(), static_cast<int64_t>(bytesOf(piece))));
      pieces.push_back(part.result());
    }
    return count == 1 ? cast(builder, pieces.front(), wanted) : assemble(builder, pieces, wanted);
  }

  Value assemble(Builder& builder, MutableArrayRef<Value> pieces, Type wanted) const {
    Context& context = builder.context();
    const Type piece = body.type(pieces.front()), component = scalarType(wanted);
    const auto lanes = static_cast<int64_t>(bytesOf(piece) / bytesOf(component));
    // A piece is some of the value's components, or else a number that is part of one.
    Type part = lanes > 1 ? vectorType(context, {lanes}, component) : component, whole = wanted;
    if (lanes == 0) {
      part = isVector(piece) ? integerType(context, static_cast<unsigned>(8 * bytesOf(piece))) : piece;
      whole = vectorType(context, {static_cast<int64_t>(pieces.size())}, part);
    }
    for (Value& each : pieces) each = cast(builder, each, part);
    return cast(builder, builder.emit(CompositeConstruct, whole, pieces), wanted);
  }

  Value cast(Builder& builder, Value value, Type type) const {
    return body.type(value) == type ? value : builder.emit(Bitcast, type, {value});
  }

  OpRef function;
  Body& body;
  const DenseMap<Attr, Type>& newTypes;
  IdMap<Value, Type> oldTypes, current;
};

} // namespace

void unifyAliasedResources(OpRef module) {
  llvm::MapVector<std::pair<int64_t, int64_t>, SmallVector<OpRef, 2>> groups;
  forEachOp(module.region(), [&](OpRef op) {
    const auto variable = op.as<GlobalVariableOp>();
    if (variable && variable.hasDescriptorSet() && variable.hasBinding() && op.attr("aliased"))
      groups[{variable.descriptorSet(), variable.binding()}].push_back(op);
  });
  DenseMap<Attr, Type> newTypes;
  DenseMap<Attr, Attr> newNames;
  for (const auto& [binding, group] : groups) {
    const OpRef canonical = group.size() == 1 ? group.front() : chooseCanonical(group);
    if (!canonical) continue;
    canonical.setAttr("aliased", {});
    for (const OpRef variable : group) {
      if (variable == canonical) continue;
      // The one that stays serves for the reads and writes of all.
      for (const std::string_view promise : {"non_writable", "non_readable"})
        if (!variable.attr(promise)) canonical.setAttr(promise, {});
      newTypes[symbolName(variable)] = GlobalVariableOp(canonical).type();
      newNames[symbolName(variable)] = symbolName(canonical);
      variable.body().erase(variable.id());
    }
  }
  module.region().body->settle();
  forEachOp(module.region(), [&](OpRef op) {
    if (op.is(Func) && !op.region().empty()) AccessRewriter(op, newTypes).run();
  });
  redirectSymbols(module, newNames);
}

} // namespace skerry::spirv
