// Reads an op, attribute or type by the steps of its row (text/syntax.h).
#include "dialects/llvm/instructions.ops.h"
#include "support/stack.h"
#include "text/dialects/rocdl_syntax.h"
#include "text/parser_state.h"
#include "text/syntax.h"

namespace skerry {
namespace {

using syntax::Action;
using syntax::Step;

/// The steps that ops and nodes have in common. `Self` holds what is read, and runs the steps that are its own.
template <class Self>
class StepReader {
public:
  void run(unsigned first) { runFrom(&syntax::steps[first]); }

  /// Whether the text at the cursor can be this run. It reads nothing.
  bool atRun(const Step& step) {
    const char* start = parser.position();
    if (step.token != 0 && !consumeLiteral(step)) return false;
    const bool matches = (step.token != 0 && !isSeparator(step)) || atAction(step);
    parser.moveTo(start);
    return matches;
  }

protected:
  StepReader(Parser& parser, std::span<const AttrField> fields) : parser(parser), fields(fields) {}

  void runShared(const Step& step) {
    switch (step.action) {
    case Action::Newline: return;
    case Action::Optional:
      if (!tryRun(step.first) && step.second != 0) run(step.second);
      return;
    case Action::AnyOrder: return readInAnyOrder(&syntax::steps[step.first]);
    case Action::Struct: return readStruct(step);
    case Action::Unit: return self().set(step.field, unitAttr);
    default: return self().set(step.field, readValue(step));
    }
  }

  bool atShared(const Step& step) {
    switch (step.action) {
    case Action::Optional: return atRun(syntax::steps[step.first]) || atRun((&step)[1]);
    case Action::Struct: return findKey(step, parser.peekKeyword());
    case Action::Field: return parser.atAttribute(shapeOf(step));
    case Action::Full:
      // The op's own location may follow an enum that is left out.
      if (shapeOf(step).enumDef && parser.peekKeyword() == "loc") return false;
      return parser.atAttribute() && (!parser.at('{') || shapeOf(step).form == AttrShape::Form::Dictionary);
    case Action::Case:
    case Action::Quoted: return atCase(*shapeOf(step).enumDef);
    case Action::List: return atListElement(shapeOf(step));
    case Action::Symbol: return parser.at('@');
    case Action::Keyword: return parser.at('"') || startsKeyword(parser.peek());
    case Action::End: return false;
    default: return true;
    }
  }

  bool atCase(const EnumDef& def) {
    const char* start = parser.position();
    const bool isCase = parser.optionalEnumCase(def).has_value();
    parser.moveTo(start);
    return isCase;
  }

  const AttrShape& shapeOf(const Step& step) const { return *fields[step.field].shape; }

  Parser& parser;
  std::span<const AttrField> fields;

private:
  Self& self() { return static_cast<Self&>(*this); }
  /// Other literals prove that their part is there, but these may belong to what follows it.
  static bool isSeparator(const Step& step) { return step.isOneMark && (step.token == ',' || step.token == ':'); }
  bool atAction(const Step& step) { return self().atOwnAction(step); }

  bool consumeLiteral(const Step& step) {
    return step.isOneMark ? parser.consume(step.token) : parser.at(step.token) && parser.consume(step.text());
  }

  void runFrom(const Step* step) {
    for (; step->action != Action::End; ++step) {
      if (step->token != 0 && !consumeLiteral(*step)) [[unlikely]]
        parser.expect(step->text());
      if (step->action == Action::Optional && step->second == 0) {
        const char opener = syntax::steps[step->first].token;
        if (opener != 0 && !parser.at(opener)) continue;
      }
      if (!self().runCommonAction(*step)) self().runAction(*step);
    }
  }

  bool tryRun(unsigned first) {
    const Step& step = syntax::steps[first];
    if (step.token == 0 && (step.action == Action::Custom || step.action == Action::With)) {
      const char* start = parser.position();
      self().runAction(step);
      if (parser.position() == start) return false;
      runFrom(&step + 1);
      return true;
    }
    if (step.token != 0 && !isSeparator(step)) {
      if (!consumeLiteral(step)) return false;
      if (!self().runCommonAction(step)) self().runAction(step);
      runFrom(&step + 1);
      return true;
    }
    if (!atRun(step)) return false;
    runFrom(&step);
    return true;
  }

  void readInAnyOrder(const Step* parts) {
    uint64_t seen = 0;
    for (unsigned i = 0; parts[i].action != Action::End;) {
      const Location location = parser.here();
      if (!tryRun(parts[i].first)) {
        ++i;
        continue;
      }
      if (seen >> i & 1) fail(location, "this clause is given twice");
      seen |= uint64_t(1) << std::exchange(i, 0);
    }
  }

  static const Step* findKey(const Step& structStep, std::string_view key) {
    for (const Step* entry = &syntax::steps[structStep.first]; entry->action != Action::End; ++entry)
      if (entry->text() == key) return entry;
    return nullptr;
  }

  void readStruct(const Step& step) {
    const Step* entries = &syntax::steps[step.first];
    uint64_t seen = 0;
    const auto atEntry = [&] { return step.field == 0 || findKey(step, parser.peekKeyword()); };
    if (startsKeyword(parser.peek()) && atEntry())
      parser.commaSeparatedWhile(atEntry, [&] {
        const Location location = parser.here();
        const std::string_view key = parser.keyword();
        const Step* entry = findKey(step, key);
        if (!entry) fail(location, "there is no parameter '{}' here", key);
        if (seen >> (entry - entries) & 1) fail(location, "'{}' is given twice", key);
        seen |= uint64_t(1) << (entry - entries);
        parser.expect('=');
        self().runAction(*entry);
      });
    for (const Step* entry = entries; entry->action != Action::End; ++entry)
      if (fields[entry->field].presence == Presence::Required && !(seen >> (entry - entries) & 1))
        fail(parser.here(), "'{}' is missing", entry->text());
  }

  bool atListElement(const AttrShape& shape) {
    if (shape.form == AttrShape::Form::DenseArray) return parser.atNumber() || startsKeyword(parser.peek());
    return shape.element ? parser.at('#') || parser.atAttribute(*shape.element) : parser.atAttribute();
  }

  Attr readList(const AttrShape& shape) {
    Context& context = parser.context();
    const bool isEmpty = !atListElement(shape);
    if (shape.form == AttrShape::Form::DenseArray)
      return isEmpty ? denseArrayAttr(context, shape.type(context), {})
                     : parser.denseArrayElements(shape.type(context));
    SmallVector<Attr, 8> elements;
    if (!isEmpty)
      parser.commaSeparatedWhile(
          [&] { return atListElement(shape); },
          [&] { elements.push_back(shape.element ? parser.attribute(*shape.element) : parser.attribute()); });
    return arrayAttr(context, elements);
  }

  Attr readValue(const Step& step) {
    const AttrShape& shape = shapeOf(step);
    switch (step.action) {
    case Action::Field: return parser.attribute(shape);
    case Action::Full: return parser.attribute();
    case Action::Case:
    case Action::Quoted: return enumAttr(parser.context(), shape, parser.enumCase(*shape.enumDef));
    case Action::List: return readList(shape);
    case Action::Symbol: return parser.symbolName();
    case Action::Keyword: return stringAttr(parser.context(), parser.keywordOrString());
    default: return syntax::valueHooks[step.first].parse(parser);
    }
  }
};

class NodeReader : public StepReader<NodeReader> {
public:
  NodeReader(Parser& parser, Kind kind) : StepReader(parser, attrDef(kind).params), kind(kind), params(fields.size()) {}

  Attr read() {
    const Location location = parser.here();
    run(syntax::rowOf(kind).run);
    const Attr node = whole ? whole : makeNode(parser.context(), kind, params);
    verifyNode(parser.context(), node, location);
    return node;
  }

  void set(unsigned field, Attr value) { params[field] = value; }
  static bool runCommonAction(const Step& step) { return step.action == Action::Nothing; }

  void runAction(const Step& step) {
    if (step.action == Action::Custom)
      syntax::nodeHooks[step.first].parse(parser, params);
    else if (step.action == Action::Whole)
      whole = syntax::valueHooks[step.first].parse(parser);
    else if (step.action == Action::EnumValue)
      whole = parser.context().intern(kind, parser.enumCase(*attrDef(kind).enumDef));
    else
      runShared(step);
  }

  bool atOwnAction(const Step& step) {
    if (step.action == Action::EnumValue) return atCase(*attrDef(kind).enumDef);
    return step.action == Action::Custom || step.action == Action::Whole ? parser.at('<') || step.token != 0
                                                                         : atShared(step);
  }

private:
  Kind kind;
  SmallVector<Attr, 16> params;
  Attr whole;
};

class OpReader : public StepReader<OpReader> {
public:
  OpReader(OpParser& parser, OpDraft& draft, const OpDef& def)
      : StepReader(parser, def.attrs), opParser(parser), draft(draft), def(def) {}

  void set(unsigned field, Attr value) { opParser.set(field, value); }

  /// The few actions that make up most ops, apart from the rest so that they are inlined.
  [[gnu::always_inline]] bool runCommonAction(const Step& step) {
    if (step.action == Action::Operand && parser.at('%'))
      draft.groups[step.field].operands.push_back(parser.state().scopes.readValueUse());
    else if (step.action == Action::Type)
      draft.groups[step.field].types.push_back(parser.type());
    else
      return step.action == Action::Nothing || (step.action == Action::AttrDict && step.field == 0 && !parser.at('{'));
    return true;
  }

  [[gnu::noinline]] void runAction(const Step& step) {
    switch (step.action) {
    case Action::Operand: return readOperandOrImmediate(step.field);
    case Action::Operands: return readOperands(step.field);
    case Action::Types: return readTypes(syntax::list(step.first));
    case Action::BareType: return opParser.types(step.field).push_back(parser.stripped(Kind(step.first)).asType());
    case Action::FunctionType: return readFunctionType(step);
    case Action::Successor: return readSuccessors(def.successors[step.field]);
    case Action::Region: return readRegions(step.field);
    case Action::AttrDict: return step.field != 0 ? opParser.keywordAttrDict() : opParser.attrDict();
    case Action::Custom: return syntax::opHooks[step.first].parse(opParser);
    case Action::Field: return opParser.field(step.field);
    case Action::Unit: return draft.state.attrs.setNumber(step.field, 1);
    case Action::Case:
    case Action::Quoted: return draft.state.attrs.setNumber(step.field, parser.enumCase(*shapeOf(step).enumDef));
    default: return runShared(step);
    }
  }

  bool atOwnAction(const Step& step) {
    switch (step.action) {
    case Action::Operand:
    case Action::Operands: return parser.at('%');
    case Action::Type:
    case Action::Types: return parser.atType();
    case Action::BareType: return parser.at('<') || parser.at('!');
    case Action::FunctionType: return parser.at('(');
    case Action::Successor: return parser.at('^');
    case Action::Region: return parser.at('{');
    default: return atShared(step);
    }
  }

private:
  void readOperandOrImmediate(unsigned group) {
    const Location location = parser.here();
    const std::optional<int64_t> number = rocdl::takesImmediates(def) ? rocdl::optionalImmediate(parser) : std::nullopt;
    if (!number) return opParser.operand(group);
    size_t place = draft.immediates.size();
    for (unsigned earlier = 0; earlier <= group; ++earlier) place += draft.groups[earlier].operands.size();
    const Op constant = parser.state().scopes.body().create(ll::Constant, types::i32, {}, location,
                                                            {integerAttr(parser.context(), types::i32, *number)});
    parser.state().blockOps.push_back(constant);
    draft.immediates.emplace_back(place, Value(constant.index));
  }

  void readOperands(unsigned group) {
    if (dialectOf(draft.state.opcode) == Dialect::rocdl && parser.at('%') && rocdl::takesImmediates(def))
      return parser.commaSeparated([&] { readOperandOrImmediate(group); });
    if (def.operands[group].arity == Arity::Variadic)
      opParser.operandList(group);
    else if (parser.at('%'))
      opParser.operand(group);
  }

  /// How many types the group takes, if that is known without counting them.
  std::optional<size_t> knownSize(unsigned group) const {
    if (group < def.operands.size()) return draft.groups[group].operands.size();
    return def.results[group - def.operands.size()].arity == Arity::One ? std::optional<size_t>(1) : std::nullopt;
  }

  void distribute(ArrayRef<Type> types, ArrayRef<unsigned> groups) {
    size_t known = 0;
    for (const unsigned group : groups) known += knownSize(group).value_or(0);
    const bool isOpen = llvm::any_of(groups, [&](unsigned group) { return !knownSize(group); });
    if (isOpen ? types.size() < known : types.size() != known)
      fail(draft.state.location, "'{}' needs {} types here, not {}", def.name, known, types.size());
    for (size_t spare = types.size() - known; const unsigned group : groups) {
      const std::optional<size_t> size = knownSize(group);
      const size_t count = size ? *size : std::exchange(spare, 0);
      llvm::append_range(draft.groups[group].types, types.take_front(count));
      types = types.drop_front(count);
    }
  }

  void readTypes(ArrayRef<unsigned> groups) {
    const unsigned last = groups.back();
    const Arity arity =
        (last < def.operands.size() ? def.operands[last] : def.results[last - def.operands.size()]).arity;
    const bool takesMore = groups.size() > 1 || arity == Arity::Variadic;
    SmallVector<Type, 8> types;
    if (parser.atType())
      parser.commaSeparatedWhile([&] { return takesMore && parser.atType(); }, [&] { types.push_back(parser.type()); });
    // A lone group's operands may come after its types.
    if (groups.size() == 1 && draft.groups[last].operands.empty())
      llvm::append_range(draft.groups[last].types, types);
    else
      distribute(types, groups);
  }

  void readFunctionType(const Step& step) {
    SmallVector<Type, 8> inputs, results;
    if (parser.at('(')) {
      parser.functionType(inputs, results);
      distribute(inputs, syntax::list(step.first));
      return distribute(results, syntax::list(step.second));
    }
    const Location location = parser.here();
    const Type type = parser.type();
    if (!type.is(kind::FunctionType)) fail(location, "expected a function type, not {}", type);
    distribute(functionInputs(type), syntax::list(step.first));
    distribute(functionResults(type), syntax::list(step.second));
  }

  void readSuccessors(const SuccessorField& field) {
    const auto read = [&] { opParser.successor(field.argumentsAt >= 0); };
    if (!field.variadic)
      read();
    else if (parser.at('^'))
      parser.commaSeparated(read);
  }

  void readRegions(unsigned index) {
    while (draft.state.regions.size() < index) opParser.emptyRegion();
    const auto read = [&] {
      const RegionRef region = opParser.region();
      if (region.empty() && def.has(SingleBlock)) region.body->addBlock(region.id);
    };
    if (index < def.regionCount)
      read();
    else if (parser.at('{'))
      parser.commaSeparated(read);
  }

  OpParser& opParser;
  OpDraft& draft;
  const OpDef& def;
};

} // namespace

void parseOpSyntax(OpParser& parser, OpDraft& draft, const OpDef& def, unsigned run) {
  OpReader(parser, draft, def).run(run);
}

Attr Parser::afterMnemonic(Kind kind) {
  if (!needsNewStack(depth)) return NodeReader(*this, kind).read();
  Attr node;
  runOnNewStack([&] { node = afterMnemonic(kind); });
  return node;
}

bool Parser::atStripped(Kind kind) {
  return at(attrDef(kind).isType ? '!' : '#') || NodeReader(*this, kind).atRun(syntax::steps[syntax::rowOf(kind).run]);
}

} // namespace skerry
