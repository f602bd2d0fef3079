#include "driver/input.h"

#include "bytecode/bytecode.h"
#include "driver/back_ends/r600_object.h"
#include "ir/verifier.h"
#include "support/timing.h"

namespace skerry {
namespace {

bool isLlvm(const Source& source) {
  const llvm::StringRef text = source.text();
  if (isLlvmBitcode(text)) return true;
  if (isBytecode(text) || hasExtension(source.name(), ".mlir")) return false;
  if (hasExtension(source.name(), ".ll") || hasExtension(source.name(), ".bc")) return true;
  const llvm::StringRef start = text.ltrim();
  for (const char* word :
       {";", "@", "$", "define", "declare", "target", "source_filename", "attributes", "module asm", "!llvm."})
    if (start.starts_with(word)) return true;
  return start.starts_with("%") && start.split('=').second.ltrim().starts_with("type");
}

} // namespace

Module readMlir(Context& context, Source source, const InputOptions& options) {
  Module module = [&] {
    const StageTimer timer(context.timings, "read");
    const Source& added = context.addSource(std::move(source));
    return (isBytecode(added.text()) ? readBytecode : parseText)(context, added,
                                                                 {.implicitModule = options.implicitModule});
  }();
  const StageTimer timer(context.timings, "verify");
  verify(module.root());
  return module;
}

Module readLlvm(Context& context, Source source, const InputOptions& options) {
  return importLlvm(context, std::move(source), options.llvm);
}

Module readSpirv(Context& context, const Source& source, const InputOptions& options) {
  Module module = [&] {
    const StageTimer timer(context.timings, "read");
    return spirv::readBinary(context, source, options.spirv);
  }();
  const StageTimer timer(context.timings, "verify");
  verify(module.root());
  return module;
}

Module readModule(Context& context, Source source, const InputOptions& options) {
  if (llvm::StringRef(source.text()).ltrim().empty()) failInFile(source.name(), "the file is empty");
  if (isR600Object(source))
    failInFile(source.name(), "an R600 object can only be listed with `compile`, or run with `run --on r600`");
  if (hasExtension(source.name(), ".ptx")) failInFile(source.name(), "PTX can be run, but not compiled");
  if (spirv::isBinary(source.text()) || hasExtension(source.name(), ".spv")) return readSpirv(context, source, options);
  return (isLlvm(source) ? readLlvm : readMlir)(context, std::move(source), options);
}

} // namespace skerry
