// Prints ops, in generic or custom form, and the blocks and regions that hold them.
#include "ir/dominance.h"
#include "ir/generic_form.h"
#include "text/printer_state.h"
#include "text/syntax.h"
#include "text/value_users.h"

#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/raw_ostream.h>

namespace skerry {
namespace {

constexpr unsigned indentStep = 2;
/// Text is handed on in pieces that stay in the processor's cache.
constexpr size_t flushSize = 1 << 17;

/// Makes values and blocks be those of another body while it lives.
class InBody {
public:
  InBody(PrinterState& state, Body& body)
      : outerBody(state.body, &body), outerNames(state.bodyNames, &state.names->of(body)) {}

private:
  llvm::SaveAndRestore<Body*> outerBody;
  llvm::SaveAndRestore<const BodyNames*> outerNames;
};

void printIndent(OpPrinter& printer, unsigned width) {
  constexpr size_t usual = 16;
  char* start = printer.out.reserve(width + usual);
  std::memset(start, ' ', usual);
  if (width > usual) std::memset(start, ' ', width);
  printer.out.commit(start + width);
}

[[gnu::noinline]] void printResultGroups(OpPrinter& printer, OpRef op) {
  const PrinterState& state = printer.state();
  const auto groupOf = [&](unsigned result) {
    const std::string_view name = state.names->text(state.bodyNames->values[op.result(result)]);
    return name.substr(0, name.find('#'));
  };
  for (unsigned first = 0, end = 0; first < op.resultCount(); first = end) {
    for (end = first + 1; end < op.resultCount() && groupOf(end) == groupOf(first);) ++end;
    printer(groupOf(first));
    if (end - first > 1) printer(':', end - first);
    printer(end == op.resultCount() ? " = " : ", ");
  }
}

void printProperties(OpPrinter& printer, OpRef op) {
  if (op.is(pseudo::Unregistered)) {
    if (const Attr properties = op.attrs().slot(1)) printer(" <", properties, '>');
  } else if (SmallVector<NamedAttr, 8> properties = genericProperties(op); !properties.empty()) {
    printer(" <", dictionaryAttr(op.context(), properties), '>');
  }
}

[[gnu::noinline]] void printGenericForm(OpPrinter& printer, OpRef op) {
  const SmallVector<Value, 8> operands = genericOperands(op);
  printer.string(op.name());
  printer('(', ArrayRef(operands), ')');
  if (!op.successors().empty()) {
    printer('[');
    printer.commaSeparated(op.successors(), [&](const Successor& edge) { printer(edge.block); });
    printer(']');
  }
  printProperties(printer, op);
  if (op.regionCount() != 0) {
    printer(" (");
    printer.commaSeparated(llvm::seq(op.regionCount()),
                           [&](unsigned i) { printer.region(op.region(i), {.emptyEntryLabel = true}); });
    printer(')');
  }
  if (op.discardableAttrs()) printer(' ', op.discardableAttrs());
  printer(" : (");
  printer.typesOf(operands);
  printer(") -> ");
  SmallVector<Type, 2> results;
  for (unsigned i = 0; i < op.resultCount(); ++i) results.push_back(op.resultType(i));
  printer.resultTypes(results);
}

std::string_view withoutPrefix(std::string_view name, std::string_view dialect) {
  if (dialect.empty() || !name.starts_with(dialect) || name.rfind('.') != dialect.size()) return name;
  return name.substr(dialect.size() + 1);
}

void printPredecessors(OpPrinter& printer, ArrayRef<Edge> edges) {
  if (edges.empty()) return printer("  // no predecessors");
  if (edges.size() == 1) return printer("  // pred: ", edges[0].from);
  printer("  // ", edges.size(), " preds: ");
  printer.commaSeparated(edges, [&](const Edge& edge) { printer(edge.from); });
}

void printArgument(OpPrinter& printer, Body& body, Value argument, Attr attrs = {}) {
  printer(argument, ": ", body.type(argument));
  if (!entries(attrs).empty()) printer(' ', attrs);
  if (printer.options.debugInfo)
    printTrailingLocation(printer, locationAttr(body.context(), body.node(argument).location), false);
}

void printLabel(OpPrinter& printer, Body& body, Block block) {
  printIndent(printer, printer.state().indent);
  printer(block);
  if (!body.arguments(block).empty()) {
    printer('(');
    printer.commaSeparated(body.arguments(block), [&](Value argument) { printArgument(printer, body, argument); });
    printer(')');
  }
  printer(':');
}

void printBlockContents(OpPrinter& printer, Body& body, Block block, bool withTerminator) {
  PrinterState& state = printer.state();
  const llvm::SaveAndRestore deeper(state.indent, state.indent + indentStep);
  for (const Value argument : state.users ? body.arguments(block) : ArrayRef<Value>()) {
    printIndent(printer, state.indent);
    state.users->printComment(printer, body, argument);
    printer('\n');
  }
  const ArrayRef<Op> ops = body.ops(block);
  for (const Op op : ops.drop_back(!withTerminator && !ops.empty() && body[ops.back()].has(Terminator))) {
    printIndent(printer, state.indent);
    printOp(printer, body[op]);
    printer('\n');
    if (printer.out.size() < flushSize) continue;
    *state.sink << printer.out.text();
    printer.out.truncate(0);
  }
}

void printBlocks(OpPrinter& printer, RegionRef region, const RegionStyle& style) {
  Body& body = *region.body;
  const Block entry = region.entry();
  if ((style.emptyEntryLabel && body.ops(entry).empty()) || (style.entryArguments && !body.arguments(entry).empty())) {
    printLabel(printer, body, entry);
    printer('\n');
  }
  printBlockContents(printer, body, entry, style.terminators);
  if (region.blocks().size() == 1) return;
  const Cfg cfg(region);
  for (const Block block : region.blocks().drop_front()) {
    printLabel(printer, body, block);
    printPredecessors(printer, cfg.predecessors(block));
    printer('\n');
    printBlockContents(printer, body, block, true);
  }
}

} // namespace

void printOp(OpPrinter& printer, OpRef op) {
  PrinterState& state = printer.state();
  if (op.resultCount() == 1) {
    writeValue(printer, op.result());
    printer(" = ");
  } else if (op.resultCount() != 0) {
    printResultGroups(printer, op);
  }
  const bool isIsolated = op.has(Isolated);
  const size_t outerBodies = isIsolated ? state.names->enter(op) : 0;
  if (printer.options.generic || syntax::rowOf(op.opcode()).run == 0) {
    printGenericForm(printer, op);
  } else {
    printer(withoutPrefix(op.def().name, state.defaultDialect));
    printOpSyntax(printer, op);
  }
  if (isIsolated) state.names->leave(outerBodies);
  if (printer.options.debugInfo) printTrailingLocation(printer, locationAttr(op.context(), op.location()), true);
  if (state.users) state.users->printComment(printer, op);
}

void OpPrinter::write(Value value) { writeValue(*this, value); }

void OpPrinter::write(ArrayRef<Value> values) {
  commaSeparated(values, [&](Value value) { write(value); });
}

void OpPrinter::write(Block block) {
  if (!state().observer) (*this)("^bb", state().bodyNames->blocks[block]);
}

void OpPrinter::typesOf(ArrayRef<Value> values) {
  commaSeparated(values, [&](Value value) { write(state().body->type(value)); });
}

void OpPrinter::successor(OpRef op, const Successor& edge) {
  write(edge.block);
  if (edge.count == 0) return;
  (*this)('(', op.argumentsOf(edge), " : ");
  typesOf(op.argumentsOf(edge));
  write(')');
}

void OpPrinter::entryArgument(RegionRef region, unsigned index, Attr attrs) {
  const Value argument = region.body->arguments(region.entry())[index];
  if (PrintObserver* observer = state().observer) {
    observer->observeArgument(*region.body, argument);
    for (const NamedAttr& entry : entries(attrs)) observer->observe(entry.value);
    return;
  }
  const InBody inner(state(), *region.body);
  printArgument(*this, *region.body, argument, attrs);
}

void OpPrinter::region(RegionRef region, const RegionStyle& style) {
  if (PrintObserver* observer = state().observer) {
    const llvm::SaveAndRestore outerBody(state().body);
    return observer->observeRegion(region, style);
  }
  if (options.skipRegions) return write("{...}");
  write("{\n");
  if (!region.empty()) {
    const Op parent = region.body->data(region.id).parent;
    const OpRef owner = parent ? (*region.body)[parent] : region.body->owner();
    const llvm::SaveAndRestore dialect(state().defaultDialect, syntax::defaultDialectIn(owner.opcode()));
    const InBody inner(state(), *region.body);
    printBlocks(*this, region, style);
  }
  printIndent(*this, state().indent);
  write('}');
}

void OpPrinter::genericOp(OpRef op) {
  if (state().observer) return state().observer->observeGenericOp(op);
  const InBody inner(state(), op.body());
  printGenericForm(*this, op);
}

void OpPrinter::newline() {
  write('\n');
  printIndent(*this, state().indent);
}

} // namespace skerry
