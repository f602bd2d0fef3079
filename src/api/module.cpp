#include "api/module.h"

#include "bytecode/bytecode.h"
#include "driver/compile_options.h"
#include "driver/input.h"
#include "driver/named_passes/pass_pipeline.h"
#include "ir/clone.h"
#include "ir/verifier.h"
#include "llvm_bridge/export.h"
#include "text/dot.h"
#include "text/print.h"

using namespace skerry;
using namespace skerry::api;

OpRef skerry_module::verified() {
  if (keptError) throw Error(*keptError);
  if (!isVerified) verify(contents->root());
  isVerified = true;
  return contents->root();
}

void skerry_module::replace(Module fresh) {
  contents.emplace(std::move(fresh));
  ++generation;
  isVerified = true;
}

Body& skerry_module::bodyOf(skerry_handle handle) {
  if (!handle.storage) fail(Location(), "an op, a block or a value is null");
  if (handle.module != this) fail(Location(), "a block or a value is of another module");
  if (handle.generation != generation)
    fail(Location(), "this op, block or value is from before the module's last passes");
  return *static_cast<Body*>(const_cast<void*>(handle.storage));
}

OpRef skerry_module::opOf(skerry_op op) { return bodyOf(op.handle)[Op(op.handle.id)]; }

Attr skerry_module::attrOf(skerry_attr attr) {
  if (!attr.handle.storage) fail(Location(), "an attribute or a type is null");
  if (attr.handle.module != this) fail(Location(), "an attribute or a type is of another module");
  return Attr(static_cast<const AttrNode*>(attr.handle.storage));
}

Type skerry_module::typeOf(skerry_attr type) {
  const Attr attr = attrOf(type);
  if (!attr.isType()) fail(Location(), "{} is no type", attr);
  return attr.asType();
}

namespace skerry::api {

void attempt(skerry_module* module, function_ref<void(skerry_module&)> job) noexcept {
  if (!module) return;
  const std::scoped_lock turn(module->turn);
  try {
    job(*module);
  } catch (Error& error) {
    if (!module->keptError) module->keptError = std::move(error.diagnostic);
  } catch (const std::bad_alloc&) {
    if (!module->keptError) module->keptError = {.message = "out of memory"};
  }
}

RegionRef regionOf(OpRef op, size_t index) {
  if (index >= op.regionCount()) fail(op, "has no region {}", index);
  return op.region(static_cast<unsigned>(index));
}

OpRef parentOf(Body& body, Block block) {
  const Op parent = body.data(body.data(block).region).parent;
  return parent ? body[parent] : body.owner();
}

skerry_result* performOn(skerry_module* module, function_ref<void(skerry_module&, skerry_result&)> job) noexcept {
  if (!module) return performAlone([](Context&, skerry_result&) { fail(Location(), "the module is null"); });
  const std::scoped_lock turn(module->turn);
  return perform(module->context, [&](skerry_result& result) { job(*module, result); });
}

} // namespace skerry::api

skerry_module* skerry_module_new() try { return new skerry_module; } catch (const std::bad_alloc&) {
  return nullptr;
}

void skerry_module_free(skerry_module* module) { delete module; }

skerry_result* skerry_module_parse(skerry_module* module, skerry_source source, skerry_options options) {
  return performOn(module, [&](skerry_module& own, skerry_result&) {
    forEachOption(options, [&](std::string_view name, const std::string& value) {
      if (name != "allow-unregistered-dialect") fail(Location(), "unknown option '{}'", name);
      own.context.allowUnregisteredDialects = flagValue(value);
    });
    own.replace(readModule(own.context, sourceOf(source)));
  });
}

skerry_result* skerry_module_take_error(skerry_module* module) {
  std::optional<Diagnostic> error;
  attempt(module, [&](skerry_module& own) { error = std::exchange(own.keptError, {}); });
  return error ? performOn(module, [&](skerry_module&, skerry_result&) { throw Error(*error); }) : nullptr;
}

skerry_result* skerry_module_verify(skerry_module* module) {
  return performOn(module, [](skerry_module& own, skerry_result&) { own.verified(); });
}

skerry_result* skerry_module_run_passes(skerry_module* module, const char* pipeline) {
  return performOn(module, [&](skerry_module& own, skerry_result&) {
    const Pipeline passes = Pipeline::parseListOrNested(pipeline ? pipeline : "");
    Module copy = cloneModule(own.verified());
    passes.run(copy.root(), [](const PassDef&, OpRef, function_ref<void()> run) { run(); });
    own.replace(std::move(copy));
  });
}

skerry_result* skerry_module_write(skerry_module* module, const char* format) {
  return performOn(module, [&](skerry_module& own, skerry_result& result) {
    const OpRef root = own.verified();
    const std::string_view name = format ? format : "mlir";
    llvm::raw_string_ostream out(result.output);
    if (name == "mlir" || name == "mlir-with-locations")
      print(root, out, {.debugInfo = name != "mlir"});
    else if (name == "bytecode")
      writeBytecode(root, out);
    else if (name == "llvm" || name == "bitcode")
      exportLlvm(root, out, {.bitcode = name == "bitcode"});
    else if (name == "dot")
      out << toDot(root);
    else
      fail(Location(), "unknown format '{}'; they are mlir, mlir-with-locations, bytecode, llvm, bitcode and dot",
           name);
  });
}
