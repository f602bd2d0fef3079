// What calls and addresses refer to, and declaring functions to call.
#pragma once

#include "dialects/llvm/globals.ops.h"
#include "ir/symbol_table.h"

namespace skerry::ll {

// A call is an llvm.call or an llvm.invoke.

/// The llvm.func that a call names, or whose address it is plainly given; null if it is not known.
FuncOp calleeOf(OpRef call, SymbolTables& symbols);
/// Without the address that an indirect call starts with, and without operand bundles.
inline MutableArrayRef<Value> callArguments(OpRef call) {
  return call.operandGroup(0).drop_front(call.attr(Common::Callee) ? 0 : 1);
}
/// The type of the function, as the call sees it.
Type calleeType(OpRef call);

struct OperandBundle {
  std::string_view tag;
  ArrayRef<Value> operands;
};
/// Of a call, an llvm.call_intrinsic or an llvm.intr.assume.
SmallVector<OperandBundle, 2> operandBundles(OpRef op);

/// The dictionary of an argument of a function or a call; null if it has none.
Attr argumentAttrs(OpRef op, unsigned index);
/// The attribute `name`, such as "llvm.noalias", of an argument of a function or a call; null if it is absent.
Attr argumentAttr(OpRef op, unsigned index, std::string_view name);

/// The value that the region of a global or an alias returns, in that region's body; none without a region.
Value initializerResult(OpRef op);
/// The symbol that an llvm.mlir.alias plainly stands for, through other aliases; null if there is none, or a cycle.
/// Any other op is its own answer.
OpRef resolveAlias(OpRef op, SymbolTables& symbols);

/// The llvm.func ops directly in `module` that have a body. It is a copy, so functions may be declared meanwhile.
SmallVector<OpRef, 8> definedFunctions(OpRef module);

/// The value of one of the module's llvm.module_flags; null if it has no such flag.
Attr moduleFlag(OpRef module, std::string_view key);

/// Hides the function from other modules, which must have their own copy if they need one.
void makeInternal(FuncOp function);
/// Overrides whatever would keep the function from being inlined.
void forceInlining(FuncOp function);

/// A new llvm.mlir.global without a value, at the end of `module` and among its `symbols`. `name` must be free.
GlobalOp addGlobal(OpRef module, Symbols& symbols, Attr name, Type type, Linkage linkage, unsigned space,
                   Location location);

/// The function `name` of `module`, declared at its start if it is not there yet. `symbols` are the module's. It is an
/// error if the name stands for something else, or for a function of another type.
FuncOp lookupOrDeclare(OpRef module, Symbols& symbols, std::string_view name, Type signature);

/// What front ends call in the C library and in MLIR's runner utilities.
enum class RuntimeFunction : uint8_t {
  Malloc,
  AlignedAlloc,
  Free,
  GenericAlloc,
  GenericAlignedAlloc,
  GenericFree,
  MemRefCopy,
  PrintI64,
  PrintU64,
  PrintF16,
  PrintBF16,
  PrintF32,
  PrintF64,
  PrintApFloat,
  PrintString,
  PrintOpen,
  PrintClose,
  PrintComma,
  PrintNewline,
};
/// `size` is the target's integer type for sizes.
FuncOp lookupOrDeclare(OpRef module, Symbols& symbols, RuntimeFunction function, Type size = types::i64);

} // namespace skerry::ll
