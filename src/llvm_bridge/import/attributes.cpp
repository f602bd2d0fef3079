// LLVM's attributes of functions, call sites and parameters.
#include "dialects/llvm/attributes.ops.h"
#include "ir/node_draft.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/importer.h"
#include "llvm_bridge/mappings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/ConstantRange.h>

namespace skerry::importing {
namespace {

using llvm::Attribute;
using FuncField = ll::FuncOp::Field;

/// Parameter attributes that MLIR lacks and that only make promises, or that an intrinsic's name implies.
constexpr Attribute::AttrKind droppedPromises[] = {Attribute::Captures, Attribute::Initializes, Attribute::ImmArg};

Attr memoryEffectsAttr(Context& context, llvm::MemoryEffects effects) {
  if (effects == llvm::MemoryEffects::unknown()) return {};
  NodeDraft draft(context, ll::MemoryEffects);
  for (const auto& [field, location] : mappings::memoryLocations) draft.setNumber(field, effects.getModRef(location));
  return draft.finish();
}

Attr rangeAttr(Context& context, const llvm::ConstantRange& range) {
  const Type type = integerType(context, range.getBitWidth());
  return ll::ConstantRangeAttr::get(context, integerAttr(context, type, range.getLower()),
                                    integerAttr(context, type, range.getUpper()));
}

Attr parameterValue(Importer& importer, Attribute attribute) {
  if (attribute.isTypeAttribute()) return importer.type(attribute.getValueAsType());
  if (attribute.isConstantRangeAttribute()) return rangeAttr(importer.context, attribute.getRange());
  if (attribute.isEnumAttribute()) return unitAttr;
  return integerAttr(importer.context, types::i64, static_cast<int64_t>(attribute.getValueAsInt()));
}

Attr parameterDictionary(Importer& importer, llvm::AttributeSet set) {
  Attr& known = importer.parameterAttrSets[set];
  if (known) return known;
  SmallVector<NamedAttr, 8> entries;
  SmallVector<Attribute, 2> others;
  for (const Attribute attribute : set) {
    const Attribute::AttrKind kind = attribute.isStringAttribute() ? Attribute::None : attribute.getKindAsEnum();
    if (llvm::is_contained(mappings::parameterAttributes, kind))
      entries.push_back({importer.string(("llvm." + Attribute::getNameFromAttrKind(kind)).str()),
                         parameterValue(importer, attribute)});
    else if (kind == Attribute::Captures && llvm::capturesNothing(attribute.getCaptureInfo()))
      entries.push_back({importer.string("llvm.nocapture"), unitAttr});
    else if (importer.options.forCompiling && attribute.hasAttribute("nvvm.grid_constant"))
      entries.push_back({importer.string("nvvm.grid_constant"), unitAttr});
    else if (!llvm::is_contained(droppedPromises, kind))
      others.push_back(attribute);
  }
  if (const Attr rest = importer.passthrough(others))
    entries.push_back({importer.string(extensions::passthrough), rest});
  return known = dictionaryAttr(importer.context, entries);
}

/// `arg_attrs` for these parameters and `res_attrs`, where any has an attribute.
void addParameterAttrs(Importer& importer, llvm::AttributeList list, ArrayRef<unsigned> parameters, const OpDef& def,
                       AttrDraft& attrs) {
  const auto set = [&](Common which, ArrayRef<Attr> dictionaries) {
    if (def.field(which) >= 0 && llvm::any_of(dictionaries, [](Attr one) { return !one.children().empty(); }))
      attrs.set(def.field(which), arrayAttr(importer.context, dictionaries));
  };
  if (def.field(Common::ArgAttrs) < 0) return;
  SmallVector<Attr, 8> dictionaries;
  for (const unsigned i : parameters) dictionaries.push_back(parameterDictionary(importer, list.getParamAttrs(i)));
  set(Common::ArgAttrs, dictionaries);
  set(Common::ResultAttrs, parameterDictionary(importer, list.getRetAttrs()));
}

/// In a module that is to be compiled, launch bounds take the form that they have in MLIR's modules.
bool addLaunchBound(Importer& importer, llvm::StringRef name, llvm::StringRef text, AttrDraft& attrs) {
  const std::optional<std::string_view> ours = fromLlvm(mappings::nvvmLaunchAttributes, name);
  if (!importer.options.forCompiling || !ours) return false;
  if (name == "nvvm.blocksareclusters") return attrs.set(importer.string(*ours), unitAttr);
  const bool isList = name.ends_with("ntid") || name.ends_with("_dim");
  SmallVector<int32_t, 3> numbers;
  for (const llvm::StringRef part : llvm::split(text, ','))
    if (part.trim().getAsInteger(0, numbers.emplace_back()))
      fail(importer.here, "\"{}\" must be a list of numbers, not \"{}\"", name.str(), text.str());
  if (numbers.empty()) fail(importer.here, "\"{}\" needs a value", name.str());
  return attrs.set(importer.string(*ours), isList ? denseArrayAttr(importer.context, numbers)
                                                  : integerAttr(importer.context, types::i32, numbers[0]));
}

/// False if the attribute has no field of its own.
bool addStringAttribute(Importer& importer, llvm::StringRef name, llvm::StringRef text, AttrDraft& attrs) {
  Context& context = importer.context;
  const std::span<const AttrField> fields = opDef(ll::Func).attrs;
  if (const std::optional<unsigned> field = fromLlvm(mappings::functionStrings, name)) {
    const AttrShape::Form form = fields[*field].shape->form;
    return attrs.set(*field, form == AttrShape::Form::Unit   ? unitAttr
                             : form == AttrShape::Form::Bool ? boolAttr(context, text == "true")
                                                             : importer.string(text));
  }
  if (name == "frame-pointer") {
    const std::optional<uint64_t> kind = fields[FuncField::framePointer].shape->enumDef->find(text);
    if (kind) attrs.setNumber(FuncField::framePointer, *kind);
    return kind.has_value();
  }
  if (name != "target-features") return addLaunchBound(importer, name, text, attrs);
  SmallVector<Attr, 16> features;
  for (const llvm::StringRef feature : llvm::split(text, ',')) {
    if (feature.empty()) continue;
    if (feature[0] != '+' && feature[0] != '-') return false;
    features.push_back(importer.string(feature));
  }
  return attrs.set(FuncField::targetFeatures, ll::TargetFeaturesAttr::get(context, arrayAttr(context, features)));
}

/// MLIR lists these in `passthrough` although they have fields.
bool isListedTwice(Attribute attribute) {
  return attribute.hasAttribute("target-cpu") || attribute.hasAttribute("prefer-vector-width") ||
         attribute.hasAttribute("reciprocal-estimates");
}

bool addFunctionAttribute(Importer& importer, Attribute attribute, AttrDraft& attrs) {
  Context& context = importer.context;
  if (attribute.isStringAttribute())
    return addStringAttribute(importer, attribute.getKindAsString(), attribute.getValueAsString(), attrs);
  switch (attribute.getKindAsEnum()) {
  case Attribute::Memory:
    return attrs.set(FuncField::memoryEffects, memoryEffectsAttr(context, attribute.getMemoryEffects()));
  case Attribute::UWTable:
    attrs.setNumber(FuncField::uwtableKind, static_cast<uint64_t>(attribute.getUWTableKind()));
    return true;
  case Attribute::VScaleRange:
    return attrs.set(
        FuncField::vscaleRange,
        ll::VscaleRangeAttr::get(context, integerAttr(context, types::i32, attribute.getVScaleRangeMin()),
                                 integerAttr(context, types::i32, attribute.getVScaleRangeMax().value_or(0))));
  default:
    const std::optional<unsigned> field = fromLlvm(mappings::functionFlags, attribute.getKindAsEnum());
    return field && attrs.set(*field, unitAttr);
  }
}

} // namespace

Attr Importer::passthrough(ArrayRef<Attribute> attributes) {
  SmallVector<Attr, 8> items;
  for (const Attribute attribute : attributes) {
    const bool isString = attribute.isStringAttribute();
    const Attr name =
        string(isString ? attribute.getKindAsString() : Attribute::getNameFromAttrKind(attribute.getKindAsEnum()));
    if (!isString && !attribute.isEnumAttribute() && !attribute.isIntAttribute()) {
      warn(context, here, format("dropped the attribute '{}', which has no meaning here", name.bytes()));
      continue;
    }
    const std::string text = isString                     ? attribute.getValueAsString().str()
                             : attribute.isIntAttribute() ? std::to_string(attribute.getValueAsInt())
                                                          : "";
    items.push_back(text.empty() ? name : arrayAttr(context, {name, string(text)}));
  }
  return items.empty() ? Attr() : arrayAttr(context, items);
}

uint64_t Importer::callingConvention(unsigned number) const {
  if (number != 0 && !opDef(ll::Func).attrs[FuncField::cConv].shape->enumDef->isValid(number))
    fail(here, "cannot import calling convention {}", number);
  return number;
}

AttrDraft Importer::functionAttrs(const llvm::Function& function) {
  const llvm::AttributeList list = function.getAttributes();
  const auto [known, isNew] = functionAttrSets.try_emplace(list.getFnAttrs());
  if (isNew) {
    AttrDraft shared(context, ll::Func);
    SmallVector<Attribute, 16> others;
    for (const Attribute attribute : list.getFnAttrs())
      if (!addFunctionAttribute(*this, attribute, shared) || (!options.forCompiling && isListedTwice(attribute)))
        others.push_back(attribute);
    shared.set(FuncField::passthrough, passthrough(others));
    known->second = shared.finish();
  }
  AttrDraft attrs(context, ll::Func, known->second);
  addParameterAttrs(*this, list, llvm::to_vector<8>(llvm::seq<unsigned>(function.arg_size())), opDef(ll::Func), attrs);
  return attrs;
}

void Importer::addCallAttrs(const llvm::CallBase& call, OpState& state) {
  const llvm::AttributeList list = call.getAttributes();
  const OpDef& def = opDef(state.opcode);
  const bool isIntrinsicOp = !def.has(CallLike) && state.opcode != ll::CallIntrinsic && !call.isInlineAsm();
  // An intrinsic's op lists its operands' attributes, which are those of the first arguments.
  SmallVector<unsigned, 8> parameters;
  for (unsigned i = 0; i < (isIntrinsicOp ? std::min<size_t>(state.operands.size(), call.arg_size()) : call.arg_size());
       ++i)
    if (!call.getArgOperand(i)->getType()->isMetadataTy()) parameters.push_back(i);
  addParameterAttrs(*this, list, parameters, def, state.attrs);
  if (def.field(Common::Range) >= 0 && list.hasRetAttr(Attribute::Range))
    state.attrs.set(def.field(Common::Range), rangeAttr(context, list.getRetAttr(Attribute::Range).getRange()));
  if (isIntrinsicOp) return;

  SmallVector<Attribute, 8> others;
  for (const Attribute attribute : list.getFnAttrs()) {
    const Attribute::AttrKind kind = attribute.isStringAttribute() ? Attribute::None : attribute.getKindAsEnum();
    const std::optional<unsigned> field = fromLlvm(mappings::callFlags, kind);
    if (state.opcode == ll::Call && field)
      state.attrs.set(*field, unitAttr);
    else if (state.opcode == ll::Call && kind == Attribute::Memory)
      state.attrs.set(ll::CallOp::Field::memoryEffects, memoryEffectsAttr(context, attribute.getMemoryEffects()));
    else
      others.push_back(attribute);
  }
  setExtension(state.attrs, extensions::passthrough, passthrough(others));
}

} // namespace skerry::importing
