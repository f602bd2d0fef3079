// Reads ops, in generic or custom form, and the blocks and regions that hold them.
#include "ir/builder.h"
#include "ir/generic_form.h"
#include "text/parser_state.h"
#include "text/syntax.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/SaveAndRestore.h>

namespace skerry {
namespace {

/// `%name` or `%name:count`, before an op's `=`.
struct ResultName {
  ValueUse name;
  uint32_t count = 1;
};

/// Gives `location`, which never moves, what its `loc(…)` named.
void setLocation(OpParser& parser, Location& location, const LocationUse& use) {
  if (use.attr)
    location.attr = use.attr.id();
  else if (use.pendingAlias)
    parser.state().awaitedLocations.push_back(
        {&location, use.aliasName, static_cast<uint32_t>(use.pendingAlias - parser.source.text().data())});
}

void addArgument(OpParser& parser, Block block, const EntryArgument& argument) {
  Scopes& scopes = parser.state().scopes;
  const Value value = scopes.body().addArgument(block, argument.type, parser.locationOf(argument.name.position));
  setLocation(parser, scopes.body().node(value).location, argument.location);
  scopes.define(argument.name, value, 1);
}

void resolveAll(OpParser& parser, ArrayRef<ValueUse> uses, ArrayRef<Type> types, SmallVectorImpl<Value>& values) {
  if (uses.size() != types.size())
    fail(uses.empty() ? parser.opLocation() : parser.locationOf(uses[0].position),
         "there are {} operands here, but {} types for them", uses.size(), types.size());
  for (size_t i = 0; i < uses.size(); ++i) values.push_back(parser.state().scopes.resolve(uses[i], types[i]));
}

void parseOpsOf(OpParser& parser, Block block) {
  SmallVector<Op, 0>& ops = parser.state().blockOps;
  const size_t first = ops.size();
  while (!parser.at('^') && !parser.at('}')) ops.push_back(parseOp(parser));
  parser.state().scopes.body().insert(block, 0, ArrayRef(ops).drop_front(first));
  ops.truncate(first);
}

/// From after the region's opening brace.
void parseBlocks(OpParser& parser, RegionRef region, ArrayRef<EntryArgument> arguments) {
  const bool hasArguments = !arguments.empty() && arguments[0].name.position;
  if (hasArguments && parser.at('^'))
    fail(parser.here(), "an entry block whose arguments are named above has no label");
  if (!arguments.empty() ? !parser.at('^') : !parser.at('^') && !parser.at('}')) {
    const Block entry = region.body->addBlock(region.id);
    if (hasArguments)
      for (const EntryArgument& argument : arguments) addArgument(parser, entry, argument);
    parseOpsOf(parser, entry);
  }
  while (!parser.consume('}')) {
    const Block block = parser.state().scopes.readBlockLabel();
    if (parser.at('(')) parser.list('(', ')', [&] { addArgument(parser, block, parser.entryArgument()); });
    parser.expect(':');
    parseOpsOf(parser, block);
  }
}

void startOp(OpDraft& draft, Opcode opcode, const OpDef& def, Location location) {
  OpState& state = draft.state;
  state.opcode = opcode;
  state.location = location;
  state.attrs.reset(def);
  state.operands.clear();
  state.groupSizes.clear();
  state.resultTypes.clear();
  state.successors.clear();
  state.regions.clear();
  draft.successorArguments.clear();
}

/// The text of a large file would otherwise be a third of the peak memory.
void releaseReadInput(OpParser& parser) {
  constexpr uint32_t interval = 4 << 20;
  const auto offset = static_cast<uint32_t>(parser.position() - parser.source.text().data());
  if (offset - parser.state().releasedAt < interval) return;
  parser.state().releasedAt = offset;
  parser.source.releaseMemory();
}

Op finishOp(OpParser& parser, OpState& state) {
  if (state.inner) {
    state.inner->settle();
    releaseReadInput(parser);
  }
  return parser.state().scopes.body().create(state);
}

/// From `(operands)` to the end of the type.
void parseGenericParts(OpParser& parser, OpState& state) {
  SmallVector<ValueUse, 4> uses;
  parser.list('(', ')', [&] { uses.push_back(parser.valueUse()); });
  if (parser.consume('[')) {
    parser.commaSeparated([&] { parser.successor(false); });
    parser.expect(']');
  }
  Attr properties;
  if (parser.consume('<')) {
    properties = parser.attribute();
    parser.expect('>');
  }
  if (parser.consume('(')) {
    parser.commaSeparated([&] { parser.region(); });
    parser.expect(')');
  }
  const Attr attributes = parser.optionalDictionary();
  parser.expect(':');
  const Location typeLocation = parser.here();
  SmallVector<Type, 4> inputs;
  if (parser.at('(')) {
    parser.functionType(inputs, state.resultTypes);
  } else if (const Type type = parser.type(); type.is(kind::FunctionType)) {
    llvm::append_range(inputs, functionInputs(type));
    llvm::append_range(state.resultTypes, functionResults(type));
  } else {
    fail(typeLocation, "expected a function type, not {}", type);
  }
  if (inputs.size() != uses.size())
    fail(typeLocation, "the op has {} operands, but its type has {}", uses.size(), inputs.size());
  resolveAll(parser, uses, inputs, state.operands);
  applyGenericForm(parser.context(), state, properties, attributes);
}

[[gnu::noinline]] Op parseGenericOp(OpParser& parser) {
  const Location location = parser.here();
  const Attr name = parser.stringAttribute();
  const Opcode opcode = opcodeForName(parser.context(), name.bytes(), location);
  OpDraft& draft = *parser.state().op;
  startOp(draft, opcode, opDef(opcode), location);
  if (opcode == pseudo::Unregistered) draft.state.attrs.set(0U, name);
  parseGenericParts(parser, draft.state);
  return finishOp(parser, draft.state);
}

/// Gives each group the types that the syntax left to the row.
class TypeInference {
public:
  TypeInference(Context& context, const OpDraft& draft, const OpDef& def) : context(context), draft(draft), def(def) {}

  Type require(unsigned group, const ValueField& own) const {
    const bool isTiedToKnown = own.tiedTo >= 0 && !own.derive && !draft.groups[own.tiedTo].types.empty();
    return isTiedToKnown ? draft.groups[own.tiedTo].types[0] : search(group);
  }

private:
  [[gnu::noinline]] Type search(unsigned group) const {
    const Type type = find(group, 0);
    if (!type) fail(draft.state.location, "'{}' is missing the type of '{}'", def.name, field(group).name);
    return type;
  }

  const ValueField& field(unsigned group) const {
    return group < def.operands.size() ? def.operands[group] : def.results[group - def.operands.size()];
  }

  /// `tried` has a bit for each group on the way here, since ties are followed in both directions.
  Type find(unsigned group, uint64_t tried) const {
    if (!draft.groups[group].types.empty()) return draft.groups[group].types[0];
    const ValueField& own = field(group);
    if (own.build) return own.build(context);
    if (tried >> (group & 63) & 1) return {};
    tried |= uint64_t(1) << (group & 63);
    if (const Type source = own.tiedTo >= 0 ? find(own.tiedTo, tried) : Type())
      return own.derive ? derive(own, source) : source;
    for (unsigned other = 0; other < def.operands.size() + def.results.size(); ++other)
      if (field(other).tiedTo == static_cast<int>(group) && !field(other).derive)
        if (const Type type = find(other, tried)) return type;
    return {};
  }

  Type derive(const ValueField& own, Type source) const {
    const ValueField& from = field(own.tiedTo);
    if (from.accepts && !from.accepts(context, source))
      fail(draft.state.location, "'{}' needs {} as its '{}', not {}", def.name, from.description, from.name, source);
    return own.derive(context, source);
  }

  Context& context;
  const OpDraft& draft;
  const OpDef& def;
};

/// Turns what the syntax gave into the op's operands, results and edges.
void completeCustomOp(OpParser& parser, OpDraft& draft, const OpDef& def) {
  OpState& state = draft.state;
  Scopes& scopes = parser.state().scopes;
  const TypeInference inference(parser.context(), draft, def);
  for (unsigned i = 0; i < def.operands.size(); ++i) {
    const GroupDraft& group = draft.groups[i];
    if (group.operands.size() == 1 && group.types.size() <= 1) [[likely]] {
      const Type type = group.types.empty() ? inference.require(i, def.operands[i]) : group.types[0];
      state.operands.push_back(scopes.resolve(group.operands[0], type));
    } else if (!group.types.empty()) {
      resolveAll(parser, group.operands, group.types, state.operands);
    } else {
      for (const ValueUse& use : group.operands)
        state.operands.push_back(scopes.resolve(use, inference.require(i, def.operands[i])));
    }
    if (def.has(OperandSegments)) state.groupSizes.push_back(static_cast<uint32_t>(group.operands.size()));
  }
  for (const auto& [place, constant] : draft.immediates)
    state.operands.insert(state.operands.begin() + place, constant);
  draft.immediates.clear();
  for (unsigned i = 0; i < def.results.size(); ++i) {
    const auto group = static_cast<unsigned>(def.operands.size() + i);
    for (const Type type : draft.groups[group].types) state.resultTypes.push_back(type);
    if (draft.groups[group].types.empty() && def.results[i].arity == Arity::One)
      state.resultTypes.push_back(inference.require(group, def.results[i]));
  }
  if (!state.successors.empty()) {
    for (Successor& edge : state.successors) edge.first += static_cast<uint32_t>(state.operands.size());
    state.operands.append(draft.successorArguments);
  }
  while (state.regions.size() < def.regionCount) parser.emptyRegion();
}

[[gnu::noinline]] Opcode lookUpOpName(OpParser& parser) {
  const std::string_view name = parser.peekKeyword();
  if (name.empty()) parser.failExpected("an op");
  std::optional<Opcode> opcode = findOp(name);
  if (!opcode && name.find('.') == std::string_view::npos)
    opcode = findOp(llvm::SmallString<64>({parser.state().defaultDialect, ".", name}).str());
  if (!opcode) fail(parser.here(), "the op '{}' is not one that Skerry knows, so it needs the generic form", name);
  if (syntax::rowOf(*opcode).run == 0) fail(parser.here(), "'{}' has only the generic form", name);
  parser.moveTo(name.end());
  return *opcode;
}

/// Names are hashed eight characters at a time, up to the first space or bracket, and looked for among the recent ones.
Opcode parseOpName(OpParser& parser) {
  constexpr uint64_t ones = 0x0101010101010101;
  constexpr size_t longest = 64;
  const std::string_view text = parser.remainingText();
  if (text.size() <= longest) return lookUpOpName(parser);
  uint64_t hash = 0, stops = 0;
  size_t size = 0;
  while (stops == 0 && size < longest) {
    const uint64_t word = llvm::support::endian::read64le(text.data() + size);
    stops = (word - ones * '.') & ~word & ones << 7; // The top bit of the first character that is below '.'.
    hash = (hash ^ (word & (stops ^ (stops - 1)))) * 0x9E3779B97F4A7C15;
    size += std::countr_zero(stops) / 8;
  }
  Opcode& recent = parser.state().recentOps[hash >> 55];
  if (opDef(recent).name != text.substr(0, size) || recent == pseudo::Erased || continuesKeyword(text[size]))
    return recent = lookUpOpName(parser);
  parser.moveTo(text.data() + size);
  return recent;
}

Op parseCustomOp(OpParser& parser) {
  const Location location = parser.here();
  const Opcode opcode = parseOpName(parser);
  const OpDef& def = opDef(opcode);
  OpDraft& draft = *parser.state().op;
  startOp(draft, opcode, def, location);
  const size_t groupCount = def.operands.size() + def.results.size();
  if (draft.groups.size() < groupCount) draft.groups.resize(groupCount);
  for (GroupDraft& group : MutableArrayRef(draft.groups.data(), groupCount)) {
    group.operands.clear();
    group.types.clear();
  }
  if (def.regionCount == 0 && !def.variadicRegions) {
    parseOpSyntax(parser, draft, def, syntax::rowOf(opcode).run);
  } else {
    // As in MLIR, only an op in custom form changes the default dialect.
    const llvm::SaveAndRestore dialect(parser.state().defaultDialect, syntax::defaultDialectIn(opcode));
    parseOpSyntax(parser, draft, def, syntax::rowOf(opcode).run);
  }
  completeCustomOp(parser, draft, def);
  return finishOp(parser, draft.state);
}

Op parseUnnamedOp(OpParser& parser) {
  const Op op = parser.at('"') ? parseGenericOp(parser) : parseCustomOp(parser);
  if (parser.at('l') && parser.position()[1] == 'o')
    setLocation(parser, parser.state().scopes.body().node(op).location, parser.optionalLocation());
  return op;
}

[[noreturn]] void failField(const OpParser& parser, unsigned field, Attr value) {
  const OpDef& def = opDef(parser.opcode());
  fail(parser.opLocation(), "'{}' needs {} as its attribute '{}', not {}", def.name,
       def.attrs[field].shape->description, def.attrs[field].name, value);
}

[[noreturn]] void failResultCount(OpParser& parser, Op id, const ValueUse& firstName, uint64_t count) {
  const OpRef op = parser.state().scopes.body()[id];
  fail(parser.locationOf(firstName.position), "'{}' has {} results, but there are names for {}", op.name(),
       op.resultCount(), count);
}

/// From after the first name.
[[gnu::noinline]] Op parseOpWithSeveralResults(OpParser& parser, const ValueUse& firstName) {
  SmallVector<ResultName, 4> names;
  uint64_t count = 0;
  parser.commaSeparated([&] {
    ResultName& result =
        names.emplace_back(ResultName{names.empty() ? firstName : parser.state().scopes.readValueName()});
    if (parser.consume(':')) result.count = static_cast<uint32_t>(parser.integer(1, INT32_MAX));
    count += result.count;
  });
  parser.expect('=');
  const OpRef op = parser.state().scopes.body()[parseUnnamedOp(parser)];
  if (op.resultCount() != count) failResultCount(parser, op.id(), firstName, count);
  for (unsigned first = 0; const ResultName& result : names) {
    parser.state().scopes.define(result.name, op.result(first), result.count);
    first += result.count;
  }
  return op.id();
}

} // namespace

void parseWithin(OpParser& parser, RegionRef region, function_ref<void()> read) {
  ParserState& state = parser.state();
  std::unique_ptr<OpDraft>& draft = state.op ? state.op->inner : state.outermostOp;
  if (!draft) draft = std::make_unique<OpDraft>(parser.context());
  const llvm::SaveAndRestore inner(state.op, draft.get());
  state.scopes.within(region, read);
}

Op parseOp(OpParser& parser) {
  if (!parser.at('%')) return parseUnnamedOp(parser);
  Scopes& scopes = parser.state().scopes;
  const ValueUse name = scopes.readValueName();
  if (!parser.consume('=')) return parseOpWithSeveralResults(parser, name);
  const OpRef op = scopes.body()[parseUnnamedOp(parser)];
  if (op.resultCount() != 1) failResultCount(parser, op.id(), name, 1);
  scopes.define(name, op.result(), 1);
  return op.id();
}

Opcode OpParser::opcode() const { return state().op->state.opcode; }
Location OpParser::opLocation() const { return state().op->state.location; }
SmallVectorImpl<ValueUse>& OpParser::operands(unsigned group) { return state().op->groups[group].operands; }
SmallVectorImpl<Type>& OpParser::types(unsigned group) { return state().op->groups[group].types; }
AttrDraft& OpParser::attrs() { return state().op->state.attrs; }

ValueUse OpParser::valueUse() { return state().scopes.readValueUse(); }

unsigned OpParser::operandList(unsigned group) {
  const size_t before = operands(group).size();
  if (at('%')) commaSeparatedWhile([&] { return at('%'); }, [&] { operand(group); });
  return static_cast<unsigned>(operands(group).size() - before);
}

void OpParser::set(unsigned field, Attr value) {
  if (!attrs().set(field, value)) failField(*this, field, value);
}

void OpParser::attrDict() {
  if (at('{')) addAttributes(dictionary());
}

void OpParser::keywordAttrDict() {
  if (consume("attributes")) addAttributes(dictionary());
}

void OpParser::addAttributes(Attr dictionary) {
  const OpDef& def = opDef(opcode());
  SmallVector<NamedAttr, 8> discardable;
  for (const NamedAttr& entry : entries(dictionary)) {
    if (const int field = def.field(entry.name.bytes()); field >= 0 && !def.attrs[field].native) {
      // Like MLIR, refuse it before reading on. A packed field is checked when it is set.
      if (def.attrs[field].width == 0 && !def.attrs[field].shape->matches(context(), entry.value))
        failField(*this, field, entry.value);
      set(field, entry.value);
    } else if (!def.has(OperandSegments) || entry.name.bytes() != "operandSegmentSizes") {
      discardable.push_back(entry);
    }
  }
  if (discardable.empty()) return;
  if (attrs().hasDiscardable())
    for (const NamedAttr& entry : discardable) attrs().set(entry.name, entry.value);
  else
    attrs().setDiscardable(dictionaryAttr(context(), discardable));
}

void OpParser::successor(bool withArguments) {
  OpDraft& draft = *state().op;
  const Block block = state().scopes.readBlockUse();
  const auto first = static_cast<uint32_t>(draft.successorArguments.size());
  if (withArguments && consume('(')) {
    SmallVector<ValueUse, 4> uses;
    SmallVector<Type, 4> argumentTypes;
    if (at('%')) {
      commaSeparated([&] { uses.push_back(valueUse()); });
      expect(':');
      typeList(argumentTypes);
    }
    resolveAll(*this, uses, argumentTypes, draft.successorArguments);
    expect(')');
  }
  draft.state.successors.push_back({block, first, static_cast<uint32_t>(draft.successorArguments.size() - first)});
}

EntryArgument OpParser::entryArgument(bool allowAttrs) {
  EntryArgument argument{state().scopes.readValueName()};
  expect(':');
  argument.type = type();
  if (allowAttrs) argument.attrs = optionalDictionary();
  argument.location = optionalLocation();
  return argument;
}

LocationUse OpParser::optionalLocation() {
  LocationUse use;
  const bool isUsual = remainingText().starts_with("loc(#loc");
  if (isUsual)
    moveTo(position() + 4);
  else if (at('l') && consume("loc"))
    expect('(');
  else
    return use;
  if (at('#') && (isUsual || atAlias(*this))) {
    const char* alias = position();
    use.aliasName = state().attrNames.read(*this);
    use.attr = state().attrAliases[use.aliasName];
    if (!isLocation(use.attr)) use = {{}, alias, use.aliasName};
  } else {
    use.attr = location();
  }
  expect(')');
  return use;
}

RegionRef OpParser::emptyRegion() { return addRegion(state().op->state, state().scopes.body()); }

RegionRef OpParser::region(ArrayRef<EntryArgument> arguments) {
  const Nested nested(*this);
  const RegionRef region = emptyRegion();
  expect('{');
  parseWithin(*this, region, [&] { parseBlocks(*this, region, arguments); });
  return region;
}

void OpParser::setOpLocation(Location location) { state().op->state.location = location; }

Type OpParser::typeIfDefined(const ValueUse& use) { return state().scopes.typeIfDefined(use); }

OpRef OpParser::regionOfGenericOp() {
  const Nested nested(*this);
  const RegionRef region = emptyRegion();
  if (!at('"')) failExpected("an op in generic form");
  OpRef op;
  parseWithin(*this, region, [&] { op = (*region.body)[parseUnnamedOp(*this)]; });
  region.body->append(region.body->addBlock(region.id), op.id());
  return op;
}

} // namespace skerry
