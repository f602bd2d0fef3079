// The attributes of functions, parameters and calls, and those that nvvm and rocdl put on other dialects' ops.
#include "dialects/llvm/debug_info.h"
#include "dialects/nvvm/launch_bounds.h"
#include "llvm_bridge/export/module.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/mappings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace skerry {
namespace {

using llvm::Attribute;

/// An integer attribute, or the members of an array of i32.
SmallVector<int64_t, 3> numbersOf(Attr value) {
  if (value.is(kind::Integer)) return {signedValue(value)};
  if (!value.is(kind::DenseArray) || value.child(0) != types::i32) return {};
  return SmallVector<int64_t, 3>(value.bytesAs<int32_t>());
}

std::string withCommas(ArrayRef<int64_t> numbers) {
  return llvm::join(llvm::map_range(numbers, [](int64_t number) { return std::to_string(number); }), ",");
}

/// The value of a string attribute in LLVM, from a unit, a boolean or a string.
std::string_view textOf(Attr value) {
  if (value.is(kind::Integer)) return value.value() != 0 ? "true" : "false";
  return value.bytes();
}

llvm::MDNode* sizesNode(const MetadataExporter& metadata, Attr sizes) {
  return metadata.tuple(llvm::map_to_vector<3>(numbersOf(sizes), [&](int64_t n) { return metadata.integer(32, n); }));
}

void addDefinitionAttributes(ll::FuncOp op, llvm::AttrBuilder& attributes) {
  for (const auto& [field, key] : mappings::functionStrings)
    if (const Attr value = op.attr(field)) attributes.addAttribute(key, textOf(value));
  if (const auto range = op.vscaleRange().as<ll::VscaleRangeAttr>())
    attributes.addVScaleRangeAttr(range.minRange().value(), range.maxRange().value());
}

void exportNvvmAttribute(OpRef op, std::string_view name, Attr value, llvm::Function& function) {
  if (name == "nvvm.kernel") function.setCallingConv(llvm::CallingConv::PTX_Kernel);
  const auto key = nvvm::llvmNameOfBound(name);
  if (!key) return;
  if (value != unitAttr && numbersOf(value).empty()) fail(op, "needs integers for {}", name);
  function.addFnAttr(*key, withCommas(numbersOf(value)));
}

void exportRocdlAttribute(OpRef op, std::string_view name, Attr value, llvm::Function& function,
                          const MetadataExporter& metadata) {
  static constexpr std::string_view sizeKey = "amdgpu-flat-work-group-size", uniformKey = "uniform-work-group-size";
  const auto need = [&](bool holds, std::string_view what) {
    if (!holds) fail(op, "needs {} for {}", what, name);
  };
  if (name == "rocdl.kernel") {
    function.setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
    if (!function.hasFnAttribute(sizeKey)) function.addFnAttr(sizeKey, "1,256");
    if (!function.hasFnAttribute(uniformKey)) function.addFnAttr(uniformKey, "true");
  } else if (name == "rocdl.flat_work_group_size") {
    need(value.is(kind::String), "a string");
    function.addFnAttr(sizeKey, value.bytes());
  } else if (name == "rocdl.max_flat_work_group_size") {
    need(value.is(kind::Integer), "an integer");
    function.addFnAttr(sizeKey, withCommas({1, signedValue(value)}));
  } else if (name == "rocdl.waves_per_eu") {
    need(value.is(kind::Integer), "an integer");
    function.addFnAttr("amdgpu-waves-per-eu", withCommas(signedValue(value)));
  } else if (name == "rocdl.uniform_work_group_size" || name == "rocdl.unsafe_fp_atomics") {
    need(value.is(kind::Integer) && typeOf(value) == types::i1, "a boolean");
    function.addFnAttr(name == "rocdl.unsafe_fp_atomics" ? "amdgpu-unsafe-fp-atomics" : uniformKey, textOf(value));
  } else if (name == "rocdl.reqd_work_group_size") {
    need(value.is(kind::DenseArray) && value.child(0) == types::i32, "an array of i32");
    function.setMetadata("reqd_work_group_size", sizesNode(metadata, value));
  }
}

} // namespace

void refuseFunctionAttributes(OpRef op) {
  for (const auto& [key, value] : entries(op.discardableAttrs()))
    if (llvm::StringRef name = key.bytes();
        name.consume_front("rocdl.") &&
        (name.ends_with("work_group_size") || name == "waves_per_eu" || name == "unsafe_fp_atomics"))
      fail(op, "cannot have {}, which is for llvm.func", key.bytes());
}

llvm::MaybeAlign ModuleExporter::alignment(uint64_t bytes) const {
  if (bytes != 0 && (!llvm::isPowerOf2_64(bytes) || bytes > llvm::Value::MaximumAlignment))
    fail(where, "an alignment in LLVM IR is a power of two up to 2^32, not {}", static_cast<int64_t>(bytes));
  return llvm::MaybeAlign(bytes);
}

void ModuleExporter::addRange(Attr attr, unsigned width, llvm::AttrBuilder& attributes) const {
  const ll::ConstantRangeAttr range(attr);
  const APInt lower = bitsOf(range.lower()).zextOrTrunc(width), upper = bitsOf(range.upper()).zextOrTrunc(width);
  if (lower == upper && !lower.isZero() && !lower.isAllOnes())
    fail(where, "a range that ends where it starts must be at 0, for no value, or at -1, for any");
  attributes.addRangeAttr(llvm::ConstantRange(lower, upper));
}

llvm::AttributeSet ModuleExporter::parameterSet(Attr dictionary) {
  if (const auto found = parameterSets.find(dictionary); found != parameterSets.end()) return found->second;
  llvm::AttrBuilder attributes(llvmContext);
  for (const auto& [key, value] : entries(dictionary)) {
    llvm::StringRef name = key.bytes();
    if (name == "nvvm.grid_constant") attributes.addAttribute(name);
    if (key.bytes() == extensions::passthrough) addPassthrough(value, attributes);
    if (!name.consume_front("llvm.")) continue;
    if (name == "nocapture") attributes.addCapturesAttr(llvm::CaptureInfo::none());
    const Attribute::AttrKind kind = Attribute::getAttrKindFromName(name);
    if (kind == Attribute::None) continue;

    if (Attribute::isEnumAttrKind(kind)) {
      attributes.addAttribute(kind);
    } else if (Attribute::isTypeAttrKind(kind) && value.isType()) {
      attributes.addTypeAttr(kind, type(value.asType()));
    } else if (Attribute::isIntAttrKind(kind) && value.is(kind::Integer)) {
      if (kind == Attribute::Alignment || kind == Attribute::StackAlignment) alignment(value.value());
      if (value.value() != 0 || kind == Attribute::Captures) attributes.addRawIntAttr(kind, value.value());
    } else if (const auto range = value.as<ll::ConstantRangeAttr>(); range && kind == Attribute::Range) {
      addRange(range, bitWidth(typeOf(range.lower())), attributes);
    } else {
      fail(where, "{} cannot have the value {}", key.bytes(), value);
    }
  }
  return parameterSets[dictionary] = llvm::AttributeSet::get(llvmContext, attributes);
}

llvm::AttributeList ModuleExporter::parameterAttributes(OpRef op, llvm::AttrBuilder& functionAttributes) {
  const auto setsOf = [&](Attr array) {
    return llvm::map_to_vector<8>(array ? array.children() : ArrayRef<Attr>(),
                                  [&](Attr set) { return parameterSet(set); });
  };
  const auto results = setsOf(op.attr(Common::ResultAttrs));
  if (results.size() > 1) fail(op, "has attributes for more than one result");
  return llvm::AttributeList::get(llvmContext, llvm::AttributeSet::get(llvmContext, functionAttributes),
                                  results.empty() ? llvm::AttributeSet() : results.front(),
                                  setsOf(op.attr(Common::ArgAttrs)));
}

void ModuleExporter::addPassthrough(Attr list, llvm::AttrBuilder& attributes) const {
  for (const Attr entry : list ? list.children() : ArrayRef<Attr>()) {
    const ArrayRef<Attr> parts = entry.is(kind::Array) ? entry.children() : ArrayRef(entry);
    if ((entry.is(kind::Array) && parts.size() != 2) ||
        !llvm::all_of(parts, [](Attr part) { return part.is(kind::String); }))
      fail(where, "an attribute for LLVM is a string or a pair of strings, not {}", entry);
    const std::string_view name = parts[0].bytes(), value = parts.size() == 2 ? parts[1].bytes() : "";
    const Attribute::AttrKind kind = Attribute::getAttrKindFromName(name);
    uint64_t number = 0;
    if (kind == Attribute::None) {
      attributes.addAttribute(name, value);
    } else if (Attribute::isEnumAttrKind(kind)) {
      if (!value.empty()) fail(where, "LLVM's attribute '{}' takes no value, but has '{}'", name, value);
      attributes.addAttribute(kind);
    } else if (!Attribute::isIntAttrKind(kind)) {
      fail(where, "LLVM's attribute '{}' cannot be given as a string", name);
    } else if (llvm::StringRef(value).getAsInteger(0, number)) {
      fail(where, "LLVM's attribute '{}' needs an integer", name);
    } else {
      if (kind == Attribute::Alignment || kind == Attribute::StackAlignment) alignment(number);
      attributes.addRawIntAttr(kind, number);
    }
  }
}

void ModuleExporter::addMemoryEffects(Attr ours, llvm::AttrBuilder& attributes) const {
  if (!ours) return;
  llvm::MemoryEffects effects = llvm::MemoryEffects::none();
  for (const auto [field, location] : mappings::memoryLocations)
    effects = effects.getWithModRef(location, static_cast<llvm::ModRefInfo>(ours.child(field).value()));
  attributes.addMemoryAttr(effects);
}

void ModuleExporter::exportFunctionAttributes(OpRef func, llvm::Function& function) {
  const ll::FuncOp op(func);
  // An intrinsic comes with attributes of its own.
  const llvm::AttributeList own = function.getAttributes();
  llvm::AttrBuilder attributes(llvmContext);
  for (const auto [field, kind] : mappings::functionFlags)
    if (op.number(field) != 0) attributes.addAttribute(kind);
  addMemoryEffects(op.memoryEffects(), attributes);
  if (op.hasFramePointer()) attributes.addAttribute("frame-pointer", toString(op.framePointer()));
  if (op.hasUwtableKind()) attributes.addUWTableAttr(static_cast<llvm::UWTableKind>(op.uwtableKind()));
  if (const auto features = op.targetFeatures().as<ll::TargetFeaturesAttr>())
    attributes.addAttribute("target-features",
                            llvm::join(llvm::map_range(features.features().children(), textOf), ","));
  addPassthrough(op.passthrough(), attributes);
  if (!op.region().empty()) addDefinitionAttributes(op, attributes);
  const llvm::AttributeList given = parameterAttributes(op, attributes);
  function.setAttributes(own.isEmpty() ? given : llvm::AttributeList::get(llvmContext, {own, given}));
}

void ModuleExporter::exportFunctionMetadata(OpRef func, llvm::Function& function) {
  const ll::FuncOp op(func);
  if (const auto hint = op.vecTypeHint().as<ll::VecTypeHintAttr>())
    function.setMetadata("vec_type_hint",
                         metadata.tuple({llvm::ConstantAsMetadata::get(llvm::UndefValue::get(type(hint.hint()))),
                                         metadata.integer(32, hint.isSigned() ? 1 : 0)}));
  for (const auto& [field, name] : mappings::functionSizes)
    if (const Attr sizes = op.attr(field)) function.setMetadata(name, sizesNode(metadata, sizes));
  if (op.hasFunctionEntryCount()) function.setEntryCount(op.functionEntryCount());
  if (const Attr subprogram = ll::subprogramOf(op))
    function.setSubprogram(llvm::cast<llvm::DISubprogram>(metadata.node(subprogram)));
}

void ModuleExporter::exportDialectAttributes(OpRef op, llvm::Function& function) {
  for (const auto& [name, value] : entries(op.discardableAttrs())) {
    exportNvvmAttribute(op, name.bytes(), value, function);
    exportRocdlAttribute(op, name.bytes(), value, function, metadata);
  }
}

void ModuleExporter::exportDialectAttributes(OpRef op, llvm::Instruction& instruction) {
  refuseFunctionAttributes(op);
  exportExtensions(op, instruction);
  for (const auto& [key, value] : entries(op.discardableAttrs())) {
    const std::string_view name = key.bytes();
    if (const auto kind = mappings::toLlvm(mappings::amdAccessMetadata, name)) {
      if (value != unitAttr) fail(op, "cannot have a value for {}", name);
      instruction.setMetadata(*kind, metadata.tuple({}));
    } else if (name == "llvm.mmra") {
      const ArrayRef<Attr> tags = value.is(kind::Array) ? value.children() : ArrayRef(value);
      if (!llvm::all_of(tags, [](Attr tag) { return tag.is(ll::MmraTag); }))
        fail(op, "needs #llvm.mmra_tag, or an array of them, for llvm.mmra");
      if (!tags.empty())
        instruction.setMetadata(llvm::LLVMContext::MD_mmra, metadata.node(tags.size() == 1 ? tags[0] : value));
    }
  }
}

} // namespace skerry
