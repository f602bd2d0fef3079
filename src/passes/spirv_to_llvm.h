// Converts the spirv dialect to the llvm dialect. docs/spirv-to-llvm.md describes the two forms of the result.
#pragma once

#include "dialects/spirv/specializations.h"
#include "ir/op_ref.h"

namespace skerry::spirv {

/// A kernel's parameter, and where it goes among the push constants.
struct PushedParameter {
  uint64_t offset;
  /// Of the llvm dialect.
  Type type;
};

/// The type as which a vector or an aggregate of that size is passed.
Type typeOfBytes(Context& context, uint64_t size);

struct LlvmOptions {
  /// Makes an OpenCL module for spir64, with a kernel for each compute entry point, and only what those use.
  /// Otherwise the result is MLIR's: resources and built-ins are global variables.
  bool asKernels = false;
  /// Numbers the address spaces as OpenCL does, where otherwise all are 0. Implied by `asKernels`.
  bool hasOpenClSpaces = false;
  Specializations specializations = {};
  /// For the entry points of these names, in the place of one for each member of the block.
  std::map<std::string, std::vector<PushedParameter>, std::less<>> pushedParameters = {};
};

/// Each spirv.module, which `root` may be, becomes a builtin.module. Functions outside one are converted too.
void convertToLlvm(OpRef root, const LlvmOptions& options);

/// On a kernel that asks for the length of a buffer: after its own parameters, it has so many with the size of each
/// of its first ones, in bytes.
inline constexpr std::string_view bufferSizesMark = "skerry.buffer_sizes";

} // namespace skerry::spirv
