#include "targets/r600/pointers.h"

#include "analysis/addresses.h"
#include "analysis/pointer_flow.h"
#include "dialects/llvm/build.h"
#include "ir/replace_ops.h"
#include "ir/walk.h"
#include "passes/legalize/steps.h"
#include "targets/r600/target.h"

namespace skerry::r600::codegen {
namespace {

using legal::Term;
using legal::Terms;

/// Global memory has the lower half of the addresses, and each of these an eighth, from the middle of which it counts.
constexpr unsigned taggedSpaces[] = {space::Tables, space::Local, space::Private, space::Parameters};
constexpr unsigned eighthBits = 29;

unsigned spaceOf(Type pointer) { return ll::addressSpace(pointer); }
bool isTagged(Type type) {
  return ll::isPointer(type) && (spaceOf(type) == space::Generic || spaceOf(type) == space::Constant);
}

bool isTaggedAccess(OpRef op) {
  return (op.is(ll::Load) || op.is(ll::Store) || op.is(ll::AtomicRmw) || op.is(ll::CmpXchg)) &&
         isTagged(op.body().type(accessedAddress(op)));
}

/// The space that a pointer which is not made from another points into, or a label.
uint32_t spaceAtSource(Body& body, Value source) {
  const Value object = underlyingObject(body, source);
  const OpRef op = body.definition(object);
  if (op.is(ll::Zero) || op.is(ll::Undef) || op.is(ll::Poison)) return label::any;
  if (!isTagged(body.type(object))) return spaceOf(body.type(object));
  if (op.is(ll::Alloca)) return space::Private;
  if (op.is(ll::AddressOf)) return space::Tables;
  return op.is(ll::Load) && spaceOf(op.operandType(0)) == space::Parameters ? space::Global : label::mixed;
}

class Resolver {
public:
  explicit Resolver(FunctionState& function) : function(function), body(function.body) {
    spaces = propagateLabels(function.cfg(), [&](Value source) { return spaceAtSource(body, source); });
    forEachOp(function.region, [&](OpRef op) {
      if (op.resultType() && isTagged(op.resultType()) &&
          (op.is(ll::AddrSpaceCast) || op.is(ll::Alloca) || op.is(ll::AddressOf)))
        noteTagged(op.is(ll::AddrSpaceCast) && !isTagged(op.operandType(0)) ? spaceOf(op.operandType(0))
                                                                            : spaces[op.result()]);
    });
  }

  void run() {
    // Replacing a load forwards its result, to which `spaces` no longer applies.
    forEachOp(function.region, [&](OpRef op) {
      if (isTaggedAccess(op)) spaceOfAccess[op.id()] = spaces[accessedAddress(op)];
    });
    replaceOps(function.region, isTaggedAccess, [&](Builder& builder, OpRef op) {
      const Terms results = resolve(builder, op);
      if (op.resultType())
        body.replace(op.result(),
                     op.is(ll::CmpXchg) ? legal::makeStruct(op.resultType(), results).value : results[0].value);
      return true;
    });
    function.controlFlowChanged();
  }

private:
  void noteTagged(uint32_t space) {
    if (llvm::is_contained(taggedSpaces, space) && !llvm::is_contained(tagsInUse, space)) tagsInUse.push_back(space);
  }

  /// The scalars or vectors that the access gives.
  static Terms accessIn(Builder& builder, OpRef op, unsigned space) {
    SmallVector<Value, 3> operands(op.operands());
    Value& address = operands[op.is(ll::Store) ? 1 : 0];
    address = builder.emit(ll::AddrSpaceCast, ll::pointerType(op.context(), space), {address});
    const OpRef copy = builder.add(op.opcode(), op.resultType(), operands, op.attrs());
    if (copy.is(ll::Load) && spaceOf(op.operandType(0)) == space::Constant) ll::LoadOp(copy).setInvariant(true);
    if (!op.is(ll::CmpXchg)) return op.resultType() ? Terms{{builder, copy.result()}} : Terms();
    return {{builder, ll::extractValue(builder, copy.result(), {0})},
            {builder, ll::extractValue(builder, copy.result(), {1})}};
  }

  Terms resolve(Builder& builder, OpRef op) {
    const Term pointer(builder, accessedAddress(op));
    const uint32_t known = spaceOfAccess[op.id()];
    SmallVector<unsigned, 4> candidates;
    for (const unsigned space : known == label::mixed ? ArrayRef<unsigned>(tagsInUse) : ArrayRef<unsigned>())
      if (space == space::Local || space == space::Private ? spaceOf(pointer.type()) == space::Generic
                                                           : op.is(ll::Load))
        candidates.push_back(space);
    if (candidates.empty()) return accessIn(builder, op, known >= label::mixed ? space::Global : known);

    Terms results;
    if (op.resultType())
      for (const Type type : op.is(ll::CmpXchg) ? ll::structFields(op.resultType()) : ArrayRef(op.node().type))
        results.push_back(legal::poison(builder, type));
    const auto accessIf = [&](Term condition, unsigned space) {
      results = legal::when(condition, results, [&](MutableArrayRef<Term> state) {
        llvm::copy(accessIn(builder, op, space), state.begin());
      });
    };
    const Term bits = pointer.asBits(32), eighth = bits >> eighthBits;
    accessIf(~bits.isNegative(), space::Global);
    for (const unsigned space : candidates) accessIf(eighth.equals(tagOf(space) >> eighthBits), space);
    return results;
  }

  FunctionState& function;
  Body& body;
  IdMap<Value, uint32_t> spaces;
  DenseMap<Op, uint32_t> spaceOfAccess;
  SmallVector<unsigned, 4> tagsInUse;
};

} // namespace

uint32_t tagOf(unsigned space) {
  const unsigned* found = llvm::find(taggedSpaces, space);
  return found == std::end(taggedSpaces) ? 0 : ((4 + (found - taggedSpaces)) << eighthBits) + (1U << (eighthBits - 1));
}

void resolvePointers(FunctionState& function) {
  bool isNeeded = false;
  forEachOp(function.region, [&](OpRef op) { isNeeded |= isTaggedAccess(op); });
  if (isNeeded) Resolver(function).run();
}

} // namespace skerry::r600::codegen
