// Replaces types throughout a module of the llvm dialect.
#pragma once

#include "ir/op_ref.h"
#include "ir/rewrite_attrs.h"

namespace skerry {

/// An AttrRewriter that also enters named structs. One that changes loses its name.
class TypeRewriter {
public:
  /// `replace` gives a node's replacement, or null to go on into it.
  TypeRewriter(Context& context, std::function<Attr(Attr)> replace);
  TypeRewriter(const TypeRewriter&) = delete;
  TypeRewriter& operator=(const TypeRewriter&) = delete;

  Attr operator()(Attr attr) { return rewrite(attr); }
  Type operator()(Type type) { return rewrite(type).asType(); }

private:
  AttrRewriter rewrite;
};

/// Those of values, functions, variables and accesses. No op is added, so the new types must serve as the old did.
void rewriteTypes(OpRef module, std::function<Attr(Attr)> replace);

} // namespace skerry
