#include "driver/back_ends/r600_object.h"

#include "dialects/llvm/data_layout.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/types.h"
#include "driver/device_module.h"
#include "driver/input.h"
#include "run/r600/run.h"
#include "targets/r600/isa/listing.h"

namespace skerry {
namespace {

r600::isa::Object readObject(const Source& source, std::string_view target) {
  r600::isa::Object object = r600::isa::readObject(source.name(), source.text());
  if (!target.empty() && target != object.chip->name)
    failInFile(source.name(), format("the object is for {}, not {}", object.chip->name, target));
  return object;
}

/// An object does not say which parameters are passed by value, but a module does.
void markValues(Launch& launch, ll::FuncOp kernel) {
  const ll::DataLayout layout = ll::DataLayout::of(kernel);
  for (const auto [i, parameter] : llvm::enumerate(ll::parameterTypes(kernel.functionType()))) {
    const Type copied = copiedType(kernel, static_cast<unsigned>(i)), type = copied ? copied : parameter;
    if (!copied && !ll::isAggregate(type) && !isVector(type)) continue;
    KernelArgument& argument = launch.arguments[i];
    if (argument.data.size() < layout.storeSize(type))
      fail(kernel, "takes {} by value, but {} has only {} bytes", type, argument.name, argument.data.size());
    argument.role = KernelArgument::Role::Value;
    argument.slot = layout.alignment(type);
    argument.data = argument.data.take_front(layout.size(type));
  }
}

r600::isa::Object compileFor(Launch& launch, Context& context, const Source& source, CompileOptions options) {
  const Module program = readModule(context, source, {.llvm = {.forCompiling = true}});
  const OpRef module = findDeviceModule(program.root(), options.gpuModule);
  if (llvm::none_of(ll::definedFunctions(module), ll::isShader)) {
    const ll::FuncOp kernel(findKernel(module, launch, false));
    launch.kernel = kernel.symName().bytes();
    markValues(launch, kernel);
  }
  if (options.target.empty()) options.target = r600::chipNamed(namedTarget(module)) ? namedTarget(module) : "cypress";
  if (!r600::chipNamed(options.target)) fail(Location(), "{} is no chip of the R600 family", options.target);
  options.output = OutputKind::Obj;
  return r600::isa::readObject(source.name(), compile(program.root(), options).code);
}

} // namespace

bool isR600Object(const Source& source) { return r600::isa::isObject(source.text()); }

Compiled listR600Object(const Source& source, const CompileOptions& options) {
  if (options.output != OutputKind::Default && options.output != OutputKind::Asm)
    failInFile(source.name(), "an R600 object can only be listed, with --emit asm");
  const r600::isa::Object object = readObject(source, options.target);
  return {r600::isa::listing(object), std::string(object.chip->name), OutputKind::Asm};
}

void runOnR600(Context& context, const Source& source, Launch launch, const RunOptions& options) {
  const r600::isa::Object object = isR600Object(source) ? readObject(source, options.compile.target)
                                                        : compileFor(launch, context, source, options.compile);
  r600::sim::run(context, object, launch,
                 {options.cpu.checks, options.keepsDenormals, options.cpu.stop, options.cpu.progress});
}

} // namespace skerry
