#include "dialects/llvm/symbols.h"

#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/types.h"
#include "ir/builder.h"
#include "ir/walk.h"

namespace skerry::ll {

FuncOp calleeOf(OpRef call, SymbolTables& symbols) {
  Attr name = call.attr(Common::Callee);
  if (!name) {
    const auto address = call.body().definition(call.body().resolve(call.operand(0))).as<AddressOfOp>();
    if (!address) return FuncOp({});
    name = address.globalName();
  }
  return symbols.lookup(call, name).as<FuncOp>();
}

Type calleeType(OpRef call) {
  static_assert(unsigned(CallOp::Field::varCalleeType) == unsigned(InvokeOp::Field::varCalleeType));
  if (const Attr variadic = call.attr(CallOp::Field::varCalleeType)) return variadic.asType();
  SmallVector<Type, 8> parameters;
  for (const Value argument : callArguments(call)) parameters.push_back(call.body().type(argument));
  return functionType(call.context(), call.resultType() ? call.resultType() : voidType(call.context()), parameters);
}

SmallVector<OperandBundle, 2> operandBundles(OpRef op) {
  SmallVector<OperandBundle, 2> bundles;
  const Attr tags = op.attr("op_bundle_tags");
  if (!tags) return bundles;
  ArrayRef<Value> rest = op.operandGroup(1);
  for (const auto [tag, size] : llvm::zip(tags.children(), op.attr("op_bundle_sizes").bytesAs<int32_t>())) {
    bundles.push_back({tag.bytes(), rest.take_front(size)});
    rest = rest.drop_front(size);
  }
  return bundles;
}

Attr argumentAttrs(OpRef op, unsigned index) {
  const Attr dictionaries = op.attr(Common::ArgAttrs);
  return dictionaries && index < dictionaries.children().size() ? dictionaries.child(index) : Attr();
}

Attr argumentAttr(OpRef op, unsigned index, std::string_view name) { return lookup(argumentAttrs(op, index), name); }

Value initializerResult(OpRef op) {
  const RegionRef region = op.region();
  const OpRef last = region.empty() ? OpRef() : region.body->terminator(region.entry());
  return last.is(Return) && last.operands().size() == 1 ? last.operand(0) : Value();
}

OpRef resolveAlias(OpRef op, SymbolTables& symbols) {
  llvm::SmallDenseSet<const Node*, 4> seen;
  while (op.is(Alias)) {
    const auto address = op.region().body->definition(initializerResult(op)).as<AddressOfOp>();
    if (!address || !seen.insert(&op.node()).second) return {};
    op = symbols.lookup(op, address.globalName());
  }
  return op;
}

SmallVector<OpRef, 8> definedFunctions(OpRef module) {
  SmallVector<OpRef, 8> functions;
  forEachOp(module.region(), [&](OpRef op) {
    if (op.is(Func) && !op.region().empty()) functions.push_back(op);
  });
  return functions;
}

Attr moduleFlag(OpRef module, std::string_view key) {
  Attr value;
  forEachOp(module.region(), [&](OpRef op) {
    if (!op.is(ModuleFlags)) return;
    for (const Attr flag : ModuleFlagsOp(op).flags().children())
      if (flag.as<ModuleFlagAttr>().key().bytes() == key) value = flag.child(ModuleFlagAttr::Field::value);
  });
  return value;
}

void makeInternal(FuncOp function) {
  function.setLinkage(Linkage::internal);
  function.setVisibility(Visibility::default_);
  function.setComdat({});
}

void forceInlining(FuncOp function) {
  function.setNoInline(false);
  function.setOptimizeNone(false);
  function.setAlwaysInline(true);
}

GlobalOp addGlobal(OpRef module, Symbols& symbols, Attr name, Type type, Linkage linkage, unsigned space,
                   Location location) {
  Builder builder(*module.region().body, module.region().entry(), location);
  OpState state = builder.state(Global);
  state.attrs.set(GlobalOp::Field::symName, name);
  state.attrs.set(GlobalOp::Field::globalType, type);
  state.attrs.setNumber(GlobalOp::Field::linkage, static_cast<uint64_t>(linkage));
  state.attrs.setNumber(GlobalOp::Field::addrSpace, space);
  addRegion(state, builder.body);
  const GlobalOp global(builder.add(state));
  symbols.add(global);
  return global;
}

FuncOp lookupOrDeclare(OpRef module, Symbols& symbols, std::string_view name, Type signature) {
  if (const OpRef existing = symbols.find(name)) {
    const auto function = existing.as<FuncOp>();
    if (!function || function.functionType() != signature)
      fail(existing, "has the name '{}', which is needed for a function of the type {}", name, signature);
    return function;
  }
  Body& body = *module.region().body;
  OpState state(module.context(), Func, module.location());
  state.attrs.set(FuncOp::Field::symName, stringAttr(module.context(), name));
  state.attrs.set(FuncOp::Field::functionType, signature);
  addRegion(state, body);
  const Op declaration = body.create(state);
  body.insert(module.region().entry(), 0, {declaration});
  symbols.add(body[declaration]);
  return FuncOp(body[declaration]);
}

FuncOp lookupOrDeclare(OpRef module, Symbols& symbols, RuntimeFunction function, Type size) {
  Context& context = module.context();
  const Type pointer = pointerType(context), nothing = voidType(context);
  const auto declare = [&](std::string_view name, Type result, ArrayRef<Type> parameters) {
    return lookupOrDeclare(module, symbols, name, functionType(context, result, parameters));
  };
  using enum RuntimeFunction;
  switch (function) {
  case Malloc: return declare("malloc", pointer, {size});
  case AlignedAlloc: return declare("aligned_alloc", pointer, {size, size});
  case Free: return declare("free", nothing, {pointer});
  case GenericAlloc: return declare("_mlir_memref_to_llvm_alloc", pointer, {size});
  case GenericAlignedAlloc: return declare("_mlir_memref_to_llvm_aligned_alloc", pointer, {size, size});
  case GenericFree: return declare("_mlir_memref_to_llvm_free", nothing, {pointer});
  case MemRefCopy: return declare("memrefCopy", nothing, {size, pointer, pointer});
  case PrintI64: return declare("printI64", nothing, {types::i64});
  case PrintU64: return declare("printU64", nothing, {types::i64});
  case PrintF16: return declare("printF16", nothing, {types::i16});
  case PrintBF16: return declare("printBF16", nothing, {types::i16});
  case PrintF32: return declare("printF32", nothing, {types::f32});
  case PrintF64: return declare("printF64", nothing, {types::f64});
  case PrintApFloat: return declare("printApFloat", nothing, {types::i32, types::i64});
  case PrintString: return declare("printString", nothing, {pointer});
  case PrintOpen: return declare("printOpen", nothing, {});
  case PrintClose: return declare("printClose", nothing, {});
  case PrintComma: return declare("printComma", nothing, {});
  case PrintNewline: break;
  }
  return declare("printNewline", nothing, {});
}

} // namespace skerry::ll
