// What the fuzzer feeds: $SKERRY_FUZZ names one subject. An Error is the right answer to bad input; all else is a
// finding.
#include "bytecode/bytecode.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/types.h"
#include "driver/back_ends/r600_object.h"
#include "driver/device_module.h"
#include "driver/input.h"
#include "driver/named_passes/pass_pipeline.h"
#include "llvm_bridge/export.h"
#include "mutate.h"
#include "ptx_reader/read_module.h"
#include "run/npy.h"
#include "text/print.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace skerry {
namespace {

/// The message is rendered, since that reads the input too.
template <class Work>
std::optional<std::string> errorOf(Work work) {
  Context context;
  try {
    work(context);
    return std::nullopt;
  } catch (const Error& error) {
    return render(context, error.diagnostic);
  }
}

[[noreturn]] void report(std::string_view promise, std::string_view details) {
  llvm::errs() << "broken promise: " << promise << "\n" << details << "\n";
  std::abort();
}

/// One of several things to do with an input, so that each run stays short.
template <class Choices>
auto chosenBy(const Source& source, const Choices& choices) {
  return choices[llvm::xxh3_64bits(source.text()) % std::size(choices)];
}

void readBack(std::string_view written, std::string_view promise) {
  const auto read = [&](Context& context) { readMlir(context, Source::fromText("written", written)); };
  if (const auto error = errorOf(read)) report(promise, *error);
}

void readAndWrite(const Source& source) {
  std::string text, bytecode;
  const auto write = [&](Context& context) {
    const Module module = readMlir(context, source);
    text = toText(module.root(), {.debugInfo = true});
    llvm::raw_string_ostream out(bytecode);
    writeBytecode(module.root(), out);
  };
  if (errorOf(write)) return;
  readBack(text, "what is printed can be read");
  readBack(bytecode, "what is written as bytecode can be read");
}

void compileFor(const Source& source, std::string_view target, unsigned level) {
  CompileOptions options{.target = std::string(target), .level = level, .verifyEach = true};
  // LLVM's back ends are not ours to fuzz.
  if (target.starts_with("gfx") || target == "host") options.output = OutputKind::Llvm;
  const auto compile = [&](Context& context) { compileSource(context, source, options); };
  const auto error = errorOf(compile);
  options.verifyEach = false;
  if (error && !errorOf(compile)) report("passes keep a module valid", *error);
}

/// Gives a buffer for each pointer, and a small number for all else.
void launchOn(Executor executor, const Source& source, std::string_view kernel, ArrayRef<bool> arePointers) {
  errorOf([&](Context& context) {
    std::vector<std::vector<char>> buffers(arePointers.size(), std::vector<char>(1024, 1));
    Launch launch{.kernel = std::string(kernel), .grid = {2, 1, 1}, .block = {4, 1, 1}, .sharedBytes = 256};
    const Attr three = integerAttr(context, types::i32, 3);
    for (const auto [isPointer, buffer] : llvm::zip(arePointers, buffers))
      launch.arguments.push_back(
          isPointer ? KernelArgument{.form = KernelArgument::Form::Buffer, .data = buffer}
                    : KernelArgument{.form = KernelArgument::Form::Scalar, .scalar = three, .untyped = three});
    runKernel(
        context, source, launch,
        {.executor = executor, .cpu = {.threads = 1, .stop = {.seconds = 0.05}, .print = [](std::string_view) {}}});
  });
}

void runLastFunction(const Source& source, OpRef module) {
  const auto functions = ll::definedFunctions(module);
  if (functions.empty()) return;
  const ll::FuncOp function(functions.back());
  const auto isAddress = [](Type type) { return ll::isPointer(type) || type == types::i64; };
  launchOn(Executor::Cpu, source, function.symName().bytes(),
           llvm::map_to_vector(ll::parameterTypes(function.functionType()), isAddress));
}

void fuzzSpirv(const Source& source) {
  const auto rewrite = [&](Context& context) {
    const Module module = readSpirv(context, source);
    toText(module.root(), {.debugInfo = true});
    spirv::writeBinary(spirv::findModule(module.root()));
  };
  if (!errorOf(rewrite)) compileFor(source, chosenBy(source, std::array{"vulkan", "opencl", "sm_90"}), 1);
}

void fuzzPtx(const Source& source) {
  errorOf(
      [&](Context& context) { runLastFunction(source, ptx::readModule(context, context.addSource(source)).root()); });
}

void fuzzR600Object(const Source& source) {
  if (!errorOf([&](Context&) { listR600Object(source, {}); }))
    launchOn(Executor::R600, source, "", {true, true, true, false});
}

void fuzzNpy(const Source& source) {
  errorOf([&](Context&) { NpyArray::parse(source); });
}

void fuzzPasses(const Source& source) {
  errorOf([&](Context& context) {
    const Module module = readMlir(context, source);
    const std::array pipelines = {
        "inline,canonicalize,cse,symbol-dce", "sroa,mem2reg,sccp,loop-invariant-code-motion", "convert-spirv-to-llvm",
        "convert-nvvm-to-llvm,llvm-legalize-for-export",
        "builtin.module(spirv.module(spirv-lower-abi-attrs,spirv-update-vce,spirv-unify-aliased-resource,spirv-rewrite-"
        "inserts,spirv-webgpu-prepare,spirv-canonicalize-gl))"};
    Pipeline::parseListOrNested(chosenBy(source, pipelines))
        .run(module.root(), [](const PassDef&, OpRef, function_ref<void()> run) { run(); });
    if (const OpRef found = spirv::findModule(module.root()))
      spirv::writeBinary(found);
    else
      exportLlvm(module.root(), llvm::nulls());
  });
}

void fuzzBackEnds(const Source& source) {
  if (errorOf(
          [&](Context& context) { runLastFunction(source, findDeviceModule(readMlir(context, source).root(), "")); }))
    return;
  for (const char* target : {"sm_90", "vulkan", "opencl", "cypress", "gfx942"})
    compileFor(source, target, chosenBy(source, std::array{0U, 2U, 2U, 3U}));
}

void fuzzLlvmText(const Source& source) { compileFor(source, "sm_90", 1); }

struct Subject {
  std::string_view name, file;
  void (*run)(const Source&);
  Mutator mutate;
};

constexpr Subject subjects[] = {
    {"text", "input.mlir", readAndWrite, mutateText},      {"bytecode", "input.mlirbc", readAndWrite, mutateBytes},
    {"spirv", "input.spv", fuzzSpirv, mutateSpirv},        {"ptx", "input.ptx", fuzzPtx, mutateText},
    {"r600", "input.o", fuzzR600Object, mutateBytes},      {"npy", "input.npy", fuzzNpy, mutateBytes},
    {"llvm", "input.ll", fuzzLlvmText, mutateText},        {"passes", "input.mlir", fuzzPasses, mutateText},
    {"back-ends", "input.mlir", fuzzBackEnds, mutateText},
};

const Subject& subject() {
  static const char* const name = std::getenv("SKERRY_FUZZ");
  for (const Subject& known : subjects)
    if (name && known.name == name) return known;
  llvm::errs() << "set SKERRY_FUZZ to one of "
               << llvm::join(llvm::map_range(subjects, [](const Subject& known) { return known.name; }), ", ") << "\n";
  std::exit(2);
}

} // namespace
} // namespace skerry

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const skerry::Subject& subject = skerry::subject();
  skerry::errorOf(
      [&](skerry::Context&) { subject.run(skerry::Source::fromText(std::string(subject.file), {data, size})); });
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t room, unsigned seed) {
  std::string input(data, size);
  skerry::Random random(seed);
  skerry::subject().mutate(input, room, random);
  return input.copy(data, room);
}
