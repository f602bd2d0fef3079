// The export hooks of the rocdl and vcix dialects.
#include "dialects/rocdl/wave.ops.h"
#include "dialects/vcix/ops.ops.h"
#include "llvm_bridge/export.hooks.h"
#include "llvm_bridge/export/function.h"

namespace skerry {

void rocdl::exportLaunchSize(FunctionExporter& exporter, OpRef op) {
  auto& builder = exporter.builder;
  if (!isSignlessInteger(op.resultType())) fail(op, "gives an integer, not {}", op.resultType());
  const char* name = op.name().starts_with("rocdl.grid") ? "__ockl_get_num_groups" : "__ockl_get_local_size";
  const llvm::FunctionCallee query =
      exporter.module.target.getOrInsertFunction(name, builder.getInt64Ty(), builder.getInt32Ty());
  llvm::CallInst* call = builder.CreateCall(query, builder.getInt32(op.name().back() - 'x'));
  exporter.addRange(op, *call);
  exporter.define(op, builder.CreateZExtOrTrunc(call, exporter.returnType(op)));
}

void rocdl::exportBarrier(FunctionExporter& exporter, OpRef op) {
  const llvm::SyncScope::ID workgroup = exporter.module.llvmContext.getOrInsertSyncScopeID("workgroup");
  exporter.builder.CreateFence(llvm::AtomicOrdering::Release, workgroup);
  exporter.callIntrinsic(op, "llvm.amdgcn.s.barrier", {});
  exporter.builder.CreateFence(llvm::AtomicOrdering::Acquire, workgroup);
}

void vcix::exportBinary(FunctionExporter& exporter, OpRef op) {
  const Attr opcode = op.attr("opcode");
  llvm::Type* word = exporter.type(typeOf(opcode));
  const auto withImmediate = op.as<BinaryImmediateOp>();

  std::string_view form = "iv";
  if (!withImmediate) form = isVector(op.operandType(1)) ? "vv" : isFloat(op.operandType(1)) ? "fv" : "xv";
  llvm::Value* second =
      withImmediate ? exporter.module.constant(withImmediate.imm(), word) : exporter.value(op.operand(1));

  llvm::Value* length = llvm::ConstantInt::get(word, laneCount(op.resultType()));
  if (const Value given = withImmediate ? withImmediate.vl() : BinaryOp(op).vl())
    length = exporter.builder.CreateZExtOrTrunc(exporter.value(given), word);

  llvm::Value* const arguments[] = {exporter.module.constant(opcode, word), exporter.value(op.operand(0)), second,
                                    length};
  exporter.define(op, exporter.callIntrinsic(op, format("llvm.riscv.sf.vc.v.{}.se", form), arguments));
}

} // namespace skerry
