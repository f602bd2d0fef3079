// LLVM's types and constants.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/build.h"
#include "ir/node_draft.h"
#include "llvm_bridge/import/importer.h"
#include "support/limits.h"

#include <llvm/IR/Constants.h>

namespace skerry::importing {
namespace {

Type convertType(Importer& importer, const llvm::Type& type, unsigned depth);

Type cachedType(Importer& importer, const llvm::Type* type, unsigned depth) {
  if (const Type known = importer.types.lookup(type)) return known;
  const Type converted = depth > limits::nesting ? Type() : convertType(importer, *type, depth);
  if (!converted || converted.depth() > limits::nesting)
    fail(importer.here, "a type nests more than {} deep", limits::nesting);
  return importer.types[type] = converted;
}

/// A number is added to the name if the context has another struct by it, or if LLVM's has none.
Type namedStruct(Importer& importer, const llvm::StructType& type, Attr body) {
  const std::string stem = type.getName().str();
  for (unsigned suffix = type.hasName() ? 0 : importer.namelessStructs++;; ++suffix) {
    const Type named = ll::namedStructType(importer.context, suffix == 0 ? stem : format("{}.{}", stem, suffix));
    if (!named.child(0))
      Context::complete(named, body);
    else if (named.child(0) != body || !type.hasName())
      continue;
    return named;
  }
}

Type convertType(Importer& importer, const llvm::Type& type, unsigned depth) {
  Context& context = importer.context;
  SmallVector<Type, 8> parts;
  for (const llvm::Type* part : type.subtypes()) parts.push_back(cachedType(importer, part, depth + 1));
  switch (type.getTypeID()) {
  case llvm::Type::HalfTyID: return types::f16;
  case llvm::Type::BFloatTyID: return types::bf16;
  case llvm::Type::FloatTyID: return types::f32;
  case llvm::Type::DoubleTyID: return types::f64;
  case llvm::Type::X86_FP80TyID: return floatType(context, FloatKind::f80);
  case llvm::Type::FP128TyID: return floatType(context, FloatKind::f128);
  case llvm::Type::PPC_FP128TyID: return context.internType(ll::PpcFp128);
  case llvm::Type::VoidTyID: return ll::voidType(context);
  case llvm::Type::LabelTyID: return context.internType(ll::Label);
  case llvm::Type::MetadataTyID: return context.internType(ll::Metadata);
  case llvm::Type::X86_AMXTyID: return context.internType(ll::X86Amx);
  case llvm::Type::TokenTyID: return context.internType(ll::Token);
  case llvm::Type::IntegerTyID: return integerType(context, type.getIntegerBitWidth());
  case llvm::Type::PointerTyID: return ll::pointerType(context, type.getPointerAddressSpace());
  case llvm::Type::ArrayTyID: return ll::arrayType(context, type.getArrayNumElements(), parts[0]);
  case llvm::Type::FunctionTyID:
    return ll::functionType(context, parts[0], ArrayRef(parts).drop_front(), type.isFunctionVarArg());
  case llvm::Type::FixedVectorTyID:
  case llvm::Type::ScalableVectorTyID: {
    const llvm::ElementCount lanes = cast<llvm::VectorType>(type).getElementCount();
    return vectorType(context, {lanes.getKnownMinValue()}, parts[0], lanes.isScalable() ? 1 : 0);
  }
  case llvm::Type::StructTyID: {
    const auto& record = cast<llvm::StructType>(type);
    const Type literal = ll::structType(context, parts, record.isPacked());
    if (record.isLiteral() || (importer.options.importStructsAsLiterals && !record.isOpaque())) return literal;
    return namedStruct(importer, record, record.isOpaque() ? unitAttr : literal);
  }
  case llvm::Type::TargetExtTyID: {
    const auto& target = cast<llvm::TargetExtType>(type);
    SmallVector<Attr, 4> children{importer.string(target.getName())};
    llvm::append_range(children, parts);
    return context.internType(ll::TargetExtension, 0, children, asBytes(target.int_params()));
  }
  default: fail(importer.here, "typed pointers are not supported");
  }
}

APInt numberBits(const llvm::Constant& number) {
  const auto* integer = dyn_cast<llvm::ConstantInt>(&number);
  return integer ? integer->getValue() : cast<llvm::ConstantFP>(number).getValueAPF().bitcastToAPInt();
}

/// False if there is anything but numbers in it, or a part that is all zeros, which may be too large to spell out.
bool appendElements(const llvm::Constant& constant, size_t elementSize, std::string& bytes) {
  if (const auto* data = dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    bytes += data->getRawDataValues();
    return true;
  }
  if (isa<llvm::ConstantInt, llvm::ConstantFP>(constant) && !constant.getType()->isVectorTy()) {
    bytes.append(reinterpret_cast<const char*>(numberBits(constant).getRawData()), elementSize);
    return true;
  }
  return isa<llvm::ConstantAggregate>(constant) &&
         llvm::all_of(constant.operand_values(), [&](const llvm::Value* part) {
           return appendElements(*cast<llvm::Constant>(part), elementSize, bytes);
         });
}

/// The constants that go before this one. MLIR also makes the members of a zero aggregate, and leaves them unused.
SmallVector<const llvm::Constant*, 4> partsOf(const llvm::Constant& constant, bool withUnused) {
  SmallVector<const llvm::Constant*, 4> parts;
  if (isa<llvm::ConstantAggregate, llvm::ConstantExpr>(constant)) {
    for (const llvm::Value* part : constant.operand_values()) parts.push_back(cast<llvm::Constant>(part));
  } else if (withUnused && isa<llvm::ConstantAggregateZero>(constant)) {
    if (!constant.getType()->isArrayTy() || constant.getType()->getArrayNumElements() != 0)
      for (llvm::Type* member : constant.getType()->subtypes()) parts.push_back(llvm::Constant::getNullValue(member));
  } else if (withUnused && isa<llvm::DSOLocalEquivalent, llvm::BlockAddress>(constant)) {
    if (const auto* global = dyn_cast<llvm::Constant>(constant.getOperand(0))) parts.push_back(global);
  }
  return parts;
}

} // namespace

Type shapedType(Context& context, Type type) {
  SmallVector<int64_t, 4> dimensions;
  for (; type.is(ll::Array); type = elementType(type))
    dimensions.push_back(static_cast<int64_t>(ll::arrayLength(type)));
  const Type element = scalarType(type);
  if ((!isInteger(element) && !isFloat(element)) || llvm::any_of(dimensions, [](int64_t size) { return size < 0; }))
    return {};
  if (!isVector(type)) return tensorType(context, dimensions, element);
  if (isScalable(type)) return dimensions.empty() ? type : Type();
  dimensions.push_back(laneCount(type));
  return llvm::is_contained(dimensions, 0) ? Type() : vectorType(context, dimensions, element);
}

Type Importer::type(const llvm::Type* type) {
  if (type->isFloatTy()) return types::f32;
  if (const auto* integer = dyn_cast<llvm::IntegerType>(type); integer && integer->getBitWidth() == 32)
    return types::i32;
  return cachedType(*this, type, 0);
}

Attr Importer::constantAttr(const llvm::Constant& constant) {
  if (!isa<llvm::ConstantData, llvm::ConstantAggregate>(constant) || isa<llvm::UndefValue>(constant)) return {};
  const Type ownType = type(constant.getType());
  const bool isNumber = isa<llvm::ConstantInt, llvm::ConstantFP>(constant);
  if (isNumber && !isVector(ownType))
    return scalarAttr(context, ownType.is(ll::PpcFp128) ? floatType(context, FloatKind::f128) : ownType,
                      numberBits(constant));
  if (const auto* data = dyn_cast<llvm::ConstantDataArray>(&constant); data && data->isString())
    return string(data->getAsString());
  const Type shaped = isVector(ownType) || ownType.is(ll::Array) ? shapedType(context, ownType) : Type();
  if (!shaped) return {};

  const size_t elementSize = elementBytes(elementType(shaped));
  std::string bytes;
  if (isNumber)
    bytes.append(reinterpret_cast<const char*>(numberBits(constant).getRawData()), elementSize);
  else if (isa<llvm::ConstantAggregateZero>(constant) && !isScalable(shaped))
    bytes.assign(elementSize, '\0');
  else if (!appendElements(constant, elementSize, bytes))
    return {};
  return denseElementsAttr(context, shaped, bytes);
}

Attr blockTag(Context& context, const llvm::BasicBlock& block) {
  return NodeDraft(context, ll::BlockTagId).setNumber(ll::BlockTagIdAttr::Field::id, block.getNumber()).finish();
}

Value BodyImporter::emit(Opcode opcode, Type type, ArrayRef<Value> operands, Attr first) {
  constants.push_back(body.create(opcode, type, operands, constantLocation, {first}));
  return Value(constants.back().index);
}

Value BodyImporter::emitAggregate(const llvm::ConstantAggregate& aggregate) {
  const Type type = importer.type(aggregate.getType());
  Value whole = emit(ll::Undef, type);
  for (const auto [i, part] : llvm::enumerate(aggregate.operand_values())) {
    const auto position = static_cast<int64_t>(i);
    if (isVector(type)) {
      const Value lane = emit(ll::Constant, types::i32, {}, integerAttr(context, types::i32, position));
      whole = emit(ll::InsertElement, type, {whole, values.lookup(part), lane});
    } else {
      whole = emit(ll::InsertValue, type, {whole, values.lookup(part)}, denseArrayAttr(context, ArrayRef(position)));
    }
  }
  return whole;
}

/// For a constant that has no attribute. Its parts are there already.
Value BodyImporter::emitConstant(const llvm::Constant& constant) {
  const Type type = importer.type(constant.getType());
  if (const auto* global = dyn_cast<llvm::GlobalValue>(&constant))
    return emit(ll::AddressOf, type, {}, importer.symbolRef(*global));
  if (isa<llvm::UndefValue>(constant)) return emit(isa<llvm::PoisonValue>(constant) ? ll::Poison : ll::Undef, type);
  if (isa<llvm::ConstantTokenNone>(constant)) return emit(ll::NoneToken, type);
  if (constant.isNullValue()) return emit(ll::Zero, type);
  if (const auto* aggregate = dyn_cast<llvm::ConstantAggregate>(&constant)) return emitAggregate(*aggregate);
  if (const auto* equivalent = dyn_cast<llvm::DSOLocalEquivalent>(&constant))
    return emit(ll::DsoLocalEquivalent, type, {}, importer.symbolRef(*equivalent->getGlobalValue()));
  if (const auto* address = dyn_cast<llvm::BlockAddress>(&constant))
    return emit(ll::BlockAddress, type, {},
                ll::BlockAddressRefAttr::get(context, importer.symbolRef(*address->getFunction()),
                                             blockTag(context, *address->getBasicBlock())));
  const auto* expression = dyn_cast<llvm::ConstantExpr>(&constant);
  if (!expression) fail(importer.here, "cannot import the constant '{}'", describeForMessage(constant));
  OpState state(context, ll::Undef, constantLocation);
  describe(*expression, expression->getOpcode(), state);
  state.resultTypes.push_back(type);
  constants.push_back(body.create(state));
  return Value(constants.back().index);
}

/// Parts come before the whole, and the last of them first, as in MLIR's output.
Value BodyImporter::constant(const llvm::Constant& root) {
  struct Pending {
    const llvm::Constant* constant;
    Attr attr;
    SmallVector<const llvm::Constant*, 4> parts;
  };
  SmallVector<Pending, 4> stack;
  const bool withUnused = !importer.options.forCompiling;
  const auto push = [&](const llvm::Constant& constant) {
    Pending& added = stack.emplace_back(Pending{&constant, importer.constantAttr(constant), {}});
    if (withUnused || !added.attr) added.parts = partsOf(constant, withUnused);
  };
  constantLocation.origin = importer.here.origin;
  Value made;
  for (push(root); !stack.empty();) {
    Pending& top = stack.back();
    if (top.parts.empty()) {
      made = top.attr ? emit(ll::Constant, importer.type(top.constant->getType()), {}, top.attr)
                      : emitConstant(*top.constant);
      values[top.constant] = made;
      stack.pop_back();
    } else if (const llvm::Constant* part = top.parts.pop_back_val(); !values.contains(part)) {
      push(*part);
    }
  }
  return made;
}

void BodyImporter::importInitializer(const llvm::Constant& initializer) {
  const Block block = body.addBlock(region);
  const Value result = constant(initializer);
  body.insert(block, 0, constants);
  Builder(body, block, importer.here).add(ll::Return, {}, {result});
}

} // namespace skerry::importing
