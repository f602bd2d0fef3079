// SPIR-V binaries: reading one into the spirv dialect, and writing one from it. docs/spirv-binary.md describes both.
#pragma once

#include "ir/op_ref.h"

namespace skerry::spirv {

/// Whether the bytes start with SPIR-V's magic number, in either byte order.
bool isBinary(std::string_view bytes);

struct ReadOptions {
  /// Makes selection and loop regions. Without it, merge instructions are dropped and all blocks stay in the function.
  bool structurize = true;
  /// Keeps lines, sources, and the names of values, members and types. Those of symbols and structs are always kept.
  bool debugInfo = true;
  /// Puts the spirv.module in a builtin.module.
  bool implicitModule = false;
};

/// The result has not been verified. An op's line is the number of its instruction, from 1.
Module readBinary(Context& context, const Source& source, const ReadOptions& options = {});

struct WriteOptions {
  enum class Lines : uint8_t {
    None,
    Given, ///< Those of the locations that the input spelled out.
    All,   ///< For other ops too: their places in the input.
  };
  Lines lines = Lines::Given;
};

/// Encodes a verified spirv.module, also one that is only a fragment: spirv_binary/check.h tells those apart.
std::string writeBinary(OpRef module, const WriteOptions& options = {});

/// The one spirv.module in or at `root`; null if there is none, and an error if there are several.
OpRef findModule(OpRef root);

} // namespace skerry::spirv
