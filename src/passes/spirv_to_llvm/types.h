// The llvm type of each SPIR-V value, and how a value lies in memory.
#pragma once

#include "dialects/llvm/data_layout.h"
#include "dialects/spirv/ops.h"
#include "passes/spirv_to_llvm.h"

#include <functional>

namespace skerry::spirv::to_llvm {

inline constexpr std::string_view spir64Layout =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1";

/// A SPIR-V type, with what else decides its layout.
struct Stored {
  Type type;
  /// Offset and ArrayStride apply. They do not in a shader's own variables.
  bool isExplicit = false;
  /// Of the member that holds a matrix or an array of them; a row-major matrix's columns keep them.
  bool isRowMajor = false;
  uint32_t matrixStride = 0;
};

struct MatrixShape {
  unsigned rows, columns;
};

/// What the module as a whole says of its types.
struct TypeRules {
  /// It has physical addressing, as OpenCL's kernels do.
  bool isKernel = false;
  /// It has neither an entry point nor physical addressing. MLIR packs the structs without offsets, and here nothing
  /// outside can tell, so that is kept.
  bool isFragment = false;
  bool hasExplicitWorkgroups = false;
  /// Its pointers have 32 bits, and the result's have 64.
  bool widensPointers = false;
};

class Types {
public:
  /// `numberOf` gives the value of a constant by its symbol.
  Types(Context& context, const LlvmOptions& options, TypeRules rules, std::function<uint64_t(Attr)> numberOf);

  /// A value never has padding, whatever its layout in memory. Null for null.
  Type convert(Type type);
  unsigned spaceOf(StorageClass storage) const;
  /// Of a vector, matrix, array or struct; 0 for a runtime array.
  uint64_t countOf(Type composite);
  /// Of a cooperative matrix.
  MatrixShape shapeOf(Type matrix);

  /// `type` is the pointee, unless the pointer is untyped.
  Stored storedAt(Type pointer, Type type) const;
  /// Whether it lies as LLVM would lay out its converted type.
  bool isNatural(Stored stored);
  uint64_t sizeOf(Stored stored);
  /// The distance between the members of anything but a struct.
  uint64_t strideIn(Stored stored);
  uint64_t offsetIn(Stored stored, uint64_t index);
  Stored memberOf(Stored stored, uint64_t index) const;
  /// What is sure of the address in a pointer of unknown origin.
  uint64_t leastAlignment(Stored stored);
  /// Whether Vulkan's rules for buffers apply: it may be aligned less than LLVM would, and its padding must be kept.
  bool isInBuffer(Stored stored) const { return stored.isExplicit && !rules.isKernel && !rules.isFragment; }
  /// Of a converted type.
  bool hasPadding(Type type);
  /// A type of the right size for a variable.
  Type storageFor(Stored stored);

  const TypeRules rules;
  const ll::DataLayout layout;
  /// Of the op being converted, for errors.
  Location user;

private:
  struct StructLayout {
    SmallVector<uint64_t, 0> offsets;
    uint64_t size = 0;
    bool isNatural = true;
  };

  Type convertAnew(Type type);
  Type convertStruct(Type type);
  const StructLayout& layoutOf(Stored stored);

  Context& context;
  const LlvmOptions& options;
  std::function<uint64_t(Attr)> numberOf;
  DenseMap<Type, Type> converted;
  DenseMap<Type, std::unique_ptr<StructLayout>> structs;
  DenseSet<Type> unpadded;
  unsigned depth = 0;
};

} // namespace skerry::spirv::to_llvm
