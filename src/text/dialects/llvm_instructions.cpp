// The irregular parts of the syntax of the LLVM dialect's instructions.
#include "dialects/llvm/build.h"
#include "dialects/llvm/type_rules.h"
#include "text/dialects/llvm.hooks.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::ll {
namespace {

/// The type of the member that an extractvalue or an insertvalue names, once its container's type has been read.
Type memberNamed(OpParser& parser) {
  const Attr position = parser.attrs().get(ExtractValueOp::Field::position);
  if (!position.is(kind::DenseArray) || position.child(0) != types::i64)
    fail(parser.opLocation(), "a position must be an array of i64, not {}", position);
  // MLIR blames the token after the type.
  return memberAt(parser.types(ExtractValueOp::Group::container).front(), position.bytesAs<int64_t>(), parser.here());
}

} // namespace

// MLIR prints a space where a type is implied.

void parseExtractedType(OpParser& parser) { parser.types(ExtractValueOp::Group::res).push_back(memberNamed(parser)); }
void printExtractedType(OpPrinter& printer, OpRef) { printer(' '); }

void parseInsertedType(OpParser& parser) { parser.types(InsertValueOp::Group::value).push_back(memberNamed(parser)); }
void printInsertedType(OpPrinter& printer, OpRef) { printer(' '); }

void parseShuffledType(OpParser& parser) {
  const Type source = parser.types(ShuffleVectorOp::Group::v1).front();
  const auto lanes = static_cast<int64_t>(parser.attrs().get(ShuffleVectorOp::Field::mask).bytesAs<int32_t>().size());
  if (!isVector(source) || shape(source).size() != 1)
    fail(parser.opLocation(), "only vectors can be shuffled, not {}", source);
  if (lanes == 0) fail(parser.opLocation(), "a shuffle must pick at least one lane");
  parser.types(ShuffleVectorOp::Group::res)
      .push_back(vectorType(parser.context(), {lanes}, elementType(source), source.value()));
}
void printShuffledType(OpPrinter& printer, OpRef) { printer(' '); }

void parseAllocaAttributes(OpParser& parser) {
  if (!parser.at('{')) return;
  const Attr dictionary = parser.dictionary(), alignment = lookup(dictionary, "alignment");
  const bool isUnaligned = alignment.is(kind::Integer) && alignment.value() == 0;
  parser.addAttributes(isUnaligned ? withEntry(parser.context(), dictionary, "alignment", {}) : dictionary);
}

void printAllocaAttributes(OpPrinter& printer, OpRef op) {
  using Field = AllocaOp::Field;
  constexpr unsigned hidden[] = {Field::alignment, Field::elemType, Field::inalloca};
  printer.attrDict(op, {.hidden = ArrayRef(hidden).drop_front(AllocaOp(op).alignment() == 0 ? 0 : 1)});
}

void parseGepIndices(OpParser& parser) {
  SmallVector<int32_t, 8> indices;
  parser.commaSeparated([&] {
    if (parser.at('%')) {
      parser.operand(GepOp::Group::dynamicIndices);
      indices.push_back(dynamicIndex);
    } else {
      indices.push_back(static_cast<int32_t>(parser.integer(dynamicIndex + 1, INT32_MAX)));
    }
  });
  parser.set(GepOp::Field::rawConstantIndices, denseArrayAttr(parser.context(), ArrayRef<int32_t>(indices)));
}

void printGepIndices(OpPrinter& printer, OpRef op) {
  const Value* dynamic = op.operands().begin() + 1;
  printer.commaSeparated(GepOp(op).rawConstantIndices().bytesAs<int32_t>(),
                         [&](int32_t index) { index == dynamicIndex ? printer(*dynamic++) : printer(index); });
}

/// ` atomic syncscope("agent") acquire`, on a load or a store.
void parseAtomic(OpParser& parser) {
  if (!parser.at('a') || !parser.consume("atomic")) return;
  const OpDef& def = opDef(parser.opcode());
  if (parser.consume("syncscope(")) {
    parser.field(def.field(Common::SyncScope));
    parser.expect(')');
  }
  parser.field(def.field(Common::Ordering));
}

void printAtomic(OpPrinter& printer, OpRef op) {
  if (op.number(Common::Ordering) == uint64_t(AtomicOrdering::not_atomic)) return;
  printer(" atomic ");
  if (const Attr scope = op.attr(Common::SyncScope)) printer("syncscope(", scope, ") ");
  printer.enumCase(atomicOrderingDef, op.number(Common::Ordering));
}

/// ` (catch %a : ptr) (filter %b : array<…>)`
void parseClauses(OpParser& parser) {
  while (parser.consume('(')) {
    if (!parser.consume("catch") && !parser.consume("filter")) parser.failExpected("'catch' or 'filter'");
    parser.operand(LandingPadOp::Group::clauses);
    parser.expect(':');
    parser.typeOf(LandingPadOp::Group::clauses);
    parser.expect(')');
  }
}

void printClauses(OpPrinter& printer, OpRef op) {
  for (const Value clause : op.operands()) {
    const Type type = op.body().type(clause);
    printer(type.is(Array) ? "(filter " : "(catch ", clause, " : ", type, ") ");
  }
}

void parseCases(OpParser& parser) {
  const Type type = parser.types(SwitchOp::Group::value).front();
  if (!isInteger(type) || bitWidth(type) == 0) fail(parser.opLocation(), "a switch needs an integer, not {}", type);
  const size_t size = elementBytes(type);
  SmallVector<uint8_t, 128> bytes;
  int64_t count = 0;
  parser.list('[', ']', [&] {
    const APInt value =
        bitWidth(type) > 64 ? bitsOf(parser.attribute(type)) : APInt(64, parser.integer()).trunc(bitWidth(type));
    bytes.resize(++count * size);
    llvm::StoreIntToMemory(value, bytes.end() - size, size);
    parser.expect(':');
    parser.successor();
  });
  if (count == 0) return;
  const Type shaped = vectorType(parser.context(), {count}, type);
  parser.set(SwitchOp::Field::caseValues, denseElementsAttr(parser.context(), shaped, asBytes<uint8_t>(bytes)));
}

void printCases(OpPrinter& printer, OpRef op) {
  printer('[');
  for (const auto [index, edge] : llvm::enumerate(op.successors().drop_front())) {
    if (index != 0) printer(',');
    printer.newline();
    printer("  ", llvm::toString(elementBits(SwitchOp(op).caseValues(), index), 10, true), ": ");
    printer.successor(op, edge);
  }
  printer.newline();
  printer(']');
}

void parseDestinations(OpParser& parser) {
  parser.list('[', ']', [&] { parser.successor(); });
}

void printDestinations(OpPrinter& printer, OpRef op) {
  printer('[');
  for (const Successor& edge : op.successors()) {
    printer.newline();
    printer.successor(op, edge);
    &edge == &op.successors().back() ? printer.newline() : printer(',');
  }
  printer(']');
}

} // namespace skerry::ll
