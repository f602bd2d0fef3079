// Making DLTI's tables, and looking facts up in them. A key is a string attribute or a type.
#pragma once

#include "dialects/dlti/attributes.ops.h"
#include "ir/op_ref.h"

namespace skerry::dlti {

inline bool isTable(Attr attr) { return attr.is(Map) || attr.is(Spec) || attr.is(DeviceSpec) || attr.is(SystemSpec); }

/// A table of this kind from #dlti.dl_entry attributes: `table(context, Spec, {EntryAttr::get(context, key, value)})`.
Attr table(Context& context, Kind kind, ArrayRef<Attr> entries);
/// A table's #dlti.dl_entry attributes, in order.
inline ArrayRef<Attr> entriesOf(Attr table) { return table.child(0).children(); }

/// What `source` has for `key`; null if nothing. Besides a table it may be an #llvm.target, whose keys are "triple",
/// "chip" and "features", or #llvm.target_features, which answers "+name" and "-name" with a unit if it lists them, and
/// "name" with a boolean.
Attr query(Context& context, Attr source, Attr key);
/// Follows `keys` from the first attribute that answers queries on `op`, or else on the nearest op around it.
Attr query(OpRef op, ArrayRef<Attr> keys);

} // namespace skerry::dlti
