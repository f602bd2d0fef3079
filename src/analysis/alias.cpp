#include "analysis/alias.h"

#include "analysis/functions.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/types.h"

namespace skerry {
namespace {

using Origin = Footprint::Origin;

/// Global, work-group and private memory have these numbers on NVIDIA's and AMD's GPUs, and never overlap. Other
/// spaces may be views of them.
bool isSeparateSpace(unsigned space) { return space == 1 || space == 3 || space == 5; }

Origin originOf(Body& body, Value object, const Symbols& symbols) {
  if (isParameter(body, object))
    return parameterAttr(body, object, "llvm.noalias") || parameterAttr(body, object, "llvm.byval") ? Origin::Private
                                                                                                    : Origin::Parameter;
  const OpRef op = body.definition(object);
  if (!op.is(ll::AddressOf)) return op.is(ll::Alloca) ? Origin::Private : Origin::Unknown;
  // Declarations may name the same memory, and all arrays of dynamic shared memory do.
  const auto global = symbols.find(leafName(ll::AddressOfOp(op).globalName())).as<ll::GlobalOp>();
  const bool isDefined = global && (global.value() || !global.region().empty() || isLocalSymbol(global));
  return isDefined && hasExactDefinition(global) && !ll::isDynamicShared(global) ? Origin::Variable : Origin::Unknown;
}

bool areDifferentObjects(Body& body, const Footprint& a, const Footprint& b) {
  if (a.object == b.object || a.origin == Origin::Unknown || b.origin == Origin::Unknown) return false;
  if (a.origin == Origin::Private || b.origin == Origin::Private) return true;
  return a.origin == Origin::Variable && b.origin == Origin::Variable &&
         body.node(a.object).storedAttrs != body.node(b.object).storedAttrs;
}

} // namespace

Footprint Footprint::of(OpRef access, const ll::DataLayout& layout, const Symbols& symbols) {
  Body& body = access.body();
  const Value pointer = body.resolve(access.operands().back());
  const auto [base, offset] = splitAddress(body, pointer, layout);
  const Value object = underlyingObject(body, base);
  const unsigned space = ll::addressSpace(body.type(pointer));
  const Type type = accessedType(access);
  return {.base = base,
          .object = object,
          .offset = offset,
          .size = hasFixedSize(type) ? layout.storeSize(type) : uint64_t(1) << 62,
          .access = access.id(),
          .space = space != 0 ? space : ll::addressSpace(body.type(object)),
          .origin = originOf(body, object, symbols)};
}

bool mayOverlap(Body& body, const Footprint& a, const Footprint& b) {
  if (a.base == b.base) {
    const uint64_t distance = static_cast<uint64_t>(b.offset) - static_cast<uint64_t>(a.offset);
    return distance < a.size || -distance < b.size;
  }
  if (a.space != b.space && isSeparateSpace(a.space) && isSeparateSpace(b.space)) return false;
  if (areDifferentObjects(body, a, b)) return false;
  const OpRef first = body[a.access], second = body[b.access];
  return !first.attrs().stored || !second.attrs().stored || !ll::areDisjointByType(first, second);
}

} // namespace skerry
