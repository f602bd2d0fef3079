#include "dialects/llvm/interfaces.h"

#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/metadata.ops.h"
#include "dialects/llvm/vector_intrinsics.ops.h"

namespace skerry::ll {
namespace {

constexpr Common integerFlags[] = {Common::Overflow, Common::Exact, Common::Disjoint, Common::NonNegative};
constexpr MemoryAccess anyAccess{ModRef::readwrite, ModRef::readwrite, ModRef::readwrite};

ModRef both(ModRef a, ModRef b) { return static_cast<ModRef>(unsigned(a) & unsigned(b)); }
ModRef either(ModRef a, ModRef b) { return static_cast<ModRef>(unsigned(a) | unsigned(b)); }

MemoryAccess limitedBy(MemoryAccess access, Attr attr) {
  if (!attr) return access;
  const MemoryEffectsAttr limit(attr);
  const ModRef hidden = either(limit.inaccessibleMem(), either(limit.targetMem0(), limit.targetMem1()));
  return {both(access.arguments, limit.argMem()), both(access.other, either(limit.other(), limit.errnoMem())),
          both(access.hidden, hidden)};
}

/// Whether, in some domain, `excluded` holds every scope of `scopes`.
bool excludesDomain(Attr scopes, Attr excluded) {
  if (!scopes || !excluded) return false;
  return llvm::any_of(scopes.children(), [&](Attr sample) {
    return llvm::all_of(scopes.children(), [&](Attr scope) {
      return AliasScopeAttr(scope).domain() != AliasScopeAttr(sample).domain() ||
             llvm::is_contained(excluded.children(), scope);
    });
  });
}

/// A scalar type's only member is the more general type that it may be accessed as.
Attr firstMember(Attr type) {
  const ArrayRef<Attr> members = type.is(TbaaTypeDesc) ? TbaaTypeDescAttr(type).members().children() : ArrayRef<Attr>();
  return members.empty() ? Attr() : TbaaMemberAttr(members.front()).typeDesc();
}

Attr rootOf(Attr type) {
  while (const Attr parent = firstMember(type)) type = parent;
  return type;
}

/// The offset of `outer`'s access within an object of `type`, if the path to it passes through one.
std::optional<int64_t> offsetWithin(TbaaTagAttr outer, Attr type) {
  int64_t offset = outer.offset();
  for (Attr at = outer.baseType(); at != type;) {
    if (!at.is(TbaaTypeDesc)) return std::nullopt;
    TbaaMemberAttr holder({});
    for (const Attr member : TbaaTypeDescAttr(at).members().children())
      if (const int64_t start = TbaaMemberAttr(member).offset(); start >= 0 && start <= offset)
        holder = TbaaMemberAttr(member);
    if (!holder) return std::nullopt;
    offset -= holder.offset();
    at = holder.typeDesc();
  }
  return offset;
}

bool areDisjoint(TbaaTagAttr a, TbaaTagAttr b) {
  if (rootOf(a.accessType()) != rootOf(b.accessType())) return false;
  for (const auto& [outer, inner] : {std::pair(a, b), std::pair(b, a)})
    if (const std::optional<int64_t> offset = offsetWithin(outer, inner.baseType()))
      return *offset != inner.offset() && inner.baseType() != inner.accessType() &&
             outer.baseType() != outer.accessType();
  return true;
}

} // namespace

void intersectFlags(OpRef op, OpRef other) {
  for (const Common flags : integerFlags) op.setNumber(flags, op.number(flags) & other.number(flags));
  op.setNumber(Common::FastMath, static_cast<uint64_t>(fastMathOf(op) & fastMathOf(other)));
  if (const auto gep = op.as<GepOp>()) gep.setNoWrapFlags(gep.noWrapFlags() & GepOp(other).noWrapFlags());
}

void dropPoisonFlags(OpRef op) {
  for (const Common flags : integerFlags) op.setNumber(flags, 0);
  op.setNumber(Common::FastMath, op.number(Common::FastMath) & ~static_cast<uint64_t>(FastMath::nnan | FastMath::ninf));
  if (const auto gep = op.as<GepOp>()) gep.setNoWrapFlags(GepFlags::none);
}

bool isOrdered(OpRef op) {
  return op.is(CmpXchg) || op.number(Common::Volatile) != 0 ||
         (dialectOf(op.opcode()) == Dialect::llvm && op.number(Common::Ordering) > uint64_t(AtomicOrdering::unordered));
}

MemoryAccess memoryAccessOf(OpRef op, OpRef callee) {
  if (op.is(pseudo::Unregistered) || isOrdered(op)) return anyAccess;
  const ModRef row = either(op.has(Reads) ? ModRef::read : ModRef::none, op.has(Writes) ? ModRef::write : ModRef::none);
  switch (op.opcode()) {
  case Call:
  case Invoke: {
    const MemoryAccess own = limitedBy(anyAccess, op.is(Call) ? CallOp(op).memoryEffects() : Attr());
    return limitedBy(own, callee.is(Func) ? FuncOp(callee).memoryEffects() : Attr());
  }
  case IntrDbgValue:
  case IntrDbgDeclare:
  case IntrDbgLabel:
  case IntrAssume:
  case IntrNoAliasScopeDecl:
  case BlockTag: return {};
  case Load:
  case Store:
  case IntrMemcpy:
  case IntrMemcpyInline:
  case IntrMemmove:
  case IntrMemset:
  case IntrMemsetInline:
  case IntrLifetimeStart:
  case IntrLifetimeEnd: return {.arguments = row};
  default: return op.has(Inaccessible) ? MemoryAccess{.hidden = row} : MemoryAccess{row, row, row};
  }
}

void copyAliasInfo(OpRef from, OpRef to) {
  for (const Common info : {Common::AccessGroups, Common::AliasScopes, Common::NoAliasScopes, Common::Tbaa})
    to.setAttr(info, from.attr(info));
}

bool areDisjointByScopes(OpRef a, OpRef b) {
  return excludesDomain(a.attr(Common::AliasScopes), b.attr(Common::NoAliasScopes)) ||
         excludesDomain(b.attr(Common::AliasScopes), a.attr(Common::NoAliasScopes));
}

bool areDisjointByType(OpRef a, OpRef b) {
  const Attr first = a.attr(Common::Tbaa), second = b.attr(Common::Tbaa);
  // LLVM gives a meaning only to a single tag.
  if (!first || !second || first.children().size() != 1 || second.children().size() != 1) return false;
  return areDisjoint(TbaaTagAttr(first.child(0)), TbaaTagAttr(second.child(0)));
}

std::optional<Opcode> reductionStep(Opcode reduction) {
  static constexpr std::pair<Opcode, Opcode> steps[] = {
      {IntrVectorReduceAdd, Add},
      {IntrVectorReduceMul, Mul},
      {IntrVectorReduceAnd, And},
      {IntrVectorReduceOr, Or},
      {IntrVectorReduceXor, Xor},
      {IntrVectorReduceSmin, IntrSmin},
      {IntrVectorReduceSmax, IntrSmax},
      {IntrVectorReduceUmin, IntrUmin},
      {IntrVectorReduceUmax, IntrUmax},
      {IntrVectorReduceFadd, FAdd},
      {IntrVectorReduceFmul, FMul},
      {IntrVectorReduceFmin, IntrMinnum},
      {IntrVectorReduceFmax, IntrMaxnum},
      {IntrVectorReduceFminimum, IntrMinimum},
      {IntrVectorReduceFmaximum, IntrMaximum},
  };
  for (const auto& [whole, step] : steps)
    if (whole == reduction) return step;
  return std::nullopt;
}

} // namespace skerry::ll
