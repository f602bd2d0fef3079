// What a module says of itself: its target and data layout, its flags, its named metadata and its comdats.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/types.h"
#include "ir/node_draft.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/rules.h"
#include "llvm_bridge/layout_spec.h"
#include "llvm_bridge/mappings.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::importing {
namespace {

constexpr std::string_view comdatTable = "__llvm_global_comdat";

void importDataLayout(Rules& rules, OpRef module, std::string_view layout) {
  if (!rules.options.forCompiling) {
    bool isComplete = true;
    module.setAttr("dlti.dl_spec", layoutSpec(rules.context, layout, [&](std::string_view component) {
                     rules.warnIfAsked(format("DLTI has no entry for '{}' in the data layout", component));
                     isComplete = false;
                   }));
    if (isComplete) return;
  }
  if (!layout.empty()) module.setAttr("llvm.data_layout", rules.string(layout));
}

// These take metadata in its plain form (extensions.h), and give null if it is not as expected.

bool isList(Attr attr, size_t size) { return attr.is(kind::Array) && attr.children().size() == size; }

bool isListOf(Attr attr, Kind kind) {
  return attr.is(kind::Array) && llvm::all_of(attr.children(), [&](Attr element) { return element.is(kind); });
}

Attr callGraphEdge(Context& context, Attr edge) {
  using Field = ll::CallGraphProfileEntryAttr::Field;
  if (!isList(edge, 3) || !edge.child(2).is(kind::Integer)) return {};
  NodeDraft entry(context, ll::CallGraphProfileEntry);
  for (const unsigned end : {Field::from, Field::to})
    if (edge.child(end).is(kind::SymbolRef)) entry.set(end, edge.child(end));
  return entry.setNumber(Field::count, edge.child(2).value()).finish();
}

Attr profileDetail(Context& context, Attr numbers) {
  if (!isList(numbers, 3) || !isListOf(numbers, kind::Integer)) return {};
  NodeDraft detail(context, ll::ProfileSummaryDetail);
  for (const auto [i, number] : llvm::enumerate(numbers.children())) detail.setNumber(i, number.value());
  return detail.finish();
}

Attr profileSummary(Context& context, Attr list) {
  using Field = ll::ProfileSummaryAttr::Field;
  if (!list.is(kind::Array)) return {};
  ArrayRef<Attr> pairs = list.children();
  NodeDraft summary(context, ll::ProfileSummary);
  for (const auto [i, field] : llvm::enumerate(attrDef(ll::ProfileSummary).params)) {
    const std::string_view key = toLlvm(mappings::profileCounts, i)
                                     .value_or(i == Field::format            ? "ProfileFormat"
                                               : i == Field::detailedSummary ? "DetailedSummary"
                                                                             : "PartialProfileRatio");
    if (pairs.empty() || !isList(pairs[0], 2) || pairs[0].child(0) != stringAttr(context, key)) {
      if (field.presence == Presence::Required) return {};
      continue;
    }
    Attr value = pairs.consume_front().child(1);
    if (i == Field::format) {
      const std::optional<uint64_t> format = field.shape->enumDef->find(value.bytes());
      value = format ? enumAttr(context, *field.shape, *format) : Attr();
    } else if (i == Field::detailedSummary) {
      value = mapList(context, value, [&](Attr numbers) { return profileDetail(context, numbers); });
    } else if (value.is(kind::Integer) && field.shape->type) {
      value = integerAttr(context, field.shape->type(context), static_cast<int64_t>(value.value()));
    }
    if (!value || !field.shape->matches(context, value)) return {};
    summary.set(i, value);
  }
  return pairs.empty() ? summary.finish() : Attr();
}

Attr moduleFlag(Context& context, Attr flag) {
  using Field = ll::ModuleFlagAttr::Field;
  if (!isList(flag, 3) || !flag.child(0).is(kind::Integer) || !flag.child(1).is(kind::String) ||
      !attrDef(ll::ModuleFlag).params[Field::behavior].shape->enumDef->isValid(flag.child(0).value()))
    return {};
  const std::string_view key = flag.child(1).bytes();
  Attr value = flag.child(2);
  if (key == "CG Profile")
    value = mapList(context, value, [&](Attr edge) { return callGraphEdge(context, edge); });
  else if (key == "ProfileSummary")
    value = profileSummary(context, value);
  else if (value.is(kind::Integer) && bitsOf(value).isIntN(32))
    value = integerAttr(context, types::i32, static_cast<int64_t>(value.value()));
  else if (!value.is(kind::String))
    value = {};
  if (!value) return {};
  NodeDraft draft(context, ll::ModuleFlag);
  return draft.setNumber(Field::behavior, flag.child(0).value())
      .set(Field::key, flag.child(1))
      .set(Field::value, value)
      .finish();
}

/// Takes out of `nodes` those that become an op or an attribute of their own.
void importKnownNodes(Rules& rules, llvm::StringRef name, SmallVectorImpl<Attr>& nodes, SmallVectorImpl<Attr>& flags) {
  Context& context = rules.context;
  const OpRef module = rules.top.body.owner();
  const auto onlyString = [](Attr node) {
    return isList(node, 1) && isListOf(node, kind::String) ? node.child(0) : Attr();
  };
  if (name == "llvm.module.flags") {
    llvm::erase_if(nodes, [&](Attr node) {
      const Attr flag = moduleFlag(context, node);
      if (flag) flags.push_back(flag);
      if (!flag) rules.warnIfAsked(format("the module flag {} stays plain metadata", node));
      return static_cast<bool>(flag);
    });
  } else if (name == "llvm.linker.options") {
    llvm::erase_if(nodes, [&](Attr node) {
      return isListOf(node, kind::String) && rules.top.add(ll::LinkerOptions, {}, {}, {node});
    });
  } else if (name == "llvm.dependent-libraries") {
    if (const Attr libraries = mapList(context, arrayAttr(context, nodes), onlyString)) {
      module.setAttr("llvm.dependent_libraries", libraries);
      nodes.clear();
    }
  } else if ((name == "llvm.ident" || name == "llvm.commandline") && nodes.size() == 1 && onlyString(nodes[0])) {
    module.setAttr(name, onlyString(nodes.pop_back_val()));
  }
}

} // namespace

void Rules::describeModule(const ModuleFacts& facts) {
  const OpRef module = top.body.owner();
  importDataLayout(*this, module, facts.dataLayout);
  if (!options.forCompiling || !facts.triple.empty()) module.setAttr("llvm.target_triple", string(facts.triple));
  SmallVector<Attr, 4> assembly;
  for (const llvm::StringRef line : llvm::split(facts.assembly, '\n'))
    if (!line.empty()) assembly.push_back(string(line));
  if (!options.forCompiling || !assembly.empty()) module.setAttr("llvm.module_asm", arrayAttr(context, assembly));

  SmallVector<NamedAttr, 4> others;
  SmallVector<Attr, 8> flags;
  for (ArrayRef<Attachment> rest = facts.named; !rest.empty();) {
    const std::string_view name = rest.front().kind;
    SmallVector<Attr, 8> nodes;
    while (!rest.empty() && rest.front().kind == name)
      if (const Attr node = rest.consume_front().node)
        nodes.push_back(node);
      else if (!options.forCompiling || name != "llvm.module.flags") // Clang's "SDK Version" is an array.
        warn(context, here, format("dropped a node of !{}, which the dialect cannot hold", name));
    importKnownNodes(*this, name, nodes, flags);
    if (!nodes.empty()) others.push_back({string(name), arrayAttr(context, nodes)});
  }
  if (!flags.empty()) top.add(ll::ModuleFlags, {}, {}, {arrayAttr(context, flags)});
  if (!others.empty()) module.setAttr(extensions::namedMetadata, dictionaryAttr(context, others));
}

void Rules::addComdats(ArrayRef<std::pair<std::string_view, uint64_t>> comdats) {
  if (comdats.empty()) return;
  OpState table(context, ll::Comdat, here);
  table.attrs.set(ll::ComdatOp::Field::symName, string(comdatTable));
  const RegionRef region = addRegion(table, top.body);
  Builder builder(*region.body, region.body->addBlock(region.id), here);
  for (const auto& [name, kind] : comdats) {
    OpState selector = builder.state(ll::ComdatSelector);
    selector.attrs.set(ll::ComdatSelectorOp::Field::symName, string(name));
    selector.attrs.setNumber(ll::ComdatSelectorOp::Field::comdat, kind);
    builder.add(selector);
  }
  top.add(table);
}

Attr Rules::comdatRef(std::string_view name) const {
  return context.intern(kind::SymbolRef, 0, {string(comdatTable), string(name)});
}

} // namespace skerry::importing
