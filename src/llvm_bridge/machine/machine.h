// Machine code through LLVM's back ends and LLD, in this process.
#pragma once

#include "ir/op_ref.h"

namespace llvm {
class Module;
} // namespace llvm

namespace skerry {

/// What is compiled for, in LLVM's terms.
struct Machine {
  std::string triple;
  std::string cpu;
  /// Each starts with + or -. A later one overrides an earlier.
  std::vector<std::string> features = {};
  std::string abi = {};

  /// From a list with commas. Throws if a member has no sign.
  void addFeatures(std::string_view list, Location user = {});
};

/// Gives the module the machine's triple and data layout, and its functions the CPU and features. Throws at a triple,
/// an op or an intrinsic of another architecture.
void setMachine(OpRef module, const Machine& machine);

/// Gives the `llvm.target` of the module every feature that its chip and its own features imply.
void deriveTargetFeatures(OpRef module);

/// The name of the intrinsic that the op is or calls, perhaps with an overload suffix; empty for any other op.
std::string_view intrinsicNameOf(OpRef op);

struct CodeOptions {
  unsigned level = 2;
  /// Text, in place of an object file.
  bool assembly = false;
  bool lineInfo = true;
  /// The process ends soon, so nothing is freed.
  bool leak = false;
  /// What runs before the back end, in the syntax of `opt -passes`.
  std::string passes = {};
  /// A last change, which those must not undo.
  void (*afterPasses)(llvm::Module&) = nullptr;
  /// Nothing else will be linked in, so it is an error to use a symbol that has no definition.
  bool isWholeProgram = false;
  /// Tried on an op that the machine turns out to lack, so that the error can name one that has it.
  std::span<const std::string_view> otherCpus = {};
};

/// For a module that has been through `setMachine`. Whatever LLVM reports or fails on is thrown at the op that caused
/// it, or else at its function or the module.
std::string generateCode(OpRef module, const Machine& machine, const CodeOptions& options);

/// To an object file. `source` is in a context.
std::string assemble(const Source& source, const Machine& machine);

/// Links one ELF object, which must leave nothing undefined.
std::string linkSharedObject(std::string_view object, Location user);

} // namespace skerry
