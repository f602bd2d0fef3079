// Reads what each kernel uses from a code object's metadata note.
#include "llvm_bridge/amdgpu/amdgpu.h"

#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Object/ELF.h>

namespace skerry::amdgpu {
namespace {

constexpr std::pair<std::string_view, std::string_view> figureKeys[] = {
    {"registers", ".vgpr_count"},
    {"scalar_registers", ".sgpr_count"},
    {"shared_bytes", ".group_segment_fixed_size"},
    {"stack_bytes", ".private_segment_fixed_size"},
    {"spilled_registers", ".vgpr_spill_count"},
    {"spilled_scalar_registers", ".sgpr_spill_count"}};

llvm::StringRef metadataOf(std::string_view object) {
  const auto file = llvm::cantFail(llvm::object::ELF64LEFile::create(object));
  llvm::StringRef found;
  for (const auto& section : llvm::cantFail(file.sections())) {
    if (section.sh_type != llvm::ELF::SHT_NOTE) continue;
    llvm::Error error = llvm::Error::success();
    for (const auto& note : file.notes(section, error))
      if (note.getType() == llvm::ELF::NT_AMDGPU_METADATA) found = note.getDescAsStringRef(section.sh_addralign);
    llvm::cantFail(std::move(error));
  }
  return found;
}

} // namespace

std::vector<KernelUsage> usageOf(std::string_view object) {
  llvm::msgpack::Document metadata;
  std::vector<KernelUsage> kernels;
  if (!metadata.readFromBlob(metadataOf(object), /*Multi=*/false)) return kernels;
  for (llvm::msgpack::DocNode& node : metadata.getRoot().getMap(true)["amdhsa.kernels"].getArray(true)) {
    KernelUsage& kernel = kernels.emplace_back(KernelUsage{node.getMap()[".name"].getString().str()});
    for (const auto& [name, key] : figureKeys)
      if (const llvm::msgpack::DocNode& value = node.getMap()[llvm::StringRef(key)]; !value.isEmpty())
        kernel.figures.emplace_back(name, value.getUInt());
  }
  return kernels;
}

} // namespace skerry::amdgpu
