#include "run/cpu/run.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/types.h"
#include "dialects/ptx/mnemonic.h"
#include "run/cpu/decoder.h"
#include "run/cpu/scheduler.h"
#include "support/limits.h"
#include "support/timing.h"

#include <llvm/ADT/ScopeExit.h>

namespace skerry::cpu {
namespace {

Platform platformOf(OpRef kernel) {
  const Attr triple = kernel.parent().attr("llvm.target_triple");
  const ll::KernelPlatform marked = ll::kernelPlatformOf(kernel);
  if (marked == ll::KernelPlatform::OpenCl || (triple && triple.bytes().starts_with("spir"))) return Platform::OpenCl;
  return isForAmd(kernel) ? Platform::Amd : Platform::Nvidia;
}

/// Triton's modules have attributes of its own, and its PTX can be told only by the fixed size of its work-groups.
bool isTileProgram(OpRef kernel) {
  return kernel.parent().attr("ttg.num-warps") || (kernel.attr(ptx::untypedParameters) && kernel.attr("nvvm.reqntid"));
}

void bindArguments(Decoder& decoder, OpRef kernel) {
  Device& device = decoder.device;
  const ArrayRef<Type> parameters = ll::parameterTypes(ll::FuncOp(kernel).functionType());
  SmallVector<Word> addresses(parameters.size());
  for (const auto [i, argument, type] : llvm::enumerate(device.launch.arguments, parameters)) {
    using enum KernelArgument::Form;
    if (argument.form == Scalar) {
      const APInt bits = bitsOf(argument.scalar);
      llvm::append_range(device.entryArguments, ArrayRef(bits.getRawData(), bits.getNumWords()));
    } else if (argument.form == LocalMemory) {
      const Word window = ll::isPointer(type) && decoder.spaceOf(type) == Space::Generic ? sharedWindow : 0;
      device.entryArguments.push_back(window + device.addShared(argument.name, argument.bytes, 128, kernel.location()));
    } else if (ll::isAggregate(type) || isVector(type)) { // Passed by value, out of the buffer.
      for (const Piece& piece : decoder.piecesOf(type))
        if (const size_t size = piece.bytes(); piece.offset + size <= argument.data.size())
          std::memcpy(&device.entryArguments.emplace_back(), &argument.data[piece.offset], size);
        else
          fail(kernel, "takes {} by value, but {} has only {} bytes", type, argument.name, argument.data.size());
    } else {
      Word& address = addresses[device.launch.firstWithSameData(i)];
      if (argument.form != Null && address == 0) address = device.addBuffer(argument.name, argument.data);
      device.entryArguments.push_back(address);
    }
  }
}

} // namespace

void run(OpRef kernel, const Launch& launch, const Options& options) {
  Device device(launch);
  Program& program = device.program;
  program.platform = platformOf(kernel);
  program.checked = options.checks;
  program.isTileProgram = isTileProgram(kernel);
  program.hasOcpFloats = options.hasOcpFloats;
  if (volume(launch.block) > limits::simulatedGroupThreads)
    fail(kernel.location(), "a work-group has at most {} threads, not {}", limits::simulatedGroupThreads,
         volume(launch.block));
  // Without sub-groups OpenCL's results do not depend on the width, and a wider warp is quicker.
  program.laneCount = program.platform == Platform::Amd                                 ? options.waveSize
                      : options.subGroupSize != 0                                       ? options.subGroupSize
                      : program.platform == Platform::OpenCl && device.groupSize() > 32 ? 64
                                                                                        : 32;
  if (volume(launch.grid) > UINT32_MAX / device.groupSpan())
    fail(kernel.location(), "the CPU executor runs at most 2^32 threads");
  {
    const StageTimer timer(kernel.context().timings, "decode");
    Decoder decoder(device, kernel.parent());
    device.entry = &decoder.decodeKernel(kernel);
    bindArguments(decoder, kernel);
  }
  const llvm::scope_exit showOutput([&] {
    for (const auto& [group, text] : device.printed)
      if (options.print) options.print(text);
  });
  const StageTimer timer(kernel.context().timings, "run");
  runWorkGroups(device, options);
}

} // namespace skerry::cpu
