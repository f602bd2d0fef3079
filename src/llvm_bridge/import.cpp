#include "llvm_bridge/import.h"

#include "ir/verifier.h"
#include "llvm_bridge/import/direct/direct.h"
#include "llvm_bridge/import/reader.h"
#include "support/timing.h"

namespace skerry {

bool isLlvmBitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xC0\xDE") || bytes.starts_with("\xDE\xC0\x17\x0B");
}

Module importLlvm(Context& context, Source source, const ImportOptions& options) {
  Source& file = context.addSource(std::move(source));
  std::optional<Module> module;
  if (options.forCompiling && !isLlvmBitcode(file.text())) {
    const StageTimer timer(context.timings, "read");
    module = importing::readDirectly(context, file, options);
  }
  if (module) return std::move(*module);

  const StageTimer timer(context.timings, "import through LLVM");
  LlvmArena arena(options.leak);
  importing::runReading(arena, file, [&] {
    module = importing::importModule(context, importing::readModule(context, arena, file, !options.forCompiling), file,
                                     options);
    verify(module->root());
  });
  return std::move(*module); // NOLINT(bugprone-unchecked-optional-access)
}

} // namespace skerry
