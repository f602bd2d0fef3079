// The verifiers of DLTI's tables, and of the data layout that a module states.
#include "dialects/builtin/ops.ops.h"
#include "dialects/dlti/attributes.hooks.h"
#include "dialects/dlti/dlti.h"
#include "dialects/gpu/ops.ops.h"
#include "dialects/llvm/types.h"

namespace skerry::dlti {
namespace {

constexpr std::string_view specName = "dlti.dl_spec";
constexpr std::string_view layoutKeys[] = {
    "dlti.alloca_memory_space", "dlti.default_memory_space", "dlti.endianness",    "dlti.function_pointer_alignment",
    "dlti.global_memory_space", "dlti.legal_int_widths",     "dlti.mangling_mode", "dlti.program_memory_space",
    "dlti.stack_alignment",
};

/// `value` is `leading` numbers, an alignment, and up to `most` in all. The one after the alignment is the preferred.
void verifyAlignments(OpRef op, Type type, Attr value, int64_t leading, int64_t least, int64_t most) {
  const bool isDense = value.is(kind::DenseElements) && elementType(typeOf(value)) == types::i64;
  const int64_t count = isDense ? elementCount(typeOf(value)) : 0;
  if (count < least || count > most)
    fail(op, "needs {} or {} dense i64 elements as the layout of {}, not {}", least, most, type, value);
  if (count > leading + 1 && elementBits(value, leading + 1).ult(elementBits(value, leading)))
    fail(op, "gives {} a preferred alignment below its required one", type);
}

void verifyTypeLayout(OpRef op, Type type, Attr value) {
  const bool isEmptyStruct = type.is(ll::Struct) && ll::structFields(type).empty();
  if (isInteger(type) || isFloat(type) || type.is(ll::PpcFp128) || isEmptyStruct)
    verifyAlignments(op, type, value, 0, 1, 2);
  else if (ll::isPointer(type))
    verifyAlignments(op, type, value, 1, 3, 4);
  else if (type == types::index && !value.is(kind::Integer))
    fail(op, "needs an integer as the width of index, not {}", value);
  else if (type != types::index && !type.is(ll::Array))
    fail(op, "gives a layout to {}, which cannot have one", type);
}

void verifyNamedLayout(OpRef op, std::string_view name, Attr value) {
  if (name.starts_with("dlti.") && !llvm::is_contained(layoutKeys, name))
    fail(op, "has the unknown data layout key '{}'", name);
  if (name == "dlti.endianness" && !(value.is(kind::String) && (value.bytes() == "big" || value.bytes() == "little")))
    fail(op, R"(needs "big" or "little" as its endianness, not {})", value);
}

bool hasLayout(OpRef op) { return op.is(builtin::Module) || op.is(gpu::Module); }

/// An inner module may lay types out anew, but may not change a named setting.
void verifyAgainstOuterLayouts(OpRef op, Attr spec) {
  DenseMap<Attr, Attr> settings;
  for (const Attr entry : entriesOf(spec))
    if (const EntryAttr own(entry); !own.key().isType()) settings[own.key()] = own.setting();
  for (OpRef outer = op.parent(); outer; outer = outer.parent()) {
    const Attr outerSpec = hasLayout(outer) ? lookup(outer.discardableAttrs(), specName) : Attr();
    if (!outerSpec.is(Spec)) continue;
    for (const Attr entry : entriesOf(outerSpec)) {
      const EntryAttr theirs(entry);
      if (const Attr own = settings.lookup(theirs.key()); own && own != theirs.setting())
        fail(op, "sets {} to {}, but a module around it has {}", theirs.key(), own, theirs.setting());
    }
  }
}

void verifyLayout(OpRef op, Attr spec) {
  for (const Attr item : entriesOf(spec)) {
    if (const EntryAttr entry(item); entry.key().isType())
      verifyTypeLayout(op, entry.key().asType(), entry.setting());
    else
      verifyNamedLayout(op, entry.key().bytes(), entry.setting());
  }
  verifyAgainstOuterLayouts(op, spec);
}

} // namespace

bool isKey(Attr attr) { return attr.isType() || (attr.is(kind::String) && !typeOf(attr)); }

void verifyKeys(Context&, Attr attr, Location location) {
  DenseSet<Attr> seen;
  for (const Attr entry : entriesOf(attr)) {
    const Attr key = EntryAttr(entry).key();
    if (key.is(kind::String) && key.bytes().empty()) fail(location, "a DLTI key cannot be the empty string");
    if (!seen.insert(key).second) fail(location, "the DLTI key {} appears twice", key);
  }
}

void verifyNamedEntries(Context&, Attr attr, Location location) {
  const std::string_view name = attrDef(attr.kind()).name;
  if (entriesOf(attr).empty()) fail(location, "'{}' needs at least one entry", name);
  for (const Attr entry : entriesOf(attr))
    if (const Attr key = EntryAttr(entry).key(); key.isType())
      fail(location, "the keys of '{}' are strings, not types such as {}", name, key);
}

void verifyDevices(Context&, Attr attr, Location location) {
  for (const Attr item : entriesOf(attr))
    if (const EntryAttr entry(item); !entry.setting().is(DeviceSpec))
      fail(location, "the device {} needs a #dlti.target_device_spec, not {}", entry.key(), entry.setting());
}

void verifyDiscardableAttribute(OpRef op, std::string_view name, Attr value) {
  if (name != specName && name != "dlti.map" && name != "dlti.target_system_spec")
    fail(op, "has the attribute '{}', which the dlti dialect does not define", name);
  if (!isTable(value) || attrDef(value.kind()).name != name) fail(op, "needs a #{0} as '{0}', not {1}", name, value);
  if (value.is(Spec) && hasLayout(op)) verifyLayout(op, value);
}

} // namespace skerry::dlti
