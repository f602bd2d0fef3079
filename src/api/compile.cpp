// The C interface's compiles.
#include "api/module.h"
#include "driver/compile_options.h"
#include "driver/report.h"
#include "ir/clone.h"

#include <llvm/ADT/ScopeExit.h>

using namespace skerry;
using namespace skerry::api;

namespace {

void compileInto(skerry_result& result, Context& context, std::string_view name, skerry_options given,
                 function_ref<Compiled(const CompileOptions&)> job) {
  CompileOptions options;
  forEachOption(given, [&](std::string_view option, const std::string& value) {
    if (option == "report")
      options.measure = flagValue(value);
    else
      setCompileOption(options, option, value);
  });
  options.showIr = [&](std::string_view text) { result.messages += text; };
  Timings timings;
  context.timings = options.measure ? &timings : nullptr;
  const llvm::scope_exit stopTiming([&] { context.timings = nullptr; });
  Compiled compiled = job(options);
  if (options.measure) result.report = reportAsJson(name, compiled, timings);
  result.output = std::move(compiled.code);
  result.target = std::move(compiled.target);
  result.kind = toString(compiled.kind);
}

} // namespace

const char* skerry_version() { return SKERRY_VERSION; }

skerry_result* skerry_compile(skerry_source source, skerry_options options) {
  return performAlone([&](Context& context, skerry_result& result) {
    compileInto(result, context, source.name ? source.name : "", options,
                [&](const CompileOptions& settled) { return compileSource(context, sourceOf(source), settled); });
  });
}

skerry_result* skerry_module_compile(skerry_module* module, skerry_options options) {
  return performOn(module, [&](skerry_module& own, skerry_result& result) {
    compileInto(result, own.context, "", options,
                [&](const CompileOptions& settled) { return compile(cloneModule(own.verified()).root(), settled); });
  });
}
