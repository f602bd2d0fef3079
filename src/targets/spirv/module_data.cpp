#include "targets/spirv/module_data.h"

#include "dialects/llvm/constant_image.h"
#include "targets/spirv/target.h"
#include "targets/spirv/variables.h"

#include <llvm/Support/Endian.h>

namespace skerry::spirv {

uint64_t DataBuilder::offsetOf(OpRef variable) {
  const uint64_t offset = place(variable);
  while (!unfilled.empty()) fill(unfilled.pop_back_val());
  return offset;
}

uint64_t DataBuilder::place(OpRef op) {
  constexpr uint64_t largest = uint64_t(1) << 31;
  const ll::GlobalOp variable(op);
  const auto [entry, isNew] = offsets.try_emplace(variable.symName());
  if (!isNew) return entry->second;
  checkIsDefined(op);
  const Type type = variable.globalType().asType();
  const ll::DataLayout& layout = module.target.layout;
  const uint64_t size = layout.size(type);
  // Atomics on a byte touch its whole word.
  const uint64_t offset =
      llvm::alignTo(data.size, std::max({op.number(Common::Alignment), layout.alignment(type), uint64_t(4)}));
  data.size = llvm::alignTo(offset + std::max<uint64_t>(size, 1), 4);
  if (data.size > largest) fail(op, "makes the module's variables larger than {} bytes", largest);
  data.variables.push_back({std::string(variable.symName().bytes()), offset, size});
  unfilled.push_back(op);
  return entry->second = offset;
}

void DataBuilder::fill(OpRef variable) {
  ll::ConstantImage image = ll::imageOf(variable, module.target.layout);
  if (image.isZero()) return;
  const uint64_t start = offsets[symbolName(variable)];
  for (const auto& [at, relocation] : image.relocations) {
    const OpRef target = relocatedSymbol(variable, relocation, module.symbols);
    const uint64_t base = target.is(ll::Func) ? numberOfFunction(target) : place(target);
    image.bytes.resize(std::max(image.bytes.size(), at + sizeof(uint64_t)));
    llvm::support::endian::write64le(&image.bytes[at], base + relocation.addend);
    if (!target.is(ll::Func)) data.relocations.push_back(start + at);
  }
  data.initialBytes.resize(std::max(data.initialBytes.size(), start + image.bytes.size()));
  data.initialBytes.replace(start, image.bytes.size(), image.bytes);
}

} // namespace skerry::spirv
