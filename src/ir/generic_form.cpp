#include "ir/generic_form.h"

#include <numeric>

namespace skerry {
namespace {

/// A run of operands in MLIR's order: an operand group, or the arguments of a field's successors.
struct Segment {
  const SuccessorField* successorField; ///< Null for an operand group.
  unsigned first;                       ///< The group, or the field's first successor.
  unsigned successorCount;
  Arity arity;
};

SmallVector<Segment, 8> segmentsOf(const OpDef& def, size_t successorCount) {
  SmallVector<Segment, 8> segments;
  for (unsigned group = 0; group <= def.operands.size(); ++group) {
    for (unsigned i = 0; i < def.successors.size(); ++i) {
      const SuccessorField& field = def.successors[i];
      if (field.argumentsAt != static_cast<int>(group)) continue;
      const auto count = static_cast<unsigned>(field.variadic ? successorCount - i : 1);
      segments.push_back({&field, i, count, Arity::Variadic});
    }
    if (group < def.operands.size()) segments.push_back({nullptr, group, 0, def.operands[group].arity});
  }
  return segments;
}

ArrayRef<Value> operandsOf(OpRef op, const Segment& segment) {
  if (!segment.successorField) return op.operandGroup(segment.first);
  if (segment.successorCount == 0) return {};
  const Successor &first = op.successors()[segment.first],
                  &last = op.successors()[segment.first + segment.successorCount - 1];
  return op.operands().slice(first.first, last.first + last.count - first.first);
}

/// A native enum is printed as an integer, but may be written as its enum's attribute.
bool isCaseOf(const AttrField& field, Attr value) {
  const EnumDef* cases = field.shape->enumDef;
  return field.native && cases && value.kind() > kind::OpAttrs && attrDef(value.kind()).enumDef == cases;
}

class GenericReader {
public:
  GenericReader(Context& context, OpState& state) : context(context), state(state), def(opDef(state.opcode)) {}

  void takeAttributes(Attr dictionary, bool keepUnknown) {
    for (const NamedAttr& entry : entries(dictionary)) {
      const std::string_view name = entry.name.bytes();
      if (const int field = def.field(name); field >= 0 && !(keepUnknown && def.attrs[field].native)) {
        if (isCaseOf(def.attrs[field], entry.value))
          state.attrs.setNumber(static_cast<unsigned>(field), entry.value.value());
        else if (!state.attrs.set(static_cast<unsigned>(field), entry.value))
          fail(state.location, "the attribute '{}' of '{}' must be {}, not {}", name, def.name,
               def.attrs[field].shape->description, entry.value);
      } else if (holdsSizes(def, name)) {
        const bool countsArguments = !def.successors.empty() && def.successors.back().sizesName == name;
        (countsArguments ? successorSizes : segmentSizes) = entry.value;
      } else if (keepUnknown) {
        discardable.push_back(entry);
      }
    }
  }

  void finish() {
    if (!discardable.empty()) state.attrs.setDiscardable(dictionaryAttr(context, discardable));
    if (def.has(OperandSegments) || !def.successors.empty()) splitOperands();
  }

private:
  ArrayRef<int32_t> checkedSizes(Attr sizes, std::string_view name, size_t count, size_t total) const {
    if (!sizes.is(kind::DenseArray) || sizes.child(0) != types::i32 || sizes.bytesAs<int32_t>().size() != count)
      fail(state.location, "'{}' needs '{}', a dense array of {} i32 values", def.name, name, count);
    const ArrayRef<int32_t> values = sizes.bytesAs<int32_t>();
    if (llvm::any_of(values, [](int32_t size) { return size < 0; }) ||
        std::accumulate(values.begin(), values.end(), size_t(0)) != total)
      fail(state.location, "the '{}' of '{}' do not add up to its {} operands", name, def.name, total);
    return values;
  }

  SmallVector<int32_t, 8> sizesOf(ArrayRef<Segment> segments) const {
    const size_t total = state.operands.size();
    if (def.has(OperandSegments) && (segmentSizes || total != 0))
      return SmallVector<int32_t, 8>(checkedSizes(segmentSizes, segmentSizesName, segments.size(), total));
    const size_t fixedCount = llvm::count_if(segments, [](const Segment& each) { return each.arity == Arity::One; });
    if (total < fixedCount || (total > fixedCount && fixedCount == segments.size()))
      fail(state.location, "'{}' needs {} operands, but has {}", def.name, fixedCount, total);
    SmallVector<int32_t, 8> sizes;
    for (const Segment& segment : segments)
      sizes.push_back(segment.arity == Arity::One ? 1 : static_cast<int32_t>(total - fixedCount));
    return sizes;
  }

  void splitOperands() {
    const size_t successorCount = state.successors.size();
    const bool variadic = !def.successors.empty() && def.successors.back().variadic;
    if (const size_t least = def.successors.size() - variadic;
        variadic ? successorCount < least : successorCount != least)
      fail(state.location, "'{}' needs {} successors, but has {}", def.name, least, successorCount);

    const SmallVector<Segment, 8> segments = segmentsOf(def, successorCount);
    const SmallVector<int32_t, 8> sizes = sizesOf(segments);
    SmallVector<Value, 8> ordinary, arguments;
    ArrayRef<Value> rest = state.operands;
    state.groupSizes.clear();
    for (const auto [segment, size] : llvm::zip(segments, sizes)) {
      llvm::append_range(segment.successorField ? arguments : ordinary, rest.take_front(size));
      rest = rest.drop_front(size);
      if (!segment.successorField) {
        state.groupSizes.push_back(size);
      } else if (!segment.successorField->variadic) {
        state.successors[segment.first].count = size;
      } else {
        const auto counts =
            checkedSizes(successorSizes, segment.successorField->sizesName, segment.successorCount, size);
        for (size_t i = 0; i < counts.size(); ++i) state.successors[segment.first + i].count = counts[i];
      }
    }
    state.operands = std::move(ordinary);
    auto next = static_cast<uint32_t>(state.operands.size());
    for (Successor& edge : state.successors) edge.first = std::exchange(next, next + edge.count);
    state.operands.append(arguments);
  }

  Context& context;
  OpState& state;
  const OpDef& def;
  Attr segmentSizes, successorSizes;
  SmallVector<NamedAttr, 4> discardable;
};

} // namespace

void checkUnregistered(Context& context, std::string_view what, std::string_view name, Location location) {
  // Skerry has only a few ops of arith and gpu, so the rest of them counts as an unknown dialect.
  const std::optional<Dialect> dialect = findDialect(name.substr(0, name.find('.')));
  if (dialect && dialect != Dialect::arith && dialect != Dialect::gpu)
    fail(location, "there is no {} '{}'", what, name);
  if (!context.allowUnregisteredDialects)
    fail(location, "Skerry does not know the {} '{}'; --allow-unregistered-dialect passes it through", what, name);
}

Opcode opcodeForName(Context& context, std::string_view name, Location location) {
  if (const std::optional<Opcode> opcode = findOp(name)) return *opcode;
  if (name.empty() || name.find('\0') != std::string_view::npos)
    fail(location, "an op's name cannot be empty or hold a NUL");
  // As in MLIR, these dialects are open. What cannot handle such an op refuses it later.
  if (!llvm::is_contained({"llvm", "nvvm", "rocdl", "spirv"}, name.substr(0, name.find('.'))))
    checkUnregistered(context, "op", name, location);
  return pseudo::Unregistered;
}

SmallVector<Value, 8> genericOperands(OpRef op) {
  if (op.def().successors.empty()) return SmallVector<Value, 8>(op.operands().begin(), op.operands().end());
  SmallVector<Value, 8> operands;
  for (const Segment& segment : segmentsOf(op.def(), op.successors().size()))
    llvm::append_range(operands, operandsOf(op, segment));
  return operands;
}

bool holdsSizes(const OpDef& def, std::string_view name) {
  return (def.has(OperandSegments) && (name == segmentSizesName || name == "operand_segment_sizes")) ||
         (!def.successors.empty() && def.successors.back().sizesName == name);
}

GenericSizes genericSizes(OpRef op) {
  GenericSizes result;
  if (!op.has(OperandSegments) && op.def().successors.empty()) return result;
  SmallVector<int32_t, 8> sizes;
  for (const Segment& segment : segmentsOf(op.def(), op.successors().size())) {
    sizes.push_back(static_cast<int32_t>(operandsOf(op, segment).size()));
    if (!segment.successorField || !segment.successorField->variadic) continue;
    SmallVector<int32_t, 8> counts;
    for (const Successor& edge : op.successors().drop_front(segment.first))
      counts.push_back(static_cast<int32_t>(edge.count));
    result.successors = denseArrayAttr(op.context(), counts);
  }
  if (op.has(OperandSegments)) result.segments = denseArrayAttr(op.context(), sizes);
  return result;
}

SmallVector<NamedAttr, 8> genericProperties(OpRef op) {
  Context& context = op.context();
  SmallVector<NamedAttr, 8> properties;
  const auto add = [&](std::string_view name, Attr value) {
    if (value) properties.push_back({stringAttr(context, name), value});
  };
  for (const AttrField& field : op.def().attrs) add(field.name, op.attrs().get(context, field));
  const GenericSizes sizes = genericSizes(op);
  add(segmentSizesName, sizes.segments);
  if (sizes.successors) add(op.def().successors.back().sizesName, sizes.successors);
  llvm::sort(properties, [](const NamedAttr& a, const NamedAttr& b) { return a.name.bytes() < b.name.bytes(); });
  return properties;
}

void applyGenericForm(Context& context, OpState& state, Attr properties, Attr attributes) {
  for (Successor& edge : state.successors) edge = {edge.block, static_cast<uint32_t>(state.operands.size()), 0};
  if (state.opcode == pseudo::Unregistered) {
    state.attrs.set(1U, properties);
    state.attrs.setDiscardable(attributes);
    return;
  }
  if (properties && !properties.is(kind::Dictionary))
    fail(state.location, "the properties of '{}' must be a dictionary, not {}", opDef(state.opcode).name, properties);
  if (const OpDef& def = opDef(state.opcode);
      !entries(properties).empty() && def.attrs.empty() && def.successors.empty() && !def.has(OperandSegments))
    fail(state.location, "'{}' has no properties", def.name);
  GenericReader reader(context, state);
  reader.takeAttributes(attributes, true);
  reader.takeAttributes(properties, false);
  reader.finish();
}

} // namespace skerry
