#include "passes/mlir/inline_scopes.h"

#include "analysis/functions.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/metadata.ops.h"
#include "ir/node_draft.h"
#include "ir/symbol_table.h"
#include "passes/common/edit.h"

namespace skerry::mlir {
namespace {

void append(OpRef op, Common list, ArrayRef<Attr> more) {
  if (more.empty() || op.def().field(list) < 0) return;
  SmallVector<Attr, 8> all(op.attr(list) ? op.attr(list).children() : ArrayRef<Attr>());
  llvm::append_range(all, more);
  op.setAttr(list, arrayAttr(op.context(), all));
}

ArrayRef<Value> accessedOperands(OpRef op) {
  if (op.is(ll::Store)) return op.operands().take_back();
  return op.is(ll::AtomicRmw) || op.is(ll::CmpXchg) ? op.operands().take_front() : op.operands();
}

} // namespace

InlinedScopes::InlinedScopes(Builder& builder, OpRef call, OpRef callee)
    : context(call.context()), callee(callee), source(*callee.region().body),
      renewed(context, [this](Attr attr) { return renew(attr); }) {
  for (const Common list : {Common::AliasScopes, Common::NoAliasScopes, Common::AccessGroups})
    if (const Attr given = call.attr(list)) listsOfCall.emplace_back(list, given);
  Attr domain;
  for (const Value parameter : source.arguments(callee.region().entry())) {
    if (!ll::isPointer(source.type(parameter)) || !parameterAttr(source, parameter, "llvm.noalias")) continue;
    if (!domain) domain = ll::AliasScopeDomainAttr::get(context, distinctAttr(context), symbolName(callee));
    const Attr scope = ll::AliasScopeAttr::get(context, distinctAttr(context), domain, {});
    parameterScopes.emplace_back(parameter, scope);
    builder.add(ll::IntrNoAliasScopeDecl, {}, {}, {scope});
  }
}

Attr InlinedScopes::renew(Attr attr) {
  if (!attr.is(ll::AliasScope) && !attr.is(ll::AliasScopeDomain)) return {};
  NodeDraft draft(context, attr);
  if (attr.is(ll::AliasScopeDomain))
    return draft.set(ll::AliasScopeDomainAttr::Field::id, distinctAttr(context)).finish();
  draft.set(ll::AliasScopeAttr::Field::domain, renewed(ll::AliasScopeAttr(attr).domain()));
  return draft.set(ll::AliasScopeAttr::Field::id, distinctAttr(context)).finish();
}

/// Adds what the pointer may be derived from. Returns false if that is too much to follow.
bool InlinedScopes::findObjects(Value pointer, SmallVectorImpl<Value>& objects) {
  constexpr size_t mostValues = 64;
  SmallVector<Value, 8> values{pointer};
  const auto follow = [&](Value value) {
    if (!llvm::is_contained(values, value)) values.push_back(value);
  };
  for (size_t i = 0; i < values.size(); ++i) {
    const Value value = values[i];
    const OpRef op = source.definition(value);
    const Block block = source.blockOf(value);
    if (op.is(ll::Gep) || op.is(ll::AddrSpaceCast)) {
      follow(op.operand(0));
    } else if (op.is(ll::Select)) {
      llvm::for_each(op.operands().drop_front(), follow);
    } else if (op || block == callee.region().entry() || source.data(block).region != callee.region().id) {
      objects.push_back(value);
    } else {
      if (!cfg) cfg.emplace(callee.region());
      if (cfg->predecessors(block).size() > mostValues) return false;
      for (const Edge edge : cfg->predecessors(block)) follow(passedAlong(source, edge, value));
    }
    if (values.size() > mostValues) return false;
  }
  return true;
}

void InlinedScopes::addParameterScopes(OpRef original, OpRef copy) {
  SmallVector<Value, 8> objects;
  for (const Value operand : accessedOperands(original))
    if (ll::isPointer(scalarType(source.type(operand))) && !findObjects(operand, objects)) return;
  // A call may reach memory by other ways than its operands.
  bool reachesOthers = original.has(CallLike);
  for (const Value object : objects) {
    const OpRef op = source.definition(object);
    if (op.is(ll::Alloca) || op.is(ll::AddressOf) || isParameter(source, object))
      reachesOthers |= !llvm::is_contained(llvm::make_first_range(parameterScopes), object);
    else if (!op || !op.has(ConstantLike))
      return;
  }
  SmallVector<Attr, 4> inside, outside;
  for (const auto& [parameter, scope] : parameterScopes)
    (llvm::is_contained(objects, parameter) ? inside : outside).push_back(scope);
  append(copy, Common::NoAliasScopes, outside);
  if (!reachesOthers) append(copy, Common::AliasScopes, inside);
}

void InlinedScopes::adopt(OpRef original, OpRef copy) {
  if (const auto declaration = copy.as<ll::IntrNoAliasScopeDeclOp>())
    return copy.setAttr(ll::IntrNoAliasScopeDeclOp::Field::scope, renewed(declaration.scope()));
  if (copy.def().field(Common::AliasScopes) < 0) return;
  if (copy.attrs().stored)
    for (const Common list : {Common::AliasScopes, Common::NoAliasScopes})
      if (const Attr scopes = copy.attr(list)) copy.setAttr(list, renewed(scopes));
  if (!parameterScopes.empty()) addParameterScopes(original, copy);
  for (const auto& [list, more] : listsOfCall) append(copy, list, more.children());
}

} // namespace skerry::mlir
