// Prints an op, attribute or type by the steps of its row (text/syntax.h).
#include "text/printer_state.h"
#include "text/syntax.h"

namespace skerry {
namespace {

using syntax::Action;
using syntax::Step;

/// Defaults are flat, so they can be compared with one that another context made.
bool isDefault(Printer& printer, const AttrField& field, Attr value) {
  if (!field.makeDefault) return false;
  PrinterState& state = printer.state();
  if (state.context) return value == field.makeDefault(*state.context);
  if (!state.spareContext) state.spareContext = std::make_unique<Context>();
  const Attr usual = field.makeDefault(*state.spareContext);
  return value.kind() == usual.kind() && value.value() == usual.value() && value.bytes() == usual.bytes() &&
         llvm::equal(value.children(), usual.children(), [](Attr a, Attr b) { return bool(a) == bool(b); });
}

/// Whether the op has the field, and at another value than its default.
bool isSet(Printer& printer, OpRef op, const AttrField& field) {
  const OpAttrs attrs = op.attrs();
  if (field.width != 0 && field.presence == Presence::Defaulted)
    return attrs.bits(field) != OpAttrs{{}, op.def().defaultFlags}.bits(field);
  if (field.width != 0 ? attrs.bits(field) == 0 : !attrs.slot(field.slot)) return false;
  return !field.makeDefault || !isDefault(printer, field, attrs.get(op.context(), field));
}

/// `fields` are those that it may show, sorted by name.
void printAttrDict(Printer& printer, OpRef op, ArrayRef<unsigned> fields, const DictStyle& style) {
  const OpDef& def = op.def();
  const OpAttrs attrs = op.attrs();
  bool isFirst = true;
  const auto printEntry = [&](std::string_view name, bool isPlain, Attr value) {
    if (std::exchange(isFirst, false))
      style.keyword ? printer(" attributes {") : printer(" {");
    else
      printer(", ");
    isPlain ? printer(name) : printer.keywordOrString(name);
    if (value != unitAttr) printer(" = ", value);
  };
  ArrayRef<NamedAttr> discardable = entries(attrs.discardable());
  const auto printDiscardable = [&](auto comesFirst) {
    for (; !discardable.empty() && comesFirst(discardable[0].name.bytes()); discardable = discardable.drop_front())
      if (!llvm::is_contained(style.hiddenDiscardable, discardable[0].name.bytes()))
        printEntry(discardable[0].name.bytes(), false, discardable[0].value);
  };
  for (const unsigned index : fields) {
    const AttrField& field = def.attrs[index];
    if (field.width != 0 ? field.presence != Presence::Defaulted && attrs.bits(field) == 0 : !attrs.slot(field.slot))
      continue;
    if (llvm::is_contained(style.hidden, index)) continue;
    if (!isSet(printer, op, field) && !llvm::is_contained(style.keptAtDefault, index)) continue;
    printDiscardable([&](std::string_view name) { return name < field.name; });
    printEntry(field.name, true, attrs.get(op.context(), field));
  }
  printDiscardable([](std::string_view) { return true; });
  if (!isFirst) printer('}');
}

/// The steps that ops and nodes have in common. `Self` gives the fields, and runs the steps that are its own.
template <class Self>
class StepPrinter {
public:
  void run(unsigned first) {
    for (const Step* step = &syntax::steps[first]; step->action != Action::End; ++step) {
      printer.out.appendPadded(syntax::texts + step->textStart, step->textSize);
      if (!self().runCommonAction(*step)) self().runAction(*step);
    }
  }

protected:
  StepPrinter(Printer& printer, std::span<const AttrField> fields) : printer(printer), fields(fields) {}

  void runShared(const Step& step) {
    switch (step.action) {
    case Action::Unit: return;
    case Action::Optional: return run(isShown(step) ? step.first : step.second);
    case Action::AnyOrder: return run(step.first);
    case Action::Struct: return printStruct(step);
    default: return printValue(step);
    }
  }

  Printer& printer;
  std::span<const AttrField> fields;

private:
  Self& self() { return static_cast<Self&>(*this); }

  bool isShown(const Step& optional) {
    if (optional.anchor != Action::Struct) return self().has(optional.anchor, optional.field);
    const Step* step = &syntax::steps[optional.first];
    while (step->action != Action::Struct) ++step;
    for (const Step* entry = &syntax::steps[step->first]; entry->action != Action::End; ++entry)
      if (self().has(Action::Field, entry->field)) return true;
    return false;
  }

  void printStruct(const Step& step) {
    std::string_view separator;
    for (const Step* entry = &syntax::steps[step.first]; entry->action != Action::End; ++entry) {
      if (!self().has(Action::Field, entry->field)) continue;
      printer(std::exchange(separator, ", "), entry->text(), " = ");
      self().runAction(*entry);
    }
  }

  void printValue(const Step& step) {
    const AttrField& field = fields[step.field];
    const Attr value = self().value(step.field);
    if (!value) return;
    switch (step.action) {
    case Action::Field: return printer.attribute(value, *field.shape);
    case Action::Full: return printer(value);
    case Action::Case: return printer.enumCase(*field.shape->enumDef, value.value());
    case Action::Quoted: return printer.string(field.shape->enumDef->spell(value.value()));
    case Action::List: return printList(value, field.shape->element);
    case Action::Symbol: return printer.symbolName(value.bytes());
    case Action::Keyword: return printer.keywordOrString(value.bytes());
    default: return syntax::valueHooks[step.first].print(printer, value);
    }
  }

  void printList(Attr list, const AttrShape* element) {
    if (list.is(kind::DenseArray)) return printer.denseArrayElements(list);
    printer.commaSeparated(list.children(),
                           [&](Attr attr) { element ? printer.attribute(attr, *element) : printer(attr); });
  }
};

class NodePrinter : public StepPrinter<NodePrinter> {
public:
  NodePrinter(Printer& printer, Attr node) : StepPrinter(printer, attrDef(node.kind()).params), node(node) {}

  static bool runCommonAction(const Step& step) { return step.action == Action::Nothing; }
  Attr value(unsigned field) const { return node.child(field); }
  bool has(Action, unsigned field) { return value(field) && !isDefault(printer, fields[field], value(field)); }

  void runAction(const Step& step) {
    switch (step.action) {
    case Action::Custom: return syntax::nodeHooks[step.first].print(printer, node);
    case Action::Whole: return syntax::valueHooks[step.first].print(printer, node);
    case Action::EnumValue: return printer.enumCase(*attrDef(node.kind()).enumDef, node.value());
    default: return runShared(step);
    }
  }

private:
  Attr node;
};

class OpSyntaxPrinter : public StepPrinter<OpSyntaxPrinter> {
public:
  OpSyntaxPrinter(OpPrinter& printer, OpRef op)
      : StepPrinter(printer, op.def().attrs), opPrinter(printer), op(op), def(op.def()) {}

  Attr value(unsigned field) const {
    const Attr attr = op.attr(field);
    return attr || !fields[field].makeDefault ? attr : fields[field].makeDefault(op.context());
  }

  bool has(Action anchor, unsigned index) {
    switch (anchor) {
    case Action::Operands: return groupSize(index) != 0;
    case Action::Successor: return index < op.successors().size();
    case Action::Region: return index < op.regionCount() && (index == def.regionCount || !op.region(index).empty());
    default: return isSet(printer, op, fields[index]);
    }
  }

  /// The few actions that make up most ops, apart from the rest so that they are inlined.
  [[gnu::always_inline]] bool runCommonAction(const Step& step) {
    if (step.action == Action::Operand)
      writeValue(opPrinter, onlyValue(step.field));
    else if (step.action == Action::Type)
      writeNode(printer, op.body().type(onlyValue(step.field)));
    else
      return step.action == Action::Nothing || (step.action == Action::AttrDict && showsNothing(step));
    return true;
  }

  [[gnu::noinline]] void runAction(const Step& step) {
    switch (step.action) {
    case Action::Operands: return opPrinter.write(op.operandGroup(step.field));
    case Action::Types: return printer.write(typesOf(syntax::list(step.first)));
    case Action::BareType:
      return printer.commaSeparated(typesOf({step.field}), [&](Type type) { printer.stripped(type); });
    case Action::FunctionType:
      return printer.functionType(typesOf(syntax::list(step.first)), typesOf(syntax::list(step.second)));
    case Action::Successor: return printSuccessors(step.field);
    case Action::Region: return printRegions(step.field);
    case Action::Newline: return opPrinter.newline();
    case Action::AttrDict:
      return printAttrDict(printer, op, syntax::list(step.first), {{}, syntax::list(step.second), {}, step.field != 0});
    case Action::Quoted: return printQuotedCase(step);
    case Action::Custom: return syntax::opHooks[step.first].print(opPrinter, op);
    case Action::Field: return opPrinter.field(op, step.field);
    default: return runShared(step);
    }
  }

private:
  /// A quick test, which may miss that the dictionary is empty.
  bool showsNothing(const Step& dictionary) const {
    const OpAttrs attrs = op.attrs();
    if (dictionary.first == 0) return !attrs.discardable();
    return !attrs.stored && attrs.flags == def.defaultFlags && dictionary.second == 0;
  }

  void printQuotedCase(const Step& step) {
    const AttrField& field = fields[step.field];
    if (!op.attrs().has(field)) return runShared(step);
    printer.string(field.shape->enumDef->spell(op.attrs().number(field)));
  }

  size_t groupSize(unsigned group) const {
    return group < def.operands.size() ? op.operandGroup(group).size()
                                       : op.resultGroup(group - def.operands.size()).second;
  }

  /// Of a group that has exactly one.
  [[gnu::always_inline]] Value onlyValue(unsigned group) const {
    const auto operandGroups = static_cast<unsigned>(def.operands.size());
    if (def.fixedArity) return group < operandGroups ? op.operand(group) : op.result(group - operandGroups);
    return group < operandGroups ? op.operandGroup(group)[0] : op.result(op.resultGroup(group - operandGroups).first);
  }

  SmallVector<Type, 8> typesOf(ArrayRef<unsigned> groups) const {
    SmallVector<Type, 8> types;
    for (const unsigned group : groups) {
      if (group < def.operands.size()) {
        for (const Value operand : op.operandGroup(group)) types.push_back(op.body().type(operand));
      } else {
        const auto [first, count] = op.resultGroup(group - def.operands.size());
        for (unsigned i = 0; i < count; ++i) types.push_back(op.resultType(first + i));
      }
    }
    return types;
  }

  void printSuccessors(unsigned index) {
    const ArrayRef<Successor> edges = op.successors().drop_front(index);
    printer.commaSeparated(def.successors[index].variadic ? edges : edges.take_front(),
                           [&](const Successor& edge) { opPrinter.successor(op, edge); });
  }

  void printRegions(unsigned index) {
    printer.commaSeparated(llvm::seq(index, index < def.regionCount ? index + 1 : op.regionCount()),
                           [&](unsigned i) { opPrinter.region(op.region(i)); });
  }

  OpPrinter& opPrinter;
  OpRef op;
  const OpDef& def;
};

} // namespace

void printOpSyntax(OpPrinter& printer, OpRef op) {
  printer.state().body = &op.body();
  OpSyntaxPrinter(printer, op).run(syntax::rowOf(op.opcode()).run);
}

void Printer::afterMnemonic(Attr node) {
  printNested(*this, [&] { NodePrinter(*this, node).run(syntax::rowOf(node.kind()).run); });
}

void OpPrinter::field(OpRef op, unsigned index) {
  const AttrField& field = op.def().attrs[index];
  if (field.shape->form == AttrShape::Form::Enum && field.shape->type && op.attrs().has(field))
    return enumCase(*field.shape->enumDef, op.attrs().number(field));
  if (const Attr value = OpSyntaxPrinter(*this, op).value(index)) attribute(value, *field.shape);
}

void OpPrinter::attrDict(OpRef op, const DictStyle& style) {
  printAttrDict(*this, op, syntax::list(syntax::rowOf(op.opcode()).dictFields), style);
}

} // namespace skerry
