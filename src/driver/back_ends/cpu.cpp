// The pipeline for RISC-V and for the machine that Skerry runs on.
#include "driver/back_ends/back_end.h"
#include "llvm_bridge/machine/cpus.h"

namespace skerry {
namespace {

constexpr OutputKind outputs[] = {OutputKind::Obj, OutputKind::Asm, OutputKind::Llvm, OutputKind::Bitcode,
                                  OutputKind::Mlir};

std::vector<std::string_view> targets() { return {"riscv64", "host"}; }

Machine machineOf(const CompileJob& job) {
  Machine machine = job.target == "host" ? hostMachine() : riscvMachine(job.module);
  machine.addFeatures(job.options.features);
  return machine;
}

void prepare(const CompileJob& job) {
  setMachine(job.module, machineOf(job));
  job.optimize(
      {.target = {.layout = ll::DataLayout::of(job.module), .hasGenericSpace = false, .widestAccessBytes = 0}});
}

std::string generate(const CompileJob& job) {
  // Skerry's optimiser has no vectoriser and no model of a CPU, so all of LLVM's runs after it.
  return job.generateWithLlvm(machineOf(job), {.passes = format("default<O{}>", job.options.level)});
}

} // namespace

constinit const BackEnd cpuBackEnd{targets, outputs, prepare, generate};

} // namespace skerry
