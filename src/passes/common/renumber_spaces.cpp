#include "passes/common/renumber_spaces.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/types.h"
#include "ir/replace_ops.h"
#include "ir/symbol_table.h"
#include "ir/walk.h"
#include "passes/common/rewrite_types.h"

namespace skerry {
namespace {

unsigned renumbered(const std::array<unsigned, 6>& table, unsigned space) {
  return space < table.size() ? table[space] : space;
}

/// Removes a cast that has come to do nothing, and adds one to the address of a variable that has gone elsewhere.
bool mendCast(Builder& builder, OpRef op, const Symbols& symbols) {
  if (op.is(ll::AddrSpaceCast)) {
    if (op.operandType(0) != op.resultType()) return false;
    builder.body.replace(op.result(), op.operand(0));
    return true;
  }
  const auto variable = symbols.find(leafName(ll::AddressOfOp(op).globalName())).as<ll::GlobalOp>();
  if (!variable || variable.addrSpace() == ll::addressSpace(op.resultType())) return false;
  const Value own =
      builder.add(ll::AddressOf, ll::pointerType(op.context(), variable.addrSpace()), {}, op.attrs()).result();
  builder.body.replace(op.result(), builder.emit(ll::AddrSpaceCast, op.resultType(), {own}));
  return true;
}

} // namespace

void renumberSpaces(OpRef module, const SpaceNumbers& numbers) {
  rewriteTypes(module, [&](Attr node) -> Attr {
    if (!node.is(ll::Pointer)) return {};
    return ll::pointerType(module.context(), renumbered(numbers.pointers, ll::addressSpace(node.asType())));
  });
  forEachOp(module.region(), [&](OpRef op) {
    if (const auto variable = op.as<ll::GlobalOp>())
      variable.setAddrSpace(renumbered(numbers.variables, variable.addrSpace()));
  });
  const Symbols symbols(module);
  forEachOp(module.region(), [&](OpRef holder) {
    if (holder.regionCount() == 1)
      replaceOps(
          holder.region(), [](OpRef op) { return op.is(ll::AddressOf) || op.is(ll::AddrSpaceCast); },
          [&](Builder& builder, OpRef op) { return mendCast(builder, op, symbols); });
  });
}

void openClToPortableSpaces(OpRef module) {
  if (module.attr(portableMark)) return;
  renumberSpaces(module, {.pointers = {0, 1, 4, 3, 0, 1}, .variables = {0, 1, 4, 3, 1, 1}});
  module.setAttr(portableMark, unitAttr);
}

} // namespace skerry
