// The syntax of the spirv dialect's arithmetic, memory and atomic instructions.
#include "dialects/spirv/arithmetic.ops.h"
#include "dialects/spirv/composites.h"
#include "dialects/spirv/memory.ops.h"
#include "dialects/spirv/type_rules.h"
#include "text/dialects/spirv.hooks.h"

namespace skerry::spirv {
namespace {

unsigned resultGroup(const OpParser& parser) { return static_cast<unsigned>(opDef(parser.opcode()).operands.size()); }

/// The long form of an op's types, for when its short form does not give them all. Returns whether it is there.
/// It covers the operand groups that have one value.
bool parseFunctionType(OpParser& parser) {
  if (!parser.at('(')) return false;
  const Location location = parser.here();
  const OpDef& def = opDef(parser.opcode());
  SmallVector<Type, 4> inputs, results;
  parser.functionType(inputs, results);
  const size_t count = llvm::count_if(def.operands, [](const ValueField& group) { return group.arity == Arity::One; });
  if (inputs.size() != count || results.size() != def.results.size())
    fail(location, "'{}' has {} operands and {} results", def.name, count, def.results.size());
  for (unsigned i = 0; i < count; ++i) parser.types(i).push_back(inputs[i]);
  if (!results.empty()) parser.types(resultGroup(parser)).push_back(results[0]);
  return true;
}

void printFunctionType(OpPrinter& printer, OpRef op, ArrayRef<Value> operands) {
  printer('(');
  printer.typesOf(operands);
  op.resultType() ? printer(") -> ", op.resultType()) : printer(") -> ()");
}

/// One for each of the first groups.
void parseOperands(OpParser& parser, unsigned count) {
  for (unsigned group = 0; group < count; ++group) {
    if (group != 0) parser.expect(',');
    parser.operand(group);
  }
}

void giveOperands(OpParser& parser, Type type) {
  for (unsigned i = 0, count = resultGroup(parser); i < count; ++i) parser.types(i).push_back(type);
}

bool allHaveType(OpRef op, ArrayRef<Value> values, Type type) {
  return llvm::all_of(values, [&](Value value) { return op.body().type(value) == type; });
}

/// Prints the parts if they say all, and else the long form.
template <class... Parts>
void printTypes(OpPrinter& printer, OpRef op, bool partsSayAll, const Parts&... parts) {
  partsSayAll ? printer(parts...) : printFunctionType(printer, op, op.operands());
}

// Memory.

std::optional<StorageClass> parseStorageClass(OpParser& parser) {
  if (!parser.at('"')) return std::nullopt;
  return static_cast<StorageClass>(parser.enumCase(storageClassDef));
}

/// Whether a storage class and `pointee` are all there is to the pointer's type.
bool isPlainPointer(Type pointer, Type pointee) {
  return pointer.is(TypePointer) && pointeeOf(pointer) == pointee && strideOf(pointer) == 0 && !decorationsOf(pointer);
}

void printStorageClass(OpPrinter& printer, Type pointer) {
  printer('"');
  printer.enumCase(storageClassDef, static_cast<uint64_t>(storageClassOf(pointer)));
  printer("\" ");
}

/// `["Volatile|Aligned", 4]`. The alignment is the next field.
void parseAccess(OpParser& parser, unsigned field) {
  if (!parser.consume('[')) return;
  if (!parser.at('"')) fail(parser.here(), "expected memory operands, in quotes");
  const uint64_t flags = parser.enumCase(memoryAccessDef);
  parser.attrs().setNumber(field, flags);
  if (hasAll(static_cast<MemoryAccess>(flags), MemoryAccess::Aligned)) {
    parser.expect(',');
    parser.set(field + 1, parser.attribute(types::i32));
  }
  parser.expect(']');
}

void printAccess(OpPrinter& printer, OpRef op, unsigned field) {
  if (!op.attrs().has(op.def().attrs[field])) return;
  printer(" [\"", memoryAccessDef.spell(op.number(field)), '"');
  if (const Attr alignment = op.attr(field + 1)) printer(", ", signedValue(alignment));
  printer(']');
}

constexpr unsigned accessField = LoadOp::Field::memoryAccess,
                   sourceAccessField = CopyMemoryOp::Field::sourceMemoryAccess;
constexpr unsigned accessFields[] = {accessField, accessField + 1, sourceAccessField, sourceAccessField + 1};

void parseAccessAndColon(OpParser& parser) {
  parseAccess(parser, accessField);
  parser.attrDict();
  parser.expect(':');
}

// Scopes and semantics, which are all the fields of their ops.

constexpr unsigned scopeFields[] = {0, 1, 2};

/// MLIR has commas between those of the core's barriers only.
bool hasCommas(Opcode opcode) { return opcode == ControlBarrier || opcode == MemoryBarrier; }

void parseScopes(OpParser& parser) {
  const unsigned dynamic = resultGroup(parser) - 1;
  for (unsigned field = 0; field < opDef(parser.opcode()).attrs.size(); ++field) {
    if (field != 0 && hasCommas(parser.opcode())) parser.expect(',');
    if (!parser.consume('(')) {
      parser.field(field);
      continue;
    }
    parser.operand(dynamic);
    parser.expect(':');
    parser.typeOf(dynamic);
    parser.expect(')');
  }
}

void printScopes(OpPrinter& printer, OpRef op) {
  const Value* dynamic = op.operandGroup(static_cast<unsigned>(op.def().operands.size()) - 1).data();
  for (unsigned field = 0; field < op.def().attrs.size(); ++field) {
    if (field != 0) printer(hasCommas(op.opcode()) ? ", " : " ");
    if (op.attrs().has(op.def().attrs[field])) {
      printer.field(op, field);
    } else {
      printer('(', *dynamic, " : ", op.body().type(*dynamic), ')');
      ++dynamic;
    }
  }
}

} // namespace

void parseSameType(OpParser& parser) {
  if (!parseFunctionType(parser)) giveOperands(parser, parser.typeOf(resultGroup(parser)));
}

void printSameType(OpPrinter& printer, OpRef op) {
  printTypes(printer, op, allHaveType(op, op.operands(), op.resultType()), op.resultType());
}

/// MLIR has a long form of its own for these, with the operands in parentheses.
void parseClamp(OpParser& parser) {
  const bool isLong = parser.consume('(');
  parseOperands(parser, 3);
  if (isLong) parser.expect(')');
  parser.attrDict();
  parser.expect(':');
  parseSameType(parser);
}

void printClamp(OpPrinter& printer, OpRef op) {
  const ArrayRef<Value> operands = op.operands();
  allHaveType(op, operands, op.resultType()) ? printer(' ', operands) : printer('(', operands, ')');
  printer.attrDict(op);
  printer(" : ");
  printSameType(printer, op);
}

void parseComparedType(OpParser& parser) {
  if (!parseFunctionType(parser)) giveOperands(parser, parser.type());
}

void printComparedType(OpPrinter& printer, OpRef op) {
  printTypes(printer, op, op.operandType(0) == op.operandType(1), op.operandType(0));
}

void parseShiftTypes(OpParser& parser) {
  if (parseFunctionType(parser)) return;
  parser.types(resultGroup(parser)).push_back(parser.typeOf(0));
  parser.expect(',');
  parser.typeOf(1);
}

void printShiftTypes(OpPrinter& printer, OpRef op) {
  printTypes(printer, op, op.operandType(0) == op.resultType(), op.operandType(0), ", ", op.operandType(1));
}

void parseDotTypes(OpParser& parser) {
  if (parseFunctionType(parser)) return;
  parser.types(1).push_back(parser.typeOf(0));
  parser.expect("->");
  parser.typeOf(resultGroup(parser));
}

void printDotTypes(OpPrinter& printer, OpRef op) {
  printTypes(printer, op, op.operandType(0) == op.operandType(1), op.operandType(0), " -> ", op.resultType());
}

void parseMulAddTypes(OpParser& parser) {
  if (parseFunctionType(parser)) return;
  parser.typeOf(0);
  parser.expect(',');
  parser.typeOf(1);
  parser.expect("->");
  parser.types(resultGroup(parser)).push_back(parser.typeOf(2));
}

void printMulAddTypes(OpPrinter& printer, OpRef op) {
  printTypes(printer, op, op.operandType(2) == op.resultType(), op.operandType(0), ", ", op.operandType(1), " -> ",
             op.resultType());
}

void parseExtractedType(OpParser& parser) {
  const Attr indices = parser.attrs().get(CompositeExtractOp::Field::indices);
  const Type composite = parser.types(CompositeExtractOp::Group::composite).front();
  parser.types(resultGroup(parser)).push_back(typeAt(composite, indices, parser.opLocation()));
}

void printExtractedType(OpPrinter&, OpRef) {}

void parseLoad(OpParser& parser) {
  using Group = LoadOp::Group;
  const std::optional<StorageClass> storage = parseStorageClass(parser);
  parser.operand(Group::ptr);
  parseAccessAndColon(parser);
  if (storage)
    return parser.types(Group::ptr).push_back(pointerType(parser.context(), parser.typeOf(Group::value), *storage));
  parser.typeOf(Group::ptr);
  parser.expect("->");
  parser.typeOf(Group::value);
}

void printLoad(OpPrinter& printer, OpRef op) {
  const bool isPlain = isPlainPointer(op.operandType(0), op.resultType());
  if (isPlain) printStorageClass(printer, op.operandType(0));
  printer(op.operand(0));
  printAccess(printer, op, accessField);
  printer.attrDict(op, {.hidden = accessFields});
  printer(" : ");
  if (!isPlain) printer(op.operandType(0), " -> ");
  printer(op.resultType());
}

void parseStore(OpParser& parser) {
  using Group = StoreOp::Group;
  const std::optional<StorageClass> storage = parseStorageClass(parser);
  parseOperands(parser, 2);
  parseAccessAndColon(parser);
  if (storage)
    return parser.types(Group::ptr).push_back(pointerType(parser.context(), parser.typeOf(Group::value), *storage));
  parser.typeOf(Group::ptr);
  parser.expect(',');
  parser.typeOf(Group::value);
}

void printStore(OpPrinter& printer, OpRef op) {
  const bool isPlain = isPlainPointer(op.operandType(0), op.operandType(1));
  if (isPlain) printStorageClass(printer, op.operandType(0));
  printer(op.operand(0), ", ", op.operand(1));
  printAccess(printer, op, accessField);
  printer(" : ");
  if (!isPlain) printer(op.operandType(0), ", ");
  printer(op.operandType(1));
}

void parseCopyAccesses(OpParser& parser) {
  parseAccess(parser, accessField);
  if (parser.consume(',')) parseAccess(parser, sourceAccessField);
}

/// One set of memory operands applies to both pointers. MLIR then prints it twice, which is right if it has no scopes.
void printCopyAccesses(OpPrinter& printer, OpRef op) {
  const bool isRepeated = op.is(CopyMemory) && !op.attrs().has(op.def().attrs[sourceAccessField]) &&
                          op.number(accessField) < static_cast<uint64_t>(MemoryAccess::MakePointerAvailable);
  printAccess(printer, op, accessField);
  if (isRepeated || op.attrs().has(op.def().attrs[sourceAccessField])) printer(", ");
  printAccess(printer, op, isRepeated ? accessField : sourceAccessField);
}

void parseCopyMemory(OpParser& parser) {
  std::optional<StorageClass> storage[2];
  for (const unsigned group : {0, 1}) {
    if (group != 0) parser.expect(',');
    storage[group] = parseStorageClass(parser);
    parser.operand(group);
  }
  parseCopyAccesses(parser);
  parser.attrDict();
  parser.expect(':');
  const Type type = parser.type();
  if (storage[0] && storage[1]) {
    for (const unsigned group : {0, 1})
      parser.types(group).push_back(pointerType(parser.context(), type, *storage[group]));
    return parser.attrDict();
  }
  parser.types(0).push_back(type);
  parser.expect(',');
  parser.typeOf(1);
}

void printCopyMemory(OpPrinter& printer, OpRef op) {
  const Type pointee = pointeeOf(op.operandType(0));
  const bool isPlain = isPlainPointer(op.operandType(0), pointee) && isPlainPointer(op.operandType(1), pointee);
  for (const unsigned i : {0, 1}) {
    if (i != 0) printer(", ");
    if (isPlain) {
      printer(' ');
      printStorageClass(printer, op.operandType(i));
    }
    printer(op.operand(i));
  }
  printCopyAccesses(printer, op);
  printer.attrDict(op, {.hidden = accessFields});
  printer(" : ");
  isPlain ? printer(pointee) : printer.typesOf(op.operands());
}

/// MLIR reads a storage class but prints none. So that its form can be read back, the pointer may give its own type.
void parseBlockWrite(OpParser& parser) {
  const std::optional<StorageClass> storage = parseStorageClass(parser);
  parseOperands(parser, 2);
  parser.attrDict();
  parser.expect(':');
  const Type value = parser.typeOf(1);
  const Type pointer = storage ? pointerType(parser.context(), scalarType(value), *storage)
                               : parser.typeIfDefined(parser.operands(0).front());
  if (!pointer) fail(parser.opLocation(), "a pointer that is defined later needs its storage class before it");
  parser.types(0).push_back(pointer);
}

void printBlockWrite(OpPrinter& printer, OpRef op) {
  printer(op.operand(0), ", ", op.operand(1));
  printer.attrDict(op);
  printer(" : ", op.operandType(1));
}

void parseAtomic(OpParser& parser) {
  parseScopes(parser);
  const unsigned count = resultGroup(parser) - 1;
  parseOperands(parser, count);
  parser.attrDict();
  parser.expect(':');
  if (parseFunctionType(parser)) return;
  const Location location = parser.here();
  const Type pointer = parser.typeOf(0);
  if (!pointer.is(TypePointer)) fail(location, "expected a !spirv.ptr, not {}", pointer);
  for (unsigned group = 1; group < count; ++group) parser.types(group).push_back(pointeeOf(pointer));
  if (!opDef(parser.opcode()).results.empty()) parser.types(resultGroup(parser)).push_back(pointeeOf(pointer));
}

void printAtomic(OpPrinter& printer, OpRef op) {
  const ArrayRef<Value> operands = op.operands().take_front(op.def().operands.size() - 1);
  const Type pointee = pointeeOf(op.operandType(0));
  printScopes(printer, op);
  printer(' ', operands);
  printer.attrDict(op, {.hidden = scopeFields});
  printer(" : ");
  if (pointee && allHaveType(op, operands.drop_front(), pointee) && (!op.resultType() || op.resultType() == pointee))
    return printer(op.operandType(0));
  printFunctionType(printer, op, operands);
}

void parseBarrier(OpParser& parser) {
  parseScopes(parser);
  parser.attrDict();
}

void printBarrier(OpPrinter& printer, OpRef op) {
  printScopes(printer, op);
  printer.attrDict(op, {.hidden = scopeFields});
}

} // namespace skerry::spirv
