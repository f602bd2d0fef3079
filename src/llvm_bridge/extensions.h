// The discardable attributes that carry what LLVM IR can say and MLIR's LLVM dialect cannot. They hold builtin
// attributes only, so mlir-opt reads them. Import writes them and export reads them; docs/llvm-import.md lists them.
//
// As an attribute, a metadata tuple is an array, a distinct one a distinct attribute, a string a string, a number an
// integer or a float, a global a symbol reference, an undefined value its type, and null a unit.
#pragma once

#include "ir/types.h"

#include <llvm/IR/GlobalVariable.h>

namespace skerry::extensions {

/// The first operand of a distinct node that refers to itself.
inline constexpr Attr itself = types::none;

/// On an instruction, function or variable: a dictionary from the kind of metadata to its node.
inline constexpr std::string_view metadata = "llvm.metadata";
/// On the module: a dictionary from a name to its nodes.
inline constexpr std::string_view namedMetadata = "llvm.named_metadata";
/// On llvm.call_intrinsic: `[position, metadata]` for each argument of type `metadata`, in order.
inline constexpr std::string_view metadataArguments = "llvm.metadata_arguments";
/// On a call or a parameter: further attributes, written as in a function's `passthrough`.
inline constexpr std::string_view passthrough = "llvm.passthrough";
/// A unit on llvm.icmp.
inline constexpr std::string_view sameSign = "llvm.samesign";
/// On an op that has no `fastmathFlags`.
inline constexpr std::string_view fastMath = "llvm.fastmath";
/// A string on a function, variable, alias or ifunc.
inline constexpr std::string_view partition = "llvm.partition";

/// A property of a function, variable, alias or ifunc that is a string attribute: one of `choices`, less the first.
struct GlobalChoice {
  std::string_view name;
  std::array<std::string_view, 6> choices;
  unsigned (*get)(const llvm::GlobalValue&);
  void (*set)(llvm::GlobalValue&, unsigned);
};

inline constexpr GlobalChoice globalChoices[] = {
    {"llvm.thread_local_mode",
     {"", "localdynamic", "initialexec", "localexec"},
     [](const llvm::GlobalValue& global) { return std::max<unsigned>(global.getThreadLocalMode(), 1) - 1; },
     [](llvm::GlobalValue& global, unsigned choice) {
       global.setThreadLocalMode(static_cast<llvm::GlobalValue::ThreadLocalMode>(choice + 1));
     }},
    {"llvm.dll_storage",
     {"", "dllimport", "dllexport"},
     [](const llvm::GlobalValue& global) { return static_cast<unsigned>(global.getDLLStorageClass()); },
     [](llvm::GlobalValue& global, unsigned choice) {
       global.setDLLStorageClass(static_cast<llvm::GlobalValue::DLLStorageClassTypes>(choice));
     }},
    {"llvm.code_model",
     {"", "tiny", "small", "kernel", "medium", "large"},
     [](const llvm::GlobalValue& global) {
       const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
       return variable ? variable->getCodeModelRaw() : 0;
     },
     [](llvm::GlobalValue& global, unsigned choice) {
       if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global))
         variable->setCodeModel(static_cast<llvm::CodeModel::Model>(choice - 1));
     }},
};

} // namespace skerry::extensions
