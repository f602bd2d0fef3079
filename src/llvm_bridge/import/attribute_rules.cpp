// LLVM's attributes of functions, call sites and parameters.
#include "dialects/llvm/attributes.ops.h"
#include "ir/node_draft.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/rules.h"
#include "llvm_bridge/mappings.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::importing {
namespace {

using llvm::Attribute;
using FuncField = ll::FuncOp::Field;

/// Parameter attributes that MLIR lacks and that only make promises, or that an intrinsic's name implies.
constexpr Attribute::AttrKind droppedPromises[] = {Attribute::Captures, Attribute::Initializes, Attribute::ImmArg};

Attr memoryEffectsAttr(Context& context, const RawAttribute& attribute) {
  const auto effects = llvm::MemoryEffects::createFromIntValue(attribute.number);
  if (effects == llvm::MemoryEffects::unknown()) return {};
  NodeDraft draft(context, ll::MemoryEffects);
  for (const auto& [field, location] : mappings::memoryLocations) draft.setNumber(field, effects.getModRef(location));
  return draft.finish();
}

Attr parameterValue(Context& context, const RawAttribute& attribute) {
  if (!Attribute::isIntAttrKind(attribute.kind)) return attribute.value ? attribute.value : unitAttr;
  return integerAttr(context, types::i64, static_cast<int64_t>(attribute.number));
}

/// False if the attribute has no field of its own.
bool addStringAttribute(Rules& rules, llvm::StringRef name, llvm::StringRef text, AttrDraft& attrs) {
  Context& context = rules.context;
  const std::span<const AttrField> fields = opDef(ll::Func).attrs;
  if (const std::optional<unsigned> field = fromLlvm(mappings::functionStrings, name)) {
    const AttrShape::Form form = fields[*field].shape->form;
    return attrs.set(*field, form == AttrShape::Form::Unit   ? unitAttr
                             : form == AttrShape::Form::Bool ? boolAttr(context, text == "true")
                                                             : rules.string(text));
  }
  if (name == "frame-pointer") {
    const std::optional<uint64_t> kind = fields[FuncField::framePointer].shape->enumDef->find(text);
    if (kind) attrs.setNumber(FuncField::framePointer, *kind);
    return kind.has_value();
  }
  if (name != "target-features") return false;
  SmallVector<Attr, 16> features;
  for (const llvm::StringRef feature : llvm::split(text, ',')) {
    if (feature.empty()) continue;
    if (feature[0] != '+' && feature[0] != '-') return false;
    features.push_back(rules.string(feature));
  }
  return attrs.set(FuncField::targetFeatures, ll::TargetFeaturesAttr::get(context, arrayAttr(context, features)));
}

/// MLIR lists these in `passthrough` although they have fields.
bool isListedTwice(const RawAttribute& attribute) {
  return llvm::is_contained({"target-cpu", "prefer-vector-width", "reciprocal-estimates"}, attribute.name);
}

bool addFunctionAttribute(Rules& rules, const RawAttribute& attribute, AttrDraft& attrs) {
  Context& context = rules.context;
  const auto half = [&](unsigned shift) {
    return integerAttr(context, types::i32, uint32_t(attribute.number >> shift));
  };
  switch (attribute.kind) {
  case Attribute::None: return addStringAttribute(rules, attribute.name, attribute.text, attrs);
  case Attribute::Memory: return attrs.set(FuncField::memoryEffects, memoryEffectsAttr(context, attribute));
  case Attribute::UWTable: attrs.setNumber(FuncField::uwtableKind, attribute.number); return true;
  case Attribute::VScaleRange:
    return attrs.set(FuncField::vscaleRange, ll::VscaleRangeAttr::get(context, half(32), half(0)));
  default:
    const std::optional<unsigned> field = fromLlvm(mappings::functionFlags, attribute.kind);
    return field && attrs.set(*field, unitAttr);
  }
}

} // namespace

Attr Rules::passthrough(ArrayRef<RawAttribute> attributes) {
  SmallVector<Attr, 8> items;
  for (const RawAttribute& attribute : attributes) {
    const bool isString = attribute.kind == Attribute::None;
    const Attr name = string(isString ? attribute.name : Attribute::getNameFromAttrKind(attribute.kind));
    if (attribute.value)
      warn(context, here, format("dropped the attribute '{}', which has no meaning here", name.bytes()));
    else if (Attribute::isIntAttrKind(attribute.kind))
      items.push_back(arrayAttr(context, {name, string(std::to_string(attribute.number))}));
    else
      items.push_back(attribute.text.empty() ? name : arrayAttr(context, {name, string(attribute.text)}));
  }
  return items.empty() ? Attr() : arrayAttr(context, items);
}

void Rules::addFunctionAttrs(ArrayRef<RawAttribute> attributes, AttrDraft& attrs) {
  SmallVector<RawAttribute, 16> others;
  for (const RawAttribute& attribute : attributes)
    if (!addFunctionAttribute(*this, attribute, attrs) || (!options.forCompiling && isListedTwice(attribute)))
      others.push_back(attribute);
  attrs.set(FuncField::passthrough, passthrough(others));
}

void Rules::addCallSiteAttrs(ArrayRef<RawAttribute> attributes, OpState& call) {
  SmallVector<RawAttribute, 8> others;
  for (const RawAttribute& attribute : attributes) {
    const std::optional<unsigned> field = fromLlvm(mappings::callFlags, attribute.kind);
    if (call.opcode == ll::Call && field)
      call.attrs.set(*field, unitAttr);
    else if (call.opcode == ll::Call && attribute.kind == Attribute::Memory)
      call.attrs.set(ll::CallOp::Field::memoryEffects, memoryEffectsAttr(context, attribute));
    else
      others.push_back(attribute);
  }
  setExtension(call.attrs, extensions::passthrough, passthrough(others));
}

Attr Rules::parameterDictionary(ArrayRef<RawAttribute> attributes) {
  SmallVector<NamedAttr, 8> entries;
  SmallVector<RawAttribute, 2> others;
  for (const RawAttribute& attribute : attributes) {
    if (llvm::is_contained(mappings::parameterAttributes, attribute.kind))
      entries.push_back(
          {string("llvm." + Attribute::getNameFromAttrKind(attribute.kind).str()), parameterValue(context, attribute)});
    else if (attribute.kind == Attribute::Captures && attribute.number == llvm::CaptureInfo::none().toIntValue())
      entries.push_back({string("llvm.nocapture"), unitAttr});
    else if (options.forCompiling && attribute.name == "nvvm.grid_constant")
      entries.push_back({string(attribute.name), unitAttr});
    else if (!llvm::is_contained(droppedPromises, attribute.kind))
      others.push_back(attribute);
  }
  if (const Attr rest = passthrough(others)) entries.push_back({string(extensions::passthrough), rest});
  return dictionaryAttr(context, entries);
}

void Rules::addParameterAttrs(ArrayRef<Attr> parameters, Attr result, OpState& state) const {
  const auto set = [&](Common which, ArrayRef<Attr> dictionaries) {
    const int field = opDef(state.opcode).field(which);
    if (field >= 0 && llvm::any_of(dictionaries, [](Attr one) { return !one.children().empty(); }))
      state.attrs.set(field, arrayAttr(context, dictionaries));
  };
  set(Common::ArgAttrs, parameters);
  set(Common::ResultAttrs, result);
}

} // namespace skerry::importing
