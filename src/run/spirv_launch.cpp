// Fits a launch to a SPIR-V entry point: its arguments, its block and its specialisation constants.
#include "run/spirv_interface.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

using Form = SpirvParameter::Form;

std::string describe(const SpirvParameter& parameter) {
  const std::string name = parameter.name.empty() ? "" : parameter.name + ": ";
  switch (parameter.form) {
  case Form::Descriptor: return format("{}the buffer at set {}, binding {}", name, parameter.set, parameter.binding);
  case Form::Pointer: return name + "a buffer";
  case Form::LocalPointer: return name + "local:BYTES";
  case Form::Scalar: return name + toString(parameter.scalar);
  case Form::Image: return name + "image:in:FILE, or its like";
  case Form::Sampler: return name + "sampler:MODES";
  case Form::Bytes: break;
  }
  return format("{}a file of {} bytes", name, parameter.size);
}

bool suits(const KernelArgument& argument, const SpirvParameter& parameter, const SpirvInterface& entry) {
  const bool takesAddress = parameter.form == Form::Pointer || (parameter.scalar == types::i64 && entry.hasAddresses());
  if (argument.role != KernelArgument::Role::Plain)
    return parameter.form == (argument.role == KernelArgument::Role::Sampler ? Form::Sampler : Form::Image);
  switch (argument.form) {
  case KernelArgument::Form::Null: return takesAddress;
  case KernelArgument::Form::Buffer:
    return takesAddress || parameter.form == Form::Descriptor ||
           (parameter.form == Form::Bytes && argument.data.size() >= parameter.size);
  case KernelArgument::Form::LocalMemory: return parameter.form == Form::LocalPointer;
  case KernelArgument::Form::Scalar: break;
  }
  return typeOf(argument.scalar) == parameter.scalar;
}

void checkArguments(const SpirvInterface& entry, ArrayRef<KernelArgument> arguments) {
  const auto refuse = [&](const std::string& why) {
    std::string list;
    for (const auto [i, parameter] : llvm::enumerate(entry.parameters))
      list += format("\n  {}. {}", i + 1, describe(parameter));
    fail(entry.user, "{}; {} takes{}", why, entry.name, list.empty() ? " none" : list);
  };
  if (arguments.size() != entry.parameters.size())
    refuse(format("there are {} arguments for {} parameters", arguments.size(), entry.parameters.size()));
  for (const auto [i, argument, parameter] : llvm::enumerate(arguments, entry.parameters))
    if (!suits(argument, parameter, entry))
      refuse(format("argument {}, {}, does not suit its parameter", i + 1, argument.name));
}

/// Places the `local:` arguments after the dynamic shared memory, and returns the size of it all.
uint64_t placeLocalMemory(Context& context, Launch& launch) {
  uint64_t end = llvm::alignTo(launch.sharedBytes, 16);
  for (KernelArgument& argument : launch.arguments) {
    if (argument.form != KernelArgument::Form::LocalMemory) continue;
    end = llvm::alignTo(end, spirv::localAlignment);
    argument.form = KernelArgument::Form::Scalar;
    argument.scalar = integerAttr(context, types::i32, static_cast<int64_t>(end));
    end += llvm::alignTo(argument.bytes, 16);
  }
  return end;
}

} // namespace

SpirvLaunch::SpirvLaunch(Context& context, const SpirvInterface& entry, Launch given,
                         const spirv::Specializations& specializations)
    : launch(std::move(given)) {
  checkArguments(entry, launch.arguments);
  launch.kernel = entry.name;
  for (const auto& [id, text] : specializations) {
    const auto declared = entry.constants.find(id);
    if (declared == entry.constants.end()) fail(entry.user, "the module has no specialisation constant {}", id);
    const Type type = declared->second.type;
    constants[id] = {type, spirv::specializedValue(context, id, type, text, entry.user).value()};
  }
  if (!entry.isKernel) {
    sharedBytes = placeLocalMemory(context, launch);
    if (!entry.compiled.name.empty() && entry.constants.contains(spirv::DynamicSharedBytes))
      constants[spirv::DynamicSharedBytes] = {types::i32, std::max<uint64_t>(sharedBytes, 16)};
  }

  if (entry.block == Dimensions{}) return;
  // The constants that another kernel of the module has for its size override this one's too.
  const bool isRequired = entry.compiled.blockSize[0] != 0;
  for (const auto [size, fixed, id] : llvm::zip(launch.block, entry.block, entry.blockIds)) {
    if (id && isRequired) constants[*id] = {types::i32, fixed};
    if (id && !launch.isBlockDefault) constants.insert({*id, {types::i32, size}});
    const auto required = static_cast<uint32_t>(id && constants.contains(*id) ? constants[*id].value : fixed);
    if (required == 0) fail(entry.user, "the size of the work-group is 0, or is computed from other constants");
    if (size != required && !launch.isBlockDefault && id && !isRequired)
      fail(entry.user, "--block needs specialisation constant {} to be {}, but it is {} too", *id, size, required);
    if (size != required && !launch.isBlockDefault)
      fail(entry.user, "the kernel requires --block {},{},{}", entry.block[0], entry.block[1], entry.block[2]);
    size = required;
  }
}

} // namespace skerry
