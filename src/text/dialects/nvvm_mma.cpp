// The syntax of the mma ops: `A[…] B[…] C[…] {…} : (a, b, c) -> d`, with one type for each matrix.
#include "dialects/nvvm/fragments.h"
#include "text/dialects/nvvm.hooks.h"
#include "text/parser.h"
#include "text/printer.h"

namespace skerry::nvvm {
namespace {

constexpr unsigned matrixCount = 3;
constexpr unsigned elementFields[] = {MmaSyncOp::Field::multiplicandAPtxType, MmaSyncOp::Field::multiplicandBPtxType};

/// `name[…]`, which holds this many of the op's operand groups.
struct Bracket {
  std::string_view name;
  unsigned groups = 1;
};

SmallVector<Bracket, 7> bracketsOf(Opcode opcode) {
  SmallVector<Bracket, 7> brackets{{"A"}, {"B"}, {"C"}};
  if (opcode == MmaSpSync || opcode == MmaSpBlockScale) brackets.append({{"sparseMetadata"}, {"selector"}});
  if (opcode == MmaBlockScale || opcode == MmaSpBlockScale) brackets.append({{"scaleA", 3}, {"scaleB", 3}});
  return brackets;
}

void parseTypes(OpParser& parser) {
  parser.expect(':');
  parser.expect('(');
  for (unsigned matrix = 0; matrix < matrixCount; ++matrix) {
    if (matrix != 0) parser.expect(',');
    const Type type = parser.type();
    parser.types(matrix).assign(parser.operands(matrix).size(), type);
    const std::optional<MmaType> element = impliedElement(type);
    if (matrix < std::size(elementFields) && element && !parser.attrs().get(elementFields[matrix]))
      parser.attrs().setNumber(elementFields[matrix], static_cast<uint64_t>(*element));
  }
  parser.expect(')');
  parser.expect("->");
  parser.typeOf(static_cast<unsigned>(opDef(parser.opcode()).operands.size()));
}

} // namespace

void parseMma(OpParser& parser) {
  for (unsigned group = 0; const Bracket bracket : bracketsOf(parser.opcode())) {
    parser.expect(bracket.name);
    parser.expect('[');
    for (unsigned i = 0; i < bracket.groups; ++i, ++group) {
      if (i != 0) parser.expect(',');
      if (group < matrixCount)
        parser.operandList(group);
      else
        parser.operand(group);
    }
    parser.expect(']');
  }
  parser.attrDict();
  if (parser.opcode() == MmaSpBlockScale) parser.set(MmaSpBlockScaleOp::Field::orderedMetadata, unitAttr);
  parseTypes(parser);
}

void printMma(OpPrinter& print, OpRef op) {
  for (unsigned group = 0; const Bracket bracket : bracketsOf(op.opcode())) {
    print(' ', bracket.name, '[');
    for (unsigned i = 0; i < bracket.groups; ++i) print(i == 0 ? "" : ", ", ArrayRef<Value>(op.operandGroup(group++)));
    print(op.is(MmaSync) ? "] " : "]");
  }
  SmallVector<Type, matrixCount> types;
  SmallVector<unsigned, 2> implied;
  for (unsigned matrix = 0; matrix < matrixCount; ++matrix) {
    const ArrayRef<Value> registers = op.operandGroup(matrix);
    types.push_back(registers.empty() ? types::none : op.body().type(registers[0]));
    if (matrix < std::size(elementFields) && impliedElement(types.back())) implied.push_back(elementFields[matrix]);
  }
  print.attrDict(op, {.hidden = implied});
  print(" : (", ArrayRef<Type>(types), ") -> ", op.resultType());
}

} // namespace skerry::nvvm
