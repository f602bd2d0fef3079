// An op as MLIR's generic text and bytecode see it: a flat list of operands, and a dictionary of properties that
// includes the sizes of the operand groups.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// The op's row, or pseudo::Unregistered if an op of that name may pass through without one. Throws otherwise.
Opcode opcodeForName(Context& context, std::string_view name, Location location);
/// Throws unless an op, attribute or type (`what`) that has no row may pass through unread.
void checkUnregistered(Context& context, std::string_view what, std::string_view name, Location location);

/// In MLIR's order, which may put a successor's arguments before some ordinary operands.
SmallVector<Value, 8> genericOperands(OpRef op);

inline constexpr std::string_view segmentSizesName = "operandSegmentSizes";

/// The dense arrays that say how the operands are shared out; each is null if the op's row has no need of it.
struct GenericSizes {
  Attr segments;   ///< Among the operand groups and the successor fields.
  Attr successors; ///< Among the successors of a variadic field.
};
GenericSizes genericSizes(OpRef op);
/// Whether the property of this name is one of those.
bool holdsSizes(const OpDef& def, std::string_view name);

/// The row's attributes that are present, and the group sizes, sorted by name. Not for unregistered ops.
SmallVector<NamedAttr, 8> genericProperties(OpRef op);

/// Completes a state whose `operands` are in MLIR's order and whose `successors` have only their blocks. Entries of
/// either dictionary, which may be null, become the row's attributes; the rest of `attributes` is discardable.
/// Throws if they do not fit the row. An unregistered op's name must be set already.
void applyGenericForm(Context& context, OpState& state, Attr properties, Attr attributes);

} // namespace skerry
