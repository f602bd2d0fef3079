// Choosing instructions: one function for each family of ops, each in the file of its name.
#pragma once

#include "dialects/llvm/build.h"
#include "dialects/llvm/interfaces.h"
#include "targets/ptx/emitter.h"

namespace skerry::ptx {

enum class Family : uint8_t {
  Unknown, ///< No instruction does it.
  Glue,    ///< Needs no instruction: see Values.
  Integer,
  Move, ///< Selects, integer casts and the lanes of a packed register.
  Float,
  FloatCast,
  Address,
  Access,
  Atomic,
  Call,
  Template, ///< Inline assembly, nvvm ops and nvvm intrinsics.
  Branch,
};

Family familyOf(Opcode opcode);

void selectInteger(Emitter& out, OpRef op);
void selectMove(Emitter& out, OpRef op);
void selectFloat(Emitter& out, OpRef op);
void selectFloatCast(Emitter& out, OpRef op);
void selectAddress(Emitter& out, OpRef op);
void selectAccess(Emitter& out, OpRef op);
void selectAtomic(Emitter& out, OpRef op);
void selectCall(Emitter& out, OpRef op);
void selectTemplate(Emitter& out, OpRef op);
/// `next` is the block that follows in the text, if any.
void selectBranch(Emitter& out, OpRef op, Block next);

/// ".f32", ".bf16x2" and so on.
std::string_view floatTypeName(Type type);
/// ".rz", ".rp" or ".rm" for a constrained op that rounds in a direction, and else ".rn".
std::string_view roundingName(OpRef op);
/// The chip traps on an atomic that is not aligned to its size, and no loop can stand in for one.
void checkAtomicAlignment(OpRef op, uint64_t bits);
/// Empty if `atom` lacks the operation.
std::string_view atomicMnemonic(ll::AtomicBinOp operation);

/// A 64-bit integer as the 32-bit one that it extends.
struct NarrowSource {
  Operand source;
  bool isSigned;
};
std::optional<NarrowSource> narrowSourceOf(Emitter& out, Value value);

/// One register of `bank` that holds all of `parts`, and the reverse. `width` counts their bits.
Operand packParts(Emitter& out, OpRef op, Bank bank, ArrayRef<Operand> parts, unsigned width);
void unpackParts(Emitter& out, OpRef op, ArrayRef<Operand> parts, Operand whole);

/// The instructions that fetch the parameters which the function has read.
void loadParameters(Emitter& out);
/// From the linkage to the closing parenthesis. A declaration and a definition start alike.
void writeSignature(ModuleState& module, OpRef function, Attr name, TextBuffer& out);
/// Launch bounds and cluster shapes.
void writeKernelDirectives(Target& target, OpRef kernel, TextBuffer& out);

/// Raises the target to what the instructions of inline assembly need.
void requireForAssembly(Target& target, OpRef op, std::string_view text);

} // namespace skerry::ptx
