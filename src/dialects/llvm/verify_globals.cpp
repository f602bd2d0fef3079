// MLIR's checks of what an LLVM module holds.
#include "dialects/builtin/functions.h"
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/globals.hooks.h"
#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/type_rules.h"
#include "dialects/llvm/verify.h"
#include "ir/walk.h"

namespace skerry::ll {
namespace {

/// The ops inside have not been verified yet.
void verifyFunctionBody(OpRef function) {
  Type exception;
  llvm::SmallDenseSet<Attr, 2> tags;
  const RegionRef region = function.region();
  for (const Block block : region.blocks())
    for (const Op id : region.body->ops(block)) {
      const OpRef op = (*region.body)[id];
      if (op.is(BlockTag)) {
        if (const Attr tag = BlockTagOp(op).tag(); tag && !tags.insert(tag).second)
          fail(op, "has a tag that another block of its function has");
      } else if (op.is(LandingPad) || (op.is(Resume) && !op.operands().empty())) {
        const Type type = op.is(Resume) ? op.operandType(0) : op.resultType();
        if (exception && type && type != exception) fail(function, "has exceptions of both {} and {}", exception, type);
        exception = type;
      }
    }
}

bool isZero(Attr value) {
  if (value.is(kind::Integer)) return bitsOf(value).isZero();
  if (value.is(kind::Float)) return floatOf(value).isZero();
  if (value.is(kind::DenseElements)) return value.bytes().find_first_not_of('\0') == std::string_view::npos;
  if (value.is(kind::SparseElements)) return isZero(value.child(2));
  return value.is(kind::Array) && llvm::all_of(value.children(), isZero);
}

void verifyValueType(OpRef op, Type type) {
  if (!isCompatible(type) || (!isStorable(type) && !type.is(Function))) fail(op, "cannot have the type {}", type);
}

/// The type that the region returns; null if it has no terminator, which the general checks report.
Type verifyInitializer(OpRef op) {
  const RegionRef region = op.region();
  const OpRef last = region.body->terminator(region.entry());
  if (!last || !(last.has(Terminator) || last.is(pseudo::Unregistered))) return {};
  const Value result = initializerResult(op);
  if (!result) fail(op, "needs an initializer that ends in 'llvm.return' with a value");
  forEachOp(region, [](OpRef each) {
    if (each.has(Reads | Writes | Allocates) || each.is(pseudo::Unregistered))
      fail(each, "has effects, so it cannot be in an initializer");
  });
  return region.body->type(result);
}

void verifyIndirectLinkage(OpRef op, Linkage linkage) {
  using enum Linkage;
  if (llvm::is_contained({appending, extern_weak, common}, linkage) ||
      (op.is(IFunc) && linkage == available_externally))
    fail(op, "cannot have the linkage '{}'", linkage);
}

} // namespace

void verifyInModule(OpRef op) {
  if (const OpRef parent = op.parent(); parent && !(parent.has(SymbolTable) && parent.has(Isolated)))
    fail(op, "must be directly inside a module");
}

void verifyFunc(OpRef op) {
  const FuncOp function(op);
  const Type signature = function.functionType();
  builtin::verifyFunctionSignature(op, parameterTypes(signature), isVoid(returnType(signature)) ? 0 : 1);
  if (function.linkage() == Linkage::common) fail(op, "cannot have the linkage 'common'");
  if (op.region().empty()) {
    if (function.linkage() != Linkage::external && function.linkage() != Linkage::extern_weak)
      fail(op, "has no body, so its linkage must be 'external' or 'extern_weak'");
    return;
  }
  if (function.noInline() && function.alwaysInline()) fail(op, "cannot be both 'no_inline' and 'always_inline'");
  if (function.optimizeNone() && !function.noInline()) fail(op, "is 'optimize_none', so it must be 'no_inline' too");
  for (const Type type : parameterTypes(signature))
    if (!isCompatible(type)) fail(op, "takes {}, which is no LLVM type", type);
  verifyFunctionBody(op);
}

void verifyGlobal(OpRef op) {
  const GlobalOp global(op);
  const Type type = global.globalType();
  const Attr value = global.value();
  verifyValueType(op, type);
  if (value.is(kind::String)) verifyConstantValue(op, value, type);
  if (!allowsGlobals(type)) fail(op, "cannot have the type {}", type);
  if (value && type.is(TargetExtension)) fail(op, "can give {} only 'llvm.mlir.zero' as its initial value", type);
  if (global.linkage() == Linkage::common && value && !isZero(value))
    fail(op, "is 'common', so its value must be zero");
  if (global.linkage() == Linkage::appending && !type.is(Array)) fail(op, "is 'appending', so it must be an array");
  if (const Attr alignment = op.attr(Common::Alignment); alignment && !llvm::isPowerOf2_64(alignment.value()))
    fail(op, "has the alignment {}, which is no power of two", signedValue(alignment));
  if (op.region().empty()) return;
  if (const Type returned = verifyInitializer(op); returned && returned != type)
    fail(op, "has the type {}, but its initializer returns {}", type, returned);
  if (value) fail(op, "has both a value and an initializer");
}

void verifyAlias(OpRef op) {
  const AliasOp alias(op);
  verifyValueType(op, alias.aliasType());
  verifyIndirectLinkage(op, alias.linkage());
  if (op.region().empty()) fail(op, "needs an initializer");
  if (const Type returned = verifyInitializer(op); returned && !isPointer(returned))
    fail(op, "needs an initializer that returns a pointer");
}

void verifyIFunc(OpRef op) { verifyIndirectLinkage(op, IFuncOp(op).linkage()); }

void verifyIFuncSymbols(OpRef op, SymbolTables& symbols) {
  const IFuncOp ifunc(op);
  const OpRef named = symbols.lookup(op, ifunc.resolver()), symbol = resolveAlias(named, symbols);
  // An alias may compute the resolver's address.
  if (named && !symbol) return;
  const auto resolver = symbol.as<FuncOp>();
  if (!resolver) fail(op, "needs a function as its resolver, which {} is not", ifunc.resolver());
  if (resolver.region().empty() || resolver.linkage() == Linkage::available_externally)
    fail(op, "needs a resolver that is defined in this module");
  if (!isPointer(returnType(resolver.functionType()))) fail(op, "needs a resolver that returns a pointer");
  if (const Type expected = pointerType(op.context(), ifunc.addressSpace()); ifunc.resolverType() != expected)
    fail(op, "needs {} as its resolver's type, not {}", expected, ifunc.resolverType());
}

void verifyComdat(OpRef op) {
  forEachOp(op.region(), [](OpRef each) {
    if (!each.is(ComdatSelector)) fail(each, "cannot be in an 'llvm.comdat', which holds only selectors");
  });
}

void verifyComdatSymbols(OpRef op, SymbolTables& symbols) {
  const Attr name = op.is(Func) ? FuncOp(op).comdat() : GlobalOp(op).comdat();
  if (name && !symbols.lookup(op, name).is(ComdatSelector)) fail(op, "names {}, which is no comdat selector", name);
}

// Constructors and destructors have the same fields.

void verifyStructors(OpRef op) {
  const GlobalCtorsOp list(op);
  const size_t count = list.ctors().children().size();
  if (list.priorities().children().size() != count || list.data().children().size() != count)
    fail(op, "needs a priority and a data entry for each of its {} functions", count);
  for (const Attr data : list.data().children())
    if (!data.is(ZeroValue) && !(data.is(kind::SymbolRef) && data.children().size() == 1))
      fail(op, "needs a symbol or #llvm.zero as data, not {}", data);
}

void verifyStructorsSymbols(OpRef op, SymbolTables& symbols) {
  for (const Attr name : GlobalCtorsOp(op).ctors().children())
    if (const OpRef function = symbols.lookup(op, name); !function.is(Func) || function.region().empty())
      fail(op, "names {}, which is no 'llvm.func' with a body", name);
}

} // namespace skerry::ll
