// The variables in constant memory, which follow the programs in the object.
#pragma once

#include "dialects/llvm/data_layout.h"
#include "ir/symbol_table.h"

namespace skerry::r600::codegen {

class ConstantTables {
public:
  ConstantTables(const ll::DataLayout& layout, const Symbols& symbols) : layout(layout), symbols(symbols) {}

  /// Adds the llvm.mlir.global when it is first asked for, with those that it points to.
  uint32_t offsetOf(OpRef global);

  struct Table {
    std::string_view name;
    uint32_t offset, size;
  };
  std::vector<Table> tables;
  std::string bytes;
  uint32_t alignment = 4;
  /// The offsets of the words that are themselves offsets.
  std::vector<uint32_t> addresses;

private:
  uint32_t reserve(OpRef global);
  void fill(OpRef global);

  const ll::DataLayout& layout;
  const Symbols& symbols;
  DenseMap<Op, uint32_t> offsets;
  SmallVector<OpRef, 2> unfilled;
};

uint64_t alignmentOfGlobal(OpRef global, const ll::DataLayout& layout);

} // namespace skerry::r600::codegen
