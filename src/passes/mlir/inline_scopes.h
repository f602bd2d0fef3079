// What inlined ops say about aliasing and about the loops that they are in.
#pragma once

#include "ir/builder.h"
#include "ir/dominance.h"
#include "ir/rewrite_attrs.h"

namespace skerry::mlir {

/// For one inlining of an llvm.call.
class InlinedScopes {
public:
  /// Gives each noalias parameter a scope, and declares it at `builder`.
  InlinedScopes(Builder& builder, OpRef call, OpRef callee);

  /// `copy` was made from the callee's op `original`.
  void adopt(OpRef original, OpRef copy);

private:
  Attr renew(Attr scopeOrDomain);
  void addParameterScopes(OpRef original, OpRef copy);
  bool findObjects(Value pointer, SmallVectorImpl<Value>& objects);

  Context& context;
  OpRef callee;
  Body& source;
  /// A scope holds for one run of the callee, so each copy has new ones.
  AttrRewriter renewed;
  SmallVector<std::pair<Value, Attr>, 4> parameterScopes;
  /// The call's own scopes and groups, which every access inside it joins.
  SmallVector<std::pair<Common, Attr>, 3> listsOfCall;
  std::optional<Cfg> cfg;
};

} // namespace skerry::mlir
