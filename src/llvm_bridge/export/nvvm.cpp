// Exports the nvvm ops whose intrinsic their `call` column picks, and the one that is plain arithmetic.
#include "dialects/nvvm/copies.ops.h"
#include "dialects/nvvm/form.h"
#include "dialects/nvvm/warp.ops.h"
#include "llvm_bridge/export.hooks.h"
#include "llvm_bridge/export/function.h"

#include <llvm/IR/Intrinsics.h>

namespace skerry::nvvm {
namespace {

constexpr unsigned parameterSpace = 101;

struct Call final : FormSink {
  /// A constant has no value.
  struct Argument {
    Value value;
    int64_t number = 0;
  };

  void text(std::string_view text) override { name += text; }
  void value(Value value, int, Use) override { arguments.push_back({value}); }
  void constant(int64_t number) override { arguments.push_back({{}, number}); }

  std::string name;
  SmallVector<Argument, 16> arguments;
};

/// Bridges the differences between an op's types and its intrinsic's. Any other difference is left, and refused later.
llvm::Value* convert(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Type* to) {
  llvm::Type* from = value->getType();
  if (from->isPointerTy() && to->isPointerTy())
    return from->getPointerAddressSpace() == 0 ? builder.CreateAddrSpaceCast(value, to) : value;
  if (from == to || !from->isIntOrIntVectorTy() || !to->isIntOrIntVectorTy()) return value;
  if (from->getPrimitiveSizeInBits() == to->getPrimitiveSizeInBits()) return builder.CreateBitCast(value, to);
  if (from->isVectorTy() || to->isVectorTy()) return value;
  return to->isIntegerTy(1) ? builder.CreateIsNotNull(value) : builder.CreateZExtOrTrunc(value, to);
}

/// The overloaded ones take a pointer first, and are overloaded on that alone.
llvm::FunctionType* signature(FunctionExporter& exporter, OpRef op, const Call& call) {
  const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(call.name);
  if (id == llvm::Intrinsic::not_intrinsic) fail(op, "needs the intrinsic {}, which LLVM does not have", call.name);
  llvm::LLVMContext& context = exporter.builder.getContext();
  if (!llvm::Intrinsic::isOverloaded(id)) return llvm::Intrinsic::getType(context, id);
  const bool isParameter = op.is(Prefetch) && PrefetchOp(op).inParamSpace();
  llvm::Type* pointer = isParameter ? exporter.builder.getPtrTy(parameterSpace) : exporter.type(op.operandType(0));
  return llvm::Intrinsic::getType(context, id, pointer);
}

llvm::Value* convertResult(FunctionExporter& exporter, OpRef op, llvm::Value* result) {
  llvm::IRBuilderBase& builder = exporter.builder;
  llvm::Type* type = exporter.returnType(op);
  if (result->getType()->isVoidTy()) return llvm::PoisonValue::get(type);
  if (op.is(ElectSync)) return builder.CreateExtractValue(result, 1);
  if (type->isStructTy() && !result->getType()->isStructTy())
    return builder.CreateInsertValue(llvm::PoisonValue::get(type), result, 0);
  result = convert(builder, result, type);
  if (result->getType() != type) fail(op, "cannot have {} as its result: its intrinsic has another", op.resultType());
  return result;
}

} // namespace

void exportCall(FunctionExporter& exporter, OpRef op) {
  if (predicateOf(op)) fail(op, "has a predicate, which its intrinsic cannot take: run --convert-nvvm-to-llvm first");
  Call call;
  expandCall(op, call);
  if (!call.name.starts_with("llvm.")) call.name.insert(0, "llvm.nvvm.");
  llvm::FunctionType* type = signature(exporter, op, call);
  if (type->getNumParams() != call.arguments.size())
    fail(op, "gives {} arguments to {}, which takes {}", call.arguments.size(), call.name, type->getNumParams());
  SmallVector<llvm::Value*, 16> arguments;
  for (const auto [argument, parameter] : llvm::zip(call.arguments, type->params())) {
    llvm::Value* given = argument.value ? exporter.value(argument.value) : exporter.builder.getInt64(argument.number);
    arguments.push_back(convert(exporter.builder, given, parameter));
  }
  llvm::Value* result = exporter.callIntrinsic(op, call.name, arguments, type->getReturnType());
  if (op.resultCount() != 0) exporter.define(op, convertResult(exporter, op, result));
}

void exportSharedDescriptor(FunctionExporter& exporter, OpRef op) {
  struct BitField {
    unsigned start, width;
  };
  constexpr BitField fields[] = {{0, 14}, {16, 14}, {32, 14}, {49, 3}, {52, 1}, {61, 3}};
  constexpr unsigned versionBit = 46, afterVersion = 49;
  llvm::IRBuilderBase& builder = exporter.builder;
  llvm::Value* descriptor = builder.getInt64(0);
  for (const auto [operand, field] : llvm::zip(op.operands(), fields)) {
    if (field.start == afterVersion) descriptor = builder.CreateOr(descriptor, uint64_t(1) << versionBit);
    llvm::Value* word = builder.CreateZExt(exporter.value(operand), builder.getInt32Ty());
    llvm::Value* bits = builder.CreateZExt(builder.CreateAnd(word, (1U << field.width) - 1), builder.getInt64Ty());
    descriptor = builder.CreateOr(descriptor, builder.CreateShl(bits, field.start));
  }
  exporter.define(op, descriptor);
}

} // namespace skerry::nvvm
