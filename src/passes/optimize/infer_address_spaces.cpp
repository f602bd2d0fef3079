#include "passes/optimize/infer_address_spaces.h"

#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "analysis/pointer_flow.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "ir/walk.h"
#include "passes/common/edit.h"

namespace skerry {
namespace {

bool isGeneric(Type type) { return ll::isPointer(type) && ll::addressSpace(type) == 0; }

constexpr unsigned sharedSpace = 3;

/// Global, shared, constant or private memory. Other spaces may allow less than a generic pointer into them does.
bool isOrdinary(unsigned space) { return space == 1 || (space >= sharedSpace && space <= 5); }

/// Whether the operand is an address that the op takes in any space.
bool takesAnySpace(OpRef op, unsigned operand) {
  switch (op.opcode()) {
  case ll::Store: return operand == 1;
  case ll::Load:
  case ll::AtomicRmw:
  case ll::CmpXchg:
  case ll::IntrMemset:
  case ll::IntrMemsetInline: return operand == 0;
  case ll::IntrMemcpy:
  case ll::IntrMemcpyInline:
  case ll::IntrMemmove: return operand <= 1;
  default: return false;
  }
}

/// Pointers that are computed from others change their type in place, and other uses get a cast back. A source keeps
/// its type, and gains a twin in its own space.
class SpaceInference {
public:
  SpaceInference(FunctionState& function, ArgumentSpaces& passed)
      : function(function), passed(passed), body(function.body), target(function.module.target),
        inKernel(isKernel(function.op)),
        spaces(propagateLabels(function.cfg(), [&](Value source) { return spaceOfSource(source); })) {}

  bool run() {
    twins.reset(body.nodeCount());
    for (const Block block : function.cfg().order()) {
      for (const Value argument : body.arguments(block)) retype(argument);
      for (const Op op : body.ops(block))
        if (passesPointerOn(body[op])) retype(body[op].result());
    }
    const Block entry = function.region.entry();
    buildAtStart(body, entry, function.op.location(), [&](Builder& builder) {
      for (const Value parameter : body.arguments(entry)) addTwin(builder, parameter);
    });
    for (const Block block : function.cfg().order()) rewriteBlock(block);
    return changed;
  }

private:
  uint32_t spaceOfSource(Value source) {
    if (!isGeneric(body.type(source))) return label::mixed;
    const OpRef op = body.definition(source);
    if (!op) return spaceOfParameter(source);
    switch (op.opcode()) {
    case ll::Undef:
    case ll::Poison: return label::any;
    case ll::Alloca: return target.privateSpace;
    case ll::AddrSpaceCast:
      return isOrdinary(ll::addressSpace(op.operandType(0))) ? ll::addressSpace(op.operandType(0)) : label::mixed;
    case ll::AddressOf: {
      const OpRef symbol = function.module.symbols.find(leafName(ll::AddressOfOp(op).globalName()));
      return symbol.is(ll::Global) ? target.globalSpace : label::mixed;
    }
    // What the host put in a kernel's arguments can only point to global memory.
    case ll::Load:
      return isUnchangedArgument(underlyingObject(body, op.operand(0))) ? target.globalSpace : label::mixed;
    default: return label::mixed;
    }
  }

  uint32_t spaceOfParameter(Value parameter) const {
    if (isCopiedParameter(parameter)) return label::mixed;
    if (inKernel) return target.globalSpace;
    const auto found = passed.find(ll::FuncOp(function.op).symName());
    const unsigned index = body.numberOf(parameter);
    const bool isKnown = found != passed.end() && index < found->second.size() && found->second[index] != label::any;
    return isKnown ? found->second[index] : label::mixed;
  }

  void noteArguments(OpRef call) {
    const auto found = calleeName(call) ? passed.find(calleeName(call)) : passed.end();
    if (found == passed.end()) return;
    found->second.resize(call.operands().size(), label::any);
    for (const auto [space, argument] : llvm::zip(found->second, call.operands()))
      space = label::meet(space, spaces[argument]);
  }

  bool isCopiedParameter(Value value) const {
    return parameterAttr(body, value, "llvm.byval") || parameterAttr(body, value, "llvm.byref");
  }

  /// Whether the pointer is to a kernel's argument, and the kernel only ever loads through it.
  bool isUnchangedArgument(Value pointer) {
    if (!inKernel || !isCopiedParameter(pointer)) return false;
    if (!changeable) {
      changeable.emplace();
      forEachOp(function.region, [&](OpRef op) {
        if (op.is(ll::Load) || (op.is(ll::Gep) && isParameter(body, underlyingObject(body, op.result())))) return;
        for (const Value operand : op.operands())
          if (ll::isPointer(body.type(operand))) changeable->insert(underlyingObject(body, operand));
      });
    }
    return !changeable->contains(pointer);
  }

  Type specificType(Value value) const {
    const uint32_t space = value.index < spaces.size() ? spaces[value] : label::mixed;
    return space == label::any || space == label::mixed ? Type() : ll::pointerType(body.context(), space);
  }

  void retype(Value value) {
    if (!isGeneric(body.type(value)) || isParameter(body, value) || !specificType(value)) return;
    body.node(value).type = specificType(value);
    twins[value] = value;
    changed = true;
  }

  void addTwin(Builder& builder, Value source) {
    const Type type = isGeneric(body.type(source)) ? specificType(source) : Type();
    if (!type) return;
    const OpRef op = body.definition(source);
    twins[source] = op.is(ll::AddrSpaceCast) ? op.operand(0) : builder.emit(ll::AddrSpaceCast, type, {source});
    changed = true;
  }

  Value twinOf(Value value) const { return twins.lookup(value); }

  /// `value` as a pointer of type `wanted`, which is generic or its own space's.
  Value as(Builder& builder, Value value, Type wanted) {
    if (body.type(value) == wanted) return value;
    if (twinOf(value) && body.type(twinOf(value)) == wanted) return twinOf(value);
    const Opcode opcode = body.node(value).opcode;
    if (opcode == ll::Undef || opcode == ll::Poison) return builder.emit(opcode, wanted);
    return builder.emit(ll::AddrSpaceCast, wanted, {value});
  }

  /// The type that an ordinary operand must now have; null if it stays as it was.
  Type wantedType(OpRef op, unsigned index) const {
    const Value operand = op.operand(index), twin = twinOf(operand);
    if (passesPointerOn(op) && twinOf(op.result())) return ll::isPointer(body.type(operand)) ? op.resultType() : Type();
    if (!twin) return {};
    const bool isAtomic = op.is(ll::AtomicRmw) || op.is(ll::CmpXchg) || op.number(Common::Ordering) != 0;
    const bool needsGeneric = (isAtomic || op.number(Common::Volatile) != 0) && spaces[operand] != target.globalSpace &&
                              spaces[operand] != sharedSpace;
    if (takesAnySpace(op, index) && !needsGeneric) return body.type(twin);
    return ll::pointerType(body.context());
  }

  void rewriteBlock(Block block) {
    Builder builder(body, block);
    for (const Op id : body.takeOps(block)) {
      const OpRef op = body[id];
      builder.location = op.location();
      noteArguments(op);
      for (const auto [index, operand] : llvm::enumerate(op.ordinaryOperands()))
        if (const Type wanted = wantedType(op, index)) operand = as(builder, operand, wanted);
      for (const Successor& edge : op.successors())
        for (const auto [given, argument] : llvm::zip(op.argumentsOf(edge), body.arguments(edge.block)))
          given = as(builder, given, body.type(argument));
      builder.keep(id);
      if (op.resultCount() == 1) addTwin(builder, op.result());
    }
  }

  FunctionState& function;
  ArgumentSpaces& passed;
  Body& body;
  const TargetFacts& target;
  bool inKernel;
  std::optional<DenseSet<Value>> changeable;
  IdMap<Value, uint32_t> spaces;
  /// Each pointer's form in its own space: itself, if its type was changed.
  IdMap<Value, Value> twins;
  bool changed = false;
};

bool accessesGenericMemory(FunctionState& function) {
  Body& body = function.body;
  for (const Block block : function.region.blocks())
    for (const Op id : body.ops(block))
      for (const auto [index, operand] : llvm::enumerate(body.operands(id)))
        if ((takesAnySpace(body[id], index) || body[id].is(ll::Call)) && isGeneric(body.type(operand))) return true;
  return false;
}

} // namespace

bool inferAddressSpaces(FunctionState& function, ArgumentSpaces& passed) {
  if (!function.module.target.hasGenericSpace || !accessesGenericMemory(function)) return false;
  removeUnreachableBlocks(function);
  return SpaceInference(function, passed).run();
}

bool inferAddressSpaces(FunctionState& function) {
  ArgumentSpaces none;
  return inferAddressSpaces(function, none);
}

} // namespace skerry
