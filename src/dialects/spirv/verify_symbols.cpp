// Checks of modules, and of the symbols and constants in them.
#include "dialects/builtin/functions.h"
#include "dialects/func/calls.h"
#include "dialects/spirv/encoding.h"
#include "dialects/spirv/ops.h"
#include "dialects/spirv/structure.hooks.h"
#include "dialects/spirv/type_rules.h"
#include "dialects/spirv/verify.h"
#include "ir/symbol_table.h"
#include "ir/walk.h"

#include <llvm/ADT/Sequence.h>

namespace skerry::spirv {
namespace {

bool isOfDialect(OpRef op) {
  return dialectOf(op.opcode()) == Dialect::spirv || (op.is(pseudo::Unregistered) && op.name().starts_with("spirv."));
}

void verifyFunctionInModule(OpRef function) {
  const Attr linkage = function.attr(FuncOp::Field::linkageAttributes);
  if (function.region().empty() &&
      !(linkage.is(LinkageAttributes) && LinkageAttributesAttr(linkage).linkageType() == LinkageType::Import))
    fail(function, "has no body, so it needs the linkage type Import");
  forEachOp(function.region(), [](OpRef op) {
    if (!isOfDialect(op)) fail(op, "is not of the spirv dialect, so it cannot be in a function of a 'spirv.module'");
  });
}

/// The symbol, which must be one of these ops.
OpRef symbolOf(OpRef user, Attr name, SymbolTables& symbols, ArrayRef<Opcode> allowed, std::string_view what) {
  const OpRef symbol = symbols.lookup(user, name);
  if (!symbol || !llvm::is_contained(allowed, symbol.opcode())) fail(user, "names {}, which is no {}", name, what);
  return symbol;
}

/// The type of the value that a symbol stands for. One in an outer table may not have been verified yet.
Type valueTypeOf(OpRef symbol) {
  if (symbol.is(SpecConstant)) {
    const Attr value = SpecConstantOp(symbol).defaultValue();
    return value ? typeOf(value) : Type();
  }
  const Attr type = symbol.attr(symbol.is(Func) ? "function_type" : "type");
  return type.isType() ? type.asType() : types::none;
}

constexpr Opcode constantSymbols[] = {SpecConstant,   SpecConstantComposite, EXTSpecConstantCompositeReplicate,
                                      GlobalConstant, GlobalInstruction,     GlobalVariable};

Type constantTypeOf(OpRef user, Attr name, SymbolTables& symbols) {
  return valueTypeOf(symbolOf(user, name, symbols, constantSymbols, "constant or global variable"));
}

/// Dense elements may also stand for nested arrays of scalars.
bool elementsFit(Attr value, Type type) {
  const Type own = typeOf(value);
  if (own == type) return !type.is(TypeCooperativeMatrix) || (value.is(kind::DenseElements) && isSplat(value));
  if (!type.is(TypeArray)) return false;
  uint64_t count = 1;
  for (; type.is(TypeArray); type = elementType(type))
    count = llvm::SaturatingMultiply<uint64_t>(count, arrayLength(type));
  return type == elementType(own) && count == static_cast<uint64_t>(elementCount(own));
}

/// Arrays that each hold the one before twice would take exponential time, if not for `seen`.
bool fitsOnce(Attr value, Type type, bool isExact, DenseSet<std::pair<Attr, Type>>& seen) {
  if (value.is(NullValue) || value.is(UndefValue) || value.is(kind::SymbolRef)) return true;
  if (value.is(kind::Integer) || value.is(kind::Float)) return typeOf(value) == type;
  if (value.is(kind::DenseElements) || value.is(kind::SparseElements)) return elementsFit(value, type);
  if (!value.is(kind::Array) || !isComposite(type) || type.is(TypeRuntimeArray)) return false;
  if (value.depth() > 2 && !seen.insert({value, type}).second) return true;
  const ArrayRef<Attr> members = value.children();
  if ((isExact || !type.is(TypeArray)) && memberCount(type).value_or(members.size()) != members.size()) return false;
  return llvm::all_of(llvm::seq(members.size()),
                      [&](size_t i) { return fitsOnce(members[i], memberType(type, i), isExact, seen); });
}

/// Unless `isExact`, an array may have any number of values, as in MLIR. What lowers or writes it then refuses it.
bool fits(Attr value, Type type, bool isExact = false) {
  DenseSet<std::pair<Attr, Type>> seen;
  return fitsOnce(value, type, isExact, seen);
}

void verifyValue(OpRef op, Attr value, Type type) {
  if (!isSpirvType(type)) fail(op, "cannot have the type {}", type);
  if (value.is(kind::SymbolRef) || !fits(value, type)) fail(op, "has the type {}, which {} does not fit", type, value);
}

/// The types that a replicated constituent must have.
ArrayRef<Type> replicatedTypes(OpRef op, Type composite) {
  if (!isComposite(composite)) fail(op, "needs a composite type, not {}", composite);
  return composite.is(TypeStruct) ? structMembers(composite) : asTypes(composite.children().take_front());
}

bool declaresOddWidths(OpRef module) {
  const Attr vce = module ? SpirvModuleOp(module).vceTriple() : Attr();
  return vce && llvm::any_of(VceAttr(vce).capabilities().children(), [](Attr capability) {
           return llvm::is_contained({Capability::Int4TypeINTEL, Capability::ArbitraryPrecisionIntegersINTEL},
                                     static_cast<Capability>(capability.value()));
         });
}

void verifySignature(OpRef function) {
  const Type type = function.attr(Common::FunctionType).asType();
  builtin::verifyFunctionSignature(function, functionInputs(type), functionResults(type).size());
}

} // namespace

OpRef enclosingModule(OpRef op) {
  while (op && !op.is(SpirvModule)) op = op.parent();
  return op;
}

bool isConstantValue(Body& body, Value value) {
  const OpRef op = body.definition(value);
  if (!op) return false;
  const Encoding* encoding = encodingOf(op.opcode());
  return op.is(ReferenceOf) || (encoding && encoding->isConstant);
}

std::optional<uint64_t> constantInteger(Body& body, Value value) {
  const OpRef op = body.definition(value);
  const Attr constant = op.is(Constant) ? ConstantOp(op).value() : Attr();
  if (constant.is(NullValue)) return 0;
  return constant.is(kind::Integer) ? std::optional(constant.value()) : std::nullopt;
}

void requireType(OpRef op, std::string_view what, Type actual, Type expected) {
  if (actual != expected) fail(op, "needs {} to be {}, not {}", what, expected, actual);
}

void verifyModule(OpRef op) {
  DenseSet<std::tuple<Attr, uint64_t, Attr>> entryPoints;
  forEachOp(op.region(), [&](OpRef inner) {
    if (!isOfDialect(inner)) fail(inner, "is not of the spirv dialect, so it cannot be in a 'spirv.module'");
    if (inner.is(Func) && inner.regionCount() == 1) verifyFunctionInModule(inner);
    const auto entry = inner.as<EntryPointOp>();
    if (entry && !entryPoints.insert({entry.fn(), uint64_t(entry.executionModel()), entry.attr("name")}).second)
      fail(inner, "repeats an earlier entry point");
  });
}

void verifyInModule(OpRef op) {
  const OpRef parent = op.parent();
  if (parent && !parent.has(SymbolTable)) fail(op, "must be directly inside a module");
}

void verifyFunc(OpRef op) {
  if (functionResults(FuncOp(op).functionType()).size() > 1) fail(op, "cannot have more than one result");
  verifySignature(op);
}

void verifyGraph(OpRef op) {
  const Type type = ARMGraphOp(op).functionType();
  if (functionResults(type).empty()) fail(op, "needs a result");
  for (const Attr part : type.children())
    if (!part.is(TypeTensor)) fail(op, "takes and gives only tensors, not {}", part);
  verifySignature(op);
}

void verifyEntryPointSymbols(OpRef op, SymbolTables& symbols) {
  // Outside a spirv.module it is a fragment, whose symbols may be elsewhere.
  if (!op.parent().is(SpirvModule)) return;
  symbolOf(op, EntryPointOp(op).fn(), symbols, Func, "'spirv.func'");
  for (const Attr variable : EntryPointOp(op).interface().children())
    symbolOf(op, variable, symbols, GlobalVariable, "'spirv.GlobalVariable'");
}

void verifyCallSymbols(OpRef op, SymbolTables& symbols) {
  const Type signature = valueTypeOf(symbolOf(op, FunctionCallOp(op).callee(), symbols, Func, "'spirv.func'"));
  if (!signature.is(kind::FunctionType)) fail(op, "calls a function that has no function type");
  func::verifyCallTypes(op, op.operands(), signature);
}

void verifyGlobalVariable(OpRef op) {
  const Type type = GlobalVariableOp(op).type();
  if (!isPointer(type)) fail(op, "needs a pointer type, not {}", type);
  if (const StorageClass storage = storageClassOf(type);
      storage == StorageClass::Generic || storage == StorageClass::Function)
    fail(op, "cannot be in the storage class {}", storage);
}

void verifyInitializerSymbols(OpRef op, SymbolTables& symbols) {
  if (const Attr initializer = GlobalVariableOp(op).initializer()) constantTypeOf(op, initializer, symbols);
}

void verifyAddressSymbols(OpRef op, SymbolTables& symbols) {
  const OpRef variable = symbolOf(op, AddressOfOp(op).variable(), symbols, GlobalVariable, "'spirv.GlobalVariable'");
  requireType(op, "its result", op.resultType(), valueTypeOf(variable));
}

void verifyReferenceSymbols(OpRef op, SymbolTables& symbols) {
  const Attr name = ReferenceOfOp(op).specConst();
  const OpRef symbol = symbols.lookup(op, name);
  if (symbol.is(GlobalVariable)) fail(op, "names the variable {}, which needs 'spirv.mlir.addressof'", name);
  if (!symbol.is(Func)) requireType(op, "its result", op.resultType(), constantTypeOf(op, name, symbols));
}

void verifyConstant(OpRef op) { verifyValue(op, ConstantOp(op).value(), op.resultType()); }
void verifyGlobalConstant(OpRef op) {
  const GlobalConstantOp constant(op);
  verifyValue(op, constant.value(), constant.type());
  if (!fits(constant.value(), constant.type(), true))
    fail(op, "needs one value for each member of {}", constant.type());
}

void verifyReplicate(OpRef op) {
  const Attr value = EXTConstantCompositeReplicateOp(op).value();
  // The value may also be that of a member's members.
  for (Type member : replicatedTypes(op, op.resultType())) {
    while (!fits(value, member, true) && isComposite(member) && !replicatedTypes(op, member).empty() &&
           !member.isNamed())
      member = memberType(member, 0);
    if (!fits(value, member, true)) fail(op, "has the type {}, whose members cannot be {}", op.resultType(), value);
  }
}

void verifySpecConstant(OpRef op) {
  if (const Attr id = op.attr("spec_id"); id.is(kind::Integer) && signedValue(id) < 0)
    fail(op, "cannot have a negative spec_id");
  const Attr value = SpecConstantOp(op).defaultValue();
  if ((!value.is(kind::Integer) && !value.is(kind::Float)) || !isSpirvType(typeOf(value)))
    fail(op, "needs a boolean, an integer or a float as its value, not {}", value);
  if (!llvm::is_contained({1U, 8U, 16U, 32U, 64U}, bitWidth(typeOf(value))) && !declaresOddWidths(enclosingModule(op)))
    fail(op, "has the type {}, which needs a capability that its module does not declare", typeOf(value));
}

void verifyConstituentsSymbols(OpRef op, SymbolTables& symbols) {
  const SpecConstantCompositeOp composite(op);
  const Type type = composite.type();
  const ArrayRef<Attr> names = composite.constituents().children();
  if (!isComposite(type) || type.is(TypeRuntimeArray)) fail(op, "needs a composite type with a size, not {}", type);
  if (const uint64_t count = memberCount(type).value_or(type.is(TypeCooperativeMatrix) ? 1 : names.size());
      count != names.size())
    fail(op, "needs {} constituents, but has {}", count, names.size());
  for (size_t i = 0; i < names.size(); ++i)
    if (const Type given = constantTypeOf(op, names[i], symbols); !given.is(TypeTensor) || !type.is(TypeTensor))
      requireType(op, "each constituent", given, memberType(type, i));
}

void verifyConstituentSymbols(OpRef op, SymbolTables& symbols) {
  const EXTSpecConstantCompositeReplicateOp composite(op);
  for (const Type member : replicatedTypes(op, composite.type()))
    requireType(op, "its constituent", constantTypeOf(op, composite.constituent(), symbols), member);
}

void verifyGlobalInstructionSymbols(OpRef op, SymbolTables& symbols) {
  const GlobalInstructionOp global(op);
  const std::optional<Opcode> opcode = findOp(global.instruction().bytes());
  if (!opcode || !encodingOf(*opcode)) fail(op, "names {}, which is no instruction", global.instruction());
  for (const Attr argument : global.arguments().children())
    if (argument.is(kind::SymbolRef) && !symbols.lookup(op, argument))
      fail(op, "names {}, which is not defined", argument);
}

void verifySpecConstantOperation(OpRef op) {
  // The opcodes that OpSpecConstantOp takes, in shaders or in kernels.
  constexpr std::pair<Code, Code> ranges[] = {
      {Code::AccessChain, Code::PtrAccessChain},
      {Code::InBoundsPtrAccessChain, Code::InBoundsPtrAccessChain},
      {Code::VectorShuffle, Code::VectorShuffle},
      {Code::CompositeExtract, Code::CompositeInsert},
      {Code::ConvertFToU, Code::FMod},
      {Code::LogicalEqual, Code::SLessThanEqual},
      {Code::ShiftRightLogical, Code::Not},
      {Code::CooperativeMatrixLengthKHR, Code::CooperativeMatrixLengthKHR},
      {Code::CooperativeMatrixLengthNV, Code::CooperativeMatrixLengthNV},
  };
  Body& body = op.body();
  const ArrayRef<Op> ops = op.region().empty() ? ArrayRef<Op>() : body.ops(op.region().entry());
  if (ops.size() != 2 || !body[ops[1]].is(Yield)) fail(op, "needs one op and then 'spirv.mlir.yield'");
  const OpRef wrapped = body[ops[0]];
  const Encoding* encoding = encodingOf(wrapped.opcode());
  const auto holds = [&](auto range) {
    return Code(encoding->number) >= range.first && Code(encoding->number) <= range.second;
  };
  if (!encoding || encoding->set != InstructionSet::Core || llvm::none_of(ranges, holds))
    fail(op, "cannot wrap '{}'", wrapped.name());
  if (wrapped.resultType() != op.resultType()) fail(op, "needs the type of the op that it wraps");
  for (const Value operand : wrapped.operands())
    if (const OpRef source = body.definition(operand);
        !isConstantValue(body, operand) && !source.is(AddressOf) && !source.is(Undef))
      fail(op, "wraps an op whose operands are not all constants");
}

void verifyYield(OpRef op) {
  if (!op.parent().is(SpecConstantOperation)) fail(op, "must be directly inside a 'spirv.SpecConstantOperation'");
}

} // namespace skerry::spirv
