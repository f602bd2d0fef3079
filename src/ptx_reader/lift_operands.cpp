// Operands as values, and the instructions that stay PTX.
#include "dialects/ptx/ops.ops.h"
#include "ptx_reader/lifter.h"

namespace skerry::ptx::reader {
namespace {

using Form = Operand::Form;

/// Instructions whose first operand is neither a destination nor an address.
bool lacksDestination(const Mnemonic& name) {
  if (name.base == "bar" || name.base == "barrier") return !name.has("red");
  if (name.base == "wgmma") return !name.has("mma_async");
  return llvm::is_contained({"cp", "nanosleep", "setmaxnreg", "pmevent", "stackrestore"}, name.base);
}

OpRef addInstruction(Builder& builder, std::string_view mnemonic, ArrayRef<Type> results, ArrayRef<Value> operands,
                     ArrayRef<int32_t> sizes) {
  OpState state = builder.state(Instruction);
  state.attrs.set(InstructionOp::Field::mnemonic, stringAttr(builder.context(), mnemonic));
  state.attrs.set(InstructionOp::Field::sizes, denseArrayAttr(builder.context(), sizes));
  llvm::append_range(state.resultTypes, results);
  llvm::append_range(state.operands, operands);
  return builder.add(state);
}

} // namespace

Value Lifter::cast(Value value, Type type) {
  return builder.body.type(value) == type ? value : builder.emit(ll::Bitcast, type, {value});
}

Value Lifter::instruction(std::string_view mnemonic, Type type, ArrayRef<Value> operands) {
  return addInstruction(builder, mnemonic, type ? ArrayRef(type) : ArrayRef<Type>(), operands,
                        SmallVector<int32_t>(operands.size(), 1))
      .result();
}

Value Lifter::pointerTo(std::string_view name) {
  const Name* known = find(name);
  if (known && !known->symbol) return known->isRegister ? Value() : known->pointer;
  const OpRef symbol = known                               ? known->symbol
                       : name == "%reserved_smem_offset_1" ? module.groupScratch(builder.location)
                                                           : module.symbols.find(name);
  return symbol ? ll::addressOf(builder, symbol) : Value();
}

Value Lifter::natural(const Operand& operand, DataType type) {
  switch (operand.form) {
  case Form::Integer:
  case Form::Single:
  case Form::Double: return constant(64, static_cast<int64_t>(literalBits(operand, type)));
  case Form::Name: break;
  default: fail(builder.location, "malformed PTX: expected a register or a literal as an operand");
  }
  Value value = pointerTo(operand.name);
  if (value)
    value = builder.emit(ll::PtrToInt, types::i64, {value});
  else if (find(operand.name) || !operand.name.starts_with('%'))
    value = readRegister(operand.name);
  else
    value = instruction(operand.name, integer(type.totalBits()), {});
  const unsigned width = bitWidth(builder.body.type(value));
  if (operand.isNegated) return emit(ll::Xor, {value, constant(width, -1)});
  return operand.number == 0 ? value : emit(ll::Add, {value, constant(width, operand.number)});
}

/// A vector's parts are packed together, the first lowest.
Value Lifter::source(const Operand& operand, DataType type) {
  if (operand.form != Form::Vector) return resize(natural(operand, type), type.totalBits());
  if (type.totalBits() % operand.parts.size() != 0)
    fail(builder.location, "malformed PTX: the vector does not fill its type");
  const DataType part{DataType::Class::Bits, static_cast<uint8_t>(type.totalBits() / operand.parts.size())};
  const Type vector = vectorType(builder.context(), {static_cast<int64_t>(operand.parts.size())}, integer(part.bits));
  Value packed = builder.emit(ll::Undef, vector);
  for (const auto [i, each] : llvm::enumerate(operand.parts))
    packed = builder.emit(
        ll::InsertElement, vector,
        {packed, source(each, operand.parts.size() == 1 ? type : part), constant(32, static_cast<int64_t>(i))});
  return cast(packed, integer(type.totalBits()));
}

void Lifter::assign(const Operand& destination, Value value, bool isSigned) {
  const ArrayRef<Operand> parts = destination.values();
  const unsigned width = bitWidth(builder.body.type(value));
  if (parts.size() == 1) {
    if (parts[0].name != "_") writeRegister(parts[0].name, value, isSigned);
    return;
  }
  if (width % parts.size() != 0) fail(builder.location, "malformed PTX: the vector does not fill its type");
  const Type part = integer(static_cast<unsigned>(width / parts.size()));
  const Value vector = cast(value, vectorType(builder.context(), {static_cast<int64_t>(parts.size())}, part));
  for (const auto [i, each] : llvm::enumerate(parts))
    assign(each, builder.emit(ll::ExtractElement, part, {vector, constant(32, static_cast<int64_t>(i))}), isSigned);
}

Value Lifter::address(const Operand& operand, unsigned space) {
  if (operand.form != Form::Address) fail(builder.location, "malformed PTX: expected an address in brackets");
  const Operand& base = operand.parts.front();
  // Without a space in the instruction, a variable stands for its generic address.
  const Value variable = space == 0 && base.form == Form::Name ? pointerTo(base.name) : Value();
  if (!variable || ll::addressSpace(builder.body.type(variable)) == 0) return source(base, {DataType::Class::Bits, 64});
  const Value generic = builder.emit(ll::AddrSpaceCast, ll::pointerType(builder.context()), {variable});
  return emit(ll::Add, {builder.emit(ll::PtrToInt, types::i64, {generic}), constant(64, base.number)});
}

Value Lifter::pointer(const Operand& operand, unsigned space) {
  return builder.emit(ll::IntToPtr, ll::pointerType(builder.context(), space), {address(operand, space)});
}

void Lifter::liftOpaque(const Statement& statement, const Mnemonic& name) {
  ArrayRef<Operand> sources = statement.operands, destinations;
  if (!sources.empty() && sources[0].form != Form::Address && !lacksDestination(name)) {
    destinations = sources[0].values();
    if (name.base != "wgmma") sources = sources.drop_front(); // That one also reads its destination.
  }
  SmallVector<Value> values;
  SmallVector<int32_t> sizes;
  // A vote's type is that of its predicate, and not of its mask.
  const DataType literalType = name.sourceType().kind == DataType::Class::Predicate ? DataType() : name.sourceType();
  for (const Operand& operand : sources) {
    const size_t before = values.size();
    if (operand.form == Form::Address) values.push_back(address(operand, name.space()));
    // After an address, its brackets may hold a tensor's coordinates.
    for (const Operand& part : operand.form == Form::Address ? ArrayRef(operand.parts).drop_front() : ArrayRef(operand))
      for (const Operand& each : part.values()) values.push_back(natural(each, literalType));
    sizes.push_back(static_cast<int32_t>(values.size() - before));
  }
  SmallVector<Type> types;
  for (const Operand& each : destinations)
    types.push_back(each.name == "_" ? types::i64 : registerNamed(each.name).type);
  const OpRef op = addInstruction(builder, name.text, types, values, sizes);
  for (const auto [i, each] : llvm::enumerate(destinations)) assign(each, op.result(static_cast<unsigned>(i)));
}

} // namespace skerry::ptx::reader
