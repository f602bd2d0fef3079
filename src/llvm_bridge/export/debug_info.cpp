// The nodes of debug information, and locations.
#include "dialects/llvm/debug_info.h"

#include "dialects/llvm/debug_info.ops.h"
#include "llvm_bridge/export/metadata.h"
#include "support/limits.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

namespace skerry {
namespace {

constexpr llvm::DINode::DIFlags noFlags = llvm::DINode::FlagZero;

llvm::DINode::DIFlags flagsOf(ll::DIFlags ours) { return static_cast<llvm::DINode::DIFlags>(ours); }

template <class Node, class... Fields>
Node* distinctIf(bool isDistinct, Fields&&... fields) {
  return isDistinct ? Node::getDistinct(fields...) : Node::get(fields...);
}

/// Two such types that look alike are still two types.
bool hasIdentity(int64_t tag) {
  using namespace llvm::dwarf;
  return tag == DW_TAG_class_type || tag == DW_TAG_enumeration_type || tag == DW_TAG_structure_type ||
         tag == DW_TAG_union_type;
}

} // namespace

llvm::MDNode* MetadataExporter::buildDebugType(Attr attr) {
  if (const auto type = attr.as<ll::DIBasicTypeAttr>())
    return llvm::DIBasicType::get(llvmContext, type.tag(), name(type.name()), static_cast<uint64_t>(type.sizeInBits()),
                                  /*AlignInBits=*/0, type.encoding(), noFlags);
  if (const auto type = attr.as<ll::DIStringTypeAttr>())
    return llvm::DIStringType::get(llvmContext, type.tag(), name(type.name()), built(type.stringLength()),
                                   built(type.stringLengthExp()), built(type.stringLocationExp()),
                                   integer(64, type.sizeInBits()), type.alignInBits(), type.encoding());
  if (const auto type = attr.as<ll::DIDerivedTypeAttr>()) {
    const auto space = type.hasDwarfAddressSpace() ? std::optional<unsigned>(type.dwarfAddressSpace()) : std::nullopt;
    // The attribute has no flags, but a type with this tag can only be a static member.
    const auto flags = type.tag() == llvm::dwarf::DW_TAG_variable ? llvm::DINode::FlagStaticMember : noFlags;
    return llvm::DIDerivedType::get(llvmContext, type.tag(), name(type.name()), /*File=*/nullptr, /*Line=*/0,
                                    /*Scope=*/nullptr, built(type.baseType()), integer(64, type.sizeInBits()),
                                    type.alignInBits(), integer(64, type.offsetInBits()), space,
                                    /*PtrAuthData=*/std::nullopt, flags, built(type.extraData()));
  }
  if (const auto type = attr.as<ll::DICompositeTypeAttr>())
    return distinctIf<llvm::DICompositeType>(
        hasIdentity(type.tag()), llvmContext, type.tag(), name(type.name()), built(type.file()), type.line(),
        built(type.scope()), built(type.baseType()), integer(64, type.sizeInBits()), type.alignInBits(), integer(64, 0),
        flagsOf(type.flags()), list(type.elements()), /*RuntimeLang=*/0, /*EnumKind=*/std::nullopt,
        /*VTableHolder=*/nullptr, /*TemplateParams=*/nullptr, /*Identifier=*/nullptr, /*Discriminator=*/nullptr,
        built(type.dataLocation()), built(type.associated()), built(type.allocated()), built(type.rank()));
  if (const auto type = attr.as<ll::DISubroutineTypeAttr>())
    return llvm::DISubroutineType::get(llvmContext, noFlags, type.callingConvention(), built(type.types()));
  if (const auto range = attr.as<ll::DISubrangeAttr>())
    return llvm::DISubrange::get(llvmContext, built(range.count()), built(range.lowerBound()),
                                 built(range.upperBound()), built(range.stride()));
  if (const auto range = attr.as<ll::DIGenericSubrangeAttr>())
    return llvm::DIGenericSubrange::get(llvmContext, built(range.count()), built(range.lowerBound()),
                                        built(range.upperBound()), built(range.stride()));
  return nullptr;
}

llvm::MDNode* MetadataExporter::buildDebugScope(Attr attr) {
  if (const auto file = attr.as<ll::DIFileAttr>())
    return llvm::DIFile::get(llvmContext, file.name().bytes(), file.directory().bytes());
  if (const auto unit = attr.as<ll::DICompileUnitAttr>()) {
    auto* made = llvm::DICompileUnit::getDistinct(
        llvmContext, llvm::DISourceLanguageName(unit.sourceLanguage()), built(unit.file()), name(unit.producer()),
        unit.isOptimized(), /*Flags=*/nullptr, /*RuntimeVersion=*/0, name(unit.splitDebugFilename()),
        static_cast<unsigned>(unit.emissionKind()), /*EnumTypes=*/nullptr, /*RetainedTypes=*/nullptr,
        /*GlobalVariables=*/nullptr, /*ImportedEntities=*/nullptr, /*Macros=*/nullptr, /*DWOId=*/0,
        /*SplitDebugInlining=*/true, /*DebugInfoForProfiling=*/false, static_cast<unsigned>(unit.nameTableKind()),
        /*RangesBaseAddress=*/false, /*SysRoot=*/nullptr, /*SDK=*/nullptr);
    target.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(made);
    return made;
  }
  if (const auto program = attr.as<ll::DISubprogramAttr>())
    return distinctIf<llvm::DISubprogram>(
        hasAll(program.subprogramFlags(), ll::DISubprogramFlags::Definition), llvmContext, built(program.scope()),
        name(program.name()), name(program.linkageName()), built(program.file()), program.line(), built(program.type()),
        program.scopeLine(), /*ContainingType=*/nullptr, /*VirtualIndex=*/0, /*ThisAdjustment=*/0, noFlags,
        static_cast<llvm::DISubprogram::DISPFlags>(program.subprogramFlags()), built(program.compileUnit()),
        /*TemplateParams=*/nullptr, /*Declaration=*/nullptr, list(program.retainedNodes()), /*ThrownTypes=*/nullptr,
        list(program.annotations()));
  if (const auto block = attr.as<ll::DILexicalBlockAttr>())
    return llvm::DILexicalBlock::getDistinct(llvmContext, built(block.scope()), built(block.file()), block.line(),
                                             block.column());
  if (const auto block = attr.as<ll::DILexicalBlockFileAttr>())
    return llvm::DILexicalBlockFile::getDistinct(llvmContext, built(block.scope()), built(block.file()),
                                                 block.discriminator());
  if (const auto module = attr.as<ll::DIModuleAttr>())
    return llvm::DIModule::get(llvmContext, built(module.file()), built(module.scope()), name(module.name()),
                               name(module.configMacros()), name(module.includePath()), name(module.apinotes()),
                               module.line(), module.isDecl());
  if (const auto space = attr.as<ll::DINamespaceAttr>())
    return llvm::DINamespace::get(llvmContext, built(space.scope()), name(space.name()), space.exportSymbols());
  if (const auto block = attr.as<ll::DICommonBlockAttr>())
    return llvm::DICommonBlock::get(llvmContext, built(block.scope()), built(block.decl()), name(block.name()),
                                    built(block.file()), block.line());
  return nullptr;
}

llvm::MDNode* MetadataExporter::buildDebugEntity(Attr attr) {
  if (attr.is(ll::DIExpression)) return expression(attr);
  if (const auto local = attr.as<ll::DILocalVariableAttr>())
    return llvm::DILocalVariable::get(llvmContext, built(local.scope()), name(local.name()), built(local.file()),
                                      local.line(), built(local.type()), local.arg(), flagsOf(local.flags()),
                                      local.alignInBits(), /*Annotations=*/nullptr);
  if (const auto global = attr.as<ll::DIGlobalVariableAttr>())
    return llvm::DIGlobalVariable::getDistinct(
        llvmContext, built(global.scope()), name(global.name()), name(global.linkageName()), built(global.file()),
        global.line(), built(global.type()), global.isLocalToUnit(), global.isDefined(),
        /*StaticDataMemberDeclaration=*/nullptr, /*TemplateParams=*/nullptr, global.alignInBits(),
        /*Annotations=*/nullptr);
  if (const auto located = attr.as<ll::DIGlobalVariableExpressionAttr>())
    return llvm::DIGlobalVariableExpression::get(llvmContext, built(located.var()), expression(located.expr()));
  if (const auto label = attr.as<ll::DILabelAttr>())
    return llvm::DILabel::get(llvmContext, built(label.scope()), name(label.name()), built(label.file()), label.line(),
                              /*Column=*/0, /*IsArtificial=*/false, /*CoroSuspendIdx=*/std::nullopt);
  if (const auto import = attr.as<ll::DIImportedEntityAttr>())
    return llvm::DIImportedEntity::get(llvmContext, import.tag(), built(import.scope()), built(import.entity()),
                                       built(import.file()), import.line(), name(import.name()),
                                       list(import.elements()));
  if (const auto annotation = attr.as<ll::DIAnnotationAttr>())
    return tuple({built(annotation.name()), built(annotation.value_())});
  return nullptr;
}

/// Null is the empty expression.
llvm::DIExpression* MetadataExporter::expression(Attr attr) const {
  SmallVector<uint64_t, 8> words;
  if (attr) attr = ll::mergeFragments(context, attr);
  for (const Attr each : attr ? ll::DIExpressionAttr(attr).operations().children() : ArrayRef<Attr>()) {
    const ll::DIExpressionElemAttr operation(each);
    words.push_back(operation.opcode());
    llvm::append_range(words, operation.arguments().bytesAs<uint64_t>());
  }
  return llvm::DIExpression::get(llvmContext, words);
}

llvm::DILocation* MetadataExporter::location(Location location, llvm::DILocalScope* scope) {
  if (location.attr == 0 && !scope) return nullptr;
  return locationIn(locationAttr(context, location), scope, nullptr);
}

llvm::DILocation* MetadataExporter::locationIn(Attr location, llvm::DILocalScope* scope, llvm::DILocation* inlinedAt) {
  while (location.is(kind::NameLoc)) location = location.child(1);
  switch (location.kind()) {
  case kind::FileLoc:
    return scope ? llvm::DILocation::get(llvmContext, lineOf(location), columnOf(location), scope, inlinedAt) : nullptr;
  case kind::CallSiteLoc:
  case kind::FusedLoc: break;
  default: return nullptr;
  }
  const std::tuple key(location, scope, inlinedAt);
  if (const auto found = locations.find(key); found != locations.end()) return found->second;

  const llvm::SaveAndRestore deeper(locationDepth, locationDepth + 1);
  if (locationDepth > limits::locationChain) fail(where, "the location nests more than {} deep", limits::locationChain);
  llvm::DILocation* made = nullptr;
  if (location.is(kind::CallSiteLoc)) {
    // The callee's scope can only come from its own location. Without one, the call stands for it.
    llvm::DILocation* caller = locationIn(location.child(1), scope, inlinedAt);
    if (!caller) caller = inlinedAt;
    made = caller ? locationIn(location.child(0), nullptr, caller) : nullptr;
    if (!made) made = caller;
  } else {
    const Attr own = location.child(0);
    if (own.is(ll::DISubprogram) || own.is(ll::DILexicalBlock) || own.is(ll::DILexicalBlockFile))
      scope = llvm::cast<llvm::DILocalScope>(node(own));
    for (const auto [index, member] : llvm::enumerate(location.children().drop_front())) {
      llvm::DILocation* next = locationIn(member, scope, inlinedAt);
      made = index == 0 ? next : llvm::DILocation::getMergedLocation(made, next);
    }
  }
  return locations[key] = made;
}

} // namespace skerry
