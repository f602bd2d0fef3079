// Reads ops, in generic or custom form, and the blocks and regions that hold them.
#include "ir/builder.h"
#include "ir/generic_form.h"
#include "text/parser_state.h"
#include "text/syntax.h"

#include <llvm/ADT/SmallString.h>

namespace skerry {
namespace {

/// `%name` or `%name:count`, before an op's `=`.
struct ResultName {
  ValueUse name;
  uint32_t count = 1;
};

ValueUse parseNewName(OpParser& parser) {
  if (!parser.at('%')) parser.failExpected("a value's name");
  return parser.state().scopes.readValueName();
}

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
  while (!parser.at('^') && !parser.at('}')) parseOp(parser, block);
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

/// Makes a draft the op being read while it lives.
class OpenOp {
public:
  OpenOp(OpParser& parser, Opcode opcode, Location location)
      : draft(parser.context(), opcode, location), state(parser.state()), outer(std::exchange(state.op, &draft)) {
    if (state.openOps == state.groupStorage.size()) state.groupStorage.emplace_back();
    ++state.openOps;
  }
  ~OpenOp() {
    state.op = outer;
    --state.openOps;
  }
  OpenOp(const OpenOp&) = delete;
  OpenOp& operator=(const OpenOp&) = delete;

  void clearGroups(size_t count) {
    std::vector<GroupDraft>& storage = state.groupStorage[state.openOps - 1];
    if (storage.size() < count) storage.resize(count);
    draft.groups = {storage.data(), count};
    for (GroupDraft& group : draft.groups) {
      group.operands.clear();
      group.types.clear();
    }
  }

  Op create() {
    if (draft.state.inner) draft.state.inner->settle();
    return state.scopes.body().create(draft.state);
  }

  OpDraft draft;

private:
  ParserState& state;
  OpDraft* outer;
};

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

Op parseGenericOp(OpParser& parser) {
  const Location location = parser.here();
  const Attr name = parser.stringAttribute();
  const Opcode opcode = opcodeForName(parser.context(), name.bytes(), location);
  OpenOp op(parser, opcode, location);
  if (opcode == pseudo::Unregistered) op.draft.state.attrs.set(0U, name);
  parseGenericParts(parser, op.draft.state);
  return op.create();
}

/// Gives each group the types that the syntax left to the row.
class TypeInference {
public:
  TypeInference(Context& context, const OpDraft& draft)
      : context(context), draft(draft), def(opDef(draft.state.opcode)) {}

  Type require(unsigned group) const {
    const Type type = find(group, 0);
    if (!type) fail(draft.state.location, "'{}' is missing the type of '{}'", def.name, field(group).name);
    return type;
  }

private:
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
    for (unsigned other = 0; other < draft.groups.size(); ++other)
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
  const TypeInference inference(parser.context(), draft);
  for (unsigned i = 0; i < def.operands.size(); ++i) {
    const GroupDraft& group = draft.groups[i];
    if (!group.types.empty()) {
      resolveAll(parser, group.operands, group.types, state.operands);
    } else if (!group.operands.empty()) {
      const Type type = inference.require(i);
      for (const ValueUse& use : group.operands) state.operands.push_back(parser.state().scopes.resolve(use, type));
    }
    if (def.has(OperandSegments)) state.groupSizes.push_back(static_cast<uint32_t>(group.operands.size()));
  }
  for (unsigned i = 0; i < def.results.size(); ++i) {
    const auto group = static_cast<unsigned>(def.operands.size() + i);
    for (const Type type : draft.groups[group].types) state.resultTypes.push_back(type);
    if (draft.groups[group].types.empty() && def.results[i].arity == Arity::One)
      state.resultTypes.push_back(inference.require(group));
  }
  if (!state.successors.empty()) {
    for (Successor& edge : state.successors) edge.first += static_cast<uint32_t>(state.operands.size());
    state.operands.append(draft.successorArguments);
  }
  while (state.regions.size() < def.regionCount) parser.emptyRegion();
}

Opcode parseOpName(OpParser& parser) {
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

Op parseCustomOp(OpParser& parser) {
  const Location location = parser.here();
  const Opcode opcode = parseOpName(parser);
  const OpDef& def = opDef(opcode);
  OpenOp op(parser, opcode, location);
  op.clearGroups(def.operands.size() + def.results.size());
  // As in MLIR, an op in generic form does not change the default dialect.
  std::string_view& defaultDialect = parser.state().defaultDialect;
  const std::string_view outerDialect = defaultDialect;
  if (def.regionCount != 0 || def.variadicRegions) defaultDialect = syntax::defaultDialectIn(opcode);
  parseOpSyntax(parser, syntax::rowOf(opcode).run);
  defaultDialect = outerDialect;
  completeCustomOp(parser, op.draft, def);
  return op.create();
}

OpRef parseUnnamedOp(OpParser& parser, Block block) {
  Body& body = parser.state().scopes.body();
  const OpRef op = body[parser.at('"') ? parseGenericOp(parser) : parseCustomOp(parser)];
  body.append(block, op.id());
  if (parser.at('l')) setLocation(parser, op.node().location, parser.optionalLocation());
  return op;
}

[[noreturn]] void failField(const OpParser& parser, unsigned field, Attr value) {
  const OpDef& def = opDef(parser.opcode());
  fail(parser.opLocation(), "'{}' needs {} as its attribute '{}', not {}", def.name,
       def.attrs[field].shape->description, def.attrs[field].name, value);
}

} // namespace

void parseOp(OpParser& parser, Block block) {
  if (!parser.at('%')) {
    parseUnnamedOp(parser, block);
    return;
  }
  SmallVector<ResultName, 2> names;
  uint64_t count = 0;
  parser.commaSeparated([&] {
    ResultName& result = names.emplace_back(ResultName{parseNewName(parser)});
    if (parser.consume(':')) result.count = static_cast<uint32_t>(parser.integer(1, INT32_MAX));
    count += result.count;
  });
  parser.expect('=');
  const OpRef op = parseUnnamedOp(parser, block);
  if (op.resultCount() != count)
    fail(parser.locationOf(names[0].name.position), "'{}' has {} results, but there are names for {}", op.name(),
         op.resultCount(), count);
  for (unsigned first = 0; const ResultName& result : names) {
    parser.state().scopes.define(result.name, op.result(first), result.count);
    first += result.count;
  }
}

Opcode OpParser::opcode() const { return state().op->state.opcode; }
Location OpParser::opLocation() const { return state().op->state.location; }
SmallVectorImpl<ValueUse>& OpParser::operands(unsigned group) { return state().op->groups[group].operands; }
SmallVectorImpl<Type>& OpParser::types(unsigned group) { return state().op->groups[group].types; }
AttrDraft& OpParser::attrs() { return state().op->state.attrs; }

ValueUse OpParser::valueUse() {
  ValueUse use = parseNewName(*this);
  if (at('#') && isDigit(position()[1])) {
    moveTo(position() + 1);
    use.number = static_cast<uint32_t>(integer(0, INT32_MAX));
  }
  return use;
}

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
  EntryArgument argument{parseNewName(*this)};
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
  state().scopes.within(region, [&] { parseBlocks(*this, region, arguments); });
  return region;
}

OpRef OpParser::regionOfGenericOp() {
  const Nested nested(*this);
  const RegionRef region = emptyRegion();
  if (!at('"')) failExpected("an op in generic form");
  OpRef op;
  state().scopes.within(region, [&] { op = parseUnnamedOp(*this, region.body->addBlock(region.id)); });
  return op;
}

} // namespace skerry
