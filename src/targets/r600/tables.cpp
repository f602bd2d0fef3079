#include "targets/r600/tables.h"

#include "dialects/llvm/constant_image.h"
#include "dialects/llvm/globals.ops.h"
#include "targets/r600/pointers.h"
#include "targets/r600/target.h"

#include <llvm/Support/Endian.h>

namespace skerry::r600::codegen {
namespace {

constexpr uint64_t mostBytes = 1 << 27;

} // namespace

uint64_t alignmentOfGlobal(OpRef op, const ll::DataLayout& layout) {
  const ll::GlobalOp global(op);
  return std::max<uint64_t>(global.alignment(), layout.alignment(global.globalType()));
}

uint32_t ConstantTables::reserve(OpRef op) {
  if (const auto known = offsets.find(op.id()); known != offsets.end()) return known->second;
  const auto global = op.as<ll::GlobalOp>();
  if (!global) fail(op, "has its address taken, which only a variable may on an R600-family chip");
  if (global.addrSpace() != space::Constant)
    fail(op, "is in address space {}; on an R600-family chip, a variable must be in constant or local memory",
         global.addrSpace());
  if (!global.value() && global.region().empty()) fail(op, "has no value, and an R600-family object is never linked");
  const uint64_t wanted = alignmentOfGlobal(op, layout), size = layout.size(global.globalType());
  const uint64_t offset = llvm::alignTo(bytes.size(), wanted);
  if (std::max(wanted, offset + size) > mostBytes)
    fail(op, "does not fit in the {} bytes of constant memory", mostBytes);
  alignment = std::max<uint32_t>(alignment, wanted);
  bytes.resize(offset + size);
  tables.push_back({symbolName(op).bytes(), static_cast<uint32_t>(offset), static_cast<uint32_t>(size)});
  unfilled.push_back(op);
  return offsets[op.id()] = offset;
}

void ConstantTables::fill(OpRef global) {
  const uint32_t start = offsets[global.id()];
  const ll::ConstantImage image = ll::imageOf(global, layout);
  bytes.replace(start, image.bytes.size(), image.bytes);
  for (const auto& [offset, relocation] : image.relocations) {
    if (relocation.size != 4) fail(global, "holds an address in {} bytes, not 4", relocation.size);
    const uint32_t address = reserve(symbols.find(relocation.symbol)) + relocation.addend + tagOf(space::Tables);
    llvm::support::endian::write32le(&bytes[start + offset], address);
    addresses.push_back(start + offset);
  }
}

uint32_t ConstantTables::offsetOf(OpRef global) {
  const uint32_t offset = reserve(global);
  while (!unfilled.empty()) fill(unfilled.pop_back_val());
  return offset;
}

} // namespace skerry::r600::codegen
