// Reading a module, in any format that Skerry knows. What these return has been verified.
#pragma once

#include "llvm_bridge/import.h"
#include "spirv_binary/binary.h"

namespace skerry {

struct InputOptions {
  bool implicitModule = true;
  ImportOptions llvm;
  spirv::ReadOptions spirv = {.implicitModule = true};
};

/// In capitals or not.
inline bool hasExtension(std::string_view path, std::string_view extension) {
  return llvm::StringRef(path).ends_with_insensitive(extension);
}

/// MLIR text or bytecode.
Module readMlir(Context& context, Source source, const InputOptions& options = {});
/// LLVM IR or bitcode.
Module readLlvm(Context& context, Source source, const InputOptions& options = {});
/// A SPIR-V binary.
Module readSpirv(Context& context, const Source& source, const InputOptions& options = {});
/// Any of those, told apart by the first bytes, then by the file's extension, then by its first word.
Module readModule(Context& context, Source source, const InputOptions& options = {});

} // namespace skerry
