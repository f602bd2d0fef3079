// The walk that builds each node after its operands, and the nodes for aliasing facts and loop hints.
#include "llvm_bridge/export/metadata.h"

#include "dialects/llvm/debug_info.h"
#include "llvm_bridge/mappings.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace skerry {
namespace {

Attr identityOf(Attr attr) { return attr.is(ll::DISubprogram) ? ll::DISubprogramAttr(attr).id_() : Attr(); }

/// The attribute that holds the hint: the annotation itself, or one of its parameters; null if it has none.
Attr ownerOf(const mappings::LoopHint& hint, Attr annotation) {
  if (annotation.is(hint.owner)) return annotation;
  const auto* found = llvm::find_if(annotation.children(), [&](Attr part) { return part.is(hint.owner); });
  return found == annotation.children().end() ? Attr() : *found;
}

} // namespace

MetadataExporter::MetadataExporter(Context& context, llvm::Module& target, const Location& where)
    : context(context), target(target), llvmContext(target.getContext()), where(where) {}

llvm::Metadata* MetadataExporter::integer(unsigned width, uint64_t value) const {
  return llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvmContext, APInt(64, value).zextOrTrunc(width)));
}

llvm::MDString* MetadataExporter::string(std::string_view text) const { return llvm::MDString::get(llvmContext, text); }

llvm::MDNode* MetadataExporter::tuple(ArrayRef<llvm::Metadata*> operands) const {
  return llvm::MDTuple::get(llvmContext, operands);
}

llvm::MDNode* MetadataExporter::node(Attr attr) {
  struct Frame {
    Attr attr;
    size_t nextChild;
  };
  SmallVector<Frame, 16> path;
  finished.resize(context.attrCount());
  if (needsBuilding(attr)) path.push_back({attr, 0});
  while (!path.empty()) {
    Frame& frame = path.back();
    if (frame.nextChild == frame.attr.children().size())
      finish(path.pop_back_val().attr);
    else if (const Attr child = frame.attr.child(frame.nextChild++); needsBuilding(child))
      path.push_back({child, 0});
  }
  return llvm::cast_or_null<llvm::MDNode>(built(attr));
}

/// If so, and the attribute refers to itself, this opens its cycle.
bool MetadataExporter::needsBuilding(Attr attr) {
  if (!attr || attr.isType() || (!attr.is(kind::Array) && dialectOf(attr.kind()) != Dialect::llvm)) return false;
  if (finished[attr.id()] || ll::isSelfReference(attr) || identified.contains(identityOf(attr))) return false;
  const Attr cycle = ll::recursionId(attr);
  return !cycle || (!openCycles.contains(cycle) &&
                    openCycles.try_emplace(cycle, llvm::MDTuple::getTemporary(llvmContext, {})).second);
}

void MetadataExporter::finish(Attr attr) {
  const Attr identity = identityOf(attr), cycle = ll::recursionId(attr);
  llvm::MDNode* made = identified.lookup(identity);
  if (!made) made = build(attr);
  if (identity && made->isDistinct()) identified[identity] = made;
  finished[attr.id()].emplace(made);
  ++finishedCount;
  if (!cycle) return;

  closedCycles[cycle].reset(made);
  unresolved.emplace_back(made);
  openCycles[cycle]->replaceAllUsesWith(made);
  openCycles.erase(cycle);
  if (!openCycles.empty()) return;
  // A cycle of uniqued nodes alone never learns by itself that it is whole.
  for (const llvm::TrackingMDRef& member : unresolved) llvm::cast<llvm::MDNode>(member.get())->resolveCycles();
  unresolved.clear();
}

llvm::Metadata* MetadataExporter::built(Attr attr) const {
  if (!attr) return nullptr;
  if (attr.is(kind::String)) return string(attr.bytes());
  if (attr.is(kind::Integer)) return integer(64, signedValue(attr));
  if (const auto& found = finished[attr.id()]) return *found;
  if (const auto open = openCycles.find(ll::recursionId(attr)); open != openCycles.end()) return open->second.get();
  if (llvm::MDNode* same = identified.lookup(identityOf(attr))) return same;
  if (const auto closed = closedCycles.find(ll::recursionId(attr)); closed != closedCycles.end()) return closed->second;
  if (ll::isSelfReference(attr)) fail(where, "debug information refers to itself outside the node that has its recId");
  fail(where, "{} cannot be a part of LLVM's metadata", attr);
}

llvm::MDString* MetadataExporter::name(Attr text) const {
  return text && !text.bytes().empty() ? string(text.bytes()) : nullptr;
}

llvm::Metadata* MetadataExporter::list(Attr array) const { return array.children().empty() ? nullptr : built(array); }

/// Null for an attribute that is only a part of its parent's node.
llvm::MDNode* MetadataExporter::build(Attr attr) {
  if (attr.is(kind::Array))
    return tuple(llvm::map_to_vector<8>(attr.children(), [&](Attr element) { return built(element); }));
  if (attr.is(ll::LoopAnnotation)) return buildLoop(attr);
  for (const auto builder : {&MetadataExporter::buildDebugType, &MetadataExporter::buildDebugScope,
                             &MetadataExporter::buildDebugEntity, &MetadataExporter::buildAliasNode})
    if (llvm::MDNode* made = (this->*builder)(attr)) return made;
  return nullptr;
}

llvm::MDNode* MetadataExporter::selfIdentified(ArrayRef<llvm::Metadata*> rest) const {
  SmallVector<llvm::Metadata*, 8> operands{nullptr};
  llvm::append_range(operands, rest);
  llvm::MDNode* made = llvm::MDTuple::getDistinct(llvmContext, operands);
  made->replaceOperandWith(0, made);
  return made;
}

llvm::MDNode* MetadataExporter::buildAliasNode(Attr attr) {
  SmallVector<llvm::Metadata*, 8> operands;
  const auto withId = [&](Attr id, Attr description) {
    if (description) operands.push_back(built(description));
    if (!id.is(kind::String)) return selfIdentified(operands);
    operands.insert(operands.begin(), built(id));
    return tuple(operands);
  };
  if (attr.is(ll::AccessGroup)) return llvm::MDTuple::getDistinct(llvmContext, {});
  if (const auto domain = attr.as<ll::AliasScopeDomainAttr>()) return withId(domain.id_(), domain.description());
  if (const auto scope = attr.as<ll::AliasScopeAttr>()) {
    operands.push_back(built(scope.domain()));
    return withId(scope.id_(), scope.description());
  }
  if (const auto root = attr.as<ll::TbaaRootAttr>()) return withId(root.id_(), {});
  if (const auto type = attr.as<ll::TbaaTypeDescAttr>()) {
    for (const Attr member : type.members().children())
      for (const Attr part : member.children()) operands.push_back(built(part));
    return withId(type.id_(), {});
  }
  if (const auto tag = attr.as<ll::TbaaTagAttr>()) {
    operands = {built(tag.baseType()), built(tag.accessType()), integer(64, tag.offset())};
    if (tag.constant()) operands.push_back(integer(64, 1));
    return tuple(operands);
  }
  if (const auto tag = attr.as<ll::MmraTagAttr>()) return tuple({built(tag.prefix()), built(tag.suffix())});
  return nullptr;
}

llvm::MDNode* MetadataExporter::buildLoop(Attr attr) {
  const ll::LoopAnnotationAttr annotation(attr);
  SmallVector<llvm::Metadata*, 8> operands;
  for (const Attr place : {annotation.startLoc(), annotation.endLoc()})
    if (llvm::DILocation* made = place ? locationIn(place, nullptr, nullptr) : nullptr) operands.push_back(made);

  for (const mappings::LoopHint& hint : mappings::loopHints) {
    const Attr owner = ownerOf(hint, annotation);
    const Attr value = owner ? owner.child(mappings::parameterIndex(hint)) : Attr();
    if (!value) continue;
    const auto add = [&](llvm::Metadata* operand) { operands.push_back(tuple({string(hint.name), operand})); };
    const bool isTrue = value.value() != 0;
    using enum mappings::LoopHint::Form;
    switch (hint.form) {
    case Present:
      if (isTrue) operands.push_back(tuple(string(hint.name)));
      break;
    case Switch: operands.push_back(tuple(string(format("{}.{}", hint.name, isTrue ? "disable" : "enable")))); break;
    case Boolean: add(integer(1, value.value())); break;
    case Negated: add(integer(1, ~value.value())); break;
    case BooleanAsI32:
    case Count: add(integer(32, value.value())); break;
    case Followup: add(built(value)); break;
    }
  }

  if (const ArrayRef<Attr> groups = annotation.parallelAccesses().children(); !groups.empty()) {
    SmallVector<llvm::Metadata*, 4> parallel{string("llvm.loop.parallel_accesses")};
    for (const Attr group : groups) parallel.push_back(built(group));
    operands.push_back(tuple(parallel));
  }
  return selfIdentified(operands);
}

} // namespace skerry
