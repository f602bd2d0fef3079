#include "portable/signatures.h"

#include "dialects/llvm/data_layout.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/types.h"
#include "ir/walk.h"

namespace skerry::portable {
namespace {

void removeVendorAttrs(OpRef op) {
  for (const NamedAttr& entry : entries(op.discardableAttrs())) {
    const std::string_view name = entry.name.bytes(), dialect = name.substr(0, name.find('.'));
    if (llvm::is_contained({"nvvm", "rocdl", "ttg", "dlti"}, dialect) || name == "llvm.target_triple" ||
        name == "llvm.data_layout" || name == "llvm.target")
      op.setAttr(name, {});
  }
}

void forgetChip(ll::FuncOp function) {
  removeVendorAttrs(function);
  for (const char* name : {"target_cpu", "tune_cpu", "target_features", "passthrough", "frame_pointer"})
    function.setAttr(name, {});
  if (ll::kernelPlatformOf(function) == ll::KernelPlatform::None) function.setCConv(ll::CConv::ccc);
  forEachOp(function.region(), [](OpRef op) {
    if (const auto call = op.as<ll::CallOp>()) call.setCConv(ll::CConv::ccc);
    removeVendorAttrs(op);
  });
}

} // namespace

void forgetPlatform(OpRef module) {
  if (const unsigned bits = ll::DataLayout::of(module).pointerBits(globalSpace); bits != 64)
    fail(module, "has pointers of {} bits, and only kernels with 64 can go to another platform", bits);
  for (OpRef holder = module; holder; holder = holder.parent()) removeVendorAttrs(holder);
  if (module.attr("targets")) module.setAttr("targets", {});
  forEachOp(module.region(), [](OpRef op) {
    if (op.is(ll::Func)) forgetChip(ll::FuncOp(op));
    if (op.is(ll::ModuleFlags) || (op.is(ll::Global) && symbolName(op).bytes().starts_with("llvm.")))
      op.body().erase(op.id());
  });
  module.region().body->settle();
}

void retypeParameter(OpRef function, unsigned index, Type type, function_ref<Value(Builder&, Value)> convert) {
  const Type signature = ll::FuncOp(function).functionType();
  SmallVector<Type> parameters(ll::parameterTypes(signature));
  parameters[index] = type;
  ll::FuncOp(function).setFunctionType(ll::functionType(function.context(), ll::returnType(signature), parameters));
  if (function.region().empty()) return;

  Body& body = *function.region().body;
  const Block entry = function.region().entry();
  const Value old = body.arguments(entry)[index], fresh = body.addArgument(entry, type, function.location());
  body.data(entry).arguments.pop_back();
  body.data(entry).arguments[index] = fresh;
  body.node(fresh).words[0] = body.node(old).words[0];
  Builder builder(body, body.createBlock(), function.location());
  body.replace(old, convert(builder, fresh));
  body.insert(entry, 0, body.takeOps(builder.block));
}

void renameParameterAttr(OpRef function, unsigned index, std::string_view from, std::string_view to) {
  const Attr value = ll::argumentAttr(function, index, from);
  if (!value) return;
  Context& context = function.context();
  SmallVector<Attr> all(function.attr(Common::ArgAttrs).children());
  all[index] = withEntry(context, all[index], from, {});
  if (!to.empty()) all[index] = withEntry(context, all[index], to, value);
  function.setAttr(Common::ArgAttrs, arrayAttr(context, all));
}

void renameScopes(OpRef function, function_ref<std::string_view(std::string_view)> rename) {
  forEachOp(function.region(), [&](OpRef op) {
    const Attr given = op.attr(Common::SyncScope);
    if (!given) return;
    const llvm::StringRef own = given.bytes();
    const bool isOfGroup =
        own == "block" || own == "subgroup" || own.starts_with("workgroup") || own.starts_with("wavefront");
    const std::string_view name = rename(own.starts_with("singlethread") ? "singlethread"
                                         : isOfGroup                     ? "workgroup"
                                         : own == "device" || own == "cluster" || own.starts_with("agent") ? "device"
                                                                                                           : "");
    op.setAttr(Common::SyncScope, name.empty() ? Attr() : stringAttr(op.context(), name));
  });
}

} // namespace skerry::portable
