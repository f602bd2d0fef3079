// Assembly to an object file, by LLVM's assembler.
#include "llvm_bridge/guard.h"
#include "llvm_bridge/machine/back_end.h"
#include "llvm_bridge/start.h"

#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

namespace skerry {
namespace {

struct Assembler {
  static void onMessage(const llvm::SMDiagnostic& message, void* data) {
    Assembler& self = *static_cast<Assembler*>(data);
    if (message.getKind() != llvm::SourceMgr::DK_Error || self.error) return;
    const bool isInSource = self.files.FindBufferContainingLoc(message.getLoc()) == self.files.getMainFileID();
    self.error = {.location = {isInSource ? self.source.originAt(message.getLoc().getPointer())
                                          : self.source.originAt(size_t(0))},
                  .message = message.getMessage().str()};
  }

  void run(llvm::TargetMachine& machine) {
    files.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source.text()), {});
    files.setDiagHandler(onMessage, this);
    const llvm::MCTargetOptions& options = machine.Options.MCOptions;
    llvm::MCContext context(machine.getTargetTriple(), machine.getMCAsmInfo(), machine.getMCRegisterInfo(),
                            machine.getMCSubtargetInfo(), &files, &options);
    context.setDiagnosticHandler([&](const llvm::SMDiagnostic& message, auto&&...) { onMessage(message, this); });
    const std::unique_ptr<llvm::MCObjectFileInfo> sections(
        machine.getTarget().createMCObjectFileInfo(context, /*PIC=*/true));
    context.setObjectFileInfo(sections.get());
    llvm::raw_svector_ostream out(object);
    const auto streamer =
        llvm::cantFail(machine.createMCStreamer(out, nullptr, llvm::CodeGenFileType::ObjectFile, context));
    streamer->setUseAssemblerInfoForParsing(true);
    const std::unique_ptr<llvm::MCAsmParser> parser(
        llvm::createMCAsmParser(files, context, *streamer, *machine.getMCAsmInfo()));
    const std::unique_ptr<llvm::MCTargetAsmParser> instructions(machine.getTarget().createMCAsmParser(
        *machine.getMCSubtargetInfo(), *parser, *machine.getMCInstrInfo(), options));
    parser->setTargetParser(*instructions);
    if (parser->Run(/*NoInitialTextSection=*/false) && !error)
      error = {.location = {source.originAt(size_t(0))}, .message = "the assembly is malformed"};
  }

  const Source& source;
  llvm::SourceMgr files = {};
  SmallVector<char, 0> object = {};
  std::optional<Diagnostic> error = {};
};

} // namespace

std::string assemble(const Source& source, const Machine& machine) {
  startLlvmBackEnds();
  const Location start{source.originAt(size_t(0))};
  const std::unique_ptr<llvm::TargetMachine> target = createTargetMachine(machine, 2, start);
  Assembler assembler{source};
  runGuarded(start, "LLVM's assembler failed", [&] { assembler.run(*target); });
  if (assembler.error) throw Error(*assembler.error);
  return {assembler.object.begin(), assembler.object.end()};
}

} // namespace skerry
