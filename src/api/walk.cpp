// The C interface's questions about IR.
#include "api/module.h"
#include "ir/generic_form.h"

#include <llvm/ADT/Sequence.h>

using namespace skerry;
using namespace skerry::api;

namespace {

template <class Out, class Items, class Convert>
size_t fill(Out* out, size_t room, const Items& items, Convert convert) {
  size_t count = 0;
  for (const auto& item : items)
    if (++count <= room) out[count - 1] = convert(item);
  return count;
}

/// `ids` are of ops, blocks or values in `body`.
template <class Out, class Ids>
size_t fillHandles(skerry_module& module, Body& body, Out* out, size_t room, const Ids& ids) {
  return fill(out, room, ids, [&](auto id) { return Out{module.handleOf(body, id.index)}; });
}

/// `job(module, op)`, or `job(module, body)` for the handle of a block or a value.
template <class Job>
auto askOf(skerry_op op, Job job) {
  return ask(op.handle.module, [&](skerry_module& module) { return job(module, module.opOf(op)); });
}
template <class Job>
auto askOf(skerry_handle handle, Job job) {
  return ask(handle.module, [&](skerry_module& module) { return job(module, module.bodyOf(handle)); });
}

template <class Out, class Read>
bool readAttr(skerry_attr attr, Out* out, Read read) {
  return ask(attr.handle.module, [&](skerry_module& module) {
    const std::optional<Out> value = read(module.attrOf(attr));
    if (value) *out = *value;
    return value.has_value();
  });
}

/// An interned text has a NUL after it.
const char* terminated(Attr string) { return string.bytesAs<char>().data(); }

} // namespace

skerry_op skerry_module_root(skerry_module* module) {
  return ask(module, [](skerry_module& own) { return own.handleOf(own.contents->root()); });
}

const char* skerry_op_name(skerry_op op) {
  const char* name =
      askOf(op, [](skerry_module& module, OpRef own) { return terminated(stringAttr(module.context, own.name())); });
  return name ? name : "";
}

skerry_op skerry_op_parent(skerry_op op) {
  return askOf(op, [](skerry_module& module, OpRef own) { return module.handleOf(own.parent()); });
}

skerry_attr skerry_op_location(skerry_op op) {
  return askOf(op, [](skerry_module& module, OpRef own) {
    return module.handleOf(locationAttr(module.context, own.location()));
  });
}

size_t skerry_op_operands(skerry_op op, skerry_value* out, size_t room) {
  return askOf(
      op, [&](skerry_module& module, OpRef own) { return fillHandles(module, own.body(), out, room, own.operands()); });
}

size_t skerry_op_results(skerry_op op, skerry_value* out, size_t room) {
  return askOf(op, [&](skerry_module& module, OpRef own) {
    return fillHandles(module, own.body(), out, room,
                       llvm::map_range(llvm::seq(own.resultCount()), [&](unsigned i) { return own.result(i); }));
  });
}

size_t skerry_op_successors(skerry_op op, skerry_block* out, size_t room) {
  return askOf(op, [&](skerry_module& module, OpRef own) {
    return fillHandles(module, own.body(), out, room,
                       llvm::map_range(own.successors(), [](const Successor& edge) { return edge.block; }));
  });
}

size_t skerry_op_attrs(skerry_op op, skerry_named_attr* out, size_t room) {
  return askOf(op, [&](skerry_module& module, OpRef own) {
    SmallVector<NamedAttr, 8> all;
    if (!own.is(pseudo::Unregistered)) all = genericProperties(own);
    llvm::append_range(all, entries(own.discardableAttrs()));
    return fill(out, room, all, [&](NamedAttr entry) {
      return skerry_named_attr{terminated(entry.name), module.handleOf(entry.value)};
    });
  });
}

size_t skerry_op_region_count(skerry_op op) {
  return askOf(op, [](skerry_module&, OpRef own) { return size_t(own.regionCount()); });
}

size_t skerry_op_blocks(skerry_op op, size_t region, skerry_block* out, size_t room) {
  return askOf(op, [&](skerry_module& module, OpRef own) {
    const RegionRef holder = regionOf(own, region);
    return fillHandles(module, *holder.body, out, room, holder.blocks());
  });
}

skerry_op skerry_block_parent(skerry_block block) {
  return askOf(block.handle, [&](skerry_module& module, Body& body) {
    return module.handleOf(parentOf(body, Block(block.handle.id)));
  });
}

size_t skerry_block_arguments(skerry_block block, skerry_value* out, size_t room) {
  return askOf(block.handle, [&](skerry_module& module, Body& body) {
    return fillHandles(module, body, out, room, body.arguments(Block(block.handle.id)));
  });
}

size_t skerry_block_ops(skerry_block block, skerry_op* out, size_t room) {
  return askOf(block.handle, [&](skerry_module& module, Body& body) {
    return fillHandles(module, body, out, room, body.ops(Block(block.handle.id)));
  });
}

skerry_attr skerry_value_type(skerry_value value) {
  return askOf(value.handle,
               [&](skerry_module& module, Body& body) { return module.handleOf(body.type(Value(value.handle.id))); });
}

skerry_op skerry_value_definition(skerry_value value) {
  return askOf(value.handle, [&](skerry_module& module, Body& body) {
    return module.handleOf(body.definition(Value(value.handle.id)));
  });
}

skerry_result* skerry_attr_text(skerry_attr attr) {
  return performOn(attr.handle.module, [&](skerry_module& module, skerry_result& result) {
    result.output = toString(module.attrOf(attr));
  });
}

bool skerry_attr_as_integer(skerry_attr attr, int64_t* out) {
  return readAttr(attr, out, [](Attr own) -> std::optional<int64_t> {
    if (!own.is(kind::Integer)) return std::nullopt;
    const Type type = typeOf(own);
    const bool isUnsigned = type == types::i1 || (isInteger(type) && signedness(type) == Signedness::Unsigned);
    return isUnsigned ? bitsOf(own).zext(bitWidth(type) + 1).trySExtValue() : bitsOf(own).trySExtValue();
  });
}

bool skerry_attr_as_real(skerry_attr attr, double* out) {
  return readAttr(attr, out, [](Attr own) -> std::optional<double> {
    if (!own.is(kind::Float)) return std::nullopt;
    APFloat value = floatOf(own);
    bool isInexact = false;
    value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &isInexact);
    return value.convertToDouble();
  });
}

bool skerry_attr_as_string(skerry_attr attr, skerry_bytes* out) {
  return readAttr(attr, out, [](Attr own) -> std::optional<skerry_bytes> {
    if (own.is(kind::SymbolRef)) own = leafName(own);
    return own.is(kind::String) ? std::optional(skerry_bytes{terminated(own), own.bytes().size()}) : std::nullopt;
  });
}
