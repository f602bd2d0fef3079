// The C interface's new ops and blocks. It checks what the verifier takes for granted, as a reader does.
#include "api/module.h"
#include "ir/generic_form.h"
#include "ir/parse_scalar.h"
#include "support/limits.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

using namespace skerry;
using namespace skerry::api;

namespace {

/// Null if the text names no case.
Attr caseNamed(Context& context, const AttrShape& shape, llvm::StringRef text) {
  uint64_t value = 0;
  for (const llvm::StringRef part : llvm::split(text, ',')) {
    const std::optional<uint64_t> found = shape.enumDef->find(part.trim());
    if (!found || (part != text && !shape.enumDef->isBitSet())) return {};
    value |= *found;
  }
  return enumAttr(context, shape, value);
}

/// What the plain attribute `given` stands for in a field of that shape; null for no attribute.
Attr fitted(Context& context, const AttrShape& shape, Attr given) {
  using Form = AttrShape::Form;
  Attr made;
  if (shape.form == Form::Unit && given.is(kind::Integer)) return given.value() != 0 ? unitAttr : Attr();
  if (given == unitAttr && shape.form == Form::Bool)
    made = boolAttr(context, true);
  else if (given.is(kind::String) && shape.form == Form::Enum)
    made = caseNamed(context, shape, given.bytes());
  else if (given.is(kind::String) && (shape.form == Form::Symbol || shape.form == Form::SymbolPath))
    made = symbolRefAttr(context, given);
  else if (shape.type && (shape.form == Form::Integer || shape.form == Form::Float))
    made = convertScalar(context, given, shape.type(context));
  else if (shape.form == Form::Alignment)
    made = convertScalar(context, given, types::i64);
  else if (shape.form == Form::DenseArray && given.is(kind::DenseArray) && given.child(0) == types::i32 &&
           shape.type(context) == types::i64)
    made = denseArrayAttr(context, SmallVector<int64_t>(given.bytesAs<int32_t>()));
  return made ? made : given;
}

void setAttribute(Context& context, const OpDef& def, AttrDraft& attrs, std::string_view name, Attr value,
                  Location location) {
  const int field = def.field(name);
  if (!attrs.set(stringAttr(context, name),
                 value && field >= 0 ? fitted(context, *def.attrs[field].shape, value) : value))
    fail(location, "the attribute '{}' of '{}' must be {}, not {}", name, def.name, def.attrs[field].shape->description,
         value);
}

Opcode opcodeNamed(std::string_view name, Location location) {
  const std::optional<Opcode> opcode = findOp(name);
  if (!opcode) fail(location, "there is no op '{}'", name);
  return *opcode;
}

class OpMaker {
public:
  OpMaker(skerry_module& module, skerry_block block, const skerry_op_spec& spec, Location location)
      : module(module), body(module.bodyOf(block.handle)), block(block.handle.id), spec(spec),
        state(module.context, opcodeNamed(spec.name ? spec.name : "", location), location), def(opDef(state.opcode)) {}

  OpRef make() {
    llvm::append_range(state.operands, valuesOf(spec.operands, spec.operand_count));
    shareOutOperands(takeAttributes());
    for (const skerry_attr type : ArrayRef(spec.result_types, spec.result_count))
      state.resultTypes.push_back(module.typeOf(type));
    if (spec.result_count == 0) inferResults();
    addSuccessors();
    addRegions();
    return Builder(body, block).add(state);
  }

private:
  template <class... Args>
  [[noreturn]] void refuse(Pattern<Args...> pattern, const Args&... args) const {
    fail(state.location, "'{}' {}", def.name, format(pattern, args...));
  }

  SmallVector<Value> valuesOf(const skerry_value* values, size_t count) const {
    return llvm::map_to_vector(ArrayRef(values, count), [&](skerry_value value) {
      if (&module.bodyOf(value.handle) != &body) refuse("uses a value of another function");
      return Value(value.handle.id);
    });
  }

  /// Gives the sizes of the operand groups, if they are among them.
  Attr takeAttributes() {
    Attr sizes;
    for (const auto& [name, value] : ArrayRef(spec.attrs, spec.attr_count)) {
      if (!name || *name == '\0') refuse("has an attribute without a name");
      if (name == segmentSizesName)
        sizes = module.attrOf(value);
      else
        setAttribute(module.context, def, state.attrs, name, module.attrOf(value), state.location);
    }
    return sizes;
  }

  void shareOutOperands(Attr stated) {
    const bool isStated = stated.is(kind::DenseArray) && stated.child(0) == types::i32;
    if (stated && (!isStated || stated.bytesAs<int32_t>().size() != def.operands.size()))
      refuse("needs {} numbers in {}", def.operands.size(), segmentSizesName);
    const auto fixed = static_cast<size_t>(
        llvm::count_if(def.operands, [](const ValueField& group) { return group.arity == Arity::One; }));
    size_t spare = state.operands.size() - std::min(fixed, state.operands.size()), total = 0;
    for (const auto [i, group] : llvm::enumerate(def.operands)) {
      const size_t least = group.arity == Arity::One ? 1 : 0, most = group.arity == Arity::Variadic ? INT32_MAX : 1;
      const size_t size = std::clamp<size_t>(isStated ? stated.bytesAs<uint32_t>()[i] : spare, least, most);
      spare -= std::min(spare, size - least);
      total += state.groupSizes.emplace_back(static_cast<uint32_t>(size));
    }
    if (total != state.operands.size()) refuse("takes {} operands, not {}", total, state.operands.size());
  }

  /// From the row: a fixed type, or one that is tied to an operand's, either way round.
  Type inferredType(size_t group) const {
    const ValueField& result = def.results[group];
    if (result.build) return result.build(module.context);
    size_t first = 0;
    for (const auto [i, operand] : llvm::enumerate(def.operands)) {
      const Type type = state.groupSizes[i] == 0 ? Type() : body.type(state.operands[first]);
      if (type && result.tiedTo == static_cast<int>(i) && (!operand.accepts || operand.accepts(module.context, type)))
        return result.derive ? result.derive(module.context, type) : type;
      if (type && !operand.derive && operand.tiedTo == static_cast<int>(def.operands.size() + group)) return type;
      first += state.groupSizes[i];
    }
    return {};
  }

  void inferResults() {
    for (const auto [group, result] : llvm::enumerate(def.results))
      if (result.arity == Arity::One && !state.resultTypes.emplace_back(inferredType(group)))
        refuse("needs the type of its result");
  }

  void addSuccessors() {
    const bool isVariadic = !def.successors.empty() && def.successors.back().variadic;
    if (isVariadic ? spec.successor_count + 1 < def.successors.size() : spec.successor_count != def.successors.size())
      refuse("takes {} successors, not {}", def.successors.size(), spec.successor_count);
    for (const skerry_successor& edge : ArrayRef(spec.successors, spec.successor_count)) {
      const Block target(edge.block.handle.id);
      if (&module.bodyOf(edge.block.handle) != &body || body.data(target).region != body.data(block).region)
        refuse("branches to a block of another region");
      state.addSuccessor(target, valuesOf(edge.arguments, edge.argument_count));
    }
  }

  void addRegions() {
    unsigned depth = 0;
    for (OpRef holder = def.regionCount == 0 ? OpRef() : parentOf(body, block); holder; holder = holder.parent())
      if (++depth >= limits::nesting) refuse("nests more than {} deep", limits::nesting);
    for (unsigned i = 0; i < def.regionCount; ++i) addRegion(state, body);
  }

  skerry_module& module;
  Body& body;
  Block block;
  const skerry_op_spec& spec;
  OpState state;
  const OpDef& def;
};

} // namespace

skerry_op skerry_block_append(skerry_block block, const skerry_op_spec* spec) {
  return ask(block.handle.module, [&](skerry_module& module) {
    const Attr location = spec->location.handle.storage ? module.attrOf(spec->location) : unknownLoc;
    if (!isLocation(location)) fail(Location(), "{} is no location", location);
    module.isVerified = false;
    return module.handleOf(OpMaker(module, block, *spec, Location().with(location)).make());
  });
}

skerry_block skerry_op_add_block(skerry_op op, size_t region, const skerry_attr* argument_types, size_t count) {
  return ask(op.handle.module, [&](skerry_module& module) {
    const RegionRef holder = regionOf(module.opOf(op), region);
    const auto types =
        llvm::map_to_vector(ArrayRef(argument_types, count), [&](skerry_attr type) { return module.typeOf(type); });
    module.isVerified = false;
    const Block block = holder.body->addBlock(holder.id);
    for (const Type type : types) holder.body->addArgument(block, type, module.opOf(op).location());
    return skerry_block{module.handleOf(*holder.body, block.index)};
  });
}

void skerry_op_set_attr(skerry_op op, const char* name, const skerry_attr* value) {
  attempt(op.handle.module, [&](skerry_module& module) {
    const OpRef own = module.opOf(op);
    if (!name || *name == '\0') fail(own, "cannot have an attribute without a name");
    AttrDraft attrs(module.context, own.opcode(), own.attrs());
    setAttribute(module.context, own.def(), attrs, name, value ? module.attrOf(*value) : Attr(), own.location());
    own.setAttrs(attrs.finish());
    module.isVerified = false;
  });
}
