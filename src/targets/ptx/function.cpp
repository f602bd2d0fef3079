// The sweep over one function, and the text around its instructions.
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/metadata.ops.h"
#include "ir/dominance.h"
#include "targets/ptx/select.h"

namespace skerry::ptx {
namespace {

bool forbidsUnrolling(OpRef branch) {
  const Attr annotation = branch.attr(Common::LoopAnnotation);
  const ll::LoopUnrollAttr unroll(annotation ? ll::LoopAnnotationAttr(annotation).unroll() : Attr());
  if (!unroll) return false;
  return (unroll.hasDisable() && unroll.disable()) || (unroll.count() && unroll.count().value() == 1);
}

class FunctionWriter {
public:
  FunctionWriter(ModuleState& module, OpRef function)
      : module(module), cfg(function.region()), out(module, function, cfg), body(out.body),
        isRolled(body.blockCount()) {}

  void selectAll();
  void writeTo(TextBuffer& text);

private:
  bool isDead(OpRef op) const;
  void select(OpRef op, Block next);
  void selectBlock(Block block, Block next);
  void startBlock(Block block);

  ModuleState& module;
  const Cfg cfg;
  Emitter out;
  Body& body;
  IdMap<Block, bool> isRolled;
  /// That of the earliest op so far.
  std::optional<Error> error;
};

bool FunctionWriter::isDead(OpRef op) const {
  if (op.resultType() && out.values.isAlias(op.result())) return true;
  for (unsigned i = 0; i < op.resultCount(); ++i)
    if (out.values.isNeeded(op.result(i))) return false;
  if (op.has(Writes | Convergent | Terminator | Allocates)) return false;
  return !op.has(Reads) || (op.number(Common::Volatile) == 0 && op.number(Common::Ordering) == 0);
}

void FunctionWriter::select(OpRef op, Block next) {
  switch (familyOf(op.opcode())) {
  case Family::Unknown: // Only hints are left.
  case Family::Glue: return;
  case Family::Integer: return selectInteger(out, op);
  case Family::Move: return selectMove(out, op);
  case Family::Float: return selectFloat(out, op);
  case Family::FloatCast: return selectFloatCast(out, op);
  case Family::Address: return selectAddress(out, op);
  case Family::Access: return selectAccess(out, op);
  case Family::Atomic: return selectAtomic(out, op);
  case Family::Call: return selectCall(out, op);
  case Family::Template: return selectTemplate(out, op);
  case Family::Branch: return selectBranch(out, op, next);
  }
}

void FunctionWriter::startBlock(Block block) {
  if (block == cfg.order().front()) return loadParameters(out);
  out.placeLabel(Emitter::labelOf(block));
  if (isRolled[block]) out.write({".pragma \"nounroll\""});
  const auto forEachNeededPart = [&](function_ref<void(Operand part, Operand incoming)> visit) {
    for (const Value argument : body.arguments(block))
      for (const Operand part : out.values.parts(argument))
        if (out.values.isNeeded(part)) visit(part, out.values.incoming(argument, part));
  };
  forEachNeededPart([&](Operand /*part*/, Operand incoming) { out.listing.mention(incoming, Listing::Hidden); });
  out.listing.endInstruction();
  forEachNeededPart([&](Operand part, Operand incoming) { out.move(part, incoming); });
}

void FunctionWriter::selectBlock(Block block, Block next) {
  if (const OpRef branch = body.terminator(block); forbidsUnrolling(branch))
    for (const Successor& edge : branch.successors())
      isRolled[edge.block] |= cfg.position(edge.block) <= cfg.position(block);
  for (const Op id : llvm::reverse(body.ops(block))) {
    const OpRef op = body[id];
    if (isDead(op)) continue;
    try {
      select(op, next);
    } catch (const Error& earlier) {
      error = earlier;
    }
    out.listing.endOp(op.location());
  }
  startBlock(block);
  out.listing.endOp({});
  out.listing.endBlock();
}

void FunctionWriter::selectAll() {
  Block next;
  for (const Block block : llvm::reverse(cfg.order())) selectBlock(block, std::exchange(next, block));
  if (error) throw Error(*error);
}

void FunctionWriter::writeTo(TextBuffer& text) {
  text << "\n";
  writeSignature(module, out.function, module.symbols.nameOf(out.function), text);
  text << "\n";
  if (isKernel(out.function)) writeKernelDirectives(module.target, out.function, text);
  text << "{\n";
  for (const auto [i, local] : llvm::enumerate(out.values.locals))
    text << "\t.local .align " << local.alignment << " .b8 $local" << i << "[" << local.size << "];\n";
  out.listing.writeTo(text, cfg, module.target.options.lineInfo ? &module.files : nullptr, out.function.location());
  text << "}\n";
}

} // namespace

Family familyOf(Opcode opcode) {
  using namespace ll;
  // clang-format off
  switch (opcode) {
  case Constant: case Zero: case Undef: case Poison: case Bitcast: case Freeze: case ExtractValue: case InsertValue:
    return Family::Glue;
  case Add: case Sub: case Mul: case UDiv: case SDiv: case URem: case SRem: case UMulH: case SMulH: case And: case Or:
  case Xor: case Shl: case LShr: case AShr: case ICmp: case IntrSmin: case IntrSmax: case IntrUmin: case IntrUmax:
  case IntrAbs: case IntrCtpop: case IntrCtlz: case IntrCttz: case IntrBitreverse: case IntrBswap: case IntrFshl:
  case IntrFshr:
    return Family::Integer;
  case Select: case Trunc: case ZExt: case SExt: case PtrToInt: case IntToPtr: case ExtractElement: case InsertElement:
    return Family::Move;
  case FAdd: case FSub: case FMul: case FDiv: case FNeg: case FCmp: case IntrFma: case IntrFmuladd: case IntrFabs:
  case IntrSqrt: case IntrCopysign: case IntrMinnum: case IntrMaxnum: case IntrMinimum: case IntrMaximum:
  case IntrFloor: case IntrCeil: case IntrTrunc: case IntrRint: case IntrNearbyint: case IntrRoundeven: case IntrExp2:
  case IntrLog2: case IntrSin: case IntrCos: case IntrTanh:
    return Family::Float;
  case FPExt: case FPTrunc: case SIToFP: case UIToFP: case FPToSI: case FPToUI:
  case IntrConstrainedFptrunc: case IntrConstrainedSitofp: case IntrConstrainedUitofp:
    return Family::FloatCast;
  case AddressOf: case Alloca: case Gep: case AddrSpaceCast: case IntrStacksave: case IntrStackrestore:
    return Family::Address;
  case Load: case Store:
    return Family::Access;
  case AtomicRmw: case CmpXchg: case Fence:
    return Family::Atomic;
  case Call: case Return: case IntrVastart:
    return Family::Call;
  case InlineAsm: case CallIntrinsic:
    return Family::Template;
  case Br: case CondBr: case Switch: case Unreachable: case IntrTrap: case IntrUbsantrap: case IntrDebugtrap:
    return Family::Branch;
  default:
    return dialectOf(opcode) == Dialect::nvvm ? Family::Template : Family::Unknown;
  }
  // clang-format on
}

void writeFunction(ModuleState& module, OpRef function, TextBuffer& out) {
  FunctionWriter writer(module, function);
  writer.selectAll();
  writer.writeTo(out);
}

} // namespace skerry::ptx
