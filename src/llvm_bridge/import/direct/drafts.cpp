#include "llvm_bridge/import/direct/drafts.h"

#include <llvm/IR/Intrinsics.h>

namespace skerry::importing {
namespace {

/// Matches a type against LLVM's description of an intrinsic's signature, without the context that LLVM would need.
class SignatureMatcher {
public:
  explicit SignatureMatcher(llvm::Intrinsic::ID id) : name(llvm::Intrinsic::getBaseName(id)) {
    llvm::Intrinsic::getIntrinsicInfoTableEntries(id, table);
  }

  /// A call that does not fit is wrong, or has a retired form that LLVM upgrades.
  bool fits(std::string_view fullName, Type function) {
    rest = table;
    return llvm::all_of(asTypes(function.children()), [&](Type type) { return take(type); }) && rest.empty() &&
           name == fullName;
  }

private:
  using Descriptor = llvm::Intrinsic::IITDescriptor;

  bool take(Type type) {
    if (rest.empty()) return false;
    switch (const Descriptor next = rest.consume_front(); next.Kind) {
    case Descriptor::Void: return ll::isVoid(type);
    case Descriptor::Half: return type == types::f16;
    case Descriptor::BFloat: return type == types::bf16;
    case Descriptor::Float: return type == types::f32;
    case Descriptor::Double: return type == types::f64;
    case Descriptor::Integer: return isInteger(type) && bitWidth(type) == next.Integer_Width;
    case Descriptor::Pointer: return ll::isPointer(type) && ll::addressSpace(type) == next.Pointer_AddressSpace;
    case Descriptor::Vector:
      return isVector(type) && next.Vector_Width == llvm::ElementCount::getFixed(laneCount(type)) &&
             take(elementType(type));
    case Descriptor::SameVecWidthArgument: return !isVector(type) && take(type);
    case Descriptor::Struct:
      return type.is(ll::Struct) && !type.isNamed() && ll::memberCount(type) == next.Struct_NumElements &&
             llvm::all_of(ll::structFields(type), [&](Type field) { return take(field); });
    case Descriptor::Argument:
      if (next.getArgumentNumber() < overloads.size()) return type == overloads[next.getArgumentNumber()];
      name += "." + typeKey(type);
      return next.getArgumentNumber() == overloads.size() &&
             isOfKind(overloads.emplace_back(type), next.getArgumentKind());
    default: return false;
    }
  }

  static bool isOfKind(Type type, Descriptor::ArgKind kind) {
    return kind == Descriptor::AK_Any || (kind == Descriptor::AK_AnyInteger && isInteger(scalarType(type))) ||
           (kind == Descriptor::AK_AnyFloat && isFloat(scalarType(type))) ||
           (kind == Descriptor::AK_AnyVector && isVector(type)) ||
           (kind == Descriptor::AK_AnyPointer && ll::isPointer(type));
  }

  std::string name;
  SmallVector<Descriptor, 8> table;
  ArrayRef<Descriptor> rest;
  SmallVector<Type, 4> overloads;
};

} // namespace

Value BodyDraft::constant(Opcode opcode, Type type, Location location, Attr attr) {
  // Without an attribute of its own, a constant is known by its type.
  Value& known = knownConstants[attr ? attr : type];
  if (!known || body.definition(known).opcode() != opcode || body.type(known) != type)
    known = addConstant(body.create(opcode, type, {}, location, {attr}));
  return known;
}

void BodyDraft::addIncoming(Value phi, Block from, Value value) {
  SmallVector<Value, 4>& arguments = edgeArguments[{from, body.blockOf(phi)}];
  if (arguments.size() == body.numberOf(phi)) arguments.push_back(value);
  require(arguments.size() == body.numberOf(phi) + 1 && arguments.back() == value);
}

void BodyDraft::finish() {
  for (auto& [from, state] : branches) {
    for (const Successor& edge : std::exchange(state.successors, {})) {
      const auto found = edgeArguments.find({from, edge.block});
      state.addSuccessor(edge.block, found != edgeArguments.end() ? found->second : ArrayRef<Value>());
    }
    body.append(from, body.create(state));
  }
  body.insert(body.blocks(region).front(), 0, constants);
  body.settle();
}

const IntrinsicVariant* IntrinsicCalls::find(Attr name, Type type) {
  const auto [known, isNew] = variants.try_emplace({name, type});
  if (!isNew) return known->second;
  const llvm::Intrinsic::ID id =
      name.bytes().starts_with("llvm.") ? llvm::Intrinsic::lookupIntrinsicID(name.bytes()) : 0;
  require(id != llvm::Intrinsic::not_intrinsic && SignatureMatcher(id).fits(name.bytes(), type));
  return known->second = importedVariant(llvm::Intrinsic::getBaseName(id));
}

bool IntrinsicCalls::raise(Body& body, Type type, OpState& call) {
  const IntrinsicVariant* variant = find(call.attrs.get(ll::CallIntrinsicOp::Field::intrin), type);
  if (!variant) return false;
  become(body.context(), call, variant->opcode);
  const SmallVector<Value, 8> arguments = std::exchange(call.operands, {});
  require(variant->arguments.size() == arguments.size());
  for (const auto [wanted, given] : llvm::zip(variant->arguments, arguments)) {
    if (wanted.field.part == FieldRef::Part::Operand) {
      require(wanted.field.index == call.operands.size());
      call.operands.push_back(given);
    } else {
      const auto immediate = body.definition(given).as<ll::ConstantOp>();
      require(immediate && call.attrs.set(wanted.field.index, immediate.value()));
    }
  }
  return true;
}

} // namespace skerry::importing
